from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.harness import programs

pytestmark = pytest.mark.once


def start_demo(folder):
    env = {**os.environ, "TMPDIR": str(folder)}
    command = [sys.executable, "-m", "tests.demo"]
    return subprocess.Popen(
        command, cwd=programs.ROOT, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True
    )


def processes_that_name(folder):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [command_line] if bytes(folder) in command_line.read_bytes() else []
    return found


def test_the_demo_prints_its_reports(tmp_path):
    with start_demo(tmp_path) as demo:
        output = demo.communicate()[0]
    assert demo.returncode == 0, output
    assert 'Kind "Subscription" is ambiguous: 2 resources match.' in output
    assert "generatedeploymentconfigs  supports no verbs" in output
    assert "Still there: their-key" in output
    assert "autoscaling/v2beta2 HorizontalPodAutoscaler was removed in Kubernetes 1.26." in output
    assert processes_that_name(tmp_path) == []


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    with start_demo(tmp_path) as demo:
        next(line for line in demo.stdout if line.startswith("changed"))
        assert processes_that_name(tmp_path)
        os.killpg(demo.pid, signal.SIGINT)
        demo.communicate()
    assert demo.returncode == 130
    programs.eventually(lambda: not processes_that_name(tmp_path), "the demo's programs to end")
    assert list(tmp_path.iterdir()) == []
