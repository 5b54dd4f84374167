"""The JSON Schema of a KubeSchedulerConfiguration: the fields and types that the binary can decode.

Go reads null as "not given", so every type admits it. Rules on values are in validation.py.
"""

from __future__ import annotations

from . import durations
from .findings import Config
from .release import API_VERSION, KIND, Release


def _object(required: tuple[str, ...] = (), **properties: Config) -> Config:
    return {
        "type": ["object", "null"],
        "properties": properties,
        "additionalProperties": False,
        "required": [*required],
    }


def _list(item: Config) -> Config:
    return {"type": ["array", "null"], "items": item}


def _integer(bits: int) -> Config:
    return {"type": ["integer", "null"], "minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1}


_TEXT: Config = {"type": ["string", "null"]}
_FLAG: Config = {"type": ["boolean", "null"]}
_INT32, _INT64 = _integer(32), _integer(64)
_DURATION: Config = {"type": "string", "pattern": durations.PATTERN, "title": "a duration with its unit, such as 15s"}
_BASE64: Config = {
    **_TEXT,
    "pattern": r"^[\r\n]*(?:(?:[A-Za-z0-9+/][\r\n]*){4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?[\r\n]*$",
    "title": "base64 text",
}

_PLUGINS = _list(_object(name=_TEXT, weight=_INT32))
_RESOURCES = _list(_object(name=_TEXT, weight=_INT64))
_SHAPE = _list(_object(utilization=_INT32, score=_INT32))
_REQUIREMENTS = _list(_object(key=_TEXT, operator=_TEXT, values=_list(_TEXT)))
_TERM = _object(matchExpressions=_REQUIREMENTS, matchFields=_REQUIREMENTS)

# The one field whose empty value is not the same as its absence: it admits no node.
REQUIRED_AFFINITY = "requiredDuringSchedulingIgnoredDuringExecution"

_ARGS: dict[str, Config] = {
    "DefaultPreemption": {"minCandidateNodesPercentage": _INT32, "minCandidateNodesAbsolute": _INT32},
    "DynamicResources": {"filterTimeout": {**_DURATION, **_TEXT}},
    "InterPodAffinity": {"hardPodAffinityWeight": _INT32, "ignorePreferredTermsOfExistingPods": _FLAG},
    "NodeAffinity": {
        "addedAffinity": _object(
            requiredDuringSchedulingIgnoredDuringExecution=_object(nodeSelectorTerms=_list(_TERM)),
            preferredDuringSchedulingIgnoredDuringExecution=_list(_object(weight=_INT32, preference=_TERM)),
        )
    },
    "NodeResourcesBalancedAllocation": {"resources": _RESOURCES},
    "NodeResourcesFit": {
        "ignoredResources": _list(_TEXT),
        "ignoredResourceGroups": _list(_TEXT),
        "scoringStrategy": _object(type=_TEXT, resources=_RESOURCES, requestedToCapacityRatio=_object(shape=_SHAPE)),
    },
    "PodTopologySpread": {
        "defaultingType": _TEXT,
        "defaultConstraints": _list(
            _object(
                maxSkew=_INT32,
                topologyKey=_TEXT,
                whenUnsatisfiable=_TEXT,
                labelSelector={"type": ["object", "null"]},
                minDomains=_INT32,
                nodeAffinityPolicy=_TEXT,
                nodeTaintsPolicy=_TEXT,
                matchLabelKeys=_list(_TEXT),
            )
        ),
    },
    "VolumeBinding": {"bindTimeoutSeconds": _INT64, "shape": _SHAPE},
}

_EXTENDER = _object(
    urlPrefix=_TEXT,
    filterVerb=_TEXT,
    preemptVerb=_TEXT,
    prioritizeVerb=_TEXT,
    weight=_INT64,
    bindVerb=_TEXT,
    enableHTTPS=_FLAG,
    tlsConfig=_object(
        insecure=_FLAG,
        serverName=_TEXT,
        certFile=_TEXT,
        keyFile=_TEXT,
        caFile=_TEXT,
        certData=_BASE64,
        keyData=_BASE64,
        caData=_BASE64,
    ),
    httpTimeout=_DURATION,
    nodeCacheCapable=_FLAG,
    managedResources=_list(_object(name=_TEXT, ignoredByScheduler=_FLAG)),
    ignorable=_FLAG,
)


def args_schema(plugin: str, release: Release) -> Config:
    header = {"apiVersion": {"enum": [API_VERSION, "", None]}, "kind": {"enum": [f"{plugin}Args", "", None]}}
    later = {"bindingTimeout": {**_DURATION, **_TEXT}} if plugin == "DynamicResources" and release.minor >= 35 else {}
    return _object((), **header, **_ARGS[plugin], **later)


def config_schema(release: Release) -> Config:
    args_by_plugin = [
        {
            "if": {"type": "object", "properties": {"name": {"const": plugin}}, "required": ["name"]},
            "then": {"properties": {"args": args_schema(plugin, release)}},
        }
        for plugin in release.default_args
    ]
    plugin_sets = {point: _object(enabled=_PLUGINS, disabled=_PLUGINS) for point in (*release.points, "multiPoint")}
    return _object(
        ("apiVersion", "kind"),
        apiVersion={"enum": [API_VERSION]},
        kind={"enum": [KIND]},
        parallelism=_INT32,
        leaderElection=_object(
            leaderElect=_FLAG,
            leaseDuration=_DURATION,
            renewDeadline=_DURATION,
            retryPeriod=_DURATION,
            resourceLock=_TEXT,
            resourceName=_TEXT,
            resourceNamespace=_TEXT,
        ),
        clientConnection=_object(
            kubeconfig=_TEXT,
            acceptContentTypes=_TEXT,
            contentType=_TEXT,
            qps={"type": ["number", "null"], "minimum": -3.4e38, "maximum": 3.4e38},
            burst=_INT32,
        ),
        enableProfiling=_FLAG,
        enableContentionProfiling=_FLAG,
        percentageOfNodesToScore=_INT32,
        podInitialBackoffSeconds=_INT64,
        podMaxBackoffSeconds=_INT64,
        profiles=_list(
            _object(
                schedulerName=_TEXT,
                percentageOfNodesToScore=_INT32,
                plugins=_object((), **plugin_sets),
                pluginConfig=_list({**_object(name=_TEXT, args={}), "allOf": args_by_plugin}),
            )
        ),
        extenders=_list(_EXTENDER),
        delayCacheUntilActive=_FLAG,
    )
