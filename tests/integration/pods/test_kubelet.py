"""Waits and drains where a real kubelet runs the Jobs and probes and ends the evicted containers."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_drain
from tests.support.cluster.manifests import manifest, secret
from tests.support.harness.direct import call
from tests.support.harness.programs import eventually
from tests.support.node import workloads
from tests.support.node.workloads import container

pytestmark = pytest.mark.once


def probed(script, **fields):
    probe = {"exec": {"command": ["sh", "-c", script]}, "periodSeconds": 1, "timeoutSeconds": 30}
    return container(readinessProbe=probe, **fields)


def test_jobs(ok, run):
    ok("k8s", definition=[workloads.job(name, "exit 3") for name in ("fails", "awaited")])
    assert ok("k8s", definition=workloads.job("works", "true"), wait=True)["result"]["status"]["succeeded"] == 1
    assert "BackoffLimitExceeded" in run("k8s_info", kind="Job", name="fails", wait=True)["msg"]
    awaited = ok("k8s_info", kind="Job", name="awaited", wait=True, wait_condition={"type": "Failed"})
    assert awaited["resources"][0]["status"]["failed"] == 1


def test_a_wait_follows_the_probe_and_does_not_print_its_output(real_node, namespace, ok, run):
    variable = {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "login", "key": "password"}}}
    pod = workloads.pod("p", probed('echo "cannot log in with $PASSWORD"; test -e /tmp/go', env=[variable]))
    ok("k8s", definition=[secret("login", password="correct-horse"), pod])
    eventually(
        lambda: "correct-horse" in str(real_node.get(f"/api/v1/namespaces/{namespace}/events")), "the event", 180
    )
    result = run("k8s_info", kind="Pod", name="p", wait=True, wait_timeout=1)
    assert result["failed"] and "probe failed" in result["msg"] and "correct-horse" not in str(result)
    ok("k8s_exec", pod="p", command="touch /tmp/go")
    assert ok("k8s_info", kind="Pod", name="p", wait=True)["resources"][0]["status"]["containerStatuses"][0]["ready"]


def test_a_drain_obeys_the_budget_and_waits_for_the_container_to_end(real_node, namespace, ok, live):
    farewell = f"/tmp/{namespace}"
    leaving = container(script="trap 'sleep 1; echo bye >/node/said; exit' TERM; touch /tmp/up; sleep 86400 & wait")
    leaving.update(
        volumeMounts=[{"name": "node", "mountPath": "/node"}],
        readinessProbe=probed("test -e /tmp/up")["readinessProbe"],
    )
    volumes = [{"name": "node", "hostPath": {"path": farewell, "type": "DirectoryOrCreate"}}]
    pod = workloads.pod(namespace, leaving, volumes=volumes, terminationGracePeriodSeconds=60)
    budget = manifest("policy/v1", "PodDisruptionBudget", "keep", spec={"minAvailable": 1, "selector": {}})
    ok("k8s", definition=pod, wait=True)
    ok("k8s", definition=budget)

    def drain(**options):
        return call(k8s_drain.MODULE, {"kubeconfig": str(real_node.kubeconfig), "name": real_node.name, **options})

    mine = {"pod_selectors": [f"app={namespace}"]}
    try:
        blocked = drain(**mine, delete_options={"force": True, "wait_timeout": 2})
        assert blocked["failed"] and "keep" in blocked["msg"] and live("Pod", namespace)
        ok("k8s", definition=budget, state="absent")
        done = drain(**mine, delete_options={"force": True, "wait_timeout": 120})
        assert not done["failed"], done["msg"]
        assert live("Pod", namespace) is None and real_node.read(f"{farewell}/said") == "bye\n"
    finally:
        real_node.kubectl("uncordon", real_node.name)
