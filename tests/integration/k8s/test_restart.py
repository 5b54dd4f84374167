"""Every kind of wait outlasts a restart of the real API server."""

from __future__ import annotations

import concurrent.futures
import time

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from ansible_collections.kindred.cluster.plugins.module_utils._client.client import Client
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance import lock as locking
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import (
    k8s,
    k8s_bundle,
    k8s_drain,
    k8s_lock,
    k8s_node_claim,
)
from tests.support.cluster import maintenance
from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.manifests import config_map, pod
from tests.support.harness import programs
from tests.support.harness.direct import call
from tests.support.harness.playbook import run_tasks, task
from tests.support.stand_ins.stand_in_node import node_manifest

pytestmark = pytest.mark.once
PODS = "/api/v1/namespaces/default/pods"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
RECORD = "/api/v1/namespaces/default/configmaps/kindred-bundle-turn"


def watched_pods(plane):
    name = 'apiserver_longrunning_requests{component="apiserver",group="",resource="pods",scope="resource"'
    metrics = plane.open("GET", "/metrics").data.decode().splitlines()
    return sum(int(line.split()[-1]) for line in metrics if line.startswith(name))


def test_waits_in_playbooks(tmp_path):
    with ControlPlane(tmp_path) as plane, concurrent.futures.ThreadPoolExecutor() as pool:
        lock = maintenance.locker(maintenance.admin(plane), "default")
        assert lock("first")["changed"]
        waits = {
            "k8s": {"definition": pod("plain"), "wait": True},
            "k8s_bundle": {"definition": pod("bundled"), "name": "late"},
            "k8s_lock": {"name": "lock", "holder": "second"},
        }
        place = {"namespace": "default", "kubeconfig": plane.kubeconfig}
        running = {
            module: pool.submit(run_tasks, tmp_path, [task("wait", module, {**arguments, **place})])
            for module, arguments in waits.items()
        }

        programs.eventually(lambda: watched_pods(plane) == 2, "the watches")
        programs.eventually(lambda: maintenance.stored(plane, "default", "lock", "waiting"), "the queue")
        plane.stop_api_server()
        plane.start_api_server()
        for name in ("plain", "bundled"):
            plane.request("PATCH", f"/api/v1/namespaces/default/pods/{name}/status", {"status": {"phase": "Succeeded"}})
        assert lock("first", state="released")["changed"]
        results = {module: run.result().ok("wait") for module, run in running.items()}
        assert results["k8s"]["result"]["status"]["phase"] == "Succeeded"
        assert [one["action"] for one in results["k8s_bundle"]["objects"]] == ["created"]
        assert maintenance.stored(plane, "default", "lock") == ["second"]


@pytest.fixture
def sent(monkeypatch):
    """The paths that are asked for. Pauses are so short that an outage uses up every count of tries."""
    paths, send = [], Client._send

    def record(client, method, path, *rest):
        paths.append(path)
        return send(client, method, path, *rest)

    monkeypatch.setattr(Client, "_send", record)
    monkeypatch.setattr(retries, "back_off", lambda tries: 0.02)
    monkeypatch.setattr(locking, "_RENEW_PLACE_AFTER", 0.3)
    return paths


def as_a_user_with_rights_from_rbac(plane):
    """A starting server refuses such a user, until it has read its roles."""
    plane.kubectl("create", "clusterrolebinding", "limited", "--clusterrole=cluster-admin", "--user=limited")
    return {**maintenance.admin(plane), "api_key": plane.tokens["limited"]}


def hold_the_record(plane, holder, until):
    marks = {"kindred.cluster/held-by": holder, "kindred.cluster/held-until": until}
    plane.request("PATCH", RECORD, {"metadata": {"annotations": marks}})


def guard_a_pod_on(plane, node):
    guarded = pod("guarded")
    guarded["spec"]["nodeName"] = node
    plane.request("POST", PODS, guarded)
    running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    plane.request("PATCH", f"{PODS}/guarded/status", {"status": running})
    plane.request("POST", BUDGETS, {"metadata": {"name": "all"}, "spec": {"selector": {}, "maxUnavailable": 0}})


def test_waits_of_a_plain_user_through_a_long_outage(tmp_path, sent):
    with ControlPlane(tmp_path) as plane, concurrent.futures.ThreadPoolExecutor(5) as pool:
        user = as_a_user_with_rights_from_rbac(plane)
        here = {**user, "namespace": "default"}
        lock, claim = {**here, "name": "lock"}, {**here, "nodes": ["claimed"], "max_unavailable": "2"}
        bundle = {**here, "name": "turn", "definition": config_map("a")}
        for node in ("claimed", "drained"):
            plane.request("POST", "/api/v1/nodes", node_manifest(node))
        guard_a_pod_on(plane, "drained")
        assert call(k8s_lock.MODULE, {**lock, "holder": "first"})["changed"]
        assert call(k8s_node_claim.MODULE, {**claim, "holder": "first"})["changed"]
        assert call(k8s_bundle.MODULE, bundle)["changed"]
        hold_the_record(plane, "first", maintenance.FAR)
        sent.clear()
        evictions = {"force": True, "terminate_grace_period": 0, "wait_timeout": 120}
        waits = {
            k8s: {**here, "definition": pod("late"), "wait": True},
            k8s_lock: {**lock, "holder": "second"},
            k8s_node_claim: {**claim, "holder": "second", "wait_timeout": 120},
            k8s_bundle: {**bundle, "definition": config_map("b")},
            k8s_drain: {**user, "name": "drained", "delete_options": evictions},
        }
        running = {module.MODULE.name: pool.submit(call, module.MODULE, given) for module, given in waits.items()}
        polled = (RECORD, "/api/v1/nodes", f"{PODS}/guarded/eviction", f"{maintenance.leases('default')}/lock")
        programs.eventually(
            lambda: all(sent.count(path) > 3 for path in polled) and plane.get(f"{PODS}/late"), "the waits"
        )

        plane.stop_api_server()
        time.sleep(1)
        plane.start_api_server()

        programs.eventually(lambda: watched_pods(plane), "the watch to resume")
        plane.request("PATCH", f"{PODS}/late/status", {"status": {"phase": "Succeeded"}})
        plane.request("DELETE", f"{BUDGETS}/all")
        hold_the_record(plane, None, None)
        assert call(k8s_lock.MODULE, {**lock, "holder": "first", "state": "released"})["changed"]
        assert call(k8s_node_claim.MODULE, {**here, "holder": "first", "state": "released"})["changed"]
        results = {name: run.result() for name, run in running.items()}
        assert {name: one["msg"] for name, one in results.items() if one["failed"] or not one["changed"]} == {}
        assert results["k8s_node_claim"]["nodes"] == ["claimed"]
        assert plane.get(f"{PODS}/guarded") is None


def test_an_outage_that_outlasts_the_wait_ends_in_one_plain_message(tmp_path, sent):
    with ControlPlane(tmp_path) as plane, concurrent.futures.ThreadPoolExecutor() as pool:
        lock = maintenance.locker(maintenance.admin(plane), "default")
        assert lock("first")["changed"]
        running = pool.submit(lock, "second", wait_timeout=5)
        programs.eventually(lambda: maintenance.stored(plane, "default", "lock", "waiting"), "the queue")
        plane.stop_api_server()
        result = running.result()
    assert (result["failed"], result["changed"]) == (True, False)
    assert result["msg"].startswith("Failed to acquire the lock default/lock: Cannot connect to")
