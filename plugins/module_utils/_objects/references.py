"""The other objects that a manifest names. It may be unchecked, so no shape is taken for granted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._base.data import Json, dig
from . import paths

# A field that holds a name, or a mapping with a name -> the kind that it names.
_KINDS = {
    **dict.fromkeys(["secretName", "secret", "secretRef", "secretKeyRef", "imagePullSecrets"], "Secret"),
    **dict.fromkeys(["configMap", "configMapRef", "configMapKeyRef"], "ConfigMap"),
    **dict.fromkeys(["serviceAccountName", "serviceAccount"], "ServiceAccount"),
    "nodePublishSecretRef": "Secret",
    "claimName": "PersistentVolumeClaim",
    "volumeName": "PersistentVolume",
    "storageClassName": "StorageClass",
    "priorityClassName": "PriorityClass",
    "runtimeClassName": "RuntimeClass",
}


def of(value: Any, field: str = "") -> Iterator[tuple[str | None, str]]:
    """Each kind and name. The kind is None for a field such as issuerRef that does not give one."""
    name = value if isinstance(value, str) else dig(value, "name")
    if isinstance(name, str) and (field in _KINDS or (field.endswith("Ref") and isinstance(value, dict))):
        kind = _KINDS.get(field) or value.get("kind")
        yield kind if isinstance(kind, str) else None, name
    for key, child in paths.children(value):
        yield from of(child, key if isinstance(key, str) else field)


def pod_of(body: Json) -> Json:
    """The Pod, or the template of a workload's Pods; empty if it has none."""
    pod = body if (body.get("apiVersion"), body.get("kind")) == ("v1", "Pod") else dig(body, "spec", "template")
    return pod if isinstance(pod, dict) else {}
