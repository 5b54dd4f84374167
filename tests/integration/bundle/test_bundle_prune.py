"""Ownership, pruning, removal and the record."""

from __future__ import annotations

import json
import os
import subprocess

import pytest

from tests.support.cluster import bundles
from tests.support.cluster.bundles import KINDS, PART_OF, Driver, actions
from tests.support.cluster.fault_proxy import first, pass_on
from tests.support.cluster.manifests import (
    CRDS,
    config_map,
    crd,
    manifest,
    secret,
    workload,
)
from tests.support.harness import programs

pytestmark = pytest.mark.once
ALL = ["Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"]


def test_a_copied_label_is_not_ownership(bundle, cluster):
    service = manifest("v1", "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
    # A controller manager that is starting deletes Endpoints that have no Service.
    without_selector = manifest("v1", "Service", "manual", spec={"ports": [{"port": 80}]})
    cluster.request("POST", bundle.path("", "services"), without_selector)
    definition = [service, manifest("v1", "Endpoints", "manual"), config_map("a")]
    bundle.ok(definition)
    child = programs.eventually(lambda: bundle.get("web", "endpoints"), "the Service's Endpoints")
    cluster.request("POST", bundle.path(""), config_map("copy", labels={PART_OF: child["metadata"]["labels"][PART_OF]}))

    rerun = bundle.ok(definition)

    assert not rerun["changed"] and list(actions(rerun).values()) == [*["unchanged"] * 3, "kept"]
    deleted = dict.fromkeys(["Service/web", "Endpoints/manual", "ConfigMap/a"], "deleted")
    assert actions(bundle.ok()) == {**deleted, "ConfigMap/copy": "kept"}
    assert bundle.get("copy")


def test_a_namesake_that_replaces_an_object_is_not_deleted(bundle, cluster, proxy):
    def replace_first(*arguments):
        cluster.request("DELETE", bundle.path("b"))
        cluster.request("POST", bundle.path(""), config_map("b", {"key": "theirs"}))
        pass_on(*arguments)

    bundle.ok([config_map("a"), config_map("b")])
    proxy.rule = first(1, lambda seen: seen.method == "DELETE", replace_first)

    assert not bundle.ok([config_map("a")])["changed"]
    assert bundle.get("b")["data"] == {"key": "theirs"}


def test_an_object_that_two_groups_serve_is_not_pruned_when_it_moves_between_them(bundle):
    subject = {"kind": "Pod", "name": "a", "namespace": bundle.namespace}
    core = manifest("v1", "Event", "one", involvedObject=subject)
    bundle.ok([core])

    result = bundle.ok([manifest("events.k8s.io/v1", "Event", "one", regarding=subject)])

    assert len(result["objects"]) == 1 and bundle.get("one", "events")
    assert bundle.record[KINDS] == "Event.events.k8s.io"


def test_empty_input_and_prune_false_delete_nothing(bundle):
    bundle.ok([config_map("a"), secret("b", key="value")])

    for nothing in ([], "", "---\n# none\n", {"apiVersion": "v1", "kind": "List", "items": []}):
        assert "The input holds no object" in bundle.fails(nothing)["msg"]
    kept = bundle.ok([config_map("a")], prune=False)
    assert (actions(kept)["Secret/b"], kept["changed"], bundle.record[KINDS]) == ("kept", False, "ConfigMap,Secret")
    assert actions(bundle.ok([config_map("a")]))["Secret/b"] == "deleted"
    assert bundle.record[KINDS] == "ConfigMap"


def test_containers_go_only_when_allowed_and_empty_of_the_bundle(bundle):
    name = bundles.unique()
    data, widget = bundles.claim("data"), manifest(f"{name}.example.com/v1", "Widget", "one")
    data["metadata"]["namespace"] = name
    namespaces = [bundles.namespace_named(one) for one in (bundle.namespace, name)]
    bundle.ok([*namespaces, crd(f"{name}.example.com", "Widget"), data, widget], wait=False)

    def having(action, *arguments, **options):
        result = bundle.ok(*arguments, wait=False, **options)
        return sorted(label.partition(".")[0] for label, done in actions(result).items() if done == action)

    unallowed = bundle.ok([config_map("a")], check=True)
    assert list(actions(unallowed).values()).count("kept") == 4
    assert "list PersistentVolumeClaim in allow_destroy" in str(unallowed["warnings"])
    assert having("deleted", [widget], allow_destroy=ALL[:2]) == []
    assert having("deleted", [config_map("a")], allow_destroy=ALL) == [
        "CustomResourceDefinition/widgets",
        f"Namespace/{name}",
        "PersistentVolumeClaim/data",
        "Widget/one",
    ]
    assert having("kept", [config_map("a")], allow_destroy=ALL) == [f"Namespace/{bundle.namespace}"]


def test_another_bundles_objects_do_not_go_with_a_namespace_or_crd(bundle, cluster):
    name = bundles.unique()
    bundle.ok([bundles.namespace_named(name), crd(f"{name}.example.com", "Widget"), config_map("a")])
    tenant = Driver(cluster, bundle.namespace, "tenant")
    tenant.ok([manifest(f"{name}.example.com/v1", "Widget", "one", {"namespace": name})])

    refused = bundle.fails(allow_destroy=ALL)

    assert refused["msg"].count(f"the bundle {bundle.namespace}/tenant uses it") == 2 and not refused["changed"]
    assert list(actions(bundle.ok(check=True)).values()) == ["deleted", "kept", "kept"]
    assert not bundle.ok([config_map("a")], allow_destroy=ALL)["changed"]
    tenant.ok()
    assert set(actions(bundle.ok(wait=False)).values()) == {"deleted"}
    assert not bundle.ok()["changed"]


def test_an_operator_outlives_the_finalizers_of_its_objects(bundle, cluster):
    group = f"{bundles.unique()}.example.com"
    widget = manifest(f"{group}/v1", "Widget", "one", {"finalizers": ["example.com/cleanup"]})
    definition = [crd(group, "Widget"), widget, workload("Deployment", "operator")]
    bundle.ok(definition)

    stuck = bundle.fails(wait=False, wait_timeout=1)

    assert "its finalizers hold it: example.com/cleanup" in stuck["msg"]
    assert (actions(stuck)["Widget/one"], actions(stuck)["Deployment/operator"]) == ("deleted", "skipped")
    assert "must be gone before it is made again" in bundle.fails(definition, wait_timeout=1)["msg"]
    assert actions(bundle.ok(definition, check=True))["Widget/one"] == "created"
    cluster.request("PATCH", bundle.path("one", "widgets", f"{group}/v1"), {"metadata": {"finalizers": None}})
    bundle.ok()
    assert bundle.record is None and not cluster.get(f"{CRDS}/widgets.{group}")


def test_objects_in_many_namespaces(bundle, cluster, proxy):
    names = [bundles.unique() for _number in range(4)]
    for name in names:
        cluster.request("POST", "/api/v1/namespaces", bundles.namespace_named(name))
    bundle.ok([config_map("a", namespace=name) for name in names])
    proxy.seen.clear()

    result = bundle.ok([config_map("a", namespace=names[0])])

    assert {one["namespace"] for one in result["objects"] if one["action"] == "deleted"} == set(names[1:])
    assert {seen.path for seen in proxy.seen if "labelSelector" in seen.query} == {"/api/v1/configmaps"}
    assert bundle.record["applyset.kubernetes.io/additional-namespaces"] == names[0]


VERSION_1 = """
apiVersion: v1
kind: ConfigMap
metadata:
  name: kindred-bundle-sample
  namespace: default
  labels:
    applyset.kubernetes.io/id: applyset-ri-NG6UsKIPmuG-V6ZE2CD9RUjs03-aBiqF1xxLgrRM-v1
  annotations:
    applyset.kubernetes.io/tooling: kindred.cluster/v1
    applyset.kubernetes.io/contains-group-kinds: Role.rbac.authorization.k8s.io,Secret
    applyset.kubernetes.io/additional-namespaces: kube-public
    kindred.cluster/held-by: laptop/4711/0a1b2c3d
    kindred.cluster/held-until: "2020-01-02T03:04:05Z"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sample
  namespace: kube-public
  labels:
    applyset.kubernetes.io/part-of: applyset-ri-NG6UsKIPmuG-V6ZE2CD9RUjs03-aBiqF1xxLgrRM-v1
"""


def test_a_version_1_record_opens_and_others_are_refused(bare_plane):
    bundle = Driver(bare_plane, "default", "sample")
    bare_plane.kubectl("apply", "--server-side", "--field-manager=k8s_bundle/default/sample", "-f-", stdin=VERSION_1)

    def with_tooling(text):
        bare_plane.request(
            "PATCH", bundle.record_path, {"metadata": {"annotations": {"applyset.kubernetes.io/tooling": text}}}
        )

    with_tooling("kindred.cluster/v2")
    assert "format v2, and this release reads only v1" in bundle.fails()["msg"]
    with_tooling("kubectl/v1.34.3")
    assert "is not the record of this bundle" in bundle.fails([config_map("a")])["msg"]
    with_tooling("kindred.cluster/v1")
    assert actions(bundle.ok(lock_timeout=0)) == {"Role/sample": "deleted"}


def test_kubectl_writes_the_same_record(bundle, cluster):
    definition = [config_map("a"), workload("Deployment", "web", replicas=0)]
    command = [programs.program("clients", "kubectl"), f"--kubeconfig={cluster.kubeconfig}", "apply", "-f-", "--prune"]
    command += [
        f"--cache-dir={cluster.folder}/cache",
        "-n",
        bundle.namespace,
        "--applyset=configmaps/kindred-bundle-app",
    ]
    text, variables = "".join(map(json.dumps, definition)).encode(), {**os.environ, "KUBECTL_APPLYSET": "true"}
    subprocess.run(command, input=text, env=variables, check=True, capture_output=True)
    theirs = cluster.get(bundle.record_path)["metadata"]
    assert "belongs to the ApplySet" in Driver(cluster, bundle.namespace, "other").fails(definition)["msg"]
    cluster.request("DELETE", bundle.record_path)

    bundle.ok(definition)

    ours = cluster.get(bundle.record_path)["metadata"]
    assert ours["labels"] == theirs["labels"]
    assert ours["annotations"] == {**theirs["annotations"], "applyset.kubernetes.io/tooling": "kindred.cluster/v1"}
