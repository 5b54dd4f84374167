"""k8s_sandbox as a user runs it: each playbook is over before the next one starts."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import ssl
from pathlib import Path

import pytest
import urllib3

from tests.support.cluster.manifests import job, workload
from tests.support.harness import programs
from tests.support.harness.examples import examples
from tests.support.harness.playbook import environment, run_tasks, task


def command_lines(folder):
    found = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found[int(path.parent.name)] = path.read_text(errors="replace")
    return {pid: line for pid, line in found.items() if f"{folder}/kindred-sandbox" in line}


@pytest.fixture
def play(tmp_path):
    """Run tasks with the programs at hand. Whatever they leave running is removed."""
    env = programs.for_a_sandbox(environment(tmp_path))
    yield lambda *tasks: run_tasks(tmp_path, list(tasks), env=env)
    if command_lines(tmp_path):
        run_tasks(tmp_path, [sandbox("end", tmp_path, state="absent")])


def sandbox(name, path, check_mode=False, **arguments):
    return task(name, "k8s_sandbox", {"path": path, **arguments}, check_mode=check_mode)


def test_its_life(play, tmp_path):
    folder = tmp_path / "kindred-sandbox"
    assert play(sandbox("planned", tmp_path, True)).changed == ["planned"] and not folder.exists()
    kubeconfig = play(sandbox("started", tmp_path, nodes=2)).ok("started")["kubeconfig"]
    work = {"definition": [workload("Deployment", "web", "nginx"), job("once", "busybox")], "namespace": "default"}
    done = play(
        sandbox("again", tmp_path, nodes=2),
        sandbox("other", tmp_path),
        task("ready", "k8s", {**work, "kubeconfig": kubeconfig, "wait": True, "wait_timeout": 60}),
        sandbox("would_go", tmp_path, True, state="absent"),
    )
    assert done.changed == ["ready", "would_go"] and done.ok("again") and done.ok("ready")
    assert "state: absent" in done.error("other") and not (tmp_path / ".kube").exists()
    assert [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077] == []
    lines = "".join(command_lines(tmp_path).values())
    assert set(re.findall(r"(?://|address=)([\w.]+)", lines)) == {"127.0.0.1"}
    etcd = re.search(r"--etcd-servers=([^\0]+)", lines)[1]
    stranger = urllib3.PoolManager(ca_certs=str(folder / "ca.crt"), retries=False)
    with pytest.raises((urllib3.exceptions.HTTPError, ssl.SSLError)):
        stranger.request("GET", f"{etcd}/version")

    (tmp_path / "mine").touch()
    done = play(*(sandbox(name, tmp_path, state="absent") for name in ("removed", "gone")))
    assert done.changed == ["removed"] and not folder.exists() and (tmp_path / "mine").exists()
    assert command_lines(tmp_path) == {}


@pytest.mark.once
def test_after_a_crash_the_old_id_is_not_used_and_it_starts_anew(play, tmp_path):
    play(sandbox("started", tmp_path)).ok("started")
    pid = tmp_path / "kindred-sandbox/pid"
    os.kill(int(pid.read_text()), signal.SIGKILL)
    programs.eventually(lambda: not command_lines(tmp_path), "its programs to end")
    bystander = programs.start(["sleep", "100"], tmp_path / "log")
    pid.write_text(str(bystander.pid))
    done = play(sandbox("anew", tmp_path, lifetime=1))
    assert done.ok("anew")["changed"] and bystander.poll() is None
    programs.stop(bystander)
    programs.eventually(lambda: not command_lines(tmp_path), "its lifetime to end")


@pytest.mark.once
def test_refusals(tmp_path):
    (tmp_path / "theirs/kindred-sandbox").mkdir(parents=True)
    (tmp_path / "theirs/kindred-sandbox/notes").touch()
    (tmp_path / "bin").mkdir()
    for name in ("etcd", "kube-apiserver"):
        (tmp_path / "bin" / name).write_text("#!/bin/sh\necho no room; exit 1")
        (tmp_path / "bin" / name).chmod(0o755)
    tasks = [
        sandbox("foreign", tmp_path / "theirs", state="absent"),
        sandbox("missing", tmp_path, nodes=1),
        sandbox("broken", tmp_path),
        sandbox("empty", ""),
    ]
    done = run_tasks(tmp_path, tasks, env={"KUBEBUILDER_ASSETS": tmp_path / "bin"})
    assert "is not a sandbox" in done.error("foreign") and (tmp_path / "theirs/kindred-sandbox/notes").exists()
    assert "needs kube-controller-manager" in done.error("missing") and "path is empty" in done.error("empty")
    assert "no room" in done.error("broken") and not (tmp_path / "kindred-sandbox").exists()


@pytest.mark.once
def test_the_examples(play):
    done = play(*examples("k8s_sandbox"))
    assert (done.returncode, len(done.changed)) == (0, 3), done.output
