"""Tell whether a write would change an object, whether one did, and how."""

from __future__ import annotations

import json
from typing import Any

from .._base.data import LAST_APPLIED, Json, same, with_metadata, without
from . import field_sets, hidden_fields, redaction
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
        for entry in field_sets.applied_by(live, manager)
        if entry.get("apiVersion") == body["apiVersion"]
    ]
    claimed = without(body, "apiVersion", "kind", "metadata")
    if metadata := without(body["metadata"], "name", "namespace"):
        claimed["metadata"] = metadata
    return len(owned) == 1 and bool(owned[0]) and _owns_as_given(owned[0], claimed, live)


def _owns_as_given(fields: Json, value: Any, live: Any) -> bool:
    steps = [step for step in fields if step != "."]
    if not steps:  # It is owned whole, and may be replaced whole: `{}` is then not a part of every mapping.
        return value is not None and same(live, value) and not (fields and value)
    if isinstance(value, dict) and isinstance(live, dict):
        return set(steps) == {f"f:{key}" for key in value} and all(
            _owns_as_given(fields[f"f:{key}"], item, live.get(key)) for key, item in value.items()
        )
    if not (isinstance(value, list) and isinstance(live, list) and len(steps) == len(value) == len(live)):
        return False
    places = [field_sets.place(step, live) for step in steps]
    return all(
        place is not None and _names_it(step, value[place]) and _owns_as_given(fields[step], value[place], live[place])
        for step, place in zip(steps, places)
    )


def _names_it(step: str, item: Any) -> bool:
    """Whether the manifest's item is the one of `step`. Of a key's defaults, only a port's protocol is known."""
    complete = {"protocol": "TCP", **item} if step[0] == "k" and isinstance(item, dict) else item
    return field_sets.place(step, [complete]) is not None


def differs(before: Json, after: Json) -> bool:
    """Whether the server stored, or in a dry run would store, something new."""
    return json.dumps(_content(before), sort_keys=True) != json.dumps(_content(after), sort_keys=True)


def _content(body: Json) -> Json:
    # The server counts a new generation for an empty list that it then does not store.
    metadata = without(body.get("metadata") or {}, "resourceVersion", "selfLink", "generation")
    owners = [without(entry, "time") for entry in metadata.get("managedFields") or []]
    owners.sort(
        key=lambda entry: [str(entry.get(key)) for key in ("manager", "operation", "apiVersion", "subresource")]
    )
    return {**body, "metadata": {**metadata, "managedFields": owners}}


def without_status(body: Json) -> Json:
    """`body` without its status, and without the record of who wrote that."""
    owners = [
        {**entry, "fieldsV1": without(entry.get("fieldsV1") or {}, "f:status")} for entry in field_sets.entries(body)
    ]
    return with_metadata(without(body, "status"), managedFields=[entry for entry in owners if entry["fieldsV1"]])


def diff(label: str, before: Json | None, after: Json | None, hidden: list[Path]) -> Json:
    """A diff as Ansible prints it: only what differs, without the server's bookkeeping or a Secret's values."""
    before, after = as_stored(before or {}), as_stored(after or {})

    def shown(side: Json) -> Any:
        return hidden_fields.hide(without_server_fields(side), hidden + _NOISE) if side else {}

    old, new = shown(redaction.mask(before)), shown(redaction.mask(after, before))
    old, new = _differences(old, new) if old and new else (without(old, "status"), without(new, "status"))
    if hidden and ("metadata",) not in hidden:  # Playbooks look into it to see that a field is hidden.
        old, new = {"metadata": {}, **old}, {"metadata": {}, **new}
    return {"before_header": label, "after_header": label, "before": _by_lines(old), "after": _by_lines(new)}


def _by_lines(value: Any) -> Any:
    """Each text of several lines as a list of them. Ansible prints a diff's mappings as JSON, with a text on one line."""
    if isinstance(value, dict):
        return {key: _by_lines(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_by_lines, value))
    return value.split("\n") if isinstance(value, str) and "\n" in value else value


def _differences(before: Json, after: Json) -> tuple[Json, Json]:
    old = {key: value for key, value in before.items() if key not in after or not same(value, after[key])}
    new = {key: value for key, value in after.items() if key not in before or key in old}
    for key in old.keys() & new.keys():
        if isinstance(old[key], dict) and isinstance(new[key], dict):
            old[key], new[key] = _differences(old[key], new[key])
    return old, new
