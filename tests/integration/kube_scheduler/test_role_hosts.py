"""The role on several hosts, on a service, and on the oldest kubeadm. test_real_node.py has a real kubelet."""

from __future__ import annotations

import json
import os
import signal

import pytest
import yaml

from tests.support.harness import playbook, programs
from tests.support.harness.examples import yaml_blocks
from tests.support.stand_ins.kube_scheduler_hosts import (
    KubeadmHost,
    ServiceHost,
    for_no_node,
    kubeadm_manifest,
    lock_holders,
    placement,
    probe,
    role_play,
)

PACK = [{"name": "default-scheduler", "preset": "binpack"}, {"name": "batch"}]
QUICK = {"leaderElection": {"retryPeriod": "500ms"}}
CANNOT_START = {"clientConnection": {"kubeconfig": "/not/there"}}
KUBEADM_EXAMPLE, SERVICE_EXAMPLE = yaml_blocks("roles/kube_scheduler/README.md")[:2]
MIRROR_PODS = "/api/v1/namespaces/kube-system/pods"
RECORD_1 = """{"format": 1, "finished": false, "files": [
  {"path": "%s", "backup": "old.yaml", "mode": "0640", "uid": %d, "gid": %d}]}"""


@pytest.fixture
def pair(plane, tmp_path):
    with (
        ServiceHost(plane, tmp_path / "first", config=QUICK) as first,
        ServiceHost(plane, tmp_path / "second", config=QUICK) as second,
    ):
        yield first, second


def state(host):
    return host.config.read_text(), host.starts


@pytest.mark.once
def test_a_killed_run_is_completed_under_the_locks_and_the_next_changes_nothing(plane, pair, roll_out, tmp_path):
    first, second = pair
    old = second.config.read_text()
    wanted = {"kube_scheduler_profiles": PACK, "kube_scheduler_config": QUICK, "kube_scheduler_canary": True}
    plays, inventory = role_play(plane, tmp_path, pair, {**wanted, "kube_scheduler_lock_holder": "nightly"})
    (tmp_path / "killed.yml").write_text(json.dumps(plays))
    os.mkfifo(second.folder / "hang")
    command = [playbook.BIN / "ansible-playbook", inventory, tmp_path / "killed.yml"]
    killed = programs.start(command, tmp_path / "killed.log", env=playbook.environment(tmp_path))
    programs.eventually(lambda: (second.folder / "hanging").exists() or killed.poll() is not None, "a restart", 600)
    programs.stop(killed)
    assert killed.returncode == -signal.SIGKILL, (tmp_path / "killed.log").read_text()
    (second.folder / "hang").write_text("")
    (second.folder / "hang").unlink()
    assert (first.starts, second.starts) == (2, 1)
    assert "MostAllocated" in second.config.read_text()
    assert lock_holders(plane) == [[("nightly", "shared")], [("nightly", "exclusive")]]

    rival = roll_out(hosts=pair, kube_scheduler_lock_wait_timeout=0, **wanted)
    assert r"held by \"nightly\" (exclusive, expires " in json.dumps(rival["Take the locks"])
    assert rival.returncode != 0
    assert rival.changed == []
    assert lock_holders(plane) == [[("nightly", "shared")], [("nightly", "exclusive")]]

    resumed = roll_out(hosts=pair, kube_scheduler_lock_holder="nightly", warns=["No canary proved"], **wanted)
    assert resumed.returncode == 0, resumed.output
    assert (first.starts, second.starts) == (2, 2)
    assert [set(one["result"]["nodes"]) for one in resumed.records if "nodes" in one["result"]][-1] == {
        "default-scheduler",
        "batch",
    }
    assert resumed["result"]["msg"] == {"changed": ["first", "second"], "proven": ["first"], "unproven": ["second"]}
    assert [path.read_text() for path in (second.folder / "state").glob("*.yaml")] == [old]
    assert lock_holders(plane) == [[], []]
    assert placement(plane, "default-scheduler") == [6, 0, 0]

    again = roll_out(hosts=pair, **wanted)
    assert (again.returncode, again.changed, first.starts, second.starts) == (0, [], 2, 2), again.output


