from __future__ import annotations

import secrets

import pytest

from tests.support.control_plane import ControlPlane
from tests.support.fault_proxy import FaultProxy
from tests.support.playbook import ADAPTERS, run_tasks
from tests.support.stand_in_node import StandInNodes


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A control plane with its controllers and one stand-in node, shared by the tests of one pytest worker."""
    with ControlPlane(tmp_path_factory.mktemp("cluster"), controllers=True) as plane, StandInNodes(plane):
        yield plane


@pytest.fixture
def namespace(cluster):
    name = f"t-{secrets.token_hex(4)}"
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
    return name


@pytest.fixture(params=ADAPTERS)
def adapter(request):
    return request.param


@pytest.fixture
def play(cluster, namespace, tmp_path):
    """Run tasks from `tmp_path` as the admin, in a context whose namespace is the `namespace` fixture."""
    kubeconfig = cluster.write_kubeconfig(namespace, {"token": cluster.tokens["admin"]}, namespace=namespace)

    def run(tasks, *arguments, env=None, **options):
        return run_tasks(tmp_path, tasks, *arguments, env={"KUBECONFIG": kubeconfig, **(env or {})}, **options)

    return run


@pytest.fixture
def proxy(cluster):
    with FaultProxy(cluster) as running:
        yield running
