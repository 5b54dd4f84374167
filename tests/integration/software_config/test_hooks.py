"""The wait for a running deployment, with the real os-collect-config and heat-config.

A root's /proc shows only the processes of its own deployment, so that tests that run beside it do not count.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._software_config import hooks
from ansible_collections.kindred.cluster.plugins.module_utils._software_config.tree import Tree
from tests.support.harness.playbook import run_tasks
from tests.support.harness.programs import eventually
from tests.support.judges.heat_agents import collect, heat_config_command, stand_in_heat
from tests.support.stand_ins.heat_hosts import BOOT, BOOT_PATHS, HOOKS, LOCAL, MARKS, WEB, at, lay

pytestmark = pytest.mark.once

WAIT = "Wait for a running deployment, which the restart would kill"
# The hook, and then the signal to Heat, each go on until the test lets them.
GATE = """#!/bin/sh
ln -sfn /proc/$PPID {root}/proc/$PPID
touch {root}/{name}.started
while [ ! -e {root}/{name}.may-end ]; do sleep 0.1; done
echo {name} >> {root}/log
"""
SYSTEMCTL = """#!/bin/sh
case "$1" in
  show) printf 'LoadState=loaded\\nActiveState=active\\n' ;;
  restart) echo restart >> {root}/log ;;
esac
"""


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    scripts = {
        f"{HOOKS}/script": GATE.format(root=root, name="hook"),
        "/bin/heat-config-notify": GATE.format(root=root, name="signal"),
        "/bin/systemctl": SYSTEMCTL.format(root=root),
    }
    lay(root, {**dict.fromkeys(BOOT_PATHS, BOOT), LOCAL: None, "/log": b"", "/proc": None})
    (root / "proc/self").symlink_to("/proc/self")
    return lay(root, {path: (text.encode(), 0o755) for path, text in scripts.items()})


@pytest.fixture
def agent(root):
    """One poll, in the background, that runs the deployment web."""
    with stand_in_heat() as url, ThreadPoolExecutor() as pool:
        try:
            yield lambda: pool.submit(collect, root, url, f"--command={heat_config_command(root)}")
        finally:
            let_end(root, "hook", "signal")


def let_end(root, *names):
    for name in names:
        (root / f"{name}.may-end").touch()


def apply_role(root, site, **variables):
    named = {"root": root, "service": "agent", "local_data": {"site.json": {"site": site}}, **variables}
    step = {
        "ansible.builtin.import_role": {"name": "kindred.cluster.software_config"},
        "vars": {f"software_config_{name}": value for name, value in named.items()},
    }
    play = {"vars": {"ansible_facts": {"service_mgr": "systemd"}, "ansible_python_interpreter": sys.executable}}
    run = run_tasks(root.parent, [step], play=play, env={"PATH": f"{root}/bin:{os.defpath}"})
    assert run.returncode == 0, run.output
    return run


def test_the_restart_waits_for_the_hook_and_the_signal_but_not_for_ever(root, agent):
    def log():
        return (root / "log").read_text().split()

    polled = agent()
    eventually((root / "hook.started").exists, "the hook", 300)
    (warning,) = apply_role(root, 1, hook_timeout=1)[WAIT]["warnings"]
    assert "After 1 s, the hook of the deployment web has not ended" in warning
    assert log() == ["restart"]

    with ThreadPoolExecutor() as pool:
        applied = pool.submit(apply_role, root, 2)
        try:
            eventually(lambda: "2" in at(root, f"{LOCAL}/site.json").read_text(), "the change", 300)
            time.sleep(3)
            let_end(root, "hook")
            eventually((root / "signal.started").exists, "the signal", 300)
            assert at(root, f"{MARKS}/d1.notify.json").exists()
            assert hooks.look(Tree(str(root))).running
        finally:
            let_end(root, "hook", "signal")
    assert applied.result()[WAIT]["warnings"] == []
    assert log() == ["restart", "hook", "signal", "restart"]
    assert polled.result().returncode == 0


def test_a_mark_without_a_process_counts_only_where_no_processes_show(root):
    lay(root, {f"{MARKS}/d1.json": WEB, f"{MARKS}/d0.json": {}, f"{MARKS}/d0.notify.json": {}})
    with subprocess.Popen(["sh", "-c", "read word", "55-heat-config"], stdin=subprocess.PIPE) as bystander:
        (root / f"proc/{bystander.pid}").symlink_to(f"/proc/{bystander.pid}")
        assert not hooks.wait(Tree(str(root)), 600).running
    (root / "proc/self").unlink()
    assert hooks.wait(Tree(str(root)), 0) == hooks.Activity(True, ["web"])


def test_a_play_that_a_hook_runs_neither_waits_for_itself_nor_kills_itself(root, agent):
    script = f"""#!{sys.executable}
import json, os, pathlib, runpy, sys
os.environ["LC_ALL"] = "C.UTF-8"
sys.path[:0] = {sys.path!r}
root = pathlib.Path({str(root)!r})
(root / "proc/self").unlink()
(root / "proc").rmdir()
(root / "proc").symlink_to("/proc")
run = runpy.run_path({__file__!r})["apply_role"](root, 1)
print(json.dumps(run[{WAIT!r}]))
"""
    lay(root, {f"{HOOKS}/script": (script.encode(), 0o700), "/bin/heat-config-notify": (b"#!/bin/sh\n", 0o755)})
    done = agent().result()
    result = json.loads(at(root, f"{MARKS}/d1.notify.json").read_text())
    assert result.get("hook") == {"running": True, "deployments": ["web"], "runs_this_task": True}, done.stderr
    assert "a restart would kill it" in result["warnings"][0]
    assert (root / "log").read_text() == ""
