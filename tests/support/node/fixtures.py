"""Fixtures for tests on the real node. Import them into a test file or a conftest.py.

`cluster` and `namespace` replace the fixtures of those names, so that `play`, `run` and `ok` reach the real node.
"""

from __future__ import annotations

import contextlib
import os

import pytest

from tests.support.node.real_node import RealNode

_NODE = pytest.StashKey()


@pytest.fixture(scope="session")
def real_node(pytestconfig, tmp_path_factory):
    """The one node of this pytest worker. A test that changes the node itself must put it back."""
    # pytest makes a fixture of its own for each file that imports this one, so the node is kept in the stash.
    if _NODE not in pytestconfig.stash:
        exits = contextlib.ExitStack()
        pytestconfig.add_cleanup(exits.close)
        node = RealNode(tmp_path_factory.mktemp("node"), running=os.environ.get("KINDRED_TEST_NODE"))
        pytestconfig.stash[_NODE] = exits.enter_context(node)
    return pytestconfig.stash[_NODE]


@pytest.fixture(scope="session")
def cluster(real_node):
    return real_node


@pytest.fixture
def namespace(real_node):
    """Deleted after the test, because the node holds only 110 Pods."""
    name = real_node.new_namespace()
    yield name
    real_node.request("DELETE", f"/api/v1/namespaces/{name}")
