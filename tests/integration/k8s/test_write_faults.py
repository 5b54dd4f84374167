"""Writes in which a guess at what the server does would be wrong."""

from __future__ import annotations

import base64
import contextlib
import itertools
import json

import pytest

from tests.support.cluster.fault_proxy import pass_on
from tests.support.cluster.manifests import (
    WRITE_MODES,
    config_map,
    crd,
    install_crds,
    job,
    manifest,
    pod_template,
    secret,
    workload,
)
from tests.support.harness import programs
from tests.support.harness.playbook import task

pytestmark = pytest.mark.once
SERVER = WRITE_MODES["server"]
RECORD = "kubectl.kubernetes.io/last-applied-configuration"


def policy(selector, **more):
    return manifest(
        "networking.k8s.io/v1",
        "NetworkPolicy",
        "deny",
        spec={"podSelector": selector, "policyTypes": ["Ingress"], **more},
    )


@pytest.mark.parametrize(
    ("module", "options"), [("k8s", SERVER), ("k8s", {"apply": True}), ("k8s_bundle", {"name": "b"})]
)
def test_a_selector_becomes_empty_and_an_empty_list_rests(ok, live, module, options):
    ok(module, definition=policy({"matchLabels": {"app": "web"}}), **options)
    assert ok(module, definition=policy({}, ingress=[]), **options)["changed"]
    before = live("NetworkPolicy", "deny")
    assert before["spec"]["podSelector"] == {}
    assert not ok(module, definition=policy({}, ingress=[]), **options)["changed"]
    assert live("NetworkPolicy", "deny") == before


@pytest.mark.parametrize("mode", WRITE_MODES)
@pytest.mark.parametrize(
    "directive", [{}, {"nodeSelector": {"$patch": "replace", "a": "b"}}], ids=["plain", "directive"]
)
def test_two_ports_of_one_number_stay_two(ok, live, mode, directive):
    def template(image, *more, **spec):
        ports = [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}, *more]
        containers = [{"name": "c", "image": image, "args": ['serve "$POD_IP":53'], "ports": ports}]
        return manifest(
            "v1",
            "PodTemplate",
            "dns",
            template={"spec": {"containers": containers, "nodeSelector": {"a": "b"}, **spec}},
        )

    extra = directive if mode == "patch" else {}
    steps = [
        template("a"),
        template("a", **extra),
        template("b", **extra),
        *[template("b", {"containerPort": 80}, **extra)] * 2,
    ]
    for number, step in enumerate(steps):
        assert ok("k8s", definition=step, **WRITE_MODES[mode])["changed"] == (number in (0, 2, 3)), number
        ports = live("PodTemplate", "dns")["template"]["spec"]["containers"][0]["ports"]
        assert [one["protocol"] for one in ports] == ["TCP", "UDP", "TCP"][: 2 + (number > 2)]


def test_two_spread_constraints_on_one_key_stay_two(ok, live):
    rules = [
        {"topologyKey": "zone", "maxSkew": skew, "whenUnsatisfiable": how}
        for skew, how in ((1, "ScheduleAnyway"), (3, "DoNotSchedule"))
    ]
    for image in ("a", "b"):
        ok(
            "k8s",
            definition=manifest(
                "v1", "PodTemplate", "t", template=pod_template("t", image, topologySpreadConstraints=rules)
            ),
        )
    assert live("PodTemplate", "t")["template"]["spec"]["topologySpreadConstraints"] == rules


@pytest.mark.parametrize("name", [{"name": "web"}, {}], ids=["named", "only"])
@pytest.mark.parametrize("way", ["k8s", "k8s_service", "apply"])
def test_a_port_changes_its_number(ok, live, name, way):
    ok("k8s_service", name="s", type="NodePort", ports=[{**name, "port": 80}])
    node_port, ports = live("Service", "s")["spec"]["ports"][0]["nodePort"], [{**name, "port": 8080}]
    options = (
        {"name": "s", "ports": ports}
        if way == "k8s_service"
        else {"definition": manifest("v1", "Service", "s", spec={"ports": ports}), "apply": way == "apply"}
    )
    assert [ok(way.replace("apply", "k8s"), **options)["changed"] for _time in range(2)] == [True, False]
    assert [(one["port"], one["targetPort"], one["nodePort"]) for one in live("Service", "s")["spec"]["ports"]] == [
        (8080, 8080, node_port)
    ]


