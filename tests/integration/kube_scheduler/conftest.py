from __future__ import annotations

import re

import pytest

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness.playbook import run_playbook
from tests.support.stand_ins.kube_scheduler_hosts import Nodes, role_play


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """A cluster with three nodes, in which only a real scheduler binds Pods."""
    with ControlPlane(tmp_path_factory.mktemp("plane"), controllers=True) as one, Nodes(one):
        yield one


@pytest.fixture
def roll_out(plane, tmp_path):
    """Run the role with `variables`, on `hosts` or else on localhost."""

    def run(*arguments, hosts=(), **variables):
        plays, inventory = role_play(plane, tmp_path, hosts, variables)
        done = run_playbook(tmp_path, plays, inventory, *arguments)
        (tmp_path / "last-run.log").write_text(done.output)
        assert not re.search(r"\[(DEPRECATION )?WARNING\]", done.output), done.output
        return done

    return run
