"""A recreate that loses nothing, claims that outlive their owners, and volumes under claims."""

from __future__ import annotations

import pytest

from tests.support.cluster import bundles
from tests.support.cluster.bundles import RBAC, Driver, actions
from tests.support.cluster.fault_proxy import answer, first
from tests.support.cluster.manifests import config_map, manifest, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
CLAIMS = "persistentvolumeclaims"
DESTROY = {"allow_destroy": ["PersistentVolumeClaim"]}


def uid(body):
    return body["metadata"]["uid"]


def service(name, port=None, **spec):
    ports = [{"port": 80, **({"nodePort": port} if port else {})}]
    return manifest("v1", "Service", name, spec={"type": "NodePort", "ports": ports, **spec})


def test_a_service_is_recreated_only_if_it_is_itself_what_holds_the_address(bare_plane):
    bundle = Driver(bare_plane, "default", "addresses")
    bare_plane.request("POST", bundle.path("", "services"), service("other", 30022, clusterIP="127.10.0.22"))
    bundle.ok([service("web", 30021, clusterIP="127.10.0.21")])
    before = bundle.get("web", "services")

    for taken in (service("web", 30021, clusterIP="127.10.0.22"), service("web", 30022, clusterIP="127.10.0.23")):
        refused = bundle.fails([taken], recreate=True)
        assert "already allocated" in refused["msg"] and "so nothing was written" in refused["msg"]
    assert bundle.get("web", "services") == before
    assert actions(bundle.ok([service("web", 30021, clusterIP="127.10.0.23")], recreate=True)) == {
        "Service/web": "recreated"
    }


def test_a_claim_is_recreated_only_if_the_quota_has_room_without_the_old_one(bundle, cluster):
    def used():
        return bundle.get("q", "resourcequotas").get("status", {}).get("used", {}).get("requests.storage")

    quota = manifest("v1", "ResourceQuota", "q", spec={"hard": {"requests.storage": "10Gi"}})
    cluster.request("POST", bundle.path("", "resourcequotas"), quota)
    programs.eventually(used, "the quota to be counted")
    options = {"wait": False, "recreate": True, **DESTROY}
    bundle.ok([bundles.claim("data", "4Gi")], **options)
    before = uid(bundle.get("data", CLAIMS))

    refused = bundle.fails([bundles.claim("data", "100Gi")], **options)

    assert "exceeded quota" in refused["msg"] and uid(bundle.get("data", CLAIMS)) == before
    assert actions(bundle.ok([bundles.claim("data", "8Gi")], **options)) == {"PersistentVolumeClaim/data": "recreated"}


def test_the_old_object_is_put_back_when_the_create_fails(bundle, cluster, proxy):
    def frozen(value):
        return [{**config_map("frozen", {"key": value}), "immutable": True}]

    def refuse_the_create(name):
        proxy.rule = first(1, lambda seen: seen.is_write and seen.method == "PATCH" and name in seen.path, answer(403))

    bundle.ok(frozen("old"))
    cluster.request("PATCH", bundle.path("frozen"), {"metadata": {"labels": {"theirs": "1"}}})
    refuse_the_create("frozen")

    failed = bundle.fails(frozen("new"), recreate=True)

    assert "injected 403" in failed["msg"] and "was put back" in failed["msg"] and failed["changed"]
    assert not bundle.ok(frozen("old"))["changed"] and bundle.get("frozen")["metadata"]["labels"]["theirs"] == "1"
    bundle.ok([bundles.claim("data")], wait=False)
    refuse_the_create("claims/data")
    lost = bundle.fails([bundles.claim("data", "1Mi")], recreate=True, wait=False, **DESTROY)
    assert "is not put back: what was inside went with it" in lost["msg"]


def database(size="1Gi"):
    template = {"metadata": {"name": "data"}, "spec": bundles.claim("data", size)["spec"]}
    policy = {"whenDeleted": "Delete"}
    return workload("StatefulSet", "db", volumeClaimTemplates=[template], persistentVolumeClaimRetentionPolicy=policy)


def owned_claim(bundle):
    """The StatefulSet's claim, once its controller has made it the owner."""

    def look():
        found, owner = bundle.get("data-db-0", CLAIMS), bundle.get("db", "statefulsets", "apps/v1")
        return found and [one["uid"] for one in found["metadata"].get("ownerReferences", [])] == [uid(owner)] and found

    return programs.eventually(look, "the claim to be owned")


