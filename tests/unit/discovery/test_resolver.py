from __future__ import annotations

import random
from dataclasses import replace

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._discovery import catalog as documents
from ansible_collections.kindred.cluster.plugins.module_utils._discovery import misses, report
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.catalog import (
    OAPI,
    Catalog,
    GroupVersion,
    Resource,
)
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.question import Policy, ask
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.resolver import Status, resolve

WRITE = ("get", "create")
STRICT = Policy(strict=True)


def at(api_version):
    return OAPI if api_version == "oapi" else GroupVersion(*api_version.rpartition("/")[::2])


def resource(api_version, kind, plural=None, short=(), verbs=("create", "delete", "get", "list")):
    return Resource(at(api_version), plural or f"{kind.lower()}s", kind, True, verbs, kind.lower(), short)


def cluster(*resources, down=(), preference=None):
    return Catalog(resources, {at(one): "down" for one in down}, preference or {})


def answer(catalog, kind, api_version=None, verbs=("get",), policy=None):
    resolution = resolve(catalog, ask(kind, api_version, verbs, policy))
    return resolution.resolved.path() if resolution.resolved else resolution.status.value


def explained(catalog, kind, api_version=None, policy=None):
    return report.explain(catalog, resolve(catalog, ask(kind, api_version, policy=policy)))


DEPLOYMENTS = resource("apps/v1", "Deployment", short=("deploy",))
SUBSCRIPTIONS = cluster(
    resource("operators.coreos.com/v1alpha1", "Subscription"), resource("messaging.knative.dev/v1", "Subscription")
)
OPENSHIFT = cluster(
    resource("oapi", "DeploymentConfig", "generatedeploymentconfigs", verbs=()),
    resource("oapi", "DeploymentConfig", short=("dc",)),
    resource("apps.openshift.io/v1", "DeploymentConfig", short=("dc",)),
    resource("oapi", "Template", "processedtemplates", verbs=("create",)),
    resource("oapi", "Template"),
)


@pytest.mark.parametrize(
    "name", ["Deployment", "DEPLOYMENTS", "deployment", "Deploy", "deploy.apps", "deployments.v1.apps"]
)
def test_every_spelling_of_a_name(name):
    assert answer(cluster(DEPLOYMENTS), name) == "/apis/apps/v1/deployments"


def test_a_full_name_beats_a_short_name_even_in_core():
    catalog = cluster(resource("v1", "Pod", short=("po",)), resource("a.io/v1", "PO"))
    assert answer(catalog, "po") == answer(catalog, "po", policy=STRICT) == "/apis/a.io/v1/pos"
    assert answer(catalog, "po", "v1") == "/api/v1/pods"


def test_a_kind_beats_the_singular_of_another_resource():
    # OpenShift 4 gives both reviews the same singular.
    group, name = "authorization.openshift.io/v1", "LocalResourceAccessReview"
    other = replace(resource(group, "ResourceAccessReview"), singular=name.lower())
    catalog = cluster(other, resource(group, name))
    for spelling, policy in [(name, None), (name, STRICT), (name.lower(), None)]:
        assert answer(catalog, spelling, group, policy=policy) == f"/apis/{group}/localresourceaccessreviews"
    assert answer(catalog, "ResourceAccessReview", group) == f"/apis/{group}/resourceaccessreviews"


def test_between_groups_only_the_exact_kind_beats_a_singular():
    catalog = cluster(resource("a.io/v1", "Boat"), replace(resource("b.io/v1", "Ferry"), singular="boat"))
    assert answer(catalog, "Boat") == "/apis/a.io/v1/boats"
    assert answer(catalog, "boat") == "ambiguous"


def test_a_named_group_is_the_only_one_searched():
    assert (
        answer(SUBSCRIPTIONS, "subscriptions.operators.coreos.com")
        == "/apis/operators.coreos.com/v1alpha1/subscriptions"
    )
    assert answer(SUBSCRIPTIONS, "Subscription", "operators.coreos.com/v1") == "no match"
    assert answer(cluster(resource("v1.example.io/v2", "Odd")), "odds.v1.example.io") == "/apis/v1.example.io/v2/odds"


@pytest.mark.parametrize(
    ("kind", "api_version"), [("pods/log", None), ("", "v1"), ("a.apps", "batch/v1"), ("a", "a/b/c"), ("a", "../v1")]
)
def test_questions_that_make_no_sense_are_refused(kind, api_version):
    with pytest.raises(Failure):
        ask(kind, api_version)


