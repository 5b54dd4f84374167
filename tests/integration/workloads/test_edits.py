"""k8s_scale, k8s_json_patch and k8s_rollback."""

from __future__ import annotations

import json
import secrets

import pytest

from tests.support.cluster.fault_proxy import after_the_server, answer, cut_off, first, pass_on, reset
from tests.support.cluster.manifests import config_map, crd, install_crds, job, manifest, secret, workload

pytestmark = pytest.mark.once

WEB = {"kind": "Deployment", "name": "web"}
LOST_REPLIES = {"reset": after_the_server(reset), "cut off": cut_off, "502": after_the_server(answer(502))}
NEVER_SENT = {"reset before": reset, "429": answer(429, Retry_After="0"), "409": answer(409)}


def is_write(seen):
    return seen.is_write


def labelled(body, **labels):
    return {**body, "metadata": {**body["metadata"], "labels": labels}}


def image(body):
    return body["spec"]["template"]["spec"]["containers"][0]["image"]


def after_another_writer(cluster, path, patch):
    def overtake(proxy, request):
        cluster.request("PATCH", path, patch)
        pass_on(proxy, request)

    return overtake


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "ReplicaSet"])
def test_scale_waits_and_goes_through_the_subresource(ok, live, proxy, kind):
    ok("k8s", definition=workload(kind, "web"))
    scale = {"kind": kind, "name": "web", "wait_timeout": 90}
    predicted = ok("k8s_scale", **scale, replicas=2, check_mode=True)
    assert predicted["changed"] and predicted["result"]["spec"]["replicas"] == 2
    assert live(kind, "web")["spec"]["replicas"] == 1
    scaled = ok("k8s_scale", **scale, replicas=2)
    assert scaled["changed"] and scaled["result"]["status"]["readyReplicas"] == 2
    assert scaled["diff"] == predicted["diff"]
    assert (scaled["diff"]["before"], scaled["diff"]["after"]) == ({"spec": {"replicas": 1}}, {"spec": {"replicas": 2}})
    assert not ok("k8s_scale", **scale, replicas=2)["changed"]
    stopped = ok("k8s_scale", **scale, replicas=0)
    assert stopped["diff"]["after"] == {"spec": {"replicas": 0}} and not stopped["result"]["status"].get("replicas")
    assert not ok("k8s_scale", **scale, replicas=0)["changed"]
    assert {seen.path.rpartition("/")[2] for seen in proxy.seen if seen.method == "PATCH"} == {"scale"}


def test_scale_a_custom_kind_and_a_job(cluster, namespace, ok, run, live):
    group = f"g{secrets.token_hex(4)}.example.com"
    paths = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.running"}
    install_crds(cluster, crd(group, "Pool", subresources={"status": {}, "scale": paths}))
    ok("k8s", definition=[manifest(f"{group}/v1", "Pool", "p", spec={}), job("j", "runs")])
    pool = {"kind": f"pools.{group}", "name": "p"}
    late = run("k8s_scale", **pool, replicas=3, wait_timeout=0)
    assert late["failed"] and late["changed"] and "it has 0" in late["msg"]
    assert live(pool["kind"], "p")["spec"] == {"size": 3}
    cluster.request("PATCH", f"/apis/{group}/v1/namespaces/{namespace}/pools/p/status", {"status": {"running": 3}})
    assert not ok("k8s_scale", **pool, replicas=3)["changed"]
    assert ok("k8s_scale", **pool, replicas=4, check_mode=True)["diff"]["after"] == {"spec": {"replicas": 4}}
    assert ok("k8s_scale", kind="job", name="j", replicas=2)["result"]["spec"]["parallelism"] == 2
    assert not ok("k8s_scale", kind="job", name="j", replicas=2)["changed"]


