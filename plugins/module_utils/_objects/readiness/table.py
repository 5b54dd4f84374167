"""When each kind is ready. To support a kind, add a row."""

from __future__ import annotations

from typing import Callable

from ..._base.data import Json
from . import built_in, custom
from .rows import Condition, Field, Lags, Row, When, Within
from .verdict import Verdict

Rule = Callable[[Json], Verdict]


def _phase(*values: str) -> tuple[Field]:
    return (Field("status.phase", values),)


def _all(*types: str) -> tuple[Condition, ...]:
    return tuple(map(Condition, types))


_SETTLED = Row(_all("Available"), held=_all("Degraded", "Progressing"))
_REFUSED = (Condition("Accepted", "False"), Condition("ResolvedRefs", "False"))
_SUSPENDED = Field("spec.suspend", (True,))
_FLUX = Row(_all("Ready"), at_rest=(_SUSPENDED,))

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
    ("apiregistration.k8s.io", "APIService", Row(_all("Available"))),
    ("snapshot.storage.k8s.io", "VolumeSnapshot", Row((Field("status.readyToUse"),))),
    # OpenShift
    (("apps.openshift.io", ""), "DeploymentConfig", built_in.deployment_config),
    (("route.openshift.io", ""), "Route", built_in.route),
    ("config.openshift.io", "ClusterOperator", _SETTLED),
    ("operator.openshift.io", "IngressController", _SETTLED),
    (
        "config.openshift.io",
        "ClusterVersion",
        Row(
            _all("Available"),
            held=(
                *_all("Failing", "Invalid", "Progressing"),
                # Until it has accepted an update, the other conditions are about the version that it runs.
                *(Condition("ReleaseAccepted", status) for status in ("False", "Unknown")),
                Lags("status.desired.version", ("spec", "desiredUpdate", "version")),
            ),
        ),
    ),
    (
        "machineconfiguration.openshift.io",
        "MachineConfigPool",
        Row(_all("Updated"), held=_all("Degraded", "NodeDegraded", "RenderDegraded", "Updating")),
    ),
    ("machine.openshift.io", "Machine", Row(_phase("Running"), failed=_phase("Failed"))),
    ("machine.openshift.io", "MachineSet", built_in.machine_set),
    # OLM, both generations
    ("operators.coreos.com", "Subscription", custom.subscription),
    (
        "operators.coreos.com",
        "ClusterServiceVersion",
        Row(
            _phase("Succeeded"),
            failed=_phase("Failed"),
            healing=(
                Field(
                    "status.reason",
                    ("ComponentUnhealthy", "APIServiceResourceIssue", "RequirementsNotMet", "NoOperatorGroup"),
                ),
            ),
        ),
    ),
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
    (
        "gateway.networking.k8s.io",
        "Gateway",
        Row(
            _all("Programmed"),
            held=(
                *_REFUSED,
                *(Within("listeners", sign) for sign in (*_REFUSED, Condition("Programmed", "False", ("Invalid",)))),
            ),
        ),
    ),
    ("gateway.networking.k8s.io", "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute", custom.gateway_route),
    # cert-manager
    ("cert-manager.io", "Certificate Issuer ClusterIssuer", Row(_all("Ready"))),
    (
        "cert-manager.io",
        "CertificateRequest",
        Row(_all("Ready"), failed=(*_all("Denied", "InvalidRequest"), Condition("Ready", "False", ("Failed",)))),
    ),
    # Flux
    ("source.toolkit.fluxcd.io", "GitRepository OCIRepository Bucket HelmChart", _FLUX),
    (
        "source.toolkit.fluxcd.io",
        "HelmRepository",
        Row(_all("Ready"), at_rest=(_SUSPENDED, Field("spec.type", ("oci",)))),
    ),
    ("kustomize.toolkit.fluxcd.io", "Kustomization", _FLUX),
    ("helm.toolkit.fluxcd.io", "HelmRelease", _FLUX),
    ("image.toolkit.fluxcd.io", "ImageRepository ImageUpdateAutomation", _FLUX),
    ("notification.toolkit.fluxcd.io", "Receiver", _FLUX),
    # Argo CD and Rollouts
    (
        "argoproj.io",
        "Application",
        Row(
            (Field("status.health.status", ("Healthy",)), Field("status.sync.status", ("Synced",))),
            held=(
                Field("status.operationState.phase", ("Running", "Terminating")),
                *(Condition(name, None) for name in ("InvalidSpecError", "ComparisonError")),
            ),
        ),
    ),
    ("argoproj.io", "ApplicationSet", Row(_all("ResourcesUpToDate"), held=_all("ErrorOccurred", "RolloutProgressing"))),
    (
        "argoproj.io",
        "Rollout",
        Row(
            _phase("Healthy"),
            held=(
                Lags(
                    "status.workloadObservedGeneration",
                    ("metadata", "annotations", "rollout.argoproj.io/workload-generation"),
                ),
            ),
            failed=_phase("Degraded"),
        ),
    ),
    # KubeVirt. A running machine's observedGeneration is the one that it was started with.
    (
        "kubevirt.io",
        "VirtualMachine",
        Row(
            _all("Ready"),
            held=(When(custom.is_halted, "it has not stopped yet"),),
            at_rest=(When(custom.is_stopped),),
            seen="desiredGeneration",
        ),
    ),
    ("kubevirt.io", "VirtualMachineInstance", Row(_all("Ready"), failed=_phase("Failed"), at_rest=_phase("Succeeded"))),
    ("kubevirt.io", "VirtualMachineInstanceMigration", Row(_phase("Succeeded"), failed=_phase("Failed"))),
    ("kubevirt.io", "KubeVirt", _SETTLED),
    (
        "cdi.kubevirt.io",
        "DataVolume",
        Row(_phase("Succeeded", "WaitForFirstConsumer", "PendingPopulation", "UploadReady"), failed=_phase("Failed")),
    ),
]

BY_KIND: dict[tuple[str, str], Rule] = {
    (group, kind): rule
    for groups, kinds, rule in _TABLE
    for group in ([groups] if isinstance(groups, str) else groups)
    for kind in kinds.split()
}