@pytest.mark.parametrize(
    ("served", "kind", "expected"),
    [
        (["v1", "serving.knative.dev/v1"], "Service", "/api/v1/services"),
        (["serving.knative.dev/v1"], "Route", "no match"),
        (["serving.knative.dev/v1", "route.openshift.io/v1", "oapi"], "Route", "/apis/route.openshift.io/v1/routes"),
        (["serving.knative.dev/v1", "oapi"], "Route", "/oapi/v1/routes"),
        (["rbac.authorization.k8s.io/v1", "iam.aws.io/v1"], "Role", "/apis/rbac.authorization.k8s.io/v1/roles"),
        (
            ["rbac.authorization.k8s.io/v1", "authorization.openshift.io/v1"],
            "Role",
            "/apis/authorization.openshift.io/v1/roles",
        ),
        (["x.k8s.io/v1"], "Image", "no match"),
        (["a.io/v1", "b.io/v2"], "Widget", "/apis/a.io/v1/widgets"),
        (["a.io/v1", "b.io/v1"], "Widget", "ambiguous"),
    ],
)
def test_what_v1_means(served, kind, expected):
    catalog = cluster(*(resource(one, kind, short=("xx",)) for one in served))
    assert [answer(catalog, name, "v1") for name in (kind, f"{kind}s", "xx")] == [expected] * 3


def test_versions_are_one_candidate():
    versions = [resource(f"a.io/{version}", "Widget") for version in ("v1alpha1", "v1beta1", "v2", "v1")]
    preference = {"a.io": ("v3", "v1beta1", "v2", "v1", "v1alpha1")}
    assert answer(cluster(*versions, preference=preference), "Widget", policy=STRICT) == "/apis/a.io/v1/widgets"
    assert answer(cluster(*versions[:3], preference=preference), "Widget") == "/apis/a.io/v1beta1/widgets"


def test_between_groups_only_core_and_prefer_groups_decide():
    rivals = [resource("a.io/v1", "Event", verbs=()), resource("b.io/v1", "Event")]
    favour_a = Policy(prefer_groups=("c.io", "a.io", "b.io"))
    assert answer(cluster(*rivals), "Event") == "ambiguous"
    assert answer(cluster(*rivals), "Event", policy=favour_a) == "/apis/a.io/v1/events"
    with_core = cluster(*rivals, resource("v1", "Event"))
    assert (
        answer(with_core, "Event", policy=favour_a)
        == answer(with_core, "Event", "v1", policy=STRICT)
        == "/api/v1/events"
    )
    assert answer(with_core, "Event", policy=STRICT) == "ambiguous"


def test_within_a_group_verbs_come_first_then_the_own_plural():
    catalog = cluster(
        resource("a.io/v1", "Policy", "policies", verbs=("get",)), resource("a.io/v1", "Policy", "drafts", verbs=None)
    )
    assert answer(catalog, "Policy") == "/apis/a.io/v1/policies"
    assert answer(catalog, "Policy", verbs=WRITE) == "/apis/a.io/v1/drafts"
    assert answer(cluster(resource("a.io/v1", "Review", verbs=())), "Review") == "/apis/a.io/v1/reviews"
    assert "(kind: templates)" in explained(OPENSHIFT, "Template", "v1", STRICT)


def test_an_unavailable_group_is_never_no_such_kind():
    catalog = cluster(DEPLOYMENTS, resource("a.io/v1", "Widget"), resource("x.k8s.io/v1", "Gate"), down=["down.io/v1"])
    assert (
        answer(catalog, "Thing", "down.io/v1")
        == answer(catalog, "Thing")
        == answer(catalog, "things.down.io")
        == "unavailable"
    )
    assert answer(catalog, "Widget", verbs=WRITE) == answer(catalog, "Widget", "v1", ("delete",)) == "unavailable"
    assert answer(catalog, "Widget", "a.io/v1", WRITE) == answer(catalog, "Widget") == "/apis/a.io/v1/widgets"
    assert "down.io/v1, which is unavailable" in explained(catalog, "Widget")
    assert answer(catalog, "Deployment", verbs=WRITE) == "/apis/apps/v1/deployments"
    assert answer(catalog, "Gate", verbs=WRITE) == "/apis/x.k8s.io/v1/gates"
    assert explained(catalog, "Gate") == ""
    assert answer(cluster(resource("oapi", "Route"), down=["route.openshift.io/v1"]), "Route", "v1") == "unavailable"


