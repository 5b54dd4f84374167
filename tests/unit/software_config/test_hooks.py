"""What counts as a running deployment. tests/services has the wait for a real one."""

from __future__ import annotations

import subprocess

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import hooks
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.tree import Tree
from tests.support.stand_ins.heat_hosts import MARKS, WEB, lay

pytestmark = pytest.mark.once


@pytest.fixture
def root(tmp_path):
    """Its /proc shows only the processes that a test links there."""
    lay(tmp_path, {"/proc": None, f"{MARKS}/d0.json": {}, f"{MARKS}/d0.notify.json": {}})
    (tmp_path / "proc/self").symlink_to("/proc/self")
    return tmp_path


def test_a_mark_without_a_process_counts_only_where_no_processes_show(root):
    lay(root, {f"{MARKS}/d1.json": WEB})
    with subprocess.Popen(["sh", "-c", "read word", "55-heat-config"], stdin=subprocess.PIPE) as bystander:
        (root / f"proc/{bystander.pid}").symlink_to(f"/proc/{bystander.pid}")
        assert not hooks.wait(Tree(str(root)), 600).running
    (root / "proc/self").unlink()
    assert hooks.wait(Tree(str(root)), 0) == hooks.Activity(True, ["web"])


def test_a_deployment_with_a_result_runs_until_heat_has_been_told(root):
    lay(root, {"/proc/7/cmdline": b"python3\0/usr/libexec/os-refresh-config/configure.d/55-heat-config\0"})
    assert hooks.look(Tree(str(root))).running
