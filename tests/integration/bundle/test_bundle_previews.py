"""Previews that a reviewer can get and can read, and the fields that someone set by hand."""

from __future__ import annotations

import copy

import pytest

from tests.support.cluster import bundles
from tests.support.cluster.bundles import RBAC, Driver, actions
from tests.support.cluster.manifests import WRITE_MODES, config_map, crd, install_crds, manifest, secret, workload
from tests.support.harness import programs
from tests.support.harness.examples import adapted, examples
from tests.support.harness.playbook import task

pytestmark = pytest.mark.once
ITEM = {"type": "object", "properties": {"name": {"type": "string"}, "weight": {"type": "integer", "default": 1}}}
ROUTED = {
    "type": "object",
    "properties": {"spec": {"type": "object", "properties": {"to": {"type": "array", "items": ITEM}}}},
}


@pytest.fixture
def reader(cluster, namespace, run):
    """The options of a user who may only get, list and watch."""
    rule = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}
    run("k8s", definition=[manifest(f"{RBAC}/v1", "Role", "reader", rules=[rule]), bundles.binding("reader", "reader")])
    options = {"api_key": cluster.tokens["limited"]}
    programs.eventually(lambda: not run("k8s_info", kind="Role", **options)["failed"], "the role to count")
    return options


@pytest.fixture
def platform(cluster, namespace):
    """Objects to which the server adds defaults, inside atomic lists too, and that it spells in its own way."""
    group = f"{namespace}.example.com"
    install_crds(cluster, crd(group, "Route", schema=ROUTED))
    # A reader learns a custom kind's defaults from the published schema, which trails its CRD.
    programs.eventually(lambda: "weight" in str(cluster.get(f"/openapi/v3/apis/{group}/v1")), "the published schema")
    database = workload("StatefulSet", "db", replicas=0, serviceName="db")
    database["spec"]["volumeClaimTemplates"] = [
        {"metadata": {"name": "data"}, "spec": bundles.claim("data", "1024Mi")["spec"]}
    ]
    database["spec"]["template"]["spec"] |= {
        "hostNetwork": False,
        "volumes": [{"name": "v", "secret": {"secretName": "s"}}],
    }
    database["spec"]["template"]["spec"]["containers"][0] |= {
        "env": [
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "EMPTY", "value": ""},
        ],
        "resources": {"limits": {"cpu": 0.5}},
        "readinessProbe": {"httpGet": {"path": "/", "port": 80}},
    }
    rule = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": ["s"]}
    return [
        database,
        manifest(f"{RBAC}/v1", "Role", "narrow", rules=[rule]),
        bundles.binding("narrow", "narrow"),
        manifest(
            "networking.k8s.io/v1",
            "NetworkPolicy",
            "n",
            spec={"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"ports": [{"port": 80}]}]},
        ),
        manifest(f"{group}/v1", "Route", "r", spec={"to": [{"name": "a"}]}),
        secret("s", key="value"),
    ]


def edited(platform):
    database, role, *rest = copy.deepcopy(platform)
    database["spec"]["template"]["spec"]["containers"][0]["image"] = "newer"
    del role["rules"][0]["resourceNames"]
    return [database, role, *rest, config_map("new")]


def test_a_reader_gets_the_bundles_plan_that_a_writer_gets(bundle, cluster, reader, platform):
    bundle.ok([*platform, config_map("old")])

    assert not bundle.ok([*platform, config_map("old")], check=True, **reader)["changed"]
    real, predicted = (bundle.ok(edited(platform), check=True, **user) for user in ({}, reader))

    assert predicted["summary"] == real["summary"] and predicted["diff"] == real["diff"]
    assert predicted["predicted"] and "prediction" in predicted["warnings"][0] and "predicted" not in real
    assert "unknown field" in bundle.fails([{**config_map("a"), "date": {}}], check=True, **reader)["msg"]
    cluster.request("PATCH", bundle.path("old") + "?fieldManager=tuner", {"data": {"key": "theirs"}})
    assert 'data.key is managed by "tuner"' in bundle.fails([config_map("old")], check=True, **reader)["msg"]
    assert "cannot patch" in bundle.fails(edited(platform), **reader)["msg"]


@pytest.mark.parametrize("mode", ["patch", "apply", "server"])
def test_a_reader_gets_the_diff_of_k8s_that_a_writer_gets(ok, reader, platform, mode):
    ok("k8s", definition=platform, **WRITE_MODES[mode])
    options = {"check_mode": True, **WRITE_MODES[mode]}

    assert not ok("k8s", definition=platform, **options, **reader)["changed"]
    real, predicted = (ok("k8s", definition=edited(platform), **options, **user) for user in ({}, reader))

    assert predicted["diff"][:2] == real["diff"][:2] and len(predicted["diff"]) == 3 and predicted["predicted"]
    assert ok("k8s", definition=platform, state="absent", check_mode=True, **reader)["changed"]


@pytest.mark.parametrize(
    ("module", "options"), [("k8s", {"validate": {"fail_on_error": True}}), ("k8s_bundle", {"name": "b"})]
)
def test_check_mode_assumes_a_crd_that_an_earlier_task_installs(ok, error, module, options):
    for api_version, kind in (("not-yet.example.com/v1", "Issuer"), ("gateway.networking.k8s.io/v9", "Gateway")):
        plan = ok(module, definition=manifest(api_version, kind, "a"), check_mode=True, **options)
        assert plan["changed"] and "assumes that an earlier task creates it" in plan["warnings"][0]
    assert "Issuer" in error(module, definition=manifest("not-yet.example.com/v1", "Issuer", "a"), **options)
    for api_version, kind in (("apps/v1", "Deploymnt"), ("app/v1", "Deployment"), ("networking.k8s.io/v1", "Other")):
        assert kind in error(module, definition=manifest(api_version, kind, "a"), check_mode=True, **options)


def test_what_the_default_callback_prints(cluster, namespace, play):
    def settings(name, value):
        return config_map(name, {"app.conf": "".join(f"line{n} = {value if n == 20 else n}\n" for n in range(40))})

    def preview(label, **more):
        definition = [settings("bundled", label), workload("Deployment", label, f"image-of-{label}")]
        return task(label, "k8s_bundle", {"name": "app", "definition": definition, **more}, check_mode=True)

    Driver(cluster, namespace).ok([settings("bundled", "old")])
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/configmaps", settings("plain", "old"))

    tasks = [
        task("plain", "k8s", {"definition": settings("plain", "plain")}),
        preview("short"),
        preview("long", diff_created=True),
    ]
    lines = play(tasks, "--diff").output.splitlines()

    for value in ("plain", "short"):
        assert [line.strip("+ ") for line in lines if f"= {value}" in line] == [f'"line20 = {value}",']
    assert not any("line2 = " in line for line in lines)
    assert f"+ Deployment {namespace}/short" in lines
    assert [any(f"image-of-{label}" in line for line in lines) for label in ("short", "long")] == [False, True]


def test_the_list_of_bundles_outlasts_a_hidden_kind_and_a_copied_record(bundle, cluster, run):
    rule = {"apiGroups": ["", RBAC], "resources": ["configmaps", "roles", "rolebindings"], "verbs": ["get", "list"]}
    bundle.ok([secret("a"), manifest(f"{RBAC}/v1", "Role", "view", rules=[rule]), bundles.binding("view", "view")])
    marks = {key: cluster.get(bundle.record_path)["metadata"][key] for key in ("labels", "annotations")}
    cluster.request("POST", bundle.path(""), config_map("kindred-bundle-copy", **marks))

    [listed] = programs.eventually(
        lambda: run("k8s_bundle_info", api_key=cluster.tokens["limited"]).get("bundles"), "the role to count"
    )

    assert (listed["name"], listed["ready"], listed["unavailable_kinds"]) == ("app", False, ["Secret"])
    assert [one["kind"] for one in listed["objects"]] == ["Role", "RoleBinding"]


def test_a_field_that_was_added_by_hand(bundle, cluster, ok, play):
    definition = [workload("Deployment", "web", "never-ready"), config_map("a")]
    assert bundle.ok(definition, wait=False)["drift"] == []
    assert play(adapted(examples("k8s_bundle_info"), {})).returncode == 0
    cluster.kubectl("set", "env", "-n", bundle.namespace, "deployment/web", "DEBUG=1")
    cluster.kubectl("rollout", "restart", "-n", bundle.namespace, "deployment/web")

    result = bundle.ok(definition, wait=False)

    [field] = result["drift"]
    path = "spec.template.spec.containers[name=main].env[name=DEBUG]"
    assert (field["name"], field["path"], field["manager"], result["changed"]) == ("web", path, "kubectl-set", False)
    assert path in result["warnings"][0] and field["time"] in result["warnings"][0]
    [listed] = ok("k8s_bundle_info")["bundles"]
    assert (listed["name"], listed["ready"], listed["drift"]) == ("app", False, [field])
    assert [(one["name"], one["state"]) for one in listed["objects"]] == [("a", "ready"), ("web", "pending")]
    assert ok("k8s_bundle_info", name="other")["bundles"] == []
    assert bundle.ok(definition, wait=False, ignore_fields=[{"kind": "deploy", "paths": [path]}])["drift"] == []
    removed = bundle.ok(definition, wait=False, adopt_from=["kubectl-set"])
    assert (actions(removed)["Deployment/web"], removed["drift"]) == ("updated", [])
