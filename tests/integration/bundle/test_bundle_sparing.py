"""What a prune and a removal leave in place: strangers, marked objects and spared kinds."""

from __future__ import annotations

import json

import pytest
import yaml

from tests.support.cluster import bundles
from tests.support.cluster.bundles import KEEP, KINDS, PART_OF, RBAC, Driver, actions, is_there, marked, placed
from tests.support.cluster.fault_proxy import FaultProxy, first, pass_on
from tests.support.cluster.manifests import CRDS, config_map, crd, install_crds, manifest, secret, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
NAMESPACES = "/api/v1/namespaces"
ARGO = "argocd.argoproj.io/sync-options"
FLUX = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}


def strangers(result):
    return {one["name"]: one["strangers"] for one in result["objects"] if "strangers" in one}


def namespace_of_others(plane, *objects):
    name = bundles.unique()
    plane.request("POST", NAMESPACES, bundles.namespace_named(name))
    for body in objects:
        plane.request("POST", f"{NAMESPACES}/{name}/{body['kind'].lower()}s", body)
    return name


def test_a_namespace_or_crd_with_strangers_stays_whoever_created_it(bundle, cluster):
    shared, group = namespace_of_others(cluster, secret("not-mine")), f"{bundles.unique()}.example.com"
    bundle.ok([bundles.namespace_named(shared), crd(group, "Db"), placed(config_map("ours"), shared)])
    cluster.request("POST", bundle.path("", "dbs", f"{group}/v1"), manifest(f"{group}/v1", "Db", "prod"))

    plan, done = bundle.ok(check=True), bundle.ok()

    assert (plan["objects"], plan["warnings"]) == (done["objects"], done["warnings"])
    assert strangers(done) == {shared: [f"Secret {shared}/not-mine"], f"dbs.{group}": [f"Db {bundle.namespace}/prod"]}
    assert [one["action"] for one in done["objects"]] == ["deleted", "kept", "kept"]
    assert "list Namespace in allow_destroy" in done["warnings"][0] and len(done["warnings"]) == 2
    assert is_there(cluster, f"{NAMESPACES}/{shared}/secrets/not-mine") and is_there(cluster, f"{CRDS}/dbs.{group}")
    assert bundle.record[KINDS] == "CustomResourceDefinition.apiextensions.k8s.io,Namespace"
    assert not bundle.ok()["changed"]
    allowed = bundle.ok(allow_destroy=["Namespace", "CustomResourceDefinition"], wait=False)
    assert set(actions(allowed).values()) == {"deleted"} and bundle.record is None
    assert f"also deletes what is not the bundle's: Db {bundle.namespace}/prod" in str(allowed["warnings"])