@pytest.mark.platform
def test_a_config_that_cannot_start_is_rolled_back_and_no_further_host_is_touched(plane, pair, roll_out):
    first, second = pair
    before = [state(host) for host in pair]
    # As a killed run of version 1 left it: the copy is the last good file.
    (first.folder / "state").mkdir()
    (first.folder / "state/rollout.json").write_text(RECORD_1 % (first.config, os.getuid(), os.getgid()))
    first.config.rename(first.folder / "state/old.yaml")
    first.config.write_text("half: written")

    run = roll_out(hosts=pair, kube_scheduler_config=CANNOT_START, kube_scheduler_timeout=2)
    message = run.error("Fail with the cause")
    assert "failed on first" in message
    assert "/not/there: no such file" in message
    assert "first: rolled back. The scheduler is healthy with its old files." in message
    assert (first.config.read_text(), first.config.stat().st_mode & 0o777) == (before[0][0], 0o640)
    assert state(second) == before[1]
    assert not (second.folder / "state").exists()
    assert lock_holders(plane) == [[], []]
    assert placement(plane, "default-scheduler") == [2, 2, 2]


@pytest.mark.once
def test_drift_on_a_later_host_rolls_back_the_earlier_one_too(pair, roll_out):
    old = [host.config.read_text() for host in pair]
    pair[1].flags.append("--leader-elect-retry-period=700ms")
    message = roll_out(hosts=pair, kube_scheduler_config=QUICK, kube_scheduler_profiles=PACK).error(
        "Fail with the cause"
    )
    assert 'leaderElection.retryPeriod is "0.7s", not "0.5s"' in message
    assert "second: rolled back" in message
    assert "first: rolled back" in message
    assert [state(host) for host in pair] == [(text, 3) for text in old]


@pytest.mark.once
def test_one_host_that_fails_its_checks_stops_all(pair, roll_out):
    before = [state(host) for host in pair]
    (pair[1].folder / "state").mkdir()
    (pair[1].folder / "state/rollout.json").write_text('{"format": 2}')
    run = roll_out(hosts=pair, kube_scheduler_profiles=PACK)
    assert "has format 2, and this version of kindred.cluster reads format 1" in run.output
    assert "no scheduler was touched" in run.error("Go on only if every host passed its checks")
    assert [state(host) for host in pair] == before


@pytest.mark.once
def test_a_standby_is_unproven_until_the_lease_is_handed_over(plane, roll_out, tmp_path):
    config = {"leaderElection": {"leaseDuration": "8s", "renewDeadline": "6s", "retryPeriod": "500ms"}}
    with ServiceHost(plane, tmp_path / "leader", config=config) as leader:
        assert placement(plane, "default-scheduler", 1) == [1, 0, 0]
        with ServiceHost(plane, tmp_path / "standby", config=config) as standby:

            def run(profiles, **variables):
                variables |= {"kube_scheduler_config": config, "kube_scheduler_profiles": profiles}
                return roll_out("--limit=standby", hosts=[leader, standby], kube_scheduler_canary=True, **variables)

            warnings = ["No canary proved the scheduler on standby", "No Node matches this"]
            passed = run([for_no_node()], kube_scheduler_strict=True, warns=warnings)
            assert passed["result"]["msg"] == {"changed": ["standby"], "proven": [], "unproven": ["standby"]}
            assert leader.starts == 1

            handing = {"kube_scheduler_hand_over": True, "kube_scheduler_ignore": ["no-matching-node"]}
            caught = run([for_no_node(), {"name": "batch"}], kube_scheduler_canary_timeout=3, **handing)
            assert "to be bound to a node" in caught.error("Fail with the cause")
            assert "standby: rolled back" in caught.error("Fail with the cause")
            assert leader.starts == 2

            assert run(PACK, **handing)["result"]["msg"] == {
                "changed": ["standby"],
                "proven": ["standby"],
                "unproven": [],
            }
            assert placement(plane, "default-scheduler") == [6, 0, 0]