@pytest.mark.parametrize(
    ("api_version", "kind", "gone"),
    [
        ("gone.io/v1", "Widget", True),
        ("a.io/v1", "Sprocket", True),
        ("a.io/v2", "Widget", False),
        ("a.io/v1", "Widgte", False),
        ("extensions/v1beta1", "Deployment", False),
        ("app/v1", "Deployment", False),
        ("route.openshift.io/v1", "Route", False),
        (None, "Sprocket", False),
        ("v1", "Sprocket", False),
    ],
)
def test_when_a_kind_is_truly_gone(api_version, kind, gone):
    catalog = cluster(DEPLOYMENTS, resource("a.io/v1", "Widget"), resource("oapi", "Route"))
    assert misses.is_truly_gone(catalog, ask(kind, api_version)) is gone


def test_the_wording_of_the_reports():
    assert explained(SUBSCRIPTIONS, "Subscription").splitlines() == [
        'Kind "Subscription" is ambiguous: 2 resources match.',
        "  messaging.knative.dev/v1       subscriptions  namespaced",
        "  operators.coreos.com/v1alpha1  subscriptions  namespaced",
        "Set api_version to one of them, or list its group in prefer_groups.",
    ]
    assert explained(OPENSHIFT, "DeploymentConfig", "v1").splitlines() == [
        "v1 DeploymentConfig matches 3 resources; using apps.openshift.io/v1.",
        "  apps.openshift.io/v1  deploymentconfigs          chosen",
        "  v1 (/oapi)            deploymentconfigs          legacy path of the same resource",
        "  v1 (/oapi)            generatedeploymentconfigs  supports no verbs",
        "Write apiVersion: apps.openshift.io/v1 to say so.",
    ]


def test_odd_entries_of_aggregated_discovery():
    entries = [
        {"resource": "pods", "responseKind": {"group": "", "version": "", "kind": "PodMetrics"}, "verbs": ["get"]},
        {"resource": "parents", "responseKind": {"kind": ""}, "verbs": None},
        {"resource": "a/b/c", "responseKind": {"kind": "Deep"}, "verbs": []},
    ]
    versions = [{"version": "v1", "resources": entries}, {"version": "v2", "freshness": "Stale"}]
    catalog = documents.from_aggregated({"items": [{"metadata": {"name": "m.io"}, "versions": versions}]})
    assert [(one.api_version, one.kind) for one in catalog.resources] == [("m.io/v1", "PodMetrics")]
    assert list(catalog.unavailable) == [at("m.io/v2")]


PLACES = [
    "v1",
    "oapi",
    "apps/v1",
    "a.io/v1",
    "a.io/v2",
    "b.io/v1beta1",
    "route.openshift.io/v1",
    "rbac.authorization.k8s.io/v1",
]
KINDS = ["Route", "Role", "Widget", "Sub"]


def random_case(rng):
    found = {}
    for _number in range(rng.randint(1, 12)):
        kind, place = rng.choice(KINDS), rng.choice(PLACES)
        plural = rng.choice(["", "", "draft"]) + f"{kind.lower()}s"
        verbs = rng.choice([None, (), ("get",), ("create", "get")])
        found[place, plural] = resource(place, kind, plural, tuple(rng.sample(["sub", "w"], rng.randint(0, 1))), verbs)
    policy = Policy(rng.random() < 0.3, tuple(rng.sample(["a.io", "b.io", "apps"], rng.randint(0, 2))))
    question = ask(
        rng.choice([*KINDS, "routes", "w"]),
        rng.choice([None, None, "v1", "a.io/v1"]),
        rng.choice([("get",), WRITE]),
        policy,
    )
    return list(found.values()), rng.sample(["c.io/v1", "d.io/v2"], rng.choice([0, 0, 1, 2])), question


def test_the_order_of_the_catalog_never_matters_and_reports_hold_every_match():
    rng, statuses = random.Random(2), set()
    for _case in range(3000):
        resources, down, question = random_case(rng)
        catalog = cluster(*resources, down=down)
        resolution, text = resolve(catalog, question), report.explain(catalog, resolve(catalog, question))
        shuffled = cluster(*rng.sample(resources, len(resources)), down=down[::-1])
        assert resolve(shuffled, question) == resolution
        assert report.explain(shuffled, resolution) == text
        named = [one for one in resources if question.name in (one.kind.lower(), one.plural, *one.short_names)]
        matches = [one for one in named if question.api_version in (None, one.api_version, one.served_at.version)]
        if question.api_version == "v1":
            matches = [one for one in matches if one.served_at.is_core] or matches
        listed = [one.resource for one in resolution.candidates]
        assert {(one.served_at.oapi, one.group, one.plural) for one in listed} == {
            (one.served_at.oapi, one.group, one.plural) for one in matches
        }
        assert not text or all(f"{one.served_at} " in text and one.plural in text for one in listed)
        statuses.add(resolution.status)
    assert statuses == set(Status)