def test_what_controllers_made_does_not_hold_an_adopted_namespace(cluster):
    name = namespace_of_others(cluster)
    service = manifest("v1", "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
    home = Driver(cluster, name)
    home.ok([bundles.namespace_named(name), service, workload("Deployment", "web")])
    cluster.request("POST", home.path("", "leases", "coordination.k8s.io/v1"), {"metadata": {"name": "leader"}})

    done = home.ok(wait=False)

    assert set(actions(done).values()) == {"deleted"} and done["warnings"] == []


def test_a_stranger_that_comes_during_the_removal_is_seen(bundle, cluster, proxy):
    def move_in(*arguments):
        cluster.request("POST", f"{NAMESPACES}/{name}/secrets", secret("late"))
        pass_on(*arguments)

    name = namespace_of_others(cluster)
    bundle.ok([bundles.namespace_named(name), config_map("a")])
    proxy.rule = first(1, lambda seen: seen.method == "DELETE", move_in)

    assert actions(bundle.ok())[f"Namespace/{name}"] == "kept"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_an_earlier_release_installed_is_unchanged_and_guarded(bare_plane, release):
    """Release 0.2.0 also marked the Namespaces and CRDs that it created."""
    bundle, name = Driver(bare_plane, "default", bundles.unique()), bundles.unique()
    definition = [bundles.namespace_named(name), crd(f"{name}.example.com", "Db")]
    bundle.ok(definition)
    labels = bare_plane.get(f"{NAMESPACES}/{name}")["metadata"]["labels"]
    stored = [marked(one, "labels", **{PART_OF: labels[PART_OF]}) for one in definition]
    if release == "0.2.0":
        stored = [marked(one, **{"kindred.cluster/created-by-bundle": f"default/{bundle.name}"}) for one in stored]
    manager = f"--field-manager=k8s_bundle/default/{bundle.name}"
    bare_plane.kubectl("apply", "--server-side", manager, "-f-", stdin="".join(map(json.dumps, stored)))
    stranger = manifest(f"{name}.example.com/v1", "Db", "prod")
    bare_plane.request("POST", f"/apis/{name}.example.com/v1/namespaces/{name}/dbs", stranger)

    assert not bundle.ok(definition)["changed"]
    assert list(actions(bundle.ok()).values()) == ["kept", "kept"]


def test_a_namespace_that_the_user_cannot_see_into_stays(bare_plane):
    name = namespace_of_others(bare_plane, secret("hidden"))
    rules = [{"apiGroups": [""], "resources": ["namespaces", "configmaps"], "verbs": ["*"]}]
    role = manifest(f"{RBAC}/v1", "ClusterRole", name, rules=rules)
    rights = Driver(bare_plane, "default", name)
    rights.ok([role, {**bundles.binding(name, name, "ClusterRole"), "kind": "ClusterRoleBinding"}])
    limited = Driver(bare_plane, name, connection={**rights.connection, "api_key": bare_plane.tokens["limited"]})
    programs.eventually(lambda: not limited.run([bundles.namespace_named(name)])["failed"], "the role to count")

    done = limited.ok()

    assert actions(done) == {f"Namespace/{name}": "kept"} and "it may hold" in done["warnings"][0]
    rights.ok()


def test_a_project_is_a_namespace(bare_plane):
    """A CRD stands in for the kind. The bundle writes only to the Namespace."""
    install_crds(bare_plane, crd("project.openshift.io", "Project", scope="Cluster"))
    bundle, name = Driver(bare_plane, "default", "projects"), namespace_of_others(bare_plane, secret("theirs"))
    project = manifest("project.openshift.io/v1", "Project", name)
    bundle.ok([project, config_map("projects")])

    assert actions(bundle.ok([config_map("projects")]))[f"Namespace/{name}"] == "kept"
    assert strangers(bundle.ok()) == {name: [f"Secret {name}/theirs"]}
    assert actions(bundle.ok(allow_destroy=["Namespace"], wait=False)) == {f"Namespace/{name}": "deleted"}


def test_each_keep_marker_as_its_owner_means_it(bundle, cluster):
    def release(value):
        def one(name, field="annotations", **marks):
            return marked({**config_map(name, {"key": value}), "immutable": True}, field, **marks)

        return [
            one("ours", **KEEP),
            one("helm", **{"helm.sh/resource-policy": " Keep"}),
            one("flux", **FLUX),
            one("flux-label", "labels", **FLUX),
            one("no-prune", **{ARGO: "Validate=false, Prune=false"}),
            one("no-delete", **{ARGO: "Delete=false"}),
            one("plain", **{ARGO: "PruneLast=true", "kindred.cluster/keep": "false"}),
        ]

    def deleted(result):
        return {one["name"] for one in result["objects"] if one["action"] == "deleted"}

    bundle.ok(release("1"))
    refused = bundle.fails(release("2"), recreate=True)
    assert [one["action"] for one in refused["objects"]] == ["failed"] * 6 + ["skipped"]
    assert "It is marked helm.sh/resource-policy: keep, so it is not recreated" in refused["msg"]
    assert deleted(bundle.ok([secret("other")])) == {"no-delete", "plain"}
    assert not bundle.ok([secret("other")])["changed"]
    bundle.ok(release("1"))
    assert deleted(bundle.ok()) == {"no-prune", "plain"}
    assert bundle.record is None and not bundle.ok()["changed"]
    assert actions(Driver(cluster, bundle.namespace, "next").ok(release("1")[:1])) == {"ConfigMap/ours": "adopted"}


def test_a_kept_object_keeps_its_namespace_and_crd(bundle, cluster):
    name = bundles.unique()
    widget = placed(marked(manifest(f"{name}.example.com/v1", "Widget", "one"), **KEEP), name)
    everything = {"allow_destroy": ["Namespace", "CustomResourceDefinition"], "recreate": True}
    bundle.ok([bundles.namespace_named(name), crd(f"{name}.example.com", "Widget"), widget])

    rescoped = bundle.fails([crd(f"{name}.example.com", "Widget", scope="Cluster")], **everything)
    assert f"marked to be kept would go with it: Widget {name}/one" in rescoped["msg"]
    assert list(actions(bundle.ok([config_map("a")], **everything)).values()) == ["created", "kept", "kept", "kept"]
    bundle.ok(**everything)
    assert is_there(cluster, f"/apis/{name}.example.com/v1/namespaces/{name}/widgets/one")


def test_keep_kinds(cluster):
    name = bundles.unique()
    bundle, group = Driver(cluster, name), f"{name}.example.com"
    widget = manifest(f"{group}/v1", "Widget", "one")
    bundle.ok([bundles.namespace_named(name), crd(group, "Widget"), widget, config_map("a")])
    cluster.request("POST", bundle.path("", "persistentvolumeclaims"), bundles.claim("data"))

    typo = bundle.fails(keep_kinds=["PersistentVolumeClam"])
    assert "keep_kinds lists an unknown kind" in typo["msg"] and not typo["changed"]
    done = bundle.ok(keep_kinds=["CustomResourceDefinition", "pvc"])

    assert {label for label, action in actions(done).items() if action == "deleted"} == {"Widget/one", "ConfigMap/a"}
    assert is_there(cluster, f"{NAMESPACES}/{name}") and is_there(cluster, f"{CRDS}/widgets.{group}")
    assert bundle.record is None and not bundle.ok(keep_kinds=["CustomResourceDefinition", "pvc"])["changed"]


def test_the_record_stays_for_a_user_who_cannot_tell_whether_a_crd_is_gone(bare_plane):
    name = namespace_of_others(bare_plane)
    group, admin = f"{name}.example.com", Driver(bare_plane, name, "rights")
    definition = crd(group, "Gadget")
    install_crds(bare_plane, definition)
    rule = {"apiGroups": ["", group], "resources": ["*"], "verbs": ["get", "list", "create", "patch", "delete"]}
    admin.ok([manifest(f"{RBAC}/v1", "Role", "all", rules=[rule]), bundles.binding("all", "all")])
    limited = Driver(bare_plane, name, connection={**admin.connection, "api_key": bare_plane.tokens["limited"]})
    programs.eventually(lambda: not limited.run([manifest(f"{group}/v1", "Gadget", "g")])["failed"], "the role")

    def serve(served):
        versions = [{**definition["spec"]["versions"][0], "served": served}]
        bare_plane.request("PATCH", f"{CRDS}/gadgets.{group}", {"spec": {"versions": versions}})
        programs.eventually(lambda: bool(limited.run(check=True)["objects"]) == served, "discovery to follow")

    serve(False)
    assert "The record stays" in limited.fails()["msg"] and "Gadget" in limited.record[KINDS]
    with FaultProxy(bare_plane) as proxy:
        Driver(bare_plane, name, connection=proxy.options).fails()
    whole = [seen for seen in proxy.seen if CRDS in seen.path and "PartialObjectMetadata" not in seen.headers["Accept"]]
    assert [seen.query.get("fieldSelector") for seen in whole] == [f"metadata.name=gadgets.{group}"]
    serve(True)
    assert actions(limited.ok()) == {"Gadget/g": "deleted"} and limited.record is None


def test_keep_kinds_stops_a_prune(bundle):
    bundle.ok([config_map("a"), secret("b", key="value")])

    assert "keep_kinds lists an unknown kind" in bundle.fails([config_map("a")], keep_kinds=["Secrt"])["msg"]
    assert actions(bundle.ok([config_map("a")], keep_kinds=["secrets"]))["Secret/b"] == "kept"


def test_a_restored_object_that_only_carries_the_label_is_listed_as_kept(bundle, cluster):
    bundle.ok([config_map("a"), config_map("b")])
    saved = cluster.kubectl("get", "-n", bundle.namespace, "configmap/b", "-ojson").stdout
    cluster.request("DELETE", bundle.path("b"))
    cluster.kubectl("create", "-f-", stdin=saved)

    for definition in ([config_map("a")], None):
        result = bundle.ok(definition)
        assert actions(result)["ConfigMap/b"] == "kept" and "kubectl-create" in result["objects"][-1]["reason"]
    assert bundle.get("b") and bundle.record is None


def test_a_lost_separator_prunes_nothing(bundle):
    documents = [yaml.safe_dump(config_map(name)) for name in "ab"]
    bundle.ok("---\n".join(documents))

    assert "is already on line 1" in bundle.fails("".join(documents))["msg"] and bundle.get("a")


@pytest.mark.parametrize("nothing", ["", "\n", "\ufeff", "\ufeff\r\n"])
def test_an_empty_file_stops_the_prune(bundle, tmp_path, nothing):
    def apply():
        return bundle.run(state="present", src=[str(tmp_path / "a, b.yaml"), str(tmp_path / "more")])

    (tmp_path / "more").mkdir()
    (tmp_path / "a, b.yaml").write_text(json.dumps(config_map("a")))
    (tmp_path / "more/b.yaml").write_text(json.dumps(config_map("b")))
    assert actions(apply()) == {"ConfigMap/a": "created", "ConfigMap/b": "created"}
    (tmp_path / "a, b.yaml").write_text(json.dumps(config_map("a", {"key": "new"})))
    (tmp_path / "more/b.yaml").write_text(nothing)

    partial = apply()

    assert actions(partial) == {"ConfigMap/a": "updated", "ConfigMap/b": "kept"}
    assert "more/b.yaml" in partial["warnings"][0]
    (tmp_path / "more/b.yaml").write_text("# nothing any more\n")
    assert actions(apply())["ConfigMap/b"] == "deleted"
    assert "no empty item" in bundle.fails(state="present", src=[str(tmp_path / "more"), ""])["msg"]