@pytest.mark.once
def test_a_service_that_is_down_is_mended_with_the_kubeconfig_of_its_old_file(plane, roll_out, tmp_path):
    with ServiceHost(plane, tmp_path / "host") as host:
        host.config.write_text(f"clientConnection:\n  kubeconfig: {host.kubeconfig}\nprofiles: [\n")
        (host.folder / "flags").write_text("$KUBE_SCHEDULER_ARGS")
        (host.folder / "restarts").write_text("crash")
        (host.folder / "start-limit-hit").touch()
        programs.eventually(lambda: host.starts > 1 and not probe(host.port), "the crash")
        run = roll_out(
            hosts=[host], kube_scheduler_profiles=PACK, kube_scheduler_lock=False, kube_scheduler_connection={}
        )
        assert (run.returncode, probe(host.port)) == (0, True), run.output
        assert yaml.safe_load(host.config.read_text())["clientConnection"] == {"kubeconfig": str(host.kubeconfig)}


@pytest.mark.once
def test_the_readmes_service_example(plane, roll_out, tmp_path):
    with ServiceHost(plane, tmp_path / "host") as host:
        wanted = {**json.loads(host.config.read_text()), "percentageOfNodesToScore": 42}
        (tmp_path / "kube-scheduler.yaml").write_text(yaml.safe_dump(wanted))
        paths = {name: host.variables[name] for name in ("kube_scheduler_config_path", "kube_scheduler_endpoint")}
        run = roll_out(hosts=[host], **SERVICE_EXAMPLE | paths | {"kube_scheduler_binary": str(host.binary)})
        assert (run.returncode, host.starts) == (0, 2), run.output
        assert yaml.safe_load(host.config.read_text()) == wanted


@pytest.mark.once
def test_the_static_pod_of_kubeadm_1_29(plane, roll_out, tmp_path):
    with KubeadmHost(plane, tmp_path / "host", "v1beta3") as host:
        manifest = host.manifest.read_text()
        # Another node's static Pod lacks the mount, so kubeadm must not be told yet.
        labels = {"component": "kube-scheduler", "tier": "control-plane"}
        for node in ("node-1", "node-2"):
            spec = {"nodeName": node, "containers": [{"name": "kube-scheduler", "image": "kube-scheduler"}]}
            plane.request("POST", MIRROR_PODS, {"metadata": {"name": node, "labels": labels}, "spec": spec})
        predicted = roll_out(
            "--check",
            "--diff",
            hosts=[host],
            kube_scheduler_profiles=PACK,
            warns=["Run the role on node-1, node-2 too"],
        )
        assert predicted.ok("Check the config and the host")["kubernetes_version"] == "1.29"
        assert f"+    - --config={host.config}" in predicted.output
        assert predicted.changed == ["Check the config and the host"]
        assert (host.manifest.read_text(), host.config.exists(), host.starts) == (manifest, False, 1)

        plane.request("DELETE", f"{MIRROR_PODS}/node-2?gracePeriodSeconds=0")
        run = roll_out(hosts=[host], **KUBEADM_EXAMPLE[0]["roles"][0]["vars"], kube_scheduler_binary=str(host.binary))
        assert (run.returncode, host.starts) == (0, 2), run.output
        assert os.listdir(host.manifest.parent) == ["kube-scheduler.yaml"]

    recorded = plane.get("/api/v1/namespaces/kube-system/configmaps/kubeadm-config")["data"]["ClusterConfiguration"]
    upgraded = yaml.safe_load(kubeadm_manifest(tmp_path, yaml.safe_load(recorded)))["spec"]["containers"][0]
    assert {f"--config={host.config}", f"--secure-port={host.port}"} < set(upgraded["command"])
    assert str(host.config) in [mount["mountPath"] for mount in upgraded["volumeMounts"]]