def test_claims_outlive_their_stateful_set_unless_they_may_be_destroyed(bundle):
    bundle.ok([database()])
    original = uid(owned_claim(bundle))

    plan = bundle.ok([database("2Gi")], recreate=True, check=True)
    assert f"with their owner: PersistentVolumeClaim {bundle.namespace}/data-db-0" in plan["warnings"][0]
    bundle.ok([database("2Gi")], recreate=True)
    assert uid(owned_claim(bundle)) == original
    for then in ([config_map("a")], None):
        bundle.ok(then)
        programs.eventually(lambda: not bundle.get("db-0", "pods"), "the Pod to go")
        assert not bundle.get("data-db-0", CLAIMS)["metadata"].keys() & {"ownerReferences", "deletionTimestamp"}
        bundle.ok([database()])
        assert uid(owned_claim(bundle)) == original
    bundle.ok(**DESTROY)
    programs.eventually(lambda: not bundle.get("data-db-0", CLAIMS), "the claim to go")


def test_a_claim_outlives_the_owner_of_its_owner(bundle, cluster):
    def owned_by(owner, body):
        reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": owner["metadata"]["name"], "uid": uid(owner)}
        return {**body, "metadata": {**body["metadata"], "ownerReferences": [reference]}}

    bundle.ok([config_map("top")])
    middle = cluster.request("POST", bundle.path(""), owned_by(bundle.get("top"), config_map("middle")))
    cluster.request("POST", bundle.path("", CLAIMS), owned_by(middle, bundles.claim("data")))

    bundle.ok(wait=False)

    assert not bundle.get("middle")
    assert not bundle.get("data", CLAIMS)["metadata"].keys() & {"ownerReferences", "deletionTimestamp"}


@pytest.mark.parametrize("on_claims", [["watch"], ["get", "list"]])
def test_claims_survive_a_user_who_may_not_patch_them_and_pods_do_not(bundle, cluster, proxy, on_claims):
    rules = [
        {"apiGroups": ["", "apps"], "resources": ["configmaps", "statefulsets"], "verbs": ["*"]},
        {"apiGroups": [""], "resources": [CLAIMS], "verbs": on_claims},
    ]
    bundle.ok([manifest(f"{RBAC}/v1", "Role", "sets", rules=rules), bundles.binding("sets", "sets")])
    limited = Driver(cluster, bundle.namespace, "own", {**bundle.connection, "api_key": cluster.tokens["limited"]})
    wanted = database()
    wanted["spec"]["persistentVolumeClaimRetentionPolicy"]["whenScaled"] = "Delete"
    programs.eventually(lambda: not limited.run([wanted])["failed"], "the role to count")
    original = uid(owned_claim(limited))
    proxy.rule = first(1, lambda seen: seen.method == "DELETE", answer(403))
    assert limited.fails()["changed"]

    limited.ok()

    assert not bundle.get("db-0", "pods") and not bundle.get("db", "statefulsets", "apps/v1")
    left = bundle.get("data-db-0", CLAIMS)
    assert uid(left) == original and not left["metadata"].keys() & {"ownerReferences", "deletionTimestamp"}


def test_a_volume_stays_as_long_as_its_claim(bundle, cluster):
    def storage(path="/data"):
        claim = bundles.claim("data")
        claim["spec"] |= {"storageClassName": bundle.namespace, "volumeName": bundle.namespace}
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": path}}
        volume = manifest(
            "v1", "PersistentVolume", bundle.namespace, spec={**spec, "storageClassName": bundle.namespace}
        )
        return [config_map("c"), volume, claim]

    bundle.ok(storage())

    dropped = bundle.ok([config_map("c")])

    assert list(actions(dropped).values()) == ["unchanged", "kept", "kept"]
    assert not bundle.ok([config_map("c")])["changed"] and not bundle.ok(storage())["changed"]
    assert "cannot be recreated while the claim" in bundle.fails(storage("/other"), recreate=True)["msg"]
    assert list(actions(bundle.ok([config_map("c")], **DESTROY)).values()) == ["unchanged", "deleted", "deleted"]
    assert not cluster.get(f"/api/v1/persistentvolumes/{bundle.namespace}")
