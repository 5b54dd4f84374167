"""The three-way merge of a client-side apply, and JSON merge patches."""

from __future__ import annotations

import json
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, same, with_metadata, without
from . import alternatives, field_sets, keyed_lists, kinds
from .keyed_lists import Lists, by_identity
from .manifests import as_stored, is_secret, last_applied

# Others write to these too, so dropping the whole mapping drops only the keys that were applied.
_SHARED_MAPPINGS = ("labels", "annotations")


def with_last_applied(body: Json, live: Json | None = None) -> Json:
    """`body` with the annotation that records it. One that `live` has and that says the same is kept as it is."""
    annotations = without(dig(body, "metadata", "annotations") or {}, LAST_APPLIED)
    recorded = with_metadata(body, annotations=annotations) if "annotations" in body["metadata"] else body
    if live and same(_essence(last_applied(live)), _essence(recorded)):
        text = live["metadata"]["annotations"][LAST_APPLIED]
    else:
        text = json.dumps(recorded, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return with_metadata(body, annotations={**annotations, LAST_APPLIED: text})


def _essence(body: Json) -> Json:
    metadata = body.get("metadata")
    kept = {key: value for key, value in metadata.items() if value} if isinstance(metadata, dict) else {}
    return {**body, "metadata": without(kept, "namespace")}


def three_way(live: Json, wanted: Json, last: Json) -> Json:
    """`live` with what is `wanted`, and without what was applied `last` and is no longer wanted."""
    if isinstance(last.get("metadata"), dict):
        last = {
            **last,
            "metadata": without(last["metadata"], "namespace", "resourceVersion", "uid", "creationTimestamp"),
        }
    displaced = kinds.displaced_by(wanted, live, field_sets.keys_of(last))
    traits, wanted = kinds.of(wanted), as_stored(alternatives.with_nulls(wanted, displaced))
    for field in traits.atomic_fields:
        if (value := dig(wanted, "spec", field)) is not None:
            live = {**live, "spec": {**live.get("spec", {}), field: value}}
    if is_secret(wanted) and last.get("stringData") and live.get("data") and wanted.get("data") is None:
        wanted = {**wanted, "data": {}}  # The keys that others have added stay.
    return _Merger(traits.lists).mapping("", live, wanted, as_stored(without(last, "status")))


def choosing(wanted: Json, live: Json) -> Json:
    """`wanted` as a patch that also removes the other side of each either-or field that it sets."""
    patch: Json = alternatives.with_nulls(wanted, kinds.displaced_by(wanted, live, {}))
    return patch


def merged_list(lists: Lists, parent: str, field: str, live: list[Any], wanted: list[Any]) -> Any:
    return _Merger(lists).value(parent, field, live, wanted, None)


class _Merger:
    def __init__(self, lists: Lists) -> None:
        self._lists = lists

    def mapping(self, field: str, live: Json, wanted: Json, last: Any) -> Json:
        last = last if isinstance(last, dict) else {}
        merged = dict(live)
        for key in last.keys() - wanted.keys():
            shared = (field == "metadata" and key in _SHARED_MAPPINGS) or (field, key) in self._lists
            rest = self.value(field, key, live[key], type(live[key])(), last[key]) if shared and key in live else None
            merged[key] = rest or None
        for key, value in wanted.items():
            merged[key] = self.value(field, key, live.get(key), value, last.get(key))
        return {key: value for key, value in merged.items() if value is not None or live.get(key, 0) is None}

    def value(self, parent: str, field: str, live: Any, wanted: Any, last: Any) -> Any:
        if isinstance(wanted, dict):
            return self.mapping(field, live if isinstance(live, dict) else {}, wanted, last)
        identity = self._lists.get((parent, field))
        if identity is None or not isinstance(wanted, list) or not isinstance(live, list):
            return wanted
        live_items, wanted_items = by_identity(live, identity), by_identity(wanted, identity)
        last_items = by_identity(last if isinstance(last, list) else [], identity)
        merged = [
            self.value("", field, live_items.get(key), item, last_items.get(key)) for key, item in wanted_items.items()
        ]
        displaced = keyed_lists.displaced(field, live, wanted, identity)
        for position, (key, item) in enumerate(live_items.items()):
            if key not in wanted_items and key not in last_items and item not in displaced:
                merged.insert(position, item)
        return merged


def merge_patch_between(before: Json, after: Json) -> Json:
    """The JSON merge patch (RFC 7386) that turns `before` into `after`."""
    patch: Json = dict.fromkeys(before.keys() - after.keys())
    for key, value in after.items():
        if key not in before or not same(before[key], value):
            both_mappings = isinstance(value, dict) and isinstance(before.get(key), dict)
            patch[key] = merge_patch_between(before[key], value) if both_mappings else value
    return patch
