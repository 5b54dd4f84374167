from __future__ import annotations

import pytest

from tests.support.cluster.manifests import workload
from tests.support.harness.examples import adapted, examples


def pods(cluster, namespace):
    found = cluster.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
    return {one["metadata"]["uid"] for one in found if "deletionTimestamp" not in one["metadata"]}


@pytest.mark.once
@pytest.mark.parametrize("kind", ["Deployment", "DaemonSet", "StatefulSet"])
def test_every_run_replaces_the_pods(cluster, namespace, ok, live, kind):
    ok("k8s", definition=workload(kind, "web"), wait=True)
    checked = ok("k8s_restart", kind=kind, name="web", check_mode=True, wait=True)
    assert checked["changed"] and checked["restarted_at"] in str(checked["diff"]["after"])
    assert live(kind, "web")["metadata"]["generation"] == 1
    for _time in range(2):
        before = pods(cluster, namespace)
        assert ok("k8s_restart", kind=kind, name="web", wait=True)["changed"]
        assert pods(cluster, namespace) - before and not pods(cluster, namespace) & before


@pytest.mark.once
def test_what_cannot_be_restarted(ok, error):
    bodies = [
        workload("Deployment", "a"),
        workload("Deployment", "b", paused=True),
        workload("StatefulSet", "c", updateStrategy={"type": "OnDelete"}),
        workload("StatefulSet", "d", updateStrategy={"rollingUpdate": {"partition": 1}}),
    ]
    ok("k8s", definition=[{**body, "metadata": {**body["metadata"], "labels": {"x": "y"}}} for body in bodies])
    assert "b is paused" in error("k8s_restart", kind="deploy", label_selectors=["x=y"])
    assert "would replace no Pod" in error("k8s_restart", kind="sts", name="c")
    assert "partition of 1" in error("k8s_restart", kind="sts", name="d")
    assert "not found" in error("k8s_restart", kind="sts", name="none")
    assert "cannot be restarted" in error("k8s_restart", kind="Pod", name="a")
    assert "give name or label_selectors" in error("k8s_restart", kind="deploy")
    assert "No Deployment matches" in ok("k8s_restart", kind="deploy", label_selectors=["x=z"])["warnings"][0]


def test_examples(namespace, ok, live, play, adapter):
    ok(
        "k8s",
        definition=[
            {**workload("Deployment", name), "metadata": {"name": name, "labels": {"tier": name}}}
            for name in ("web", "front")
        ],
    )
    done = play([adapted(one, {"shop": namespace}) for one in examples("k8s_restart")], adapter=adapter)
    assert len(done.changed) == 2, done.output
    assert [live("Deployment", name)["metadata"]["generation"] for name in ("web", "front")] == [2, 2]
