"""Tell whether a write would change an object, whether one did, and how."""

from __future__ import annotations

import json
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, same, without
from . import hidden_fields, redaction
from .manifests import as_stored, without_server_fields
from .paths import Path

_NOISE: list[Path] = [("metadata", "annotations", LAST_APPLIED)]


def already_holds(live: Any, patch: Any) -> bool:
    """True only if merging `patch` into `live` cannot change it. False proves nothing: ask the server."""
    if isinstance(patch, dict) and isinstance(live, dict):
        return all(not key.startswith("$") and already_holds(live.get(key), value) for key, value in patch.items())
    return same(live, patch)


def already_applied(live: Json, body: Json, manager: str) -> bool:
    """True only if a server-side apply can change neither a value nor the set of fields that `manager` owns."""
    owned = [
        entry.get("fieldsV1") or {}
        for entry in dig(live, "metadata", "managedFields") or []
        if (entry.get("manager"), entry.get("operation"), entry.get("subresource")) == (manager, "Apply", None)
        and entry.get("apiVersion") == body["apiVersion"]
    ]
    claimed = without(body, "apiVersion", "kind", "metadata")
    if metadata := without(body["metadata"], "name", "namespace"):
        claimed["metadata"] = metadata
    return len(owned) == 1 and _owns_exactly(owned[0], claimed) and already_holds(live, body)


def _owns_exactly(fields: Json, value: Any) -> bool:
    if not isinstance(value, dict):
        return not fields and value is not None
    return fields.keys() - {"."} == {f"f:{key}" for key in value} and all(
        _owns_exactly(fields[f"f:{key}"], item) for key, item in value.items()
    )


def differs(before: Json, after: Json) -> bool:
    """Whether the server stored, or in a dry run would store, something new."""
    return json.dumps(_content(before), sort_keys=True) != json.dumps(_content(after), sort_keys=True)


def _content(body: Json) -> Json:
    metadata = without(body.get("metadata") or {}, "resourceVersion", "selfLink")
    owners = [without(entry, "time") for entry in metadata.get("managedFields") or []]
    owners.sort(
        key=lambda entry: [str(entry.get(key)) for key in ("manager", "operation", "apiVersion", "subresource")]
    )
    return {**body, "metadata": {**metadata, "managedFields": owners}}


def diff(label: str, before: Json | None, after: Json | None, hidden: list[Path]) -> Json:
    """A diff as Ansible prints it: only what differs, without the server's bookkeeping or a Secret's values."""
    before, after = as_stored(before or {}), as_stored(after or {})

    def shown(side: Json) -> Any:
        return hidden_fields.hide(without_server_fields(side), hidden + _NOISE) if side else {}

    old, new = shown(redaction.mask(before)), shown(redaction.mask(after, before))
    old, new = _differences(old, new) if old and new else (without(old, "status"), without(new, "status"))
    return {"before_header": label, "after_header": label, "before": old, "after": new}


def _differences(before: Json, after: Json) -> tuple[Json, Json]:
    old = {key: value for key, value in before.items() if key not in after or not same(value, after[key])}
    new = {key: value for key, value in after.items() if key not in before or key in old}
    for key in old.keys() & new.keys():
        if isinstance(old[key], dict) and isinstance(new[key], dict):
            old[key], new[key] = _differences(old[key], new[key])
    return old, new
