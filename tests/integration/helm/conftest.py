from __future__ import annotations

import importlib
import tempfile

import pytest

from tests.support.harness.direct import call
from tests.support.judges.helm import VERSIONS, Helm, write_chart


@pytest.fixture(params=VERSIONS)
def version(request):
    """A test of what both versions of helm do alike names one, with `only`."""
    return request.param


@pytest.fixture
def helm(version, tmp_path, monkeypatch, request):
    """A helm with folders of its own, which is also that of the modules called in this process."""
    needs_cluster = "namespace" in request.fixturenames
    made = Helm(version, tmp_path / "helm", request.getfixturevalue("cluster").kubeconfig if needs_cluster else None)
    for name, value in made.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(made.temporary))
    yield made
    assert not list(made.temporary.glob("kindred*"))


@pytest.fixture
def chart(tmp_path):
    return write_chart(tmp_path / "charts/shop")


@pytest.fixture
def module(helm):
    """Call a module's logic. The task must fail if, and only if, it `fails`."""

    def call_module(module_name, /, check_mode=False, fails=False, **arguments):
        package = "ansible_collections.kindred.cluster.plugins.module_utils._tasks"
        logic = importlib.import_module(f"{package}.{module_name}").MODULE
        result = call(logic, {"binary_path": str(helm.path), **arguments}, check_mode)
        assert result["failed"] == fails, result
        return result

    return call_module


@pytest.fixture
def release(module, namespace, chart):
    """Call the helm module for the release "web" of `chart`."""
    return lambda **arguments: module(
        "helm", **{"name": "web", "namespace": namespace, "chart_ref": chart, **arguments}
    )


@pytest.fixture
def greeting(cluster, namespace):
    """What the release's ConfigMap says; None if there is none."""

    def read(name="web-shop"):
        found = cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/{name}")
        return found and found["data"]["greeting"]

    return read
