from __future__ import annotations

import importlib
import secrets

import pytest

from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.fault_proxy import FaultProxy
from tests.support.harness.direct import call
from tests.support.harness.playbook import ADAPTERS, run_tasks
from tests.support.stand_ins.stand_in_node import StandInNodes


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


@pytest.fixture
def run(proxy, namespace):
    """Call a module's logic through the proxy, in the test's namespace."""

    def run_module(module, check_mode=False, **arguments):
        logic = importlib.import_module(f"ansible_collections.kindred.cluster.plugins.module_utils._tasks.{module}")
        place = {"namespace_target" if module == "openshift_process" else "namespace": namespace}
        return call(logic.MODULE, {**proxy.options, **place, **arguments}, check_mode)

    return run_module


@pytest.fixture
def ok(run):
    """The same, for a call that must not fail."""

    def run_module(module, **arguments):
        result = run(module, **arguments)
        assert not result["failed"], result["msg"]
        return result

    return run_module


@pytest.fixture
def error(run):
    """The message of a call that must fail and change nothing."""

    def run_module(module, **arguments):
        result = run(module, **arguments)
        assert result["failed"] and not result["changed"], result
        return result["msg"]

    return run_module


@pytest.fixture
def live(ok):
    """The object as the server has it, or None."""
    return lambda kind, name: next(iter(ok("k8s_info", kind=kind, name=name)["resources"]), None)
