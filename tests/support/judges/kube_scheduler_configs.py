"""Seeded scheduler configs: sound ones that use every field, and the same with random damage."""

from __future__ import annotations

import copy
import random

HEADER = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
PLUGINS = [
    *("PrioritySort", "DefaultBinder", "DefaultPreemption", "SchedulingGates", "ImageLocality", "DynamicResources"),
    *("NodeName", "NodePorts", "NodeAffinity", "NodeUnschedulable", "TaintToleration", "InterPodAffinity"),
    *("NodeResourcesFit", "NodeResourcesBalancedAllocation", "PodTopologySpread", "NodeVolumeLimits"),
    *("VolumeBinding", "VolumeRestrictions", "VolumeZone", "EBSLimits", "CinderLimits", "Coscheduling", "*"),
]
POINTS = [
    *("multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter", "preScore", "score"),
    *("reserve", "permit", "preBind", "bind", "postBind"),
]
_ODD_VALUES = {
    int: [-1, 0, 1, 2, 10, 11, 100, 101, 2**31, 1.5, 3.0],
    str: ["", "x", "a b", "A/b/c", "7", "0s", "-1s", "9s", "1h", "In", "Exists", "Gt", "System", "cpu", "y"],
    bool: [True, False],
}
_WRONG_TYPES = [None, "5", 5, True, [], {}, [None]]


def _args(pick):
    shape = [{"utilization": 0, "score": pick.randint(0, 10)}, {"utilization": pick.randint(1, 100), "score": 10}]
    term = {
        "matchExpressions": [
            {"key": "example.com/pool", "operator": pick.choice(["In", "NotIn"]), "values": ["a", "y"]},
            {"key": "cores", "operator": "Gt", "values": ["8"]},
            {"key": "gpu", "operator": "Exists"},
        ],
        "matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["node-9"]}],
    }
    strategy = pick.choice(
        [{"type": "LeastAllocated"}, {"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": {"shape": shape}}]
    )
    resources = [{"name": "cpu", "weight": pick.randint(1, 100)}, {"name": "nvidia.com/gpu"}]
    constraints = [
        {"maxSkew": pick.randint(1, 3), "topologyKey": key, "whenUnsatisfiable": "ScheduleAnyway"}
        for key in ("zone", "kubernetes.io/hostname")
    ]
    return {
        "DefaultPreemption": {"minCandidateNodesPercentage": pick.randint(0, 2), "minCandidateNodesAbsolute": 5},
        "InterPodAffinity": {"hardPodAffinityWeight": pick.randint(0, 9), "ignorePreferredTermsOfExistingPods": True},
        "NodeAffinity": {
            "addedAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]},
                "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 5, "preference": copy.deepcopy(term)}],
            }
        },
        "NodeResourcesBalancedAllocation": {"resources": [{"name": "cpu", "weight": 1}, {"name": "hugepages-2Mi"}]},
        "NodeResourcesFit": {
            "kind": "NodeResourcesFitArgs",
            "ignoredResources": ["example.com/dongle"],
            "ignoredResourceGroups": ["example.org"],
            "scoringStrategy": {**strategy, "resources": resources},
        },
        "PodTopologySpread": {"defaultingType": "List", "defaultConstraints": constraints},
        "VolumeBinding": {"bindTimeoutSeconds": pick.randint(0, 900)},
    }


def _some(pick, mapping):
    return {key: value for key, value in mapping.items() if pick.random() < 0.5}


def _profile(pick, name):
    plugins = {
        "multiPoint": {"enabled": [{"name": "NodeAffinity", "weight": 4}], "disabled": [{"name": "VolumeZone"}]},
        "score": {"enabled": [{"name": "TaintToleration", "weight": 2}], "disabled": [{"name": "ImageLocality"}]},
        "postFilter": {"disabled": [{"name": "*"}], "enabled": [{"name": "DefaultPreemption"}]},
    }
    optional = {"percentageOfNodesToScore": pick.randint(0, 100), "plugins": _some(pick, plugins)}
    configured = [{"name": plugin, "args": args} for plugin, args in _some(pick, _args(pick)).items()]
    return {"schedulerName": name, **_some(pick, optional), "pluginConfig": configured}


def sound(seed):
    pick = random.Random(seed)
    election = {"leaderElect": True, "leaseDuration": "1m30s", "renewDeadline": "12.5s", "retryPeriod": "1500ms"}
    extender = {
        "urlPrefix": "http://127.0.0.1:1/",
        "prioritizeVerb": "rank",
        "weight": 2,
        "bindVerb": "bind",
        "httpTimeout": "90s",
        "ignorable": True,
        "tlsConfig": {"insecure": True},
        "managedResources": [{"name": "example.com/fpga", "ignoredByScheduler": False}],
    }
    optional = {
        "parallelism": pick.randint(1, 32),
        "percentageOfNodesToScore": pick.randint(0, 100),
        "podInitialBackoffSeconds": pick.randint(1, 10),
        "podMaxBackoffSeconds": pick.randint(10, 60),
        "enableProfiling": pick.random() < 0.5,
        "enableContentionProfiling": pick.random() < 0.5,
        "delayCacheUntilActive": True,
        "leaderElection": _some(pick, {**election, "resourceLock": "leases", "resourceName": "other"}),
        "clientConnection": _some(pick, {"qps": 33.3, "burst": 60}),
        "extenders": [extender],
    }
    profiles = [_profile(pick, name) for name in ("default-scheduler", "batch")[: pick.randint(1, 2)]]
    return {**HEADER, **_some(pick, optional), "profiles": profiles}


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from _places(item)


def damaged(seed):
    """A sound config with one random change, which may or may not make it wrong."""
    config, pick = sound(seed), random.Random(f"damage {seed}")
    holder, key = pick.choice(list(_places(config)))
    kind = pick.choice(["value"] * 4 + ["plugin"] * 3 + ["type", "drop", "add"])
    if kind == "plugin":
        plugin_set = pick.choice(config["profiles"]).setdefault("plugins", {}).setdefault(pick.choice(POINTS), {})
        plugin_set.setdefault(pick.choice(["enabled", "disabled"]), []).append({"name": pick.choice(PLUGINS)})
    elif kind == "drop":
        del holder[key]
    elif kind == "add" and isinstance(holder, list):
        holder.append(copy.deepcopy(holder[key]))
    elif kind == "add":
        holder[pick.choice([key + "s", key.capitalize()])] = holder.pop(key)
    else:
        odd = _ODD_VALUES.get(type(holder[key]), _WRONG_TYPES) if kind == "value" else _WRONG_TYPES
        holder[key] = copy.deepcopy(pick.choice(odd))
    return config
