from __future__ import annotations

import concurrent.futures

import pytest

from tests.support.cluster import fault_proxy
from tests.support.cluster.manifests import config_map, crd, install_crds, job, manifest, pod, workload
from tests.support.harness import programs
from tests.support.harness.playbook import task


def waits(name, definition, **options):
    return task(name, "k8s", {"definition": definition, "wait": True, **options})


def test_workloads_become_ready_and_go(namespace, play, adapter):
    workloads = [workload(kind, kind.lower()) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")]
    everything = [*workloads, job("once", "completes"), pod("bare")]
    done = play(
        [
            waits("up", everything),
            waits("down", everything, state="absent"),
            task("left", "k8s_info", {"kind": "Pod", "name": "bare", "namespace": namespace}),
        ],
        adapter=adapter,
    )
    statuses = [one["result"]["status"] for one in done.ok("up")["result"]["results"]]
    assert [
        status.get("readyReplicas") or status.get("numberReady") or status.get("succeeded") or status["phase"]
        for status in statuses
    ] == [1, 1, 1, 1, 1, "Running"]
    assert all("duration" in one for one in done.ok("down")["result"]["results"])
    assert done.ok("left")["resources"] == []


def test_what_cannot_become_ready_fails_at_once_with_its_reason(namespace, play):
    group = f"{namespace}.example.com"
    done = play(
        [
            waits("job", job("doomed", "fails")),
            waits("deadline", workload("Deployment", "stuck", "missing", progressDeadlineSeconds=6)),
            waits("names", [crd(group, "Thing"), crd(group, "Other", shortNames=["things"])]),
        ]
    )
    assert "\n  BackoffLimitExceeded" in done.error("job")
    assert "container main exited with 1" in done.error("job")
    assert "\n  ProgressDeadlineExceeded" in done.error("deadline")
    assert "ImagePullBackOff" in done.error("deadline")
    assert "Conflict" in done.error("names")


def test_a_timeout_says_what_is_missing(cluster, namespace, play):
    lonely = cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods", pod("lonely", "never-ready"))
    subject = {"kind": "Pod", "namespace": namespace, "name": "lonely", "uid": lonely["metadata"]["uid"]}
    event = manifest(
        "v1", "Event", "probe", involvedObject=subject, type="Warning", reason="Unhealthy", message="probe refused"
    )
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/events", event)
    brief = {"wait_timeout": 1}
    done = play(
        [
            waits("pod", pod("lonely", "never-ready"), **brief),
            waits(
                "on_delete",
                [
                    workload("StatefulSet", "db", "never-ready", updateStrategy={"type": "OnDelete"}),
                    config_map("needed"),
                ],
                **brief,
            ),
            waits("job", job("slow", "runs"), continue_on_error=True, **brief),
            task("held", "k8s", {"definition": config_map("held", finalizers=["example.com/hold"])}),
            waits("finalizer", config_map("held"), state="absent", **brief),
            task("again", "k8s", {"definition": config_map("held"), "state": "absent"}),
            task("never", "k8s_info", {"kind": "Pod", "name": "never", "namespace": namespace, "wait": True, **brief}),
        ]
    )
    assert "Timed out waiting on resource to be ready" in done.error("pod")
    assert "Event on Pod lonely: Unhealthy: probe refused" in done.error("pod")
    assert f"StatefulSet {namespace}/db: Timed out" in done.error("on_delete")
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/needed")
    assert "has not completed" in done.ok("job")["error"]["msg"]
    assert "example.com/hold" in done.error("finalizer")
    assert not done.ok("again")["changed"]
    assert "no matching Pod appeared" in done.error("never") and done["never"]["resources"] == []


RULES = {
    "watch": lambda: lambda seen: None,
    "dropped": lambda: fault_proxy.first(2, lambda seen: seen.is_watch, fault_proxy.cut_off),
    "expired": lambda: fault_proxy.first(
        2, lambda seen: seen.is_watch, fault_proxy.answer(200, b'{"type":"ERROR","object":{"code":410}}\n')
    ),
    "forbidden": lambda: lambda seen: fault_proxy.answer(403) if seen.is_watch else None,
}


@pytest.mark.parametrize("case", RULES)
def test_a_wait_follows_the_object_and_minds_its_generation(cluster, namespace, play, proxy, case):
    group = f"{namespace}.example.com"
    install_crds(cluster, crd(group, "Thing", subresources={"status": {}}))
    path = f"/apis/{group}/v1/namespaces/{namespace}/things"

    def report(generation):
        status = {"observedGeneration": generation, "conditions": [{"type": "Ready", "status": "True"}]}
        cluster.request("PATCH", f"{path}/one/status", {"status": status})

    def looks():
        return [seen for seen in proxy.seen if seen.path == path]

    cluster.request("POST", path, manifest(f"{group}/v1", "Thing", "one", spec={"size": 1}))
    report(1)
    proxy.rule = RULES[case]()
    wanted = manifest(f"{group}/v1", "Thing", "one", {"namespace": namespace}, spec={"size": 2})
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(
            play, [waits("wait", wanted, wait_sleep=1 if case == "forbidden" else 100, **proxy.options)]
        )
        expected = {"watch": 2, "dropped": 6, "expired": 6, "forbidden": 3}[case]
        programs.eventually(lambda: len(looks()) >= expected or running.done(), "the wait to settle")
        report(2)
        assert running.result().ok("wait")["result"]["status"]["observedGeneration"] == 2
    assert sum(seen.is_watch for seen in looks()) == {"watch": 1, "forbidden": 1}.get(case, 3)
    assert case == "forbidden" or len(looks()) == expected
