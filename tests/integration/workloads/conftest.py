from __future__ import annotations

import importlib

import pytest

from tests.support.direct import call


@pytest.fixture
def run(proxy, namespace):
    """Call a module's logic through the proxy, in the test's namespace."""

    def run_module(module, check_mode=False, **arguments):
        logic = importlib.import_module(f"ansible_collections.kindred.cluster.plugins.module_utils._ansible.{module}")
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