def test_scale_selects_and_refuses(ok, run, error, live):
    idle = [workload("Deployment", name, replicas=0) for name in "abc"]
    ok("k8s", definition=[labelled(idle[0], tier="x"), labelled(idle[1], tier="x"), idle[2], config_map("m")])
    quick = {"replicas": 1, "wait": False}
    several = ok("k8s_scale", kind="deploy", label_selectors=["tier=x"], **quick)
    assert [one["result"]["metadata"]["name"] for one in several["results"]] == ["a", "b"] and len(several["diff"]) == 2
    assert "No Deployment matches" in ok("k8s_scale", kind="deploy", label_selectors=["tier=y"], **quick)["warnings"][0]
    assert "name is empty" in error("k8s_scale", kind="deploy", name="", **quick)
    assert "not a label selector" in error("k8s_scale", kind="deploy", label_selectors=[""], **quick)
    assert "has no name" in error("k8s_scale", definition={"kind": "Deployment"}, **quick)
    assert "Namespace is required" in error("k8s_scale", kind="deploy", namespace=None, **quick)
    assert "0 or more" in error("k8s_scale", kind="deploy", name="c", replicas=-1)
    assert "no scale subresource" in error("k8s_scale", kind="cm", name="m", **quick)
    assert live("deploy", "c")["spec"]["replicas"] == 0
    with_a_gap = [idle[2], workload("Deployment", "gone"), idle[0]]
    stopped = run("k8s_scale", definition=with_a_gap, replicas=2, wait=False)
    assert (
        stopped["failed"] and stopped["changed"] and "not found" in stopped["msg"] and "Done before" in stopped["msg"]
    )
    assert live("deploy", "a")["spec"]["replicas"] == 1
    went_on = ok("k8s_scale", definition=with_a_gap, replicas=0, wait=False, continue_on_error=True)
    assert [("error" in one, one["changed"]) for one in went_on["results"]] == [
        (False, True),
        (True, False),
        (False, True),
    ]


def test_a_precondition_of_scale_holds_at_the_moment_of_the_write(cluster, namespace, proxy, ok, error, live):
    ok("k8s", definition=workload("Deployment", "web", replicas=0))
    assert "resource version" in error("k8s_scale", **WEB, replicas=1, resource_version="1")
    assert "current replicas" in ok("k8s_scale", **WEB, replicas=0, current_replicas=3)["warning"]
    assert "both a name and selectors" in error("k8s_scale", **WEB, replicas=1, label_selectors=["tier=batch"])
    path = f"/apis/apps/v1/namespaces/{namespace}/deployments/web"
    proxy.rule = first(1, is_write, after_another_writer(cluster, path, {"spec": {"replicas": 2}}))
    assert "does not match with actual 2" in error("k8s_scale", **WEB, replicas=1, current_replicas=0)
    assert live("deploy", "web")["spec"]["replicas"] == 2


def test_scale_says_why_pods_are_not_ready(ok, run):
    ok("k8s", definition=workload("Deployment", "web", "never-ready"))
    result = run("k8s_scale", **WEB, replicas=1, wait_timeout=1)
    assert result["failed"] and "to have 1 ready replicas" in result["msg"]


def test_json_patch(ok, run, error, live):
    ok("k8s", definition=config_map("m", {"a": "1", "b": "2"}))
    target = {"kind": "cm", "name": "m"}
    patch = [{"op": "test", "path": "/data/a", "value": "1"}, {"op": "move", "from": "/data/b", "path": "/data/c"}]
    predicted = ok("k8s_json_patch", **target, patch=patch, check_mode=True)
    assert predicted["changed"] and live("cm", "m")["data"] == {"a": "1", "b": "2"}
    patched = ok("k8s_json_patch", **target, patch=patch, hidden_fields=["metadata.managedFields"])
    assert patched["result"]["data"] == {"a": "1", "c": "2"} and "managedFields" not in patched["result"]["metadata"]
    assert predicted["diff"]["after"] == {"data": {"c": "2"}}
    assert patched["diff"]["after"] == {"metadata": {}, "data": {"c": "2"}}
    for harmless in ([], patch[:1], [{"op": "add", "path": "/data/a", "value": "1"}]):
        assert not ok("k8s_json_patch", **target, patch=harmless)["changed"]
    for bad, said in [
        (patch, "Operation 2 of patch (move /data/c) names a place"),
        ([{**patch[0], "value": "9"}], "Operation 1 of patch (test /data/a) does not hold"),
        ([{"op": "merge", "path": "/a"}], "needs op"),
        ([{"op": "add", "path": "/a"}], 'needs "value"'),
        ([{"op": "remove", "path": "data.a"}], "JSON pointer"),
        ([{"op": "replace", "path": "/metadata/resourceVersion", "value": "1"}], "has been modified"),
    ]:
        assert said in error("k8s_json_patch", **target, patch=bad)
    missing = run("k8s_json_patch", kind="cm", name="gone", patch=patch)
    assert missing["failed"] and missing["error"] == missing["status"] == 404


