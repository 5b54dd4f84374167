from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._objects.readiness import WantedCondition, readiness

GROUPS = {
    **dict.fromkeys(["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"], "apps/v1"),
    "Job": "batch/v1",
    "DeploymentConfig": "apps.openshift.io/v1",
    "APIService": "apiregistration.k8s.io/v1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "Widget": "a.io/v1",
}
SEEN = {"observedGeneration": 2}
ONE_UP = {**SEEN, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}
ON_DELETE = {"updateStrategy": {"type": "OnDelete"}}
DAEMONS = {**SEEN, "desiredNumberScheduled": 2, "currentNumberScheduled": 2, "numberAvailable": 2}


def has(name, status="True", **more):
    return {"conditions": [{"type": name, "status": status, **more}]}


def body(kind, spec, status):
    return {
        "apiVersion": GROUPS.get(kind, "v1"),
        "kind": kind,
        "metadata": {"generation": 2},
        "spec": spec,
        "status": status,
    }


@pytest.mark.parametrize(
    ("kind", "spec", "status", "state", "said"),
    [
        ("Deployment", {}, ONE_UP, "ready", ""),
        ("Deployment", {"replicas": 0}, {}, "pending", "not seen"),
        ("Deployment", {"replicas": 0}, SEEN, "ready", ""),
        ("Deployment", {}, {**ONE_UP, "observedGeneration": 1}, "pending", "generation 2"),
        ("Deployment", {}, {**ONE_UP, "replicas": 2}, "pending", "1 old Pods"),
        (
            "Deployment",
            {},
            {**SEEN, **has("Progressing", "False", reason="ProgressDeadlineExceeded")},
            "failed",
            "Deadline",
        ),
        ("ReplicaSet", {"replicas": 2}, ONE_UP, "pending", "1 of 2"),
        ("StatefulSet", ON_DELETE, {**SEEN, "replicas": 1}, "pending", "0 of 1"),
        ("StatefulSet", ON_DELETE, {**ONE_UP, "updatedReplicas": 0}, "ready", ""),
        ("StatefulSet", {}, {**ONE_UP, "updatedReplicas": 0}, "pending", "updatedReplicas"),
        (
            "StatefulSet",
            {"updateStrategy": {"rollingUpdate": {"partition": 1}}},
            {**ONE_UP, "updatedReplicas": 0},
            "ready",
            "",
        ),
        ("DaemonSet", {}, {**DAEMONS, "updatedNumberScheduled": 1}, "pending", "1 of 2"),
        ("DaemonSet", ON_DELETE, DAEMONS, "ready", ""),
        ("Job", {}, {"active": 1}, "pending", "1 active"),
        ("Job", {}, has("Complete"), "ready", ""),
        ("Job", {}, has("Failed", reason="DeadlineExceeded"), "failed", "DeadlineExceeded"),
        ("Pod", {}, {"phase": "Running", **has("Ready")}, "ready", ""),
        ("Pod", {}, {"phase": "Succeeded", **has("Ready", "False")}, "ready", ""),
        (
            "Pod",
            {},
            {"phase": "Pending", **has("PodScheduled", "False", reason="Unschedulable")},
            "pending",
            "Unschedulable",
        ),
        ("Pod", {}, {"phase": "Failed", "reason": "Evicted"}, "failed", "Evicted"),
        ("PersistentVolumeClaim", {}, {"phase": "Pending"}, "pending", "not bound"),
        ("PersistentVolumeClaim", {}, {"phase": "Bound"}, "ready", ""),
        ("Service", {"type": "ClusterIP"}, {}, "ready", ""),
        ("Service", {"type": "LoadBalancer"}, {"loadBalancer": {}}, "pending", "no address"),
        ("Service", {"type": "LoadBalancer"}, {"loadBalancer": {"ingress": [{"hostname": "lb"}]}}, "ready", ""),
        ("CustomResourceDefinition", {}, {"conditions": None}, "pending", "Established"),
        ("APIService", {}, has("Available", "False", reason="ServiceNotFound"), "pending", "ServiceNotFound"),
        (
            "DeploymentConfig",
            {},
            {**ONE_UP, **has("Progressing", reason="ReplicationControllerUpdated")},
            "pending",
            "rollout",
        ),
        (
            "DeploymentConfig",
            {},
            {**ONE_UP, **has("Progressing", reason="NewReplicationControllerAvailable")},
            "ready",
            "",
        ),
        (
            "DeploymentConfig",
            {},
            {**ONE_UP, **has("Progressing", "False", reason="RolloutCancelled")},
            "failed",
            "Cancelled",
        ),
        ("Widget", {}, None, "ready", ""),
        ("Widget", {}, has("Ready", "False", message="no disk"), "pending", "no disk"),
        ("Widget", {}, has("Ready", observedGeneration=1), "pending", "older"),
    ],
)
def test_readiness(kind, spec, status, state, said):
    verdict = readiness(body(kind, spec, status))
    assert verdict.state.value == state
    assert said in verdict.message


def test_a_wanted_condition_replaces_readiness_but_not_failure():
    paused = body("Deployment", {}, {**SEEN, **has("Progressing", "Unknown", reason="DeploymentPaused")})
    assert readiness(paused, WantedCondition("Progressing", "Unknown", "DeploymentPaused")).state.value == "ready"
    assert readiness(paused, WantedCondition("Progressing", "Unknown", "Other")).state.value == "pending"
    assert readiness(body("Job", {}, has("Failed")), WantedCondition("Complete")).state.value == "failed"
    assert readiness(body("Job", {}, has("Failed")), WantedCondition("Failed")).state.value == "ready"
