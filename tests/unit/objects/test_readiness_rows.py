from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._ansible.options import wanted_state
from ansible_collections.kindred.cluster.plugins.module_utils._objects.readiness import (
    WantedCondition,
    readiness,
    usual,
)

SUBSCRIPTION, VM = "Subscription.operators.coreos.com", "VirtualMachine.kubevirt.io"
ROUTE, EXTENSION = "HTTPRoute.gateway.networking.k8s.io", "ClusterExtension.olm.operatorframework.io"

GATEWAY, RELEASE = "Gateway.gateway.networking.k8s.io", "HelmRelease.helm.toolkit.fluxcd.io"
CSV, VERSION = "ClusterServiceVersion.operators.coreos.com", "ClusterVersion.config.openshift.io"
INSTALLED = {"installedCSV": "a", "currentCSV": "a"}
AT_4_1 = {"desired": {"version": "4.1"}, "conditions": [{"type": "Available", "status": "True"}]}
OLD_REFUSAL = {"conditions": [{"type": "Accepted", "status": "False", "observedGeneration": 1}]}


def has(**conditions):
    """Each is a status, or a status and a reason."""
    pairs = {name: str(value).partition(" ") for name, value in conditions.items()}
    return {"conditions": [{"type": name, "status": one[0], "reason": one[2]} for name, one in pairs.items()]}


def body(kind, status, **spec):
    kind, _dot, group = kind.partition(".")
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"generation": 2}, "spec": spec, "status": status}


def route(parents, **answers):
    entries = [{"parentRef": {"name": name.partition("_")[0]}, **answer} for name, answer in answers.items()]
    return body(ROUTE, {"parents": entries}, parentRefs=[{"name": name} for name in parents])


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
        (body(GATEWAY, {**has(Programmed=True), "listeners": [has(Programmed=True)]}), "ready", ""),
        (
            body(GATEWAY, {**has(Programmed=True), "listeners": [{"name": "tls", **has(ResolvedRefs=False)}]}),
            "pending",
            "listeners tls: ResolvedRefs is False",
        ),
        (route(""), "ready", ""),
        (body(ROUTE, {}, useDefaultGateways="All"), "pending", "no controller"),
        (route("a"), "pending", "parent a"),
        (route("a", a=has(Accepted=True)), "ready", ""),
        (route("ab", a=has(Accepted=True)), "pending", "parent b"),
        (route("ab", a=has(Accepted=True), b=has(Accepted=True, ResolvedRefs=False)), "pending", "b: ResolvedRefs"),
        (route("a", a=has(Accepted=True, PartiallyInvalid=True)), "pending", "PartiallyInvalid"),
        (route("a", a=has(Accepted=True), gone=has(Accepted=False)), "ready", ""),
        (route("a", a=OLD_REFUSAL), "pending", "parent a"),
        (route("a", a=OLD_REFUSAL, a_again=has(Accepted=True)), "ready", ""),
        (
            body("BackendTLSPolicy.gateway.networking.k8s.io", {"ancestors": [has(Accepted=False)]}),
            "pending",
            "Accepted",
        ),
        (body("Kustomization.kustomize.toolkit.fluxcd.io", {"observedGeneration": 1}), "pending", "generation 2"),
        (body(RELEASE, {"observedGeneration": 1, **has(Reconciling=True)}, suspend=True), "ready", ""),
        (body(CSV, {"phase": "Failed", "reason": "ComponentUnhealthy"}), "pending", "Failed"),
        (body(CSV, {"phase": "Failed", "reason": "UnsupportedOperatorGroup"}), "failed", "Failed"),
        (body(SUBSCRIPTION, {**INSTALLED, "state": "AtLatestKnown", **has(InstallPlanMissing=True)}), "ready", ""),
        (body(SUBSCRIPTION, {**INSTALLED, "state": "UpgradePending"}), "pending", "UpgradePending"),
        (body(SUBSCRIPTION, {**INSTALLED, "state": "UpgradeFailed"}), "failed", "UpgradeFailed"),
        (body(SUBSCRIPTION, {**INSTALLED, **has(InstallPlanPending="True Installing")}), "pending", "Installing"),
        (body(SUBSCRIPTION, {**INSTALLED, **has(BundleUnpacking=True)}), "pending", "BundleUnpacking"),
        (body("ClusterOperator.config.openshift.io", has(Available=True, Progressing=True)), "pending", "Progressing"),
        (body(VERSION, has(Available=True, ReleaseAccepted=False)), "pending", "ReleaseAccepted"),
        (body(VERSION, has(Available=True, ReleaseAccepted="Unknown")), "pending", "ReleaseAccepted"),
        (body(VERSION, has(Available=True, Invalid=True)), "pending", "Invalid"),
        (body(VERSION, AT_4_1, desiredUpdate={"version": "4.2"}), "pending", "is 4.1, not yet 4.2"),
        (body(VERSION, AT_4_1, desiredUpdate={"version": "4.1"}), "ready", ""),
        (body(VERSION, AT_4_1, desiredUpdate={"version": ""}), "ready", ""),
        (body("IngressController.operator.openshift.io", has(Admitted=True)), "pending", "Available"),
        (body("VolumeSnapshot.snapshot.storage.k8s.io", None), "pending", "readyToUse"),
        (body("VolumeSnapshot.snapshot.storage.k8s.io", {"readyToUse": True}), "ready", ""),
        (
            body("Application.argoproj.io", {"conditions": [{"type": "ComparisonError", "message": "no such path"}]}),
            "pending",
            "it has ComparisonError (no such path)",
        ),
        (
            body("ApplicationSet.argoproj.io", has(ResourcesUpToDate=True, RolloutProgressing=True)),
            "pending",
            "Rollout",
        ),
        (
            {
                **body("Rollout.argoproj.io", {"phase": "Healthy", "workloadObservedGeneration": "1"}),
                "metadata": {"annotations": {"rollout.argoproj.io/workload-generation": "2"}},
            },
            "pending",
            "not yet 2",
        ),
        (body(VM, {"desiredGeneration": 1, **has(Ready=False)}, running=False), "ready", ""),
        (body(VM, {"created": True, **has(Ready=True)}, runStrategy="Halted"), "pending", "not stopped"),
        (body(VM, {"created": True, **has(Ready=False)}, runStrategy="Manual"), "pending", "Ready is False"),
        (body(VM, {"stateChangeRequests": [{"action": "Start"}]}, runStrategy="Manual"), "pending", "Ready"),
        (body(VM, {"created": True, "printableStatus": "Stopped"}, runStrategy="Manual"), "ready", ""),
        (body("DataVolume.cdi.kubevirt.io", {"phase": "UploadReady"}), "ready", ""),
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