@contextlib.contextmanager
def restless(cluster, proxy, path):
    """A controller that writes a new status between each look at the object and each write to it."""
    beats = itertools.count()

    def beat_first(proxy, request):
        cluster.request("PATCH", f"{path}?fieldManager=controller", {"status": {"beat": next(beats)}})
        pass_on(proxy, request)

    proxy.rule = lambda seen: beat_first if seen.method != "GET" and path.startswith(seen.path) else None
    yield
    proxy.rule = lambda seen: None
    assert next(beats) > 2


@pytest.mark.parametrize("mode", [*WRITE_MODES, "json"])
def test_a_status_that_never_rests(cluster, namespace, proxy, ok, live, mode):
    group = f"{namespace}.example.com"
    spec = {"type": "object", "properties": {"size": {"type": "integer"}}}
    schema = {
        "type": "object",
        "properties": {"spec": spec, "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
    }
    install_crds(cluster, crd(group, "Busy", schema=schema, subresources={"status": {}}))

    def write(size, **more):
        if mode == "json":
            return ok(
                "k8s_json_patch",
                kind=f"busy.{group}",
                name="b",
                patch=[{"op": "add", "path": "/spec/size", "value": size}],
                **more,
            )
        # The server drops the unknown field, so only it can tell that nothing changes.
        unknown = {} if mode == "server" else {"unknown": 1}
        return ok(
            "k8s",
            definition=manifest(f"{group}/v1", "Busy", "b", spec={"size": size, **unknown}),
            **WRITE_MODES[mode],
            **more,
        )

    ok("k8s", definition=manifest(f"{group}/v1", "Busy", "b", spec={"size": 1}), **WRITE_MODES.get(mode, {}))
    write(1)
    with restless(cluster, proxy, f"/apis/{group}/v1/namespaces/{namespace}/busys/b/status"):
        results = [write(1), write(1, check_mode=True), write(2, check_mode=True), write(2), write(2)]
    assert [one["changed"] for one in results] == [False, False, True, True, False]
    assert "status" not in results[3]["diff"]["after"]
    assert live(f"busy.{group}", "b")["spec"] == {"size": 2}
    assert "beat" in live(f"busy.{group}", "b")["status"]


def test_from_apply_to_server_side_apply(cluster, namespace, ok, error, live):
    def web(image, *sidecars, **labels):
        body = workload("Deployment", "web", image, replicas=0)
        body["spec"]["template"]["spec"]["containers"] += [
            {"name": name, "image": "s", "ports": [{"containerPort": 1}]} for name in sidecars
        ]
        return {**body, "metadata": {"name": "web", "labels": labels}}

    def state():
        found = live("Deployment", "web")
        return found["metadata"]["labels"], [one["image"] for one in found["spec"]["template"]["spec"]["containers"]]

    ok("k8s", definition=web("one", "side", a="1", b="1", c="1"), apply=True)
    ok("k8s", kind="Deployment", name="web", definition={"metadata": {"labels": {"patched": "1"}}})
    path = f"/apis/apps/v1/namespaces/{namespace}/deployments/web?fieldManager=rival"
    cluster.request("PATCH", path, {"metadata": {"labels": {"theirs": "1"}}})
    assert 'conflict with "rival"' in error("k8s", definition=web("one", theirs="2"), **SERVER)
    checked = ok("k8s", definition=web("two", "side", a="1", b="1"), check_mode=True, **SERVER)
    assert checked["diff"]["before"]["metadata"]["labels"] == {"c": "1"}
    assert state()[1] == ["one", "s"]
    assert ok("k8s", definition=web("two", "side", a="1", b="1"), **SERVER)["changed"]
    assert state() == ({"a": "1", "b": "1", "patched": "1", "theirs": "1"}, ["two", "s"])
    assert RECORD not in live("Deployment", "web")["metadata"].get("annotations", {})
    assert [ok("k8s", definition=web("two", a="1"), **SERVER)["changed"] for _time in range(2)] == [True, False]
    assert state() == ({"a": "1", "patched": "1", "theirs": "1"}, ["two"])


@pytest.mark.parametrize("mode", WRITE_MODES)
def test_an_aggregated_role_keeps_its_rules(namespace, ok, live, mode):
    rules, selectors = (
        [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}],
        [{"matchLabels": {"part-of": namespace}}],
    )
    part = manifest(
        "rbac.authorization.k8s.io/v1",
        "ClusterRole",
        f"{namespace}-part",
        {"labels": {"part-of": namespace}},
        rules=rules,
    )
    whole = manifest(
        "rbac.authorization.k8s.io/v1",
        "ClusterRole",
        namespace,
        rules=[],
        aggregationRule={"clusterRoleSelectors": selectors},
    )
    ok("k8s", definition=[part, whole], **WRITE_MODES[mode])
    programs.eventually(lambda: live("ClusterRole", namespace)["rules"], "the controller")
    before = live("ClusterRole", namespace)
    assert not ok("k8s", definition=whole, **WRITE_MODES[mode])["changed"]
    assert live("ClusterRole", namespace) == before


