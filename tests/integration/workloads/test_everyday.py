"""k8s_service, and all five everyday modules in playbooks."""

from __future__ import annotations

import pytest

from tests.support.cluster.manifests import config_map, manifest, workload
from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import MODULE, task
from tests.support.stand_ins.stand_in_logs import StandInLogs


@pytest.fixture(scope="module")
def kubelet(cluster):
    with StandInLogs(cluster) as server:
        yield server


def with_sidecar(name, **metadata):
    containers = [{"name": one, "image": "runs"} for one in ("main", "side")]
    return manifest("v1", "Pod", name, metadata, spec={"containers": containers})


def ports(result):
    return [(one["port"], one["protocol"]) for one in result["result"]["spec"]["ports"]]


def test_service(ok, error, live):
    web = {"name": "web", "selector": {"app": "web"}, "ports": [{"name": "a", "port": 80}]}
    assert ok("k8s_service", **web, check_mode=True)["changed"] and live("svc", "web") is None
    address = ok("k8s_service", **web, apply=True)["result"]["spec"]["clusterIP"]
    for mode in ({}, {"apply": True}, {"merge_type": ["json", "merge"]}):
        assert not ok("k8s_service", **web, **mode)["changed"]
    other = {**web, "ports": [{"name": "b", "port": 81}]}
    assert ports(ok("k8s_service", **other, check_mode=True)) == [(81, "TCP"), (80, "TCP")]
    assert ports(ok("k8s_service", **other, apply=True)) == [(81, "TCP")]
    replaced = ok("k8s_service", **web, force=True)
    assert ports(replaced) == [(80, "TCP")] and replaced["result"]["spec"]["clusterIP"] == address
    assert "one Service" in error("k8s_service", name="web", definition=config_map("m"))
    assert "mappings" in error("k8s_service", name="web", definition={"spec": ["x"]})
    assert "not a JSON patch" in error("k8s_service", **web, merge_type=["json"])
    assert [ok("k8s_service", name="web", state="absent")["changed"] for _run in range(2)] == [True, False]


@pytest.mark.parametrize("mode", [{}, {"apply": True}], ids=["patch", "apply"])
def test_service_keeps_one_port_number_with_two_protocols(ok, mode):
    both = [{"name": protocol.lower(), "port": 53, "protocol": protocol} for protocol in ("UDP", "TCP")]
    ok("k8s_service", name="dns", ports=both[:1], **mode)
    assert ports(ok("k8s_service", name="dns", ports=both, **mode)) == [(53, "UDP"), (53, "TCP")]
    assert not ok("k8s_service", name="dns", ports=both, **mode)["changed"]
    both[1]["targetPort"] = 5353
    changed = ok("k8s_service", name="dns", ports=both, **mode)["result"]["spec"]["ports"]
    assert [(one["protocol"], one["targetPort"]) for one in changed] == [("UDP", 53), ("TCP", 5353)]


def test_examples(kubelet, ok, live, play, adapter):
    ok("k8s", definition=workload("Deployment", "web", strategy={"rollingUpdate": {"maxSurge": "100%"}}), wait=True)
    modules = ("k8s_scale", "k8s_json_patch", "k8s_rollback", "k8s_service", "k8s_log")
    done = play(examples(*modules, only_first=adapter == MODULE), adapter=adapter)
    assert done.returncode == 0, done.output
    assert "main 3" in done["Read the end of the log of one web Pod"]["log"]
    spec = live("deploy", "web")["spec"]
    assert spec["replicas"] == (3 if adapter == MODULE else 2)
    assert spec["template"]["spec"]["containers"][0]["image"] == "runs" and len(done.changed) >= 4
    assert live("svc", "web")["spec"]["ports"][0]["targetPort"] == 8080


@pytest.mark.once
def test_the_manuals_examples(kubelet, ok, live, play):
    ok("k8s", definition=workload("Deployment", "web", strategy={"rollingUpdate": {"maxSurge": "100%"}}), wait=True)
    done = play(documented("docs/operations.md"))
    assert done.returncode == 0, done.output
    assert [one["result"]["changed"] for one in done.records] == [True, False, True, True, True, True]
    assert live("deploy", "web")["spec"]["template"]["spec"]["containers"][0]["image"] == "runs"


def essence(result):
    """What two runs on objects of their own have in common."""
    if isinstance(result, list):
        return [essence(one) for one in result]
    if "kind" in result:
        spec = {key: value for key, value in result["spec"].items() if not key.startswith("clusterIP")}
        return result["metadata"]["name"], result["metadata"].get("labels"), spec
    nested = {
        key: essence(result[key]) for key in ("result", "results", "rollback_info", "resources") if result.get(key)
    }
    plain = {key: result.get(key) for key in ("changed", "failed", "method", "status", "error", "log", "log_lines")}
    # kubernetes.core no longer returns the `warning` of an unmet precondition. We released it, so it stays.
    return {**plain, **nested, "has": {"duration"} & result.keys()}


@pytest.mark.once
def test_same_results_as_kubernetes_core(cluster, namespace, kubelet, ok, play):
    web = {"api_version": "apps/v1", "kind": "Deployment", "name": "web"}
    inline = {"metadata": {"name": "other", "labels": {"a": "b"}}, "spec": {"selector": {"app": "x", "c": "d"}}}
    # The name "young" sorts last, since kubernetes.core may otherwise take its ReplicaSet for one of web's.
    cases = [
        ("k8s_rollback", web),
        ("k8s_scale", {**web, "replicas": 1, "wait_sleep": 1, "wait_timeout": 90}),
        ("k8s_scale", {**web, "replicas": 1, "current_replicas": 5}),
        ("k8s_scale", {**web, "name": None, "replicas": 0, "wait": False}),
        ("k8s_json_patch", {**web, "patch": [{"op": "add", "path": "/metadata/labels", "value": {"a": "b"}}]}),
        ("k8s_json_patch", {**web, "patch": [{"op": "remove", "path": "/spec/nothing"}]}),
        ("k8s_service", {"name": "web", "ports": [{"port": 80}], "selector": {"app": "web"}, "inline": inline}),
        ("k8s_log", {"label_selectors": ["log=yes"], "all_containers": True, "tail_lines": 2}),
    ]
    kubelet.logs.clear()
    places = {"kindred.cluster": namespace, "kubernetes.core": f"{namespace}-peer"}
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": places["kubernetes.core"]}})
    for place in places.values():
        for version in ("one", "two"):
            objects = [workload("Deployment", "web", version, replicas=0), workload("Deployment", "young", replicas=0)]
            ok("k8s", namespace=place, definition=[*objects, with_sidecar("two", labels={"log": "yes"})], wait=True)
    done = play(
        [
            task(
                f"{collection.partition('.')[0]}_{number}", f"{collection}.{module}", {**arguments, "namespace": place}
            )
            for number, (module, arguments) in enumerate(cases)
            for collection, place in places.items()
        ]
    )
    for number, case in enumerate(cases):
        theirs = done[f"kubernetes_{number}"]
        assert essence(done[f"kindred_{number}"]) == essence(theirs), (case, theirs.get("msg"))
    assert sum(record["result"]["failed"] for record in done.records) == 2
