"""Make a predicted object look as the server would store it, so that a diff shows no default as removed."""

from __future__ import annotations

from typing import Any

from .._base.data import Json, dig, same
from .quantities import quantity

# What Kubernetes' own kinds fill in, by the name of the field.
_VALUES: dict[str, tuple[Any, ...]] = {
    "allocateLoadBalancerNodePorts": (True,),
    "apiGroup": ("rbac.authorization.k8s.io",),
    "apiVersion": ("v1",),
    "backoffLimit": (6,),
    "completionMode": ("NonIndexed",),
    "concurrencyPolicy": ("Allow",),
    "creationTimestamp": (None,),
    "defaultMode": (420,),
    "divisor": ("0",),
    "dnsPolicy": ("ClusterFirst",),
    "expirationSeconds": (3600,),
    "failedJobsHistoryLimit": (1,),
    "failurePolicy": ("Fail",),
    "failureThreshold": (3,),
    "imagePullPolicy": ("IfNotPresent", "Always"),
    "kind": ("PersistentVolumeClaim",),
    "matchPolicy": ("Equivalent",),
    "periodSeconds": (10,),
    "phase": ("Pending",),
    "podManagementPolicy": ("OrderedReady",),
    "podReplacementPolicy": ("TerminatingOrFailed",),
    "progressDeadlineSeconds": (600,),
    "protocol": ("TCP",),
    "reinvocationPolicy": ("Never",),
    "restartPolicy": ("Always",),
    "revisionHistoryLimit": (10,),
    "schedulerName": ("default-scheduler",),
    "scheme": ("HTTP",),
    "scope": ("*",),
    "sessionAffinity": ("None",),
    "strategy": ("None",),
    "successfulJobsHistoryLimit": (3,),
    "terminationGracePeriodSeconds": (30,),
    "terminationMessagePath": ("/dev/termination-log",),
    "terminationMessagePolicy": ("File",),
    "timeoutSeconds": (1, 10),
    "type": ("ClusterIP", "RollingUpdate", "Opaque", ""),
    "updateStrategy": tuple(
        {"type": "RollingUpdate", "rollingUpdate": pace}
        for pace in ({"maxSurge": 0, "maxUnavailable": 1}, {"partition": 0})
    ),
    "volumeMode": ("Filesystem",),
    **dict.fromkeys(["completions", "parallelism", "replicas", "successThreshold"], (1,)),
    **dict.fromkeys(["internalTrafficPolicy", "externalTrafficPolicy"], ("Cluster",)),
    **dict.fromkeys(["maxSurge", "maxUnavailable"], ("25%",)),
    **dict.fromkeys(["whenDeleted", "whenScaled"], ("Retain",)),
}
_OF_OPENSHIFT: dict[str, tuple[Any, ...]] = {
    "activeDeadlineSeconds": (21600,),
    "apiGroups": ([""],),
    "importMode": ("Legacy",),
    "runPolicy": ("Serial",),
    "timeoutSeconds": (600,),
    "type": ("Rolling", "Source"),
    "weight": (100,),
    "wildcardPolicy": ("None",),
    **dict.fromkeys(["intervalSeconds", "updatePeriodSeconds"], (1,)),
    **dict.fromkeys(["failedBuildsHistoryLimit", "successfulBuildsHistoryLimit"], (5,)),
    **dict.fromkeys(["local", "test"], (False,)),
}
_ASSIGNED = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "nodePort", "serviceAccount", "generation")
# The server stores none of these when they are false or 0.
_OMITTED_AT_ZERO = (
    "readOnly",
    "hostNetwork",
    "hostPID",
    "hostIPC",
    "stdin",
    "tty",
    "paused",
    "minReadySeconds",
    "initialDelaySeconds",
)
# Their keys are the author's, whatever they are called.
_FREE_FORM = ("data", "binaryData", "labels", "annotations", "matchLabels", "selector", "nodeSelector", "parameters")
_QUANTITIES = ("limits", "requests", "hard", "capacity", "max", "min", "default", "defaultRequest")
_LONE_QUANTITIES = (("target", "value"), ("target", "averageValue"), ("emptyDir", "sizeLimit"))


def as_built_in(live: Any, predicted: Any, field: str = "") -> Any:
    """`predicted`, with the defaults and spellings that `live` shows the server to use."""
    if isinstance(live, list) and isinstance(predicted, list):
        return [as_built_in(_counterpart(live, item, index), item, field) for index, item in enumerate(predicted)]
    if not (isinstance(live, dict) and isinstance(predicted, dict)) or field in _FREE_FORM:
        return predicted
    respelt = {
        key: live[key]
        for key in predicted.keys() & live.keys()
        if (field in _QUANTITIES or (field, key) in _LONE_QUANTITIES)
        and quantity(live[key]) == quantity(predicted[key])
    }
    if field in _QUANTITIES:
        return {**predicted, **respelt}
    stored = {
        key: as_built_in(live.get(key), value, key)
        for key, value in predicted.items()
        if key in live or not (_is_omitted(key, value) or (field == "template" and key in ("apiVersion", "kind")))
    }
    filled = {key: value for key, value in live.items() if _is_default(key, value, field)}
    if field == "ports" and "targetPort" in live and "port" in predicted:
        filled["targetPort"] = predicted["port"]
    return {**filled, **stored, **respelt}


def _counterpart(live: list[Any], item: Any, index: int) -> Any:
    named = (one for one in live if dig(item, "name") and dig(one, "name") == item["name"])
    return next(named, live[index] if index < len(live) else None)


def _is_omitted(key: str, value: Any) -> bool:
    if isinstance(value, (bool, int)):
        return not value and key in _OMITTED_AT_ZERO
    return not value and not key.endswith(("Selector", "emptyDir"))


def _is_default(key: str, value: Any, parent: str = "") -> bool:
    if key in _ASSIGNED or any(same(value, one) for one in (None, *_VALUES.get(key, ()), *_OF_OPENSHIFT.get(key, ()))):
        return True
    # An empty selector means "all", and only a webhook gets one unasked.
    is_plain = key not in _FREE_FORM and (parent == "webhooks" or not key.endswith(("Selector", "emptyDir")))
    return isinstance(value, dict) and is_plain and all(_is_default(*pair) for pair in value.items())


def by_schema(value: Any, schema: Json | None) -> Any:
    """`value` with the defaults of a CRD's schema."""
    if isinstance(value, list):
        return [by_schema(item, dig(schema, "items")) for item in value]
    if not (isinstance(value, dict) and isinstance(schema, dict)):
        return value
    known = schema.get("properties") or {}
    filled = {**{key: one["default"] for key, one in known.items() if dig(one, "default") is not None}, **value}
    return {key: by_schema(item, known.get(key) or schema.get("additionalProperties")) for key, item in filled.items()}