@pytest.mark.parametrize("mode", ["apply", "server"])
def test_text_beyond_ascii(ok, live, mode):
    data = {"long": "я" * 49_000, "breaks": "a \u2028 b \u2029 c \x85 d \x7f \ufffe \U0001f600"}
    assert [ok("k8s", definition=config_map("text", data), **WRITE_MODES[mode])["changed"] for _time in range(2)] == [
        True,
        False,
    ]
    assert live("ConfigMap", "text")["data"] == data


def test_a_hash_of_all_content(play):
    def name(value, **options):
        return {"definition": secret("s", key=value), "append_hash": True, **options}

    encoded = manifest("v1", "Secret", "s", data={"key": base64.b64encode(b"one").decode()})
    binary = manifest("v1", "ConfigMap", "c", binaryData={"key": "AA=="})
    filtered = {"msg": "{{ [one, two, three] | map('kindred.cluster.k8s_config_resource_name') | list }}"}
    done = play(
        [
            task("data", "k8s", name("one", hash_content="data")),
            task("chosen", "k8s", name("two", hash_content="data")),
            task("one", "k8s", name("one")),
            task("two", "k8s", name("two", hash_content="all")),
            task(
                "filter",
                "ansible.builtin.debug",
                filtered,
                vars={"one": encoded, "two": binary, "three": {**binary, "binaryData": {"key": "AQ=="}}},
            )
            | {"register": "out"},
        ][::-1]
    )
    names = {key: done.ok(key)["result"]["metadata"]["name"] for key in ("data", "chosen", "one", "two")}
    assert names["data"] == names["chosen"] == "s-25g75kd9dt"
    assert done["chosen"]["warnings"] == done["one"]["warnings"] == []
    assert names["two"] != names["one"] == done.ok("filter")["msg"][0]
    assert len(set(done["filter"]["msg"])) == 3


def test_a_status_that_the_server_drops(ok):
    quota = manifest("v1", "Service", "s", spec={"ports": [{"port": 80}]})
    assert ok("k8s", definition={**quota, "status": {"loadBalancer": {}}})["warnings"] == []
    assert (
        "subresource: status"
        in ok("k8s", definition={**quota, "status": {"conditions": [{"type": "A"}]}})["warnings"][0]
    )


@pytest.mark.parametrize(
    ("group", "kind"), [("image.openshift.io", "ImageSignature"), ("user.openshift.io", "UserIdentityMapping")]
)
def test_no_dry_run_goes_to_a_kind_that_would_carry_it_out(cluster, proxy, ok, group, kind):
    """A CRD stands in for the kind."""
    install_crds(cluster, crd(group, kind))
    old, new, other = (
        manifest(f"{group}/v1", kind, name, tag=tag) for name, tag in (("a", "1"), ("a", "2"), ("b", "1"))
    )
    ok("k8s", definition=old)
    proxy.seen.clear()
    forced = {"apply": True, "server_side_apply": {"field_manager": "test", "force_conflicts": True}}
    for options in {**WRITE_MODES, "server": forced}.values():
        results = ok("k8s", definition=[new, other], check_mode=True, **options)["result"]["results"]
        assert [one["changed"] for one in results] == [True, True]
    assert ok("k8s", definition=old, state="absent", check_mode=True)["changed"]
    assert ok("k8s_json_patch", kind=kind, name="a", patch=[{"op": "remove", "path": "/tag"}], check_mode=True)[
        "changed"
    ]
    assert ok("k8s_bundle", name="b", definition=[new, other], check_mode=True)["changed"]
    assert [seen.path for seen in proxy.seen if seen.method != "GET" and group in seen.path] == []
    ok("k8s", definition=crd(group, kind), state="absent", wait=True)


