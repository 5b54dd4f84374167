"""Checking, staging, adopting and recreating, against the real API server."""

from __future__ import annotations

import json
import threading

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from tests.support.cluster import bundles
from tests.support.cluster.bundles import RBAC, Driver, actions, removed, writes
from tests.support.cluster.fault_proxy import answer, pass_on
from tests.support.cluster.manifests import CRDS, config_map, crd, job, manifest, secret, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
DEPLOYMENT = ("web", "deployments", "apps/v1")


def broken_webhook(bundle, **more):
    """It points at the API server itself, which does not trust its own certificate."""
    hook = {"name": "check.example.com", "clientConfig": {"url": bundle.plane.url, "caBundle": ""}, **more}
    hook |= {"admissionReviewVersions": ["v1"], "sideEffects": "None"}
    hook["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": bundle.namespace}}
    kind = "ValidatingWebhookConfiguration"
    return manifest("admissionregistration.k8s.io/v1", kind, bundle.namespace, webhooks=[hook])


@pytest.mark.parametrize("in_new_namespace", [False, True])
def test_all_problems_come_together_before_any_write(bundle, proxy, in_new_namespace):
    group = f"{bundles.unique()}.example.com"
    if in_new_namespace:
        bundle.namespace = bundles.unique()
    definition = [
        bundles.namespace_named(bundle.namespace),
        config_map("fine"),
        config_map("twice"),
        config_map("twice", namespace=bundle.namespace),
        workload("Deployment", "typo", replica=2, pause=True),
        workload("Deployment", "mismatch", selector={"matchLabels": {"app": "other"}}),
        manifest("v1", "Confgmap", "unknown"),
        crd(group, "Widget", schema=bundles.SIZED),
        manifest(f"{group}/v1", "Widget", "odd", spec={"size": "big", "colour": "red"}),
        manifest("v1", "Secret", "numeric", stringData={"password": bundles.PASSWORD, "pin": 73519}),
        config_map("lost", namespace="no-such-namespace"),
        config_map("../escape"),
        config_map("kindred-bundle-app"),
        config_map(None, generateName="any-"),
        config_map("copied", labels={bundles.PART_OF: "applyset-other-v1"}),
        {"metadata": {"name": "kindless"}},
    ]

    result = bundle.fails(definition)

    for phrase in (
        "twice (definition, item 4): it is given twice, first in definition, item 3",
        "spec.replica: unknown field; did you mean replicas?",
        "spec.pause: unknown field",
        "`selector` does not match template `labels`",
        "Confgmap",
        "spec.size: must be of type integer",
        "spec.colour: unknown field",
        "stringData.pin: must be of type string",
        "Namespace no-such-namespace does not exist",
        '"../escape" cannot be a name',
        "the name of the bundle's record",
        "it needs a name",
        "of another ApplySet",
        "item 16 names no kind",
        "nothing was written",
    ):
        assert phrase in result["msg"]
    assert bundles.PASSWORD not in json.dumps(result) and "73519" not in json.dumps(result)
    assert [one["action"] for one in result["objects"]].count("failed") == 11
    assert actions(result)["ConfigMap/fine"] == "skipped"
    assert not result["changed"] and not [seen for seen in proxy.seen if seen.is_write]


def test_a_missing_home_namespace(cluster):
    bundle, definition = Driver(cluster, bundles.unique()), [config_map("a")]

    assert "does not exist. Add it to the bundle" in bundle.fails(definition)["msg"]
    plan = bundle.ok(definition, check=True)
    assert actions(plan) == {"ConfigMap/a": "created"}
    assert "assumes that an earlier task creates it" in plan["warnings"][0]


