"""k8s_log against a real kubelet."""

from __future__ import annotations

import pytest

from tests.support.cluster.fault_proxy import answer, cut_off, first
from tests.support.cluster.manifests import config_map
from tests.support.harness.programs import eventually
from tests.support.node import workloads
from tests.support.node.workloads import IDLE, container

pytestmark = pytest.mark.once


def talker(name, then=IDLE, **fields):
    return container(name, f"for n in 1 2 3; do echo {name} $n; done; {then}", **fields)


def test_log_of_a_pod(real_node, namespace, proxy, ok, error, run, grant):
    odd = container("odd", r"printf '<html>\377 café'")
    default = {"kubectl.kubernetes.io/default-container": "side"}
    pods = [
        workloads.pod("one", talker("main")),
        workloads.pod("two", odd, talker("side", "exit"), restartPolicy="Never"),
        workloads.pod("led", talker("main"), talker("side"), annotations=default),
    ]
    ok("k8s", definition=pods)
    for name in ("odd", "side"):
        workloads.wait_for_state(real_node, namespace, "two", name, "terminated")
    eventually(lambda: run("k8s_log", name="one").get("log") == "main 1\nmain 2\nmain 3\n", "the log of one")
    eventually(lambda: run("k8s_log", name="led", tail_lines=1).get("log_lines") == ["side 3", ""], "the log of led")
    assert ok("k8s_log", name="one", tail_lines=0)["log"] == ""
    assert ok("k8s_log", name="one", since_seconds="900", tail_lines=-1)["log"].count("\n") == 3
    eventually(lambda: ok("k8s_log", name="one", since_seconds="1")["log"] == "", "the lines to grow old")
    assert ok("k8s_log", name="two")["log"] == "<html>\ufffd café"
    assert ok("k8s_log", name="two", all_containers=True)["log"] == "<html>\ufffd café\nside 1\nside 2\nside 3\n"
    for fault in (cut_off, answer(503)):
        proxy.rule = first(1, lambda seen: seen.path.endswith("/log"), fault)
        assert ok("k8s_log", name="one")["log"].count("\n") == 3
    for arguments, said in [
        ({"name": "two", "container": "a&previous=true"}, "container a&previous=true is not valid"),
        ({"name": "gone"}, "not found"),
        ({"name": "one/../q"}, "cannot be a name"),
        ({"name": "one", "since_seconds": "5m"}, "whole number"),
        ({"name": "one", "container": "main", "all_containers": True}, "mutually exclusive"),
        ({"name": "one", "init_containers": True}, "needs all_containers"),
        ({"name": "one", "label_selectors": ["a"]}, "Only one of"),
        ({}, "one of them is needed"),
    ]:
        assert said in error("k8s_log", **arguments)
    grant(namespace, "get", "pods/log")
    eventually(lambda: run("k8s_log", name="one", impersonate_user="limited").get("log"), "the right to logs to do")
    assert "Set container" in error("k8s_log", name="two", impersonate_user="limited")


def test_init_containers_and_sidecars(real_node, namespace, ok, run):
    started = [talker("setup", "exit"), talker("sidecar", restartPolicy="Always")]
    stuck = [talker("stuck"), talker("later")]
    ok(
        "k8s",
        definition=[
            workloads.pod("p", talker("main"), initContainers=started),
            workloads.pod("q", initContainers=stuck),
        ],
    )
    everything = {"all_containers": True, "init_containers": True, "tail_lines": 1}
    eventually(
        lambda: run("k8s_log", name="p", **everything).get("log") == "setup 3\nsidecar 3\nmain 3\n", "all logs", 180
    )
    assert ok("k8s_log", name="p", all_containers=True, tail_lines=1)["log"] == "main 3\n"
    workloads.wait_for_state(real_node, namespace, "q", "stuck")
    eventually(lambda: ok("k8s_log", name="q", **everything)["log"] == "stuck 3\n", "the log of the one that started")


def test_previous_and_a_log_that_the_node_has_lost(real_node, namespace, ok, error):
    once = container(script=f"[ -e /state/ran ] && {IDLE}; touch /state/ran; echo first run")
    once["volumeMounts"] = [{"name": "state", "mountPath": "/state"}]
    ok("k8s", definition=workloads.pod("p", once, volumes=[{"name": "state", "emptyDir": {}}]))
    eventually(lambda: workloads.wait_for_state(real_node, namespace, "p", "main")["restartCount"], "a restart", 180)
    assert ok("k8s_log", name="p", previous=True)["log"] == "first run\n"
    real_node.run("sh", "-c", f"rm /var/log/pods/{namespace}_p_*/main/0.log")
    assert "the node no longer has it" in error("k8s_log", name="p", previous=True)


def test_the_words_for_a_removed_container_are_no_log(ok, error, proxy):
    # The kubelet says this only in the moment between a container's removal and the next status, so it is replayed.
    words = b"unable to retrieve container logs for containerd://0a1b"
    proxy.rule = lambda seen: answer(200, words, Content_Type="text/plain") if seen.path.endswith("/log") else None
    assert "no longer has it" in error("k8s_log", name="p", container="c")
    words += b"\n"
    assert ok("k8s_log", name="p", container="c")["log"] == words.decode()


def test_log_of_a_workload(ok, error):
    made = [workloads.deployment("web", talker("main")), workloads.job("once", "echo done"), config_map("m")]
    ok("k8s", definition=made, wait=True)
    newer = workloads.pod("a-newer-one", nodeSelector={"no": "such"})
    ok("k8s", definition={**newer, "metadata": {"name": "a-newer-one", "labels": {"app": "web"}}})
    for arguments in ({"kind": "deploy", "name": "web"}, {"label_selectors": ["app=web"]}):
        assert ok("k8s_log", **arguments)["pod"].startswith("web-")
    assert ok("k8s_log", kind="Job", name="once")["log"] == "done\n"
    assert "No pods in namespace" in error("k8s_log", label_selectors=["app=other"])
    assert "has no spec.selector" in error("k8s_log", kind="cm", name="m")