def test_json_patch_shows_no_secret_value(ok, run):
    ok("k8s", definition=secret("s", key="old-value"))
    target = {"kind": "secrets", "name": "s"}
    changed = ok(
        "k8s_json_patch", **target, patch=[{"op": "add", "path": "/stringData", "value": {"key": "new-value"}}]
    )
    assert changed["diff"]["after"] == {"data": {"key": "(hidden, changed)"}}
    refused = run("k8s_json_patch", **target, patch=[{"op": "add", "path": "/data/key", "value": "not base64 at all"}])
    assert refused["failed"] and not any(text in json.dumps(refused) for text in ("not base64 at", "bmV3LXZhbHVl"))


@pytest.mark.parametrize("fault", [*LOST_REPLIES, *NEVER_SENT])
def test_each_edit_is_carried_out_once_under_a_fault(proxy, ok, live, fault):
    for version in ("one", "two"):
        ok("k8s", definition=workload("Deployment", "web", version, replicas=0), wait=True)
    containers = "/spec/template/spec/containers"
    for module, arguments in [
        ("k8s_rollback", {}),
        ("k8s_json_patch", {"patch": [{"op": "add", "path": f"{containers}/-", "value": {"name": "b", "image": "b"}}]}),
        ("k8s_json_patch", {"patch": [{"op": "add", "path": f"{containers}/0/args", "value": ["x", "y"]}]}),
        ("k8s_json_patch", {"patch": [{"op": "remove", "path": f"{containers}/0/args/0"}]}),
        ("k8s_scale", {"replicas": 1, "current_replicas": 0, "wait": False}),
        ("k8s_scale", {"replicas": 0, "wait": False}),
    ]:
        proxy.rule = first(1, is_write, (LOST_REPLIES | NEVER_SENT)[fault])
        assert ok(module, **WEB, **arguments)["changed"], arguments
    found = live("deploy", "web")["spec"]["template"]["spec"]["containers"]
    assert [(one["image"], one.get("args")) for one in found] == [("one", ["y"]), ("b", None)]


def test_json_patch_beside_another_writer(cluster, namespace, proxy, ok, run, live):
    ok("k8s", definition=config_map("m", finalizers=["a.io/0"]))
    path, target = f"/api/v1/namespaces/{namespace}/configmaps/m", {"kind": "cm", "name": "m"}
    append = [{"op": "add", "path": "/metadata/finalizers/-", "value": "a.io/mine"}]
    proxy.rule = first(1, is_write, after_another_writer(cluster, path, {"metadata": {"finalizers": ["a.io/1"]}}))
    assert ok("k8s_json_patch", **target, patch=append)["result"]["metadata"]["finalizers"] == ["a.io/1", "a.io/mine"]

    def lose_and_overtake(proxy, request):
        cluster.request("PATCH", path, {"metadata": {"finalizers": ["a.io/2"]}})
        reset(proxy, request)

    proxy.rule = first(1, is_write, lose_and_overtake)
    unknown = run("k8s_json_patch", **target, patch=append)
    assert unknown["failed"] and unknown["changed"] and "may or may not" in unknown["msg"]
    assert live("cm", "m")["metadata"]["finalizers"] == ["a.io/2"]


