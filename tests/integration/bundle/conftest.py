from __future__ import annotations

import pytest

from tests.support.cluster.bundles import Driver
from tests.support.cluster.control_plane import ControlPlane


@pytest.fixture
def bundle(cluster, namespace, proxy):
    """A bundle in a fresh namespace, whose requests pass through `proxy`."""
    return Driver(cluster, namespace, connection=proxy.options)


@pytest.fixture(scope="module")
def bare_plane(tmp_path_factory):
    """A control plane without controllers, for what would disturb the shared one."""
    with ControlPlane(tmp_path_factory.mktemp("bare")) as plane:
        yield plane
