from __future__ import annotations

import pytest

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness.playbook import run_playbook
from tests.support.node.fixtures import real_node
from tests.support.stand_ins.kube_scheduler_hosts import Nodes, assert_warnings, role_play

__all__ = ["real_node"]


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """A cluster with three nodes, in which only a real scheduler binds Pods."""
    with ControlPlane(tmp_path_factory.mktemp("plane"), controllers=True) as one, Nodes(one):
        yield one


@pytest.fixture
def roll_out(plane, tmp_path):
    """Run the role with `variables`, on `hosts` or else on localhost. `warns` has a phrase of each warning."""

    def run(*arguments, hosts=(), warns=(), **variables):
        plays, inventory = role_play(plane, tmp_path, hosts, variables)
        done = run_playbook(tmp_path, plays, inventory, *arguments)
        (tmp_path / "last-run.log").write_text(done.output)
        assert_warnings(done, warns)
        return done

    yield run
    # A test that fails while it holds the locks must not keep the next one waiting.
    for name in ("node-allocation", "kube-scheduler"):
        plane.open("DELETE", f"/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kindred-{name}")
