"""The role kube_scheduler on a systemd service, and the fence around that systemd."""

from __future__ import annotations

import json

import pytest
import yaml

from tests.support.harness.playbook import BIN
from tests.support.harness.programs import ROOT, program
from tests.support.server.server import PATIENCE, Server, role

UNIT, CONFIG, KUBECONFIG = "kube-scheduler", "/etc/kubernetes/scheduler.yaml", "/run/plane/admin.kubeconfig"
HEADER = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
# On a loaded machine a leader can lose its Lease, and then exits.
ALONE = {"leaderElection": {"leaderElect": False}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("kube")) as one:
        background = "tests.support.harness.background"
        one.run(
            "env", f"--chdir={ROOT}", BIN / "python", "-m", background, "start", "/run/plane", f"{background}:cluster"
        )
        one.write(CONFIG, {**HEADER, **ALONE, "clientConnection": {"kubeconfig": KUBECONFIG}})
        flags = [f"--config={CONFIG}", "--bind-address=127.0.0.1", "--profiling=false"]
        flags += [f"--{purpose}-kubeconfig={KUBECONFIG}" for purpose in ("authentication", "authorization")]
        # It hits systemd's start limit at its second crash.
        limits = {"Restart": "always", "StartLimitInterval": PATIENCE, "StartLimitBurst": 2}
        one.start(UNIT, " ".join([str(program("kubernetes", UNIT)), *flags]), **limits)
        one.await_port(10259, UNIT)
        yield one


def roll_out(server, config, timeout=PATIENCE, **variables):
    host = {"setup": "service", "config_path": CONFIG, "endpoint": {"kubeconfig": KUBECONFIG}, "lock": False}
    return server.play([role("kube_scheduler", **host, config={**ALONE, **config}, timeout=timeout, **variables)])


def test_systemd_sees_no_cgroup_sysctl_or_root_of_the_machine(server):
    mounts = {words[4]: words for words in map(str.split, server.run("cat", "/proc/1/mountinfo").stdout.splitlines())}
    assert [words for words in mounts.values() if {"cgroup", "cgroup2", "binfmt_misc"} & set(words)] == []
    assert [mounts[path][5].split(",")[0] for path in ("/proc/sys", "/sys", "/sys/fs/cgroup")] == ["ro"] * 3
    assert server.run("cat", "/proc/1/uid_map").stdout.split()[1] != "0"
    assert server.run("find", "/lib/systemd/system", "/usr/lib/systemd/system", "-mindepth", "1").stdout == ""
    assert server.run("ip", "route").stdout == ""


def test_a_rollout_restarts_the_service_once_and_a_crash_is_rolled_back_past_the_start_limit(server):
    profiles, process = [{"name": "default-scheduler", "preset": "binpack"}], server.show(UNIT, "MainPID")
    run = roll_out(server, {}, profiles=profiles)
    assert run.returncode == 0, run.output
    good = server.read(CONFIG)
    assert ("MostAllocated" in good, yaml.safe_load(good)["enableProfiling"]) == (True, False)
    assert server.show(UNIT, "MainPID") not in (process, "0")

    process = server.show(UNIT, "MainPID")
    again = roll_out(server, {}, profiles=profiles)
    assert (again.returncode, again.changed, server.show(UNIT, "MainPID")) == (0, [], process), again.output

    message = roll_out(server, {"clientConnection": {"kubeconfig": "/not/there"}}, 30).error("Fail with the cause")
    assert "server: rolled back. The scheduler is healthy with its old files." in message
    assert "/not/there: no such file" in message
    assert "Start request repeated too quickly" in server.journal(f"--unit={UNIT}")
    assert (server.read(CONFIG), server.show(UNIT, "ActiveState")) == (good, "active")
    assert json.loads(server.read("/var/lib/kindred-cluster/kube-scheduler/rollout.json"))["finished"]
