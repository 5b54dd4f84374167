from __future__ import annotations

import pytest

from tests.support.cluster.manifests import WRITE_MODES, config_map, job, manifest, pod, workload
from tests.support.harness.playbook import run_tasks, task
from tests.support.harness.programs import BUILD, eventually
from tests.support.stand_ins.operator_proxy import OperatorProxy

pytestmark = pytest.mark.operator


def owners(body):
    return [one["uid"] for one in body["metadata"].get("ownerReferences", [])]


def test_a_wait_on_a_named_object(proxy, ok, run):
    ok("k8s", definition=workload("Deployment", "web"), wait=True, wait_timeout=20)
    ok("k8s", definition=pod("ill", "never-ready"))
    proxy.seen.clear()
    assert run("k8s_info", kind="Pod", name="ill", wait=True, wait_timeout=2)["failed"]
    reads = [seen for seen in proxy.seen if seen.path.endswith("/pods") and not seen.is_watch]
    assert 2 <= len(reads) <= 8


def test_a_role_does_not_wait_for_its_own_end(shop, ok, run):
    for name in ("shop", "branch"):
        place = {"api_version": shop["apiVersion"], "kind": "Shop", "name": name}
        ok("k8s", **place)
        ok("k8s_status", **place, status={"phase": "Installing"})
        assert run("k8s", **place, wait=True, wait_timeout=0)["failed"] == (name == "branch")


def test_a_list_ends(ok):
    ok("k8s", definition=[config_map(name, labels={"a": "b"}) for name in "xy"])
    found = ok("k8s_info", kind="cm", label_selectors=["a=b"])["resources"]
    assert [one["metadata"]["name"] for one in found] == ["x", "y"]


@pytest.mark.parametrize("write_mode", WRITE_MODES)
def test_a_written_object_is_owned_and_stays_so(shop, ok, live, write_mode):
    other = {"apiVersion": "v1", "kind": "ConfigMap", "name": "kube-root-ca.crt"}
    other["uid"] = eventually(lambda: live("cm", other["name"]), "the ConfigMap")["metadata"]["uid"]
    for name, given in (("alone", {}), ("shared", {"ownerReferences": [other]})):
        for data in ({"a": "1"}, {"a": "2"}):
            write = {"definition": config_map(name, data, **given), **WRITE_MODES[write_mode]}
            assert [ok("k8s", **write, check_mode=mode)["changed"] for mode in (True, False, False)] == [
                True,
                True,
                False,
            ]
            assert live("cm", name)["data"] == data
            assert set(owners(live("cm", name))) == {shop["metadata"]["uid"], *owners({"metadata": given})}


@pytest.mark.parametrize("write_mode", WRITE_MODES)
def test_an_object_in_another_namespace_keeps_its_owners_annotations(
    cluster, namespace, shop, ok, tmp_path, write_mode
):
    with OperatorProxy(cluster, shop) as as_admin:
        write = {"kubeconfig": str(as_admin.write_kubeconfig(tmp_path / "admin")), "namespace": "default"}
        write |= WRITE_MODES[write_mode]
        results = [ok("k8s", definition=config_map(namespace, {"a": value}), **write) for value in "1122"]
    cluster.request("DELETE", f"/api/v1/namespaces/default/configmaps/{namespace}")
    assert [one["changed"] for one in results] == [True, False, True, False]
    assert results[-1]["result"]["metadata"]["annotations"]["operator-sdk/primary-resource"] == f"{namespace}/shop"


@pytest.mark.parametrize("write_mode", ["patch", "merge", "force"])
def test_an_object_can_be_set_free(ok, live, write_mode):
    ok("k8s", definition=config_map("c"))
    ok("k8s", definition=config_map("c", ownerReferences=None), **WRITE_MODES[write_mode])
    assert not ok("k8s", definition=config_map("c"), force=True)["changed"]
    assert not owners(live("cm", "c"))


def test_a_bundles_objects_stay_owned(cluster, namespace, shop, ok, run, live):
    def release(value, image="completes"):
        return {"name": "b", "definition": [config_map("c", {"a": value}), job("j", image)], "atomic": True}

    def all_are_owned():
        found = [live("cm", "c"), live("job", "j"), live("cm", "kindred-bundle-b")]
        return list(map(owners, found)) == [[shop["metadata"]["uid"]]] * 3

    ok("k8s_bundle", **release("1"))
    again = ok("k8s_bundle", **release("1"))
    assert all_are_owned() and not again["changed"] and not again["warnings"]
    assert "Put back" in run("k8s_bundle", **release("2", "fails"))["msg"]
    assert all_are_owned() and live("cm", "c")["data"] == {"a": "1"}
    assert "recreated" in [one["action"] for one in ok("k8s_bundle", **release("3"))["objects"]]
    assert all_are_owned()
    ok("k8s_bundle", name="b", definition=config_map("c"))
    assert not live("job", "j")


