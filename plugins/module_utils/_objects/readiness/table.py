"""When each kind is ready. To support a kind, add a row."""

from __future__ import annotations

from typing import Callable

from ..._base.data import Json
from . import built_in, olm
from .rows import Condition, Field, Row
from .verdict import Verdict

Rule = Callable[[Json], Verdict]


def _phase(*values: str) -> tuple[Field]:
    return (Field("status.phase", values),)


def _all(*types: str) -> tuple[Condition, ...]:
    return tuple(map(Condition, types))


_READY = Row(_all("Ready"))
_AVAILABLE = Row(_all("Available"))

# Groups, kinds, and their rule. A body from OpenShift 3's /oapi has no group.
_TABLE: list[tuple[tuple[str, ...] | str, str, Rule]] = [
    (("apps", "extensions"), "Deployment", built_in.deployment),
    (("apps", "extensions"), "DaemonSet", built_in.daemon_set),
    (("apps", "extensions"), "ReplicaSet", built_in.replica_set),
    ("apps", "StatefulSet", built_in.stateful_set),
    ("batch", "Job", built_in.job),
    ("", "Pod", built_in.pod),
    ("", "PersistentVolumeClaim", built_in.claim),
    ("", "ReplicationController", built_in.replica_set),
    ("", "Service", built_in.service),
    ("apiextensions.k8s.io", "CustomResourceDefinition", built_in.crd),
    ("apiregistration.k8s.io", "APIService", _AVAILABLE),
    # OpenShift
    (("apps.openshift.io", ""), "DeploymentConfig", built_in.deployment_config),
    (("route.openshift.io", ""), "Route", built_in.route),
    ("config.openshift.io", "ClusterOperator", Row(_all("Available"), held=_all("Degraded"))),
    ("config.openshift.io", "ClusterVersion", Row(_all("Available"), held=_all("Failing", "Progressing"))),
    (
        "machineconfiguration.openshift.io",
        "MachineConfigPool",
        Row(_all("Updated"), held=_all("Degraded", "NodeDegraded", "RenderDegraded", "Updating")),
    ),
    ("machine.openshift.io", "Machine", Row(_phase("Running"), failed=_phase("Failed"))),
    ("machine.openshift.io", "MachineSet", built_in.machine_set),
    # OLM, both generations
    ("operators.coreos.com", "Subscription", olm.subscription),
    ("operators.coreos.com", "ClusterServiceVersion", Row(_phase("Succeeded"), failed=_phase("Failed"))),
    ("operators.coreos.com", "InstallPlan", Row(_phase("Complete"), failed=_phase("Failed"))),
    ("operators.coreos.com", "CatalogSource", Row((Field("status.connectionState.lastObservedState", ("READY",)),))),
    (
        "olm.operatorframework.io",
        "ClusterExtension",
        Row(
            _all("Installed"),
            held=(Condition("Progressing", reasons=("Retrying", "RollingOut")),),
            failed=(
                Condition("Progressing", "False", ("Blocked", "InvalidConfiguration", "ProgressDeadlineExceeded")),
            ),
        ),
    ),
    (
        "olm.operatorframework.io",
        "ClusterCatalog",
        Row(
            _all("Serving"),
            held=(Condition("Progressing", reasons=("Retrying",)),),
            failed=(Condition("Progressing", "False", ("Blocked",)),),
            at_rest=(Field("spec.availabilityMode", ("Unavailable",)),),
        ),
    ),
    # The Gateway API
    ("gateway.networking.k8s.io", "GatewayClass", Row(_all("Accepted"))),
    ("gateway.networking.k8s.io", "Gateway", Row(_all("Programmed"), held=(Condition("Accepted", "False"),))),
    (
        "gateway.networking.k8s.io",
        "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute",
        Row(_all("Accepted"), held=(Condition("ResolvedRefs", "False"),), for_each="parents"),
    ),
    # cert-manager
    ("cert-manager.io", "Certificate Issuer ClusterIssuer", _READY),
    (
        "cert-manager.io",
        "CertificateRequest",
        Row(_all("Ready"), failed=(*_all("Denied", "InvalidRequest"), Condition("Ready", "False", ("Failed",)))),
    ),
    # Flux
    ("source.toolkit.fluxcd.io", "GitRepository OCIRepository Bucket HelmChart", _READY),
    ("source.toolkit.fluxcd.io", "HelmRepository", Row(_all("Ready"), at_rest=(Field("spec.type", ("oci",)),))),
    ("kustomize.toolkit.fluxcd.io", "Kustomization", _READY),
    ("helm.toolkit.fluxcd.io", "HelmRelease", _READY),
    # Argo CD and Rollouts
    (
        "argoproj.io",
        "Application",
        Row(
            (Field("status.health.status", ("Healthy",)), Field("status.sync.status", ("Synced",))),
            held=(Field("status.operationState.phase", ("Running", "Terminating")),),
        ),
    ),
    ("argoproj.io", "ApplicationSet", Row(_all("ResourcesUpToDate"), held=_all("ErrorOccurred"))),
    ("argoproj.io", "Rollout", Row(_phase("Healthy"), failed=_phase("Degraded"))),
    # KubeVirt. A running machine's observedGeneration is the one that it was started with.
    (
        "kubevirt.io",
        "VirtualMachine",
        Row(
            _all("Ready"),
            at_rest=(Field("spec.running", (False,)), Field("spec.runStrategy", ("Halted", "Manual"))),
            seen="desiredGeneration",
        ),
    ),
    ("kubevirt.io", "VirtualMachineInstance", Row(_all("Ready"), failed=_phase("Failed"), at_rest=_phase("Succeeded"))),
    ("kubevirt.io", "VirtualMachineInstanceMigration", Row(_phase("Succeeded"), failed=_phase("Failed"))),
    ("kubevirt.io", "KubeVirt", Row(_all("Available"), held=_all("Degraded", "Progressing"))),
    (
        "cdi.kubevirt.io",
        "DataVolume",
        Row(_phase("Succeeded", "WaitForFirstConsumer", "PendingPopulation"), failed=_phase("Failed")),
    ),
]

BY_KIND: dict[tuple[str, str], Rule] = {
    (group, kind): rule
    for groups, kinds, rule in _TABLE
    for group in ([groups] if isinstance(groups, str) else groups)
    for kind in kinds.split()
}

# For any other kind, the first of these conditions that an object has decides. A column of that name promises one.
USUAL_CONDITIONS = ("Ready", "Available", "Healthy", "Programmed", "Established", "Succeeded", "Reconciled")
USUAL_TROUBLES = _all("Degraded", "Failed", "Failure")
