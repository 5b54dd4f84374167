"""Read the sets of fields in metadata.managedFields.

A set is a tree. `f:NAME` steps into a mapping; `k:KEYS` and `v:VALUE` pick an item of a list; `.` is the node itself.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from .._base.data import Json, dig, same


def entries(body: Json | None) -> list[Json]:
    return dig(body, "metadata", "managedFields") or []


def applied_by(body: Json, manager: str) -> list[Json]:
    wanted = (manager, "Apply", None)
    return [
        one for one in entries(body) if (one.get("manager"), one.get("operation"), one.get("subresource")) == wanted
    ]


def of(managers: Iterable[Json]) -> Json:
    """All the fields of these entries of managedFields."""
    return union(*(entry.get("fieldsV1") or {} for entry in managers))


def keys_of(value: Any) -> Json:
    """The fields that a manifest sets, down to its first lists."""
    return {f"f:{key}": keys_of(item) for key, item in value.items()} if isinstance(value, dict) else {}


def union(*sets: Json) -> Json:
    return functools.reduce(_union, sets, {})


def _union(left: Json, right: Json) -> Json:
    merged = {**left, **right}
    for step in left.keys() & right.keys():
        both = _union(left[step], right[step])
        # A leaf stands for the node itself, which needs saying once the node has children.
        merged[step] = {".": {}, **both} if both and not (left[step] and right[step]) else both
    return merged


def minus(fields: Json, removed: Json) -> Json:
    """`fields` without all that lies at or below the leaves of `removed`."""
    rest = {step: minus(inner, removed[step]) if step in removed else inner for step, inner in fields.items()}
    return {step: inner for step, inner in rest.items() if step not in removed or (removed[step] and inner)}


def held(fields: Json, among: Json) -> list[str]:
    """The paths of the leaves of `among` at or below which `fields` has something."""
    return [path.lstrip(".") for path in _held(fields, among)]


def _held(fields: Json, among: Json) -> Iterator[str]:
    for step in (step for step in among if step in fields and step != "."):
        yield from (_spelt(step) + path for path in (_held(fields[step], among[step]) if among[step] else [""]))


def place(step: str, value: Any) -> Any:
    """The key or index in `value` that `step` leads to, or None."""
    if step.startswith("f:"):
        return step[2:] if isinstance(value, dict) and step[2:] in value else None
    if not isinstance(value, list) or not step.startswith(("k:", "v:")):
        return None
    wanted = json.loads(step[2:])
    for index, item in enumerate(value):
        if item == wanted if step[0] == "v" else all(dig(item, key) == part for key, part in wanted.items()):
            return index
    return None


def strip(value: Any, fields: Json, shared: Json) -> Any:
    """`value` without `fields`, except for those that are `shared` with another manager."""
    if not isinstance(value, (dict, list)):
        return value
    parts: dict[Any, Any] = dict(value) if isinstance(value, dict) else dict(enumerate(value))
    for step, inner in fields.items():
        at = place(step, value)
        if at is None:
            continue
        rest = strip(value[at], inner, shared.get(step, {}))
        if step in shared:
            parts[at] = {**json.loads(step[2:]), **rest} if step[0] == "k" else rest
        elif step[0] == "f" and inner and rest:
            parts[at] = rest
        else:
            del parts[at]
    return parts if isinstance(value, dict) else list(parts.values())


def covering(fields: Json, value: Any) -> Json:
    """Those of `fields` that the manifest `value` sets."""
    if isinstance(value, list):
        value = [{"protocol": "TCP", **item} if isinstance(item, dict) else item for item in value]
    found = {
        step: covering(inner, value[at]) for step, inner in fields.items() if (at := place(step, value)) is not None
    }
    return {step: {".": {}, **inner} if step[0] == "k" else inner for step, inner in found.items()}


def vanished(before: Json, after: Json) -> list[str]:
    """The paths of the managed fields that `before` has and `after` lacks."""
    return sorted(path.lstrip(".") for path in _vanished(of(entries(before)), before, after))


def _vanished(fields: Json, before: Any, after: Any) -> Iterator[str]:
    for step, inner in fields.items():
        old, new = place(step, before), place(step, after)
        if old is None:
            continue
        if new is None and not (inner and step[0] == "f"):
            yield _spelt(step)
        else:
            below = _vanished(inner, before[old], None if new is None else after[new])
            yield from (_spelt(step) + path for path in below)


def lost_items(fields: Json, before: Any, after: Any) -> Json:
    """Those of `fields` that are items of a keyed list in `before`, and are not in `after`."""
    lost = {}
    for step, inner in fields.items():
        old, new = place(step, before), place(step, after)
        if old is not None and new is None and step[0] == "k":
            lost[step] = inner
        elif old is not None and new is not None and (below := lost_items(inner, before[old], after[new])):
            lost[step] = below
    return lost


def altered(fields: Json, before: Any, after: Any) -> list[str]:
    """The paths of those of `fields` that both have, with different values."""
    return [path.lstrip(".") for path in _altered(fields, before, after)]


def _altered(fields: Json, before: Any, after: Any) -> Iterator[str]:
    for step, inner in fields.items():
        old, new = place(step, before), place(step, after)
        if old is not None and new is not None and not same(before[old], after[new]):
            yield from (_spelt(step) + path for path in (_altered(inner, before[old], after[new]) if inner else [""]))


def beyond(fields: Json, known: Json, value: Any) -> list[str]:
    """The paths of those of `fields` that `value` has and `known` lacks. A whole item of a list is one path."""
    return [path.lstrip(".") for path in _beyond(fields, known, value)]


def _beyond(fields: Json, known: Json, value: Any) -> Iterator[str]:
    for step, inner in fields.items():
        if (at := place(step, value)) is None:
            continue
        if step not in known and (not inner or (step[0] == "k" and "." in inner)):
            yield _spelt(step)
        else:
            yield from (_spelt(step) + path for path in _beyond(inner, known.get(step, {}), value[at]))


def _spelt(step: str) -> str:
    text = step[2:]
    if step[0] == "f":
        return f".{text}" if text.isidentifier() else f"[{text}]"
    picked = json.loads(text)
    return f"[{','.join(f'{key}={part}' for key, part in picked.items())}]" if step[0] == "k" else f"[={picked}]"
