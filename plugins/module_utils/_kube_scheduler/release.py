"""What a release of kube-scheduler has built in: its plugins, their extension points and their defaults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .findings import Config, SchedulerError

# Up to NEWEST the tables are compared with real binaries. Later ones are read from the source, so a binary overrules
# them, and their defaults are not relied on.
OLDEST, NEWEST, NEWEST_READ = 29, 34, 36
API_VERSION, KIND = "kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration"
DEFAULT_PROFILE = "default-scheduler"
_POINTS = (
    "preEnqueue",
    "queueSort",
    "preFilter",
    "filter",
    "postFilter",
    "preScore",
    "score",
    "reserve",
    "permit",
    "preBind",
    "bind",
    "postBind",
)
CLOUD_LIMITS = ("EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits")

_FILTERS = ("preFilter", "filter")
_SCORES = ("preScore", "score")
# In the order of the default profile.
_PLUGINS = {
    "SchedulingGates": ("preEnqueue",),
    "PrioritySort": ("queueSort",),
    "NodeUnschedulable": ("filter",),
    "NodeName": ("filter",),
    "TaintToleration": ("filter", *_SCORES),
    "NodeAffinity": (*_FILTERS, *_SCORES),
    "NodePorts": _FILTERS,
    "NodeResourcesFit": (*_FILTERS, *_SCORES),
    "VolumeRestrictions": _FILTERS,
    "EBSLimits": _FILTERS,
    "GCEPDLimits": _FILTERS,
    "NodeVolumeLimits": _FILTERS,
    "AzureDiskLimits": _FILTERS,
    "CinderLimits": _FILTERS,
    "VolumeBinding": (*_FILTERS, *_SCORES, "reserve", "preBind"),
    "VolumeZone": _FILTERS,
    "PodTopologySpread": (*_FILTERS, *_SCORES),
    "InterPodAffinity": (*_FILTERS, *_SCORES),
    "DynamicResources": ("preEnqueue", *_FILTERS, "postFilter", "reserve", "preBind"),
    "DefaultPreemption": ("preEnqueue", "postFilter"),
    "NodeResourcesBalancedAllocation": _SCORES,
    "ImageLocality": ("score",),
    "DefaultBinder": ("bind",),
}
_GROUP_POINTS = ("placementGenerate", "placementScore")
_SINCE_35 = {
    "DynamicResources": (*_PLUGINS["DynamicResources"], "score"),
    "NodeDeclaredFeatures": _FILTERS,
    "GangScheduling": ("preEnqueue", "reserve", "permit"),
}
_SINCE_36 = {
    "NodeResourcesFit": (*_PLUGINS["NodeResourcesFit"], "placementScore"),
    "TopologyPlacementGenerator": ("placementGenerate",),
    "PodGroupPodsCount": ("placementScore",),
}
_WEIGHTS = {
    "TaintToleration": 3,
    "NodeAffinity": 2,
    "NodeResourcesFit": 1,
    "PodTopologySpread": 2,
    "InterPodAffinity": 2,
    "NodeResourcesBalancedAllocation": 1,
    "ImageLocality": 1,
    "PodGroupPodsCount": 1,
}


def minor_of(version: str) -> int:
    """34 for `1.34`, `v1.34.3` or `Kubernetes v1.34.3-eks-1`."""
    found = re.fullmatch(r"(?:Kubernetes )?v?1\.(\d+)(?:[.+-].*)?", version.strip())
    if not found:
        raise SchedulerError(f"'{version}' is not a Kubernetes version. Give one such as '1.{NEWEST}'.")
    if int(found[1]) < OLDEST:
        raise SchedulerError(
            f"Kubernetes {version} is not supported: the oldest is 1.{OLDEST}. "
            "If you meant 1.30, quote it: YAML reads it as the number 1.3."
        )
    return int(found[1])


@dataclass(frozen=True)
class Release:
    minor: int = NEWEST
    feature_gates: Mapping[str, bool] = field(default_factory=dict)
    extra_plugins: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"1.{self.minor}"

    @property
    def points(self) -> tuple[str, ...]:
        return _POINTS + _GROUP_POINTS if self.minor >= 36 else _POINTS

    @property
    def plugins(self) -> dict[str, tuple[str, ...]]:
        """The extension points of each built-in plugin."""
        plugins = {name: points for name, points in _PLUGINS.items() if self.minor < 31 or name not in CLOUD_LIMITS}
        if self.minor >= 35:
            plugins.update(_SINCE_35)
        if self.minor >= 36:
            plugins.update(_SINCE_36)
        if self.minor < 32:
            plugins["DefaultPreemption"] = ("postFilter",)
            plugins["DynamicResources"] += ("preScore", "postBind")
        if self.minor < 30:
            for name, later_point in (("VolumeBinding", "preScore"), ("DynamicResources", "preBind")):
                plugins[name] = tuple(point for point in plugins[name] if point != later_point)
            plugins["SchedulingGates"] = plugins.pop("SchedulingGates")
        return plugins

    @property
    def default_plugins(self) -> list[Config]:
        """The `multiPoint.enabled` list of a profile that says nothing."""
        left_out = {
            "CinderLimits": True,
            "DynamicResources": not self.feature_gates.get("DynamicResourceAllocation", self.minor >= 34),
            "SchedulingGates": not self.feature_gates.get("PodSchedulingReadiness", True),
            "NodeDeclaredFeatures": not self.feature_gates.get("NodeDeclaredFeatures", self.minor >= 36),
            "GangScheduling": not self.feature_gates.get("GangScheduling"),
            "TopologyPlacementGenerator": not self.feature_gates.get("TopologyAwareWorkloadScheduling"),
            "PodGroupPodsCount": not self.feature_gates.get("TopologyAwareWorkloadScheduling"),
        }
        weights = {**_WEIGHTS, "DynamicResources": 2} if self.minor >= 35 else _WEIGHTS
        return [{"name": name, "weight": weights.get(name, 0)} for name in self.plugins if not left_out.get(name)]

    @property
    def binding_gates_off(self) -> list[str]:
        """The feature gates that DynamicResources' bindingTimeout needs and that are off."""
        defaults = {"DRADeviceBindingConditions": self.minor >= 36, "DRAResourceClaimDeviceStatus": True}
        return [gate for gate, default in defaults.items() if not self.feature_gates.get(gate, default)]

    @property
    def volume_shape_gate(self) -> str:
        return "StorageCapacityScoring" if self.minor >= 33 else "VolumeCapacityPriority"

    @property
    def default_args(self) -> dict[str, Config]:
        """The default `args` of each plugin that takes any."""
        resources = [{"name": "cpu", "weight": 1}, {"name": "memory", "weight": 1}]
        args: dict[str, Config] = {
            "DefaultPreemption": {"minCandidateNodesPercentage": 10, "minCandidateNodesAbsolute": 100},
            "InterPodAffinity": {"hardPodAffinityWeight": 1},
            "NodeAffinity": {},
            "NodeResourcesBalancedAllocation": {"resources": resources},
            "NodeResourcesFit": {"scoringStrategy": {"type": "LeastAllocated", "resources": resources}},
            "PodTopologySpread": {"defaultingType": "System"},
            "VolumeBinding": {"bindTimeoutSeconds": 600},
        }
        if self.feature_gates.get(self.volume_shape_gate):
            empty, full = (10, 0) if self.minor >= 33 else (0, 10)
            args["VolumeBinding"]["shape"] = [{"utilization": 0, "score": empty}, {"utilization": 100, "score": full}]
        if self.minor >= 34:
            has_timeout = self.feature_gates.get("DRASchedulerFilterTimeout", True)
            args["DynamicResources"] = {"filterTimeout": "10s"} if has_timeout else {}
        if self.minor >= 35 and not self.binding_gates_off:
            args["DynamicResources"]["bindingTimeout"] = "600s"
        return args