@pytest.mark.parametrize(
    ("status", "said"),
    [
        ({"phase": "Running"}, ""),
        ({"phase": "Failover"}, ""),
        ({"phase": "Pending"}, "status.phase is Pending"),
        ({"phase": "Failed", "message": "no disk"}, "status.phase is Failed (no disk)"),
        ({"state": "ConfigError"}, "status.state is ConfigError"),
        ({"status": "IN_PROGRESS"}, "status.status is IN_PROGRESS"),
        ({"health": "red"}, "status.health is red"),
        ({"health": "yellow"}, ""),
        ({"ready": False}, "status.ready is false"),
        ({"ready": 0, "state": "paused"}, ""),
        ({"replicas": 3, "readyReplicas": 2}, "2 of 3 replicas are ready"),
        ({"replicas": 3}, ""),
        ({"phase": "Pending", **has(Ready=True)}, ""),
        ({"phase": "Degraded", **has(Available=True)}, "status.phase is Degraded"),
        (has(Ready=True, Synced="False ReconcileError"), "Synced is False (ReconcileError)"),
        (has(Ready=True, Synced="False ReconcilePaused"), ""),
        (has(Ready="true"), ""),
        (has(Synced=False), "Synced is False"),
        (has(AllReplicasReady=False), "AllReplicasReady is False"),
        (has(NotReady=True), "NotReady is True"),
        (has(NotReady=False, UpdateAvailable=False, Invalid=False), ""),
        (has(Available=True, BackupReady=False), ""),
        (has(SpecError=True), "SpecError is True"),
        (has(Available=True, Progressing="True NewReplicaSetAvailable"), ""),
        (
            has(Available=True, Progressing="False ProgressDeadlineExceeded"),
            "Progressing is False (ProgressDeadlineExceeded)",
        ),
        (has(Running="True Running"), ""),
        (
            {"conditions": [{"type": "Running", "status": "True", "message": "Running reconciliation"}]},
            "Running is True (Running reconciliation)",
        ),
    ],
)
def test_what_holds_back_a_kind_that_has_no_row(status, said):
    verdict = readiness(body("Widget.a.io", status))
    assert (verdict.state.value, verdict.message) == ("pending" if said else "ready", said)


def test_a_status_that_only_has_nothing_against_it_leaves_the_columns_to_be_asked():
    assert readiness(body("Widget.a.io", has(Synced=True))).is_presumed


@pytest.mark.parametrize(
    ("name", "of_type", "cell", "status", "holds_back"),
    [
        ("READY", "string", None, {"a": 1}, True),
        ("Ready", "string", "1/3", {"a": 1}, True),
        ("Ready", "string", "3/3", {"a": 1}, False),
        ("Ready", "boolean", False, {"a": 1}, True),
        ("Available", "integer", None, None, True),
        ("Available", "integer", None, {"a": 1}, False),
        ("Phase", "string", None, None, True),
        ("Phase", "string", None, {"a": 1}, False),
        ("State", "string", "present", None, False),
    ],
)
def test_columns(name, of_type, cell, status, holds_back):
    assert bool(usual.against_column({"name": name, "type": of_type}, cell, body("Widget.a.io", status))) == holds_back


@pytest.mark.parametrize("odd", ["text", 7, 2.5, ["text"], [None], [{"type": 1}], [{"conditions": 1}], {"a": []}])
def test_an_odd_status_is_not_ready_for_a_kind_that_needs_one(odd):
    keys = ["conditions", "phase", "parents", "listeners", "ancestors", "health", "observedGeneration", "replicas"]
    for status in (odd, dict.fromkeys(keys, odd)):
        assert readiness(body("Widget.a.io", status)).state.value == "ready"
        for kind in (ROUTE, GATEWAY, SUBSCRIPTION, VM, CSV, VERSION, "Application.argoproj.io"):
            assert readiness(body(kind, status, parentRefs=[{"name": "a"}])).state.value == "pending"


def test_a_condition_that_is_missing_is_told_with_those_that_are_there():
    verdict = readiness(body("Widget.a.io", has(Ready=True)), WantedCondition("Redy"))
    assert verdict.message == "it has no Redy condition, only Ready"


def test_what_is_wanted_is_in_reach_of_an_object_that_holds_its_generation_back():
    ready, held = WantedCondition("Ready"), {"observedGeneration": 1, **has(Ready=True)}
    dated = {**held, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}
    cases = [
        (body(VM, {**held, "desiredGeneration": 2}), ready, "ready"),
        (body(VM, {**held, "desiredGeneration": 1}), ready, "pending"),
        (
            body(VM, {"desiredGeneration": 1, **has(Ready=False)}, running=False),
            WantedCondition("Ready", "False"),
            "ready",
        ),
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
