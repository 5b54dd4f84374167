"""kubeadm is told of the config file only when every control-plane node has it."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.kube_scheduler_kubeadm import MODULE
from tests.support.harness.direct import call
from tests.support.harness.programs import eventually

pytestmark = pytest.mark.once
SYSTEM, CONFIG = "/api/v1/namespaces/kube-system", "/etc/kubernetes/kube-scheduler-config.yaml"
CLUSTER_CONFIGURATION = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"


def add_mirror_pod(plane, node, path):
    container = {"name": "kube-scheduler", "image": "scheduler", "volumeMounts": [{"name": "file", "mountPath": path}]}
    spec = {"nodeName": node, "containers": [container], "volumes": [{"name": "file", "hostPath": {"path": path}}]}
    labels = {"component": "kube-scheduler", "tier": "control-plane"}
    plane.request("POST", f"{SYSTEM}/pods", {"metadata": {"name": node, "labels": labels}, "spec": spec})


def test_a_control_plane_node_without_a_mirror_pod_is_not_known_to_have_the_file(plane):
    def nodes_without_config(check_mode=True, user="admin", **arguments):
        login = {"kubeconfig": str(plane.kubeconfig), "api_key": plane.tokens[user]}
        result = call(MODULE, {**login, "config_path": CONFIG, **arguments}, check_mode)
        assert not result["failed"], result
        assert result["changed"] == (not result["nodes_without_config"]) == (not result["warnings"])
        return result["nodes_without_config"]

    record = {"metadata": {"name": "kubeadm-config"}, "data": {"ClusterConfiguration": CLUSTER_CONFIGURATION}}
    plane.request("POST", f"{SYSTEM}/configmaps", record)
    eventually(lambda: plane.get(f"{SYSTEM}/serviceaccounts/default"), "the ServiceAccount")
    for node in ("node-1", "node-2"):
        plane.kubectl("label", "node", node, "node-role.kubernetes.io/control-plane=")
    assert nodes_without_config(check_mode=False) == ["node-1", "node-2"]

    add_mirror_pod(plane, "node-1", CONFIG)
    assert nodes_without_config(check_mode=False, updated_hosts=1) == ["node-2"]
    assert plane.get(f"{SYSTEM}/configmaps/kubeadm-config")["data"] == record["data"]
    assert nodes_without_config(updated_hosts=2) == []

    # A login that may not list Nodes goes by the mirror Pods alone.
    rights = "--verb=get,list,patch", "--resource=pods,configmaps"
    plane.kubectl("-n", "kube-system", "create", "role", "limited", *rights)
    plane.kubectl("-n", "kube-system", "create", "rolebinding", "limited", "--role=limited", "--user=limited")
    question = "-n", "kube-system", "auth", "can-i", "list", "pods", "--as=limited"
    eventually(lambda: plane.kubectl(*question, check=False).returncode == 0, "the rights")
    add_mirror_pod(plane, "node-2", "/other")
    assert nodes_without_config(user="limited") == ["node-2"]

    plane.request("DELETE", f"{SYSTEM}/pods/node-2?gracePeriodSeconds=0")
    add_mirror_pod(plane, "node-2", CONFIG)
    assert nodes_without_config(check_mode=False) == []
    assert CONFIG in plane.get(f"{SYSTEM}/configmaps/kubeadm-config")["data"]["ClusterConfiguration"]