def test_nothing_rests_on_a_stale_read(cluster, namespace, proxy, ok, run, live):
    maps, leases = (
        f"/api/v1/namespaces/{namespace}/configmaps",
        f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases",
    )
    ok("k8s", definition=[config_map("edited"), config_map("deleted")])
    ok("k8s_bundle", name="b", definition=config_map("one"))
    ok("k8s_lock", name="l", holder="me")
    for collection in (maps, leases):
        proxy.freeze(collection)
    cluster.request("PATCH", f"{maps}/edited", {"data": {"key": "other"}})
    cluster.request("DELETE", f"{maps}/deleted")
    for name in ("edited", "deleted"):
        assert ok("k8s", definition=config_map(name))["changed"]
        assert cluster.get(f"{maps}/{name}")["data"] == {"key": "value"}
    ok("k8s_bundle", name="b", definition=[config_map("one"), config_map("two")])
    ok("k8s_bundle", name="b", definition=config_map("one"))
    assert not cluster.get(f"{maps}/two")
    ok("k8s_lock", name="l", holder="me", state="released")
    ok("k8s_lock", name="l", holder="other", wait_timeout=0)
    assert run("k8s_lock", name="l", holder="me", wait_timeout=0)["failed"]


def test_a_claim_whose_class_may_not_be_read(cluster, namespace, ok):
    storage = {"metadata": {"name": namespace}, "provisioner": "none", "volumeBindingMode": "WaitForFirstConsumer"}
    cluster.request("POST", "/apis/storage.k8s.io/v1/storageclasses", storage)
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
        "storageClassName": namespace,
    }
    ok("k8s", definition=manifest("v1", "PersistentVolumeClaim", "projects", spec=spec), wait=True, wait_timeout=8)


def test_scaling_with_only_the_right_to_patch_the_scale(ok, live):
    ok("k8s", definition=workload("Deployment", "web"))
    assert [ok("k8s_scale", kind="deploy", name="web", replicas=2)["changed"] for _run in range(2)] == [True, False]
    assert live("deploy", "web")["status"]["readyReplicas"] == 2


def test_status(ok, error, live):
    def report(**options):
        changed = [
            ok("k8s_status", kind="Shop", name="shop", **options, check_mode=mode)["changed"] for mode in (True, False)
        ]
        assert changed[0] == changed[1]
        return changed[1] and live("Shop", "shop")["status"]

    up, paid = (
        {"type": "Up", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"},
        {"type": "Paid", "status": "False"},
    )
    assert report(status={"a": 1, "l": [1, 2]}, conditions=[up]) == {"a": 1, "l": [1, 2], "conditions": [up]}
    assert not report(
        status={"l": [2], "gone": None}, conditions=[{**up, "lastTransitionTime": "2021-01-01T00:00:00Z"}]
    )
    assert report(status={"l": [2], "a": None}, replace_lists=True) == {"l": [2], "conditions": [up]}
    assert report(conditions=[paid])["conditions"] == [up, paid]
    assert report(status={"conditions": [{"type": "Up", "status": "False"}]})["conditions"] == [
        {"type": "Up", "status": "False"},
        paid,
    ]
    assert report(status={"conditions": {"not": "a list"}})
    assert report(conditions=[{**paid, "observedGeneration": "1"}])["conditions"] == [{**paid, "observedGeneration": 1}]
    assert report(status={"b": 1}, force=True) == {"b": 1}
    assert not report(status={"b": 1}, replace=True)
    assert "both" in error("k8s_status", kind="Shop", name="shop", status={"conditions": [up]}, conditions=[up])
    for bad, said in (
        ({"type": "Up", "status": "yes"}, "True, False or Unknown"),
        ({**up, "observedGeneration": "new"}, "whole number"),
        ({**up, "why": "a"}, "no field why"),
    ):
        assert said in error("k8s_status", kind="Shop", name="shop", conditions=[bad])
    assert "no status subresource" in error("k8s_status", kind="cm", name="kube-root-ca.crt", status={"a": 1})
    assert "404" in error("k8s_status", kind="Shop", name="other", status={"a": 1})


def test_an_unedited_role_through_the_redirect(cluster, namespace, shop, kubeconfig, tmp_path, adapter):
    assert run_tasks(tmp_path, [task("redirect", "redirect", {"dest": tmp_path / "routes"})]).changed
    place = {"api_version": shop["apiVersion"], "kind": "Shop", "name": "shop", "namespace": namespace}
    tasks = [
        {
            "name": "web",
            "k8s": {"definition": workload("Deployment", "web"), "namespace": namespace, "apply": True, "wait": True},
        },
        {"name": "short", "k8s_status": {**place, "status": {"phase": "Up"}}},
        task("full", "operator_sdk.util.k8s_status", {**place, "conditions": [{"type": "Up", "status": True}]}),
        task("read", "kubernetes.core.k8s_info", place),
    ]
    env = {
        "K8S_AUTH_KUBECONFIG": kubeconfig,
        "ANSIBLE_COLLECTIONS_PATH": f"{tmp_path / 'routes'}:{BUILD / 'collections'}",
    }
    done = run_tasks(
        tmp_path, tasks, play={"collections": ["operator_sdk.util", "kubernetes.core"]}, env=env, adapter=adapter
    )
    assert done.changed == ["web", "short", "full"], done.output
    assert done.ok("read")["resources"][0]["status"] == {
        "phase": "Up",
        "conditions": [{"type": "Up", "status": "True"}],
    }
    assert owners(done.ok("web")["result"]) == [shop["metadata"]["uid"]]
