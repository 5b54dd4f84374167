"""The three-way merge of a client-side apply, and JSON merge patches."""

from __future__ import annotations

import collections
import json
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, group_of, same, with_metadata, without
from .groups import is_built_in
from .manifests import as_stored, last_applied

_CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
# (parent field, list field) -> the fields that identify an item. Any other list is replaced whole.
_METADATA_LISTS: dict[tuple[str, str], tuple[str, ...]] = {
    ("metadata", "finalizers"): (),
    ("metadata", "ownerReferences"): ("uid",),
}
_BUILT_IN_LISTS: dict[tuple[str, str], tuple[str, ...]] = {
    **_METADATA_LISTS,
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
# One alternative excludes the others here, so a change also drops what the server filled in for the old one.
_UNIONS = ("strategy", "volumes")
# Others write to these too, so dropping the whole mapping drops only the keys that were applied.
_SHARED_MAPPINGS = ("labels", "annotations")


def with_last_applied(body: Json, live: Json | None = None) -> Json:
    """`body` with the annotation that records it. One that `live` has and that says the same is kept as it is."""
    annotations = without(dig(body, "metadata", "annotations") or {}, LAST_APPLIED)
    recorded = with_metadata(body, annotations=annotations) if "annotations" in body["metadata"] else body
    if live and same(_essence(last_applied(live)), _essence(recorded)):
        text = live["metadata"]["annotations"][LAST_APPLIED]
    else:
        text = json.dumps(recorded, sort_keys=True, separators=(",", ":"))
    return with_metadata(body, annotations={**annotations, LAST_APPLIED: text})


def _essence(body: Json) -> Json:
    metadata = body.get("metadata")
    kept = {key: value for key, value in metadata.items() if value} if isinstance(metadata, dict) else {}
    return {**body, "metadata": without(kept, "namespace")}


def three_way(live: Json, wanted: Json, last: Json) -> Json:
    """`live` with what is `wanted`, and without what was applied `last` and is no longer wanted."""
    built_in = is_built_in(group_of(wanted)) or group_of(wanted) == "apps.openshift.io"
    if isinstance(last.get("metadata"), dict):
        last = {
            **last,
            "metadata": without(last["metadata"], "namespace", "resourceVersion", "uid", "creationTimestamp"),
        }
    return _Merger(built_in).mapping("", live, as_stored(wanted), without(last, "status"))


class _Merger:
    def __init__(self, built_in: bool) -> None:
        self._lists = _BUILT_IN_LISTS if built_in else _METADATA_LISTS
        self._unions = _UNIONS if built_in else ()

    def mapping(self, field: str, live: Json, wanted: Json, last: Any) -> Json:
        last = last if isinstance(last, dict) else {}
        merged = dict(live)
        for key in last.keys() - wanted.keys():
            shared = (field == "metadata" and key in _SHARED_MAPPINGS) or (field, key) in self._lists
            rest = self._value(field, key, live[key], type(live[key])(), last[key]) if shared and key in live else None
            merged[key] = rest or None
        for key, value in wanted.items():
            merged[key] = self._value(field, key, live.get(key), value, last.get(key))
        merged = {key: value for key, value in merged.items() if value is not None or live.get(key, 0) is None}
        if field in self._unions and not same(merged, live):
            return {key: value for key, value in merged.items() if key in wanted}
        return merged

    def _value(self, parent: str, field: str, live: Any, wanted: Any, last: Any) -> Any:
        if isinstance(wanted, dict):
            return self.mapping(field, live if isinstance(live, dict) else {}, wanted, last)
        identity = self._lists.get((parent, field))
        if identity is None or not isinstance(wanted, list) or not isinstance(live, list):
            return wanted
        live_items, wanted_items = _by_identity(live, identity), _by_identity(wanted, identity)
        last_items = _by_identity(last if isinstance(last, list) else [], identity)
        merged = [
            self._value("", field, live_items.get(key), item, last_items.get(key)) for key, item in wanted_items.items()
        ]
        for position, (key, item) in enumerate(live_items.items()):
            if key not in wanted_items and key not in last_items:
                merged.insert(position, item)
        return merged


def _by_identity(items: list[Any], identity: tuple[str, ...]) -> dict[tuple[str, int], Any]:
    """Items by what identifies them. The count keeps apart two that the server lets share an identity."""
    seen: collections.Counter[str] = collections.Counter()
    keyed = {}
    for item in items:
        key = repr([dig(item, name) or ("TCP" if name == "protocol" else None) for name in identity] or item)
        seen[key] += 1
        keyed[key, seen[key]] = item
    return keyed


def repeats_a_port(value: Any) -> bool:
    """Whether some list of ports holds one number twice, as with 53/TCP and 53/UDP."""
    if isinstance(value, list):
        return any(map(repeats_a_port, value))
    if not isinstance(value, dict):
        return False
    ports = value["ports"] if isinstance(value.get("ports"), list) else []
    numbers = [str(number) for port in ports if (number := dig(port, "containerPort") or dig(port, "port"))]
    return len(set(numbers)) < len(numbers) or any(map(repeats_a_port, value.values()))


def merge_patch_between(before: Json, after: Json) -> Json:
    """The JSON merge patch (RFC 7386) that turns `before` into `after`."""
    patch: Json = dict.fromkeys(before.keys() - after.keys())
    for key, value in after.items():
        if key not in before or not same(before[key], value):
            both_mappings = isinstance(value, dict) and isinstance(before.get(key), dict)
            patch[key] = merge_patch_between(before[key], value) if both_mappings else value
    return patch