@pytest.mark.parametrize("kind", ["Deployment", "DaemonSet", "StatefulSet"])
def test_rollback_does_what_kubectl_does(cluster, namespace, ok, error, live, kind):
    def roll_out(version, **spec):
        bodies = [workload(kind, name, version) for name in ("ours", "theirs")]
        for body in bodies:
            body["metadata"]["annotations"] = {f"since-{version}": "yes"}
            body["spec"]["template"]["spec"].update(spec)
        ok("k8s", definition=bodies, wait=True)

    ours = {"kind": kind, "name": "ours"}
    roll_out("one")
    assert "No rollout history found" in error("k8s_rollback", **ours)
    first_run = ok("k8s_rollback", **ours, check_mode=True)
    assert not first_run["changed"] and "No rollout history found" in first_run["rollback_info"][0]["warnings"][0]
    roll_out("two")
    roll_out("three", hostname="added")
    predicted = ok("k8s_rollback", **ours, check_mode=True)
    assert predicted["changed"] and image(live(kind, "ours")) == "three"
    rolled = ok("k8s_rollback", **ours, wait=True)
    assert rolled["rollback_info"][0]["revision"] == 2 and rolled["diff"] == predicted["diff"]
    cluster.kubectl("rollout", "undo", f"{kind}/theirs", f"--namespace={namespace}")
    both = [live(kind, name) for name in ("ours", "theirs")]
    assert both[0]["spec"]["template"]["spec"] == both[1]["spec"]["template"]["spec"] and image(both[0]) == "two"
    assert both[0]["metadata"]["annotations"].keys() == both[1]["metadata"]["annotations"].keys()
    assert "has no revision 9. Its revisions: 1, 3, 4" in error("k8s_rollback", **ours, to_revision=9)
    assert "for one object" in error("k8s_rollback", kind=kind, to_revision=1)
    assert image(ok("k8s_rollback", **ours, to_revision=1, wait=True)["rollback_info"][0]["resources"]) == "one"
    assert not ok("k8s_rollback", **ours, to_revision=1 if kind == "Deployment" else 5)["changed"]


def test_rollback_before_the_controller_has_recorded_the_template(cluster, namespace, proxy, ok):
    for version in ("one", "two"):
        ok("k8s", definition=workload("StatefulSet", "web", version, replicas=0), wait=True)
    history = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/controllerrevisions")
    unseen = ok("k8s", definition=workload("StatefulSet", "web", "three", replicas=0))["result"]
    stale = {"controllerrevisions": answer(200, history), "web": answer(200, unseen)}
    proxy.rule = lambda seen: stale.pop(seen.path.rpartition("/")[2], None)
    assert image(ok("k8s_rollback", kind="sts", name="web")["rollback_info"][0]["resources"]) == "two"


def test_rollback_leaves_alone_what_it_cannot_roll_back(ok, error):
    for version in ("one", "two"):
        ok("k8s", definition=workload("Deployment", "web", version, replicas=0), wait=True)
    twin = workload("Deployment", "web", "twin", replicas=0) | {"metadata": {"name": "twin"}}
    ok("k8s", definition=[twin, manifest("apps/v1", "Deployment", "web", spec={"paused": True})], wait=True)
    assert "No rollout history" in error("k8s_rollback", kind="deploy", field_selectors=["metadata.name=twin"])
    assert "is paused" in error("k8s_rollback", **WEB)
    assert "Cannot perform rollback on resource of kind ConfigMap" in error("k8s_rollback", kind="cm", name="m")
    assert "does not exist" in error("k8s_rollback", kind="deploy", name="gone")
    missing = ok("k8s_rollback", kind="deploy", name="gone", check_mode=True)
    assert missing["rollback_info"] == [] and "does not exist" in missing["warnings"][0]