def test_the_last_applied_annotation_does_not_repeat_a_hidden_field(ok):
    for value in ("first-value", "second-value"):
        result = ok("k8s", definition=secret("s", key=value), apply=True, hidden_fields=["data", "stringData"])
        assert value not in json.dumps(result)
    assert "metadata" in result["diff"]["before"] and "metadata" in result["diff"]["after"]
    assert "second-value" not in json.dumps(ok("k8s_info", kind="Secret", name="s", hidden_fields=["data"]))
    assert (
        RECORD
        in ok("k8s_info", kind="Secret", name="s", hidden_fields=["metadata.managedFields"])["resources"][0][
            "metadata"
        ]["annotations"]
    )


def test_each_missing_object_of_a_patch_has_its_warning(ok):
    ok("k8s", definition=config_map("a"))
    there, missing = ok("k8s", definition=[config_map("a"), config_map("b")], state="patched")["result"]["results"]
    assert "warnings" not in there
    assert "name=b' was not found but will not be created" in missing["warnings"][0]


def test_a_definition_that_renders_to_null(play):
    done = play(
        [task("null", "k8s", {"definition": "{{ none }}", "namespace": "a"}), task("nothing", "k8s", {"name": "a"})]
    )
    assert not done.ok("null")["changed"]
    assert "names no kind" in done.error("nothing")


def test_created_never_updates(cluster, namespace, proxy, ok, live):
    assert ok("k8s", definition=secret("s", key="one"), state="created", check_mode=True)["changed"]
    assert ok("k8s", definition=secret("s", key="one"), state="created")["changed"]
    for options in WRITE_MODES.values():
        again = ok("k8s", definition=secret("s", key="two"), state="created", **options)
        assert (again["changed"], again["result"]["data"]) == (False, {"key": "b25l"})

    def rival_first(proxy, request):
        cluster.request("POST", f"/api/v1/namespaces/{namespace}/secrets", secret("raced", key="one"))
        pass_on(proxy, request)

    proxy.rule = lambda seen: rival_first if seen.is_write else None
    assert not ok("k8s", definition=secret("raced", key="two"), state="created", **SERVER)["changed"]
    assert live("Secret", "raced")["data"] == {"key": "b25l"}


@pytest.mark.parametrize("mode", ["patch", "apply", "server"])
def test_an_unchanged_deployment_needs_no_dry_run(proxy, ok, mode):
    body = workload("Deployment", "web", replicas=0)
    body["spec"]["template"]["spec"]["containers"][0] |= {
        "ports": [{"containerPort": 80}],
        "env": [{"name": "A", "value": "1"}],
        "resources": {},
    }
    ok("k8s", definition=body, **WRITE_MODES[mode])
    proxy.seen.clear()
    assert not ok("k8s", definition=body, **WRITE_MODES[mode])["changed"]
    assert {seen.method for seen in proxy.seen} == {"GET"}


def test_a_replace_leaves_a_claim_its_protection(ok, live):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=spec)

    assert [ok("k8s", definition=claim, force=True)["changed"] for _time in range(2)] == [True, False]
    assert live("pvc", "data")["metadata"]["finalizers"] == ["kubernetes.io/pvc-protection"]


def test_a_replace_repeats_what_the_cluster_gave_a_job_and_a_bound_claim(cluster, namespace, ok):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    wanted = [job("j", "runs"), manifest("v1", "PersistentVolumeClaim", "data", spec=spec)]
    ok("k8s", definition=wanted)
    bound = {"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}, "spec": {"volumeName": "v"}}
    cluster.request("PATCH", f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/data", bound)

    assert [ok("k8s", definition=one, force=True)["changed"] for one in wanted] == [False, False]


@pytest.mark.parametrize("mode", WRITE_MODES)
def test_patched_never_creates(ok, live, mode):
    assert not ok("k8s", definition=config_map("missing"), state="patched", **WRITE_MODES[mode])["changed"]
    assert live("ConfigMap", "missing") is None
