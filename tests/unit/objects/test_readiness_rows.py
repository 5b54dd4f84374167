from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._ansible.options import wanted_state
from ansible_collections.kindred.cluster.plugins.module_utils._objects.readiness import WantedCondition, readiness

SUBSCRIPTION, VM = "Subscription.operators.coreos.com", "VirtualMachine.kubevirt.io"
ROUTE, EXTENSION = "HTTPRoute.gateway.networking.k8s.io", "ClusterExtension.olm.operatorframework.io"


def has(**conditions):
    """Each is a status, or a status and a reason."""
    pairs = {name: str(value).partition(" ") for name, value in conditions.items()}
    return {"conditions": [{"type": name, "status": one[0], "reason": one[2]} for name, one in pairs.items()]}


def body(kind, status, **spec):
    kind, _dot, group = kind.partition(".")
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"generation": 2}, "spec": spec, "status": status}


@pytest.mark.parametrize(
    ("given", "state", "said"),
    [
        (body(SUBSCRIPTION, {}), "pending", "installedCSV is not set"),
        (body(SUBSCRIPTION, has(ResolutionFailed="True ConstraintsNotSatisfiable")), "failed", "Constraints"),
        (body(SUBSCRIPTION, has(ResolutionFailed="True ErrorPreventedResolution")), "pending", "ErrorPrevented"),
        (
            body(SUBSCRIPTION, has(ResolutionFailed="True ConstraintsNotSatisfiable", CatalogSourcesUnhealthy=True)),
            "pending",
            "",
        ),
        (body(SUBSCRIPTION, has(InstallPlanFailed=True)), "failed", "InstallPlanFailed"),
        (body(SUBSCRIPTION, has(InstallPlanPending="True RequiresApproval")), "pending", "awaits approval"),
        (body(SUBSCRIPTION, {"installedCSV": "a", "currentCSV": "b"}), "pending", "to install b"),
        (
            body(
                SUBSCRIPTION,
                {"installedCSV": "a", "currentCSV": "b", **has(InstallPlanPending="True RequiresApproval")},
            ),
            "ready",
            "",
        ),
        (
            body("ClusterServiceVersion.operators.coreos.com", {"phase": "Failed", "message": "no"}),
            "failed",
            "Failed (no)",
        ),
        (body(EXTENSION, has(Installed=True, Progressing="True Succeeded")), "ready", ""),
        (body(EXTENSION, has(Installed=True, Progressing="True Retrying")), "pending", "Retrying"),
        (body(EXTENSION, has(Progressing="False Blocked")), "failed", "Blocked"),
        (body("Gateway.gateway.networking.k8s.io", has(Accepted=True, Programmed=False)), "pending", "Programmed"),
        (body(ROUTE, {}), "pending", "parents"),
        (body(ROUTE, {"parents": [has(Accepted=True)]}), "ready", ""),
        (
            body(ROUTE, {"parents": [has(Accepted=True), has(Accepted=True, ResolvedRefs=False)]}),
            "pending",
            "ResolvedRefs",
        ),
        (body("Certificate.cert-manager.io", None), "pending", "no Ready"),
        (body("HelmRepository.source.toolkit.fluxcd.io", {"observedGeneration": -1}, type="oci"), "ready", ""),
        (
            body("MachineConfigPool.machineconfiguration.openshift.io", has(Updated=True, Degraded=True)),
            "pending",
            "Degraded",
        ),
        (body("MachineSet.machine.openshift.io", {"observedGeneration": 2, "replicas": 1}), "pending", "0 of 1"),
        (
            body("Application.argoproj.io", {"health": {"status": "Degraded"}, "sync": {"status": "Synced"}}),
            "pending",
            "Degraded",
        ),
        (body("Rollout.argoproj.io", {"observedGeneration": "1", "phase": "Healthy"}), "pending", "generation 2"),
        (body("Rollout.argoproj.io", {"observedGeneration": "2", "phase": "Degraded"}), "failed", "Degraded"),
        (body(VM, has(Ready=False), runStrategy="Halted"), "ready", ""),
        (body(VM, has(Ready=False), running=True), "pending", "Ready is False"),
        (body("Widget.a.io", has(Available=False)), "pending", "Available is False"),
        (body("Widget.a.io", has(Available=True, Degraded=True)), "pending", "Degraded"),
        (body("Widget.a.io", has(Ready=True, Available=False)), "ready", ""),
    ],
)
def test_rows(given, state, said):
    verdict = readiness(given)
    assert (verdict.state.value, said in verdict.message) == (state, True), verdict


def test_what_is_wanted_is_in_reach_of_an_object_that_holds_its_generation_back():
    ready, held = WantedCondition("Ready"), {"observedGeneration": 1, **has(Ready=True)}
    dated = {**held, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}
    cases = [
        (body(VM, {**held, "desiredGeneration": 2}), ready, "ready"),
        (body(VM, {**held, "desiredGeneration": 1}), ready, "pending"),
        (body("Widget.a.io", held), ready, "pending"),
        (body("Widget.a.io", dated), ready, "ready"),
        (body("Widget.a.io", held, size=1), wanted_state(None, [{"path": "spec.size", "value": 1}]), "ready"),
        (
            body("Widget.a.io", held),
            wanted_state(None, [{"path": "status.observedGeneration", "value": None}]),
            "ready",
        ),
    ]
    assert [readiness(given, wanted).state.value for given, wanted, _state in cases] == [case[2] for case in cases]