def test_stages_and_their_reverse(bundle, proxy):
    name = bundles.unique()
    in_order = [
        crd(f"{name}.example.com", "Widget"),
        secret("login", key="value"),
        workload("Deployment", "web"),
        manifest(f"{name}.example.com/v1", "Widget", "one"),
        broken_webhook(bundle),
    ]
    plurals = ["customresourcedefinitions", "secrets", "deployments", "widgets", "validatingwebhookconfigurations"]

    bundle.ok(in_order[::-1])
    injected = [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Y2E="}]
    bundle.plane.request("PATCH", writes(proxy)[-1].path, injected, "application/json-patch+json")
    assert not bundle.ok(in_order)["changed"]
    bundle.ok()

    assert [seen.path.split("/")[-2] for seen in writes(proxy)] == plurals + plurals[::-1]
    assert all(json.loads(seen.body)["preconditions"]["uid"] for seen in writes(proxy)[5:])


def test_a_stage_is_written_concurrently_within_the_bound(bundle, proxy):
    together, running, peaks = threading.Barrier(3, timeout=60), [], []

    def meet(*arguments):
        running.append(1)
        peaks.append(len(running))
        together.wait()
        running.pop()
        pass_on(*arguments)

    proxy.rule = lambda seen: meet if seen.is_write and "/item-" in seen.path else None

    bundle.ok([config_map(f"item-{number}") for number in range(9)], concurrency=3)

    assert (len(peaks), max(peaks)) == (9, 3)


def test_a_failure_starts_no_new_write_and_prunes_nothing(bundle, proxy):
    bundle.ok([secret("old", key="value")])
    proxy.rule = lambda seen: answer(403) if seen.is_write and seen.path.endswith("/b") else None

    result = bundle.fails([*map(config_map, "abc"), workload("Deployment", "web")], concurrency=1)

    assert [one["action"] for one in result["objects"]] == ["created", "failed", "skipped", "skipped", "skipped"]
    assert result["changed"] and bundle.get("old", "secrets") and not bundle.get("c")
    assert bundle.record[bundles.KINDS] == "ConfigMap,Deployment.apps,Secret"
    assert bundles.HELD_BY not in bundle.record


def test_a_failed_wait_prunes_nothing(bundle):
    bundle.ok([config_map("old")])

    result = bundle.fails([job("migrate", "fails")])

    assert "BackoffLimitExceeded" in result["msg"]
    assert actions(result) == {"Job/migrate": "created", "ConfigMap/old": "skipped"}
    assert actions(bundle.ok([job("migrate", "fails")], wait=False))["ConfigMap/old"] == "deleted"


def test_an_unchanged_rerun_costs_the_same_few_requests_at_any_size(bundle, proxy):
    costs = []
    for count in (5, 80):
        definition = [one for n in range(count) for one in (config_map(f"c{n}"), secret(f"s{n}", key="value"))]
        bundle.ok(definition)
        proxy.seen.clear()
        assert not bundle.ok(definition)["changed"]
        costs.append([seen.method for seen in proxy.seen])

    assert costs == [["GET"] * 6] * 2


def test_fields_that_controllers_fill_cause_no_change(bundle, cluster):
    roles = [one for one in bundles.operator(bundle.namespace) if one["kind"] == "ClusterRole"]
    definition = [{**roles[0], "rules": []}, roles[1], {**workload("Deployment", "web"), "status": {"replicas": 0}}]
    bundle.ok(definition)
    path = f"/apis/{RBAC}/v1/clusterroles/{bundle.namespace}-all"
    programs.eventually(lambda: cluster.get(path)["rules"], "aggregation")
    scale = bundle.path(*DEPLOYMENT) + "/scale?fieldManager=autoscaler"
    cluster.request("PATCH", scale, {"spec": {"replicas": 2}})

    assert not bundle.ok(definition)["changed"]
    assert bundle.get(*DEPLOYMENT)["spec"]["replicas"] == 2
    bundle.ok([workload("Deployment", "web", replicas=1)], wait=False)
    cluster.request("PATCH", scale, {"spec": {"replicas": 2}})
    conflict = bundle.fails([workload("Deployment", "web", replicas=1)])["msg"]
    assert 'spec.replicas is managed by "autoscaler" with subresource "scale"' in conflict


def test_adoption_from_kubectl_drops_what_the_plan_lists(bundle, cluster):
    def web(*containers, **spec):
        body = workload("Deployment", "web", **spec)
        body["spec"]["template"]["spec"]["containers"] = list(containers)
        return body

    def service(*ports):
        return manifest("v1", "Service", "dns", spec={"ports": list(ports)})

    main, tcp = {"name": "main", "image": "runs"}, {"name": "tcp", "port": 53}
    source = {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
    old = [
        web({**main, "env": [{"name": "A", "value": "1"}]}, {"name": "sidecar", "image": "runs"}, minReadySeconds=1),
        service(tcp, {"name": "udp", "port": 53, "protocol": "UDP"}),
        secret("login", user="me", password=bundles.PASSWORD),
    ]
    new = [web({**main, "env": [source]}, strategy={"type": "Recreate"}), service(tcp), secret("login", user="me")]
    cluster.kubectl("apply", "-n", bundle.namespace, "-f", "-", stdin="".join(map(json.dumps, old)))
    cluster.kubectl("annotate", "-n", bundle.namespace, "service/dns", "note=mine")
    address = bundle.get("dns", "services")["spec"]["clusterIP"]

    plan, done = bundle.ok(new, check=True), bundle.ok(new)

    annotation = "metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]"
    assert removed(done) == {
        "web": [
            annotation,
            "spec.minReadySeconds",
            "spec.strategy.rollingUpdate.maxSurge",
            "spec.strategy.rollingUpdate.maxUnavailable",
            "spec.template.spec.containers[name=main].env[name=A].value",
            "spec.template.spec.containers[name=sidecar]",
        ],
        "dns": [annotation, "spec.ports[port=53,protocol=UDP]"],
        "login": ["data.password", annotation],
    }
    assert plan["objects"] == done["objects"] and plan["diff"][1:] == done["diff"][1:]
    assert bundles.PASSWORD not in json.dumps([plan, done])
    dns = bundle.get("dns", "services")
    assert (dns["metadata"]["annotations"], dns["spec"]["clusterIP"]) == ({"note": "mine"}, address)
    assert not bundle.ok(new)["changed"]


def test_general_managers_yield_only_at_the_first_adoption(bundle, cluster):
    bundle.ok([config_map("a", {"key": "ours"})])
    later = {"data": {"key": "theirs", "extra": "1"}}
    cluster.request("PATCH", bundle.path("a") + "?fieldManager=kubectl-client-side-apply", later)

    refused = bundle.fails([config_map("a", {"key": "ours"})])
    assert 'data.key is managed by "kubectl-client-side-apply"' in refused["msg"] and not refused["changed"]
    bundle.ok([config_map("a", {"key": "ours"})], force_conflicts=True)
    assert bundle.get("a")["data"] == {"key": "ours", "extra": "1"}


def test_adoption_does_not_override_other_managers(bundle, cluster):
    cluster.request("POST", bundle.path("") + "?fieldManager=OpenAPI-Generator", config_map("a", {"x": "1", "y": "1"}))
    cluster.request("PATCH", bundle.path("a") + "?fieldManager=tuner", {"data": {"y": "2"}})
    before, wanted = bundle.get("a"), [config_map("a", {"x": "3", "y": "3"})]

    message = bundle.fails(wanted)["msg"]

    assert 'data.y is managed by "tuner"' in message and "data.x" not in message
    assert bundle.get("a") == before
    assert actions(bundle.ok(wanted, force_conflicts=True)) == {"ConfigMap/a": "adopted"}


def test_another_bundles_object_is_never_taken_until_handed_over(bundle, cluster):
    other = Driver(cluster, bundle.namespace, "other")
    other.ok([config_map("shared", {"old": "1"}), config_map("rest")])

    message = bundle.fails([config_map("shared"), config_map("kindred-bundle-other")], force_conflicts=True)["msg"]
    assert f"belongs to the bundle {bundle.namespace}/other" in message and "it is the record of a bundle" in message

    cluster.request("PATCH", bundle.path("shared"), {"metadata": {"labels": {bundles.PART_OF: None}}})
    assert actions(bundle.ok([config_map("shared")])) == {"ConfigMap/shared": "adopted"}
    assert actions(other.ok()) == {"ConfigMap/rest": "deleted"}
    assert bundle.get("shared")["data"] == {"key": "value"}


def test_an_object_that_another_bundle_makes_after_the_plan_is_not_taken(bundle, cluster, proxy):
    def get_in_first(*arguments):
        Driver(cluster, bundle.namespace, "other").ok([config_map("shared", {"key": "theirs"})])
        pass_on(*arguments)

    proxy.rule = lambda seen: get_in_first if seen.is_write and seen.path.endswith("/shared") else None

    assert "k8s_bundle/" in bundle.fails([config_map("shared")], force_conflicts=True)["msg"]
    assert bundle.get("shared")["data"] == {"key": "theirs"}


def test_recreate(bundle):
    def release(word):
        return [
            {**config_map("frozen", {"key": word}), "immutable": True},
            bundles.binding("readers", word),
            workload("StatefulSet", "db", serviceName=word, replicas=0),
            {**job("setup", "completes"), "spec": {**job("setup", "completes")["spec"], "completions": len(word)}},
        ]

    bundle.ok(release("a"))
    refused = bundle.fails(release("bb"))
    assert refused["msg"].count("Set recreate") == 3 and not refused["changed"]
    invalid = bundle.fails([{**config_map("frozen", {"not a key": "x"}), "immutable": True}], recreate=True)
    assert "a valid config key" in invalid["msg"] and not invalid["changed"]

    assert set(actions(bundle.ok(release("bb"), recreate=True, check=True)).values()) == {"recreated"}
    assert bundle.get("frozen")["data"] == {"key": "a"}
    assert set(actions(bundle.ok(release("bb"), recreate=True)).values()) == {"recreated"}
    assert not bundle.ok(release("bb"))["changed"]


def test_recreate_spares_claims_and_what_is_not_owned(bundle, cluster):
    bundle.ok([bundles.claim("data")], wait=False)
    cluster.request("POST", bundle.path(""), {**config_map("theirs"), "immutable": True})
    smaller, options = [bundles.claim("data", "1Mi")], {"recreate": True, "wait": False}

    message = bundle.fails([*smaller, config_map("theirs", {"key": "new"})], force_conflicts=True, **options)["msg"]

    assert "list PersistentVolumeClaim in allow_destroy" in message and "does not own it yet" in message
    done = bundle.ok(smaller, allow_destroy=["PersistentVolumeClaim"], **options)
    assert actions(done) == {"PersistentVolumeClaim/data": "recreated"}


def test_a_crd_and_its_objects_change_together(bundle, cluster):
    group = f"{bundles.unique()}.example.com"
    wider = json.loads(json.dumps(bundles.SIZED).replace('"size"', '"colour": {"type": "string"}, "size"'))
    two_versions = crd(group, "Widget", schema=wider)
    two_versions["spec"]["versions"].append({**two_versions["spec"]["versions"][0], "name": "v2", "storage": False})

    def widget(name, version="v1", **spec):
        return manifest(f"{group}/{version}", "Widget", name, spec=spec)

    def step(definition, **options):
        plan, done = bundle.ok(definition, check=True, **options), bundle.ok(definition, **options)
        assert actions(plan) == actions(done) and not bundle.ok(definition)["changed"]
        return [one["action"] for one in done["objects"]]

    step([crd(group, "Widget", schema=bundles.SIZED), widget("a", size=1), widget("b", size=1)])
    assert step([crd(group, "Widget", schema=wider), widget("a", colour="red"), widget("b", size=1)]) == [
        "updated",
        "updated",
        "unchanged",
    ]
    assert step([two_versions, widget("a", "v2", size=2)]) == ["updated", "updated", "deleted"]
    assert bundle.get("a", "widgets", f"{group}/v2")["spec"] == {"size": 2}
    renamed = [crd(group, "Widget", scope="Cluster"), widget("a", size=2)]
    assert "allow_destroy" in bundle.fails(renamed, recreate=True)["msg"]
    allowed = {"recreate": True, "allow_destroy": ["CustomResourceDefinition"]}
    assert step(renamed, **allowed) == ["recreated", "created", "deleted"]
    assert cluster.get(f"{CRDS}/widgets.{group}")["spec"]["scope"] == "Cluster"
    assert cluster.get(f"/apis/{group}/v1/widgets/a")


def test_an_object_may_need_another_of_the_same_run(bundle):
    name = bundles.unique()
    pod = manifest("v1", "Pod", "urgent", spec={"priorityClassName": name, "containers": [{"name": "a", "image": "b"}]})
    definition = [pod, manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=5)]

    assert "no PriorityClass" in bundle.fails([pod])["msg"] and bundle.record is None
    assert "no PriorityClass" in bundle.ok(definition, check=True)["warnings"][0]
    assert set(actions(bundle.ok(definition)).values()) == {"created"}


def test_a_broken_webhook_does_not_block_the_write_that_may_mend_it(bundle, monkeypatch):
    monkeypatch.setattr(retries, "back_off", lambda tries: 0)
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["CREATE"]}
    hook = broken_webhook(bundle, rules=[rule])
    bundle.ok([hook])
    definition = [hook, secret("login", key="value")]
    programs.eventually(lambda: bundle.run(definition, check=True)["failed"], "the webhook to be called")

    result = bundle.fails([*definition, workload("Deployment", "hook-server")])

    assert "failed calling webhook" in result["msg"]
    assert [one["action"] for one in result["objects"]] == ["unchanged", "failed", "created"]
    bundle.ok(wait=False)


def test_a_user_with_rights_in_one_namespace_only(bundle, cluster):
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get", "list", "create", "patch", "delete"]}
    bundle.ok([manifest(f"{RBAC}/v1", "Role", "maps", rules=[rule]), bundles.binding("maps", "maps")])
    limited = Driver(cluster, bundle.namespace, "own", {**bundle.connection, "api_key": cluster.tokens["limited"]})
    programs.eventually(lambda: not limited.run(check=True)["failed"], "the role to count")

    limited.ok([config_map("a")])
    refused = limited.fails([config_map("b"), secret("c", key="value")])
    assert 'cannot list resource "secrets"' in refused["msg"] and not refused["changed"]
    assert actions(limited.ok()) == {"ConfigMap/a": "deleted"}
