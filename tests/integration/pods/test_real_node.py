"""The node that the other tests run on, and what keeps it from touching the machine."""

from __future__ import annotations

import os

import pytest

from tests.support.harness.playbook import task

pytestmark = pytest.mark.once


def test_the_node_cannot_change_the_machine_or_leave_it(real_node):
    mounts = {line.split()[4]: line.split()[5] for line in real_node.read("/proc/self/mountinfo").splitlines()}
    for path in ("/sys", "/sys/fs/cgroup", "/proc/sys/vm", "/proc/sys/kernel", "/proc/sys/fs", "/usr"):
        assert mounts[path].startswith("ro,"), path
    assert real_node.read("/proc/self/uid_map").split()[1] != "0"
    assert [line.split()[0] for line in real_node.run("busybox", "ip", "route").stdout.splitlines()] == ["10.88.0.0/24"]
    for kind in ("user", "mnt", "pid", "net", "uts", "ipc", "cgroup"):
        path = f"/proc/self/ns/{kind}"
        assert real_node.run("readlink", path).stdout.strip() != os.readlink(path)


def test_a_playbook_runs_on_the_node(real_node):
    tasks = [task("name", "ansible.builtin.command", {"cmd": "hostname"}), task("nodes", "k8s_info", {"kind": "Node"})]
    run = real_node.run_tasks(tasks)
    assert run.ok("name")["stdout"] == run.ok("nodes")["resources"][0]["metadata"]["name"] == real_node.name
