"""The lists of built-in kinds that are merged item by item, and what identifies their items."""

from __future__ import annotations

import collections
from typing import Any

from .._base.data import dig

# (parent field, list field) -> the fields that identify an item. A strategic merge looks at the first of them only.
Lists = dict[tuple[str, str], tuple[str, ...]]

_CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
OF_ANY_KIND: Lists = {("metadata", "finalizers"): (), ("metadata", "ownerReferences"): ("uid",)}
OF_WORKLOADS: Lists = {
    **OF_ANY_KIND,
    **{("spec", field): ("name",) for field in _CONTAINER_LISTS},
    **{("spec", field): ("name",) for field in ("volumes", "imagePullSecrets", "resourceClaims", "schedulingGates")},
    **{(parent, "env"): ("name",) for parent in _CONTAINER_LISTS},
    **{(parent, "ports"): ("containerPort", "protocol") for parent in _CONTAINER_LISTS},
    **{(parent, "volumeMounts"): ("mountPath",) for parent in _CONTAINER_LISTS},
    **{(parent, "volumeDevices"): ("devicePath",) for parent in _CONTAINER_LISTS},
    ("spec", "ports"): ("port", "protocol"),
    ("spec", "hostAliases"): ("ip",),
    ("spec", "topologySpreadConstraints"): ("topologyKey", "whenUnsatisfiable"),
    ("", "secrets"): ("name",),
    ("", "webhooks"): ("name",),
}
OF_IMAGE_STREAMS: Lists = {**OF_ANY_KIND, ("spec", "tags"): ("name",)}
OF_BUILDS: Lists = {
    **OF_ANY_KIND,
    **{(parent, "volumes"): ("name",) for parent in ("dockerStrategy", "sourceStrategy")},
    ("volumes", "mounts"): ("destinationPath",),
}


def by_identity(items: list[Any], identity: tuple[str, ...]) -> dict[tuple[str, int], Any]:
    """Items by what identifies them. The count keeps apart two that the server lets share an identity."""
    seen: collections.Counter[str] = collections.Counter()
    keyed = {}
    for item in items:
        key = repr([dig(item, name) or ("TCP" if name == "protocol" else None) for name in identity] or item)
        seen[key] += 1
        keyed[key, seen[key]] = item
    return keyed


def displaced(field: str, live: list[Any], wanted: list[Any], identity: tuple[str, ...]) -> list[Any]:
    """The live ports whose name a wanted port with another number takes. A Service's only port may have none."""
    if field != "ports":
        return []
    names = {str(dig(port, "name") or "") for port in wanted}
    if identity[0] != "port" or len(live) > 1 or len(wanted) > 1:
        names.discard("")
    staying = by_identity(wanted, identity)
    others = [port for key, port in by_identity(live, identity).items() if key not in staying]
    return [port for port in others if (dig(port, "name") or "") in names]
