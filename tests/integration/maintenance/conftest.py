from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.maintenance import Fleet
from tests.support.stand_ins.stand_in_node import StandInNodes


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A control plane apart from the common one, whose DaemonSets would put Pods on these tests' nodes."""
    with ControlPlane(tmp_path_factory.mktemp("maintenance"), controllers=True) as plane, StandInNodes(plane):
        yield plane


@pytest.fixture
def fleet(cluster, namespace):
    with Fleet(cluster, namespace) as nodes:
        yield nodes


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(retries, "pause", lambda error, tries: 0)
