"""Here `run` and `ok` go through a stand-in for the operator's proxy, as a user with a Role in one namespace."""

from __future__ import annotations

import importlib

import pytest

from tests.support.cluster.manifests import crd, install_crds, manifest
from tests.support.harness.direct import call
from tests.support.harness.programs import eventually
from tests.support.stand_ins.operator_proxy import OperatorProxy

GROUP = "operator.example.com"
RBAC = "rbac.authorization.k8s.io"
_USUAL = ["get", "list", "watch", "create", "update", "patch", "delete"]
_RULES = [
    {"apiGroups": [""], "resources": ["configmaps", "secrets", "services", "pods", "persistentvolumeclaims", "events"]},
    {"apiGroups": ["apps", "batch", "coordination.k8s.io"], "resources": ["deployments", "jobs", "leases"]},
    {"apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["patch"]},
    {"apiGroups": [GROUP], "resources": ["*"]},
]


@pytest.fixture(scope="session")
def shops(cluster):
    install_crds(cluster, crd(GROUP, "Shop", subresources={"status": {}}))


@pytest.fixture
def shop(cluster, namespace, shops):
    """The custom resource that is being reconciled."""
    body = manifest(f"{GROUP}/v1", "Shop", "shop", spec={})
    return cluster.request("POST", f"/apis/{GROUP}/v1/namespaces/{namespace}/shops", body)


@pytest.fixture
def proxy(cluster, namespace, shop):
    home = f"/apis/{RBAC}/v1/namespaces/{namespace}"
    rules = [{"verbs": _USUAL, **rule} for rule in _RULES]
    cluster.request("POST", f"{home}/roles", {"metadata": {"name": "operator"}, "rules": rules})
    binding = {"roleRef": {"kind": "Role", "name": "operator"}, "subjects": [{"kind": "User", "name": "limited"}]}
    cluster.request("POST", f"{home}/rolebindings", {"metadata": {"name": "operator"}, **binding})
    review = {
        "spec": {"user": "limited", "resourceAttributes": {"namespace": namespace, "verb": "get", "resource": "pods"}}
    }
    reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    eventually(lambda: cluster.request("POST", reviews, review)["status"]["allowed"], "the Role")
    with OperatorProxy(cluster, shop, "limited") as running:
        yield running


@pytest.fixture
def kubeconfig(proxy, tmp_path):
    return str(proxy.write_kubeconfig(tmp_path / "kubeconfig"))


@pytest.fixture
def run(kubeconfig, namespace):
    def run_module(module, check_mode=False, **arguments):
        logic = importlib.import_module(f"ansible_collections.kindred.cluster.plugins.module_utils._tasks.{module}")
        return call(logic.MODULE, {"kubeconfig": kubeconfig, "namespace": namespace, **arguments}, check_mode)

    return run_module
