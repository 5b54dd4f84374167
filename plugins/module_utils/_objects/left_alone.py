"""Send a manifest so that some fields keep their live values.

Leaving a field out is not enough: the server removes a field that its only manager stops sending, and an atomic list
is sent whole or not at all. In those two cases the live value is sent.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._base.data import PART_OF, Json, dig, with_metadata
from . import field_sets, paths
from .paths import MISSING, Path


@dataclass(frozen=True)
class _Managed:
    """The field sets at one place in an object: the sender's, and all managers'. None where there is none."""

    own: Json | None
    everyones: Json | None
    inside_an_atom: bool = False

    def below(self, step: str | None) -> _Managed:
        is_atom = self.inside_an_atom or self.everyones == {}
        return _Managed((self.own or {}).get(step or ""), (self.everyones or {}).get(step or ""), is_atom)


def with_live_values(body: Json, live: Json, own: Sequence[Json], ignored: Sequence[Path]) -> Json:
    """`body`, such that applying it changes nothing at `ignored`. `own` are the sender's entries of managedFields."""
    if not ignored:
        return body
    managed = _Managed(field_sets.of(own), field_sets.of(field_sets.entries(live)) or None)
    result = body
    for path in ignored:
        result = _hold(result, live, path, managed)
    # No path can take away what the object is, or whose.
    identity = {key: body["metadata"][key] for key in ("name", "namespace") if key in body["metadata"]}
    if applyset := dig(body, "metadata", "labels", PART_OF):
        identity["labels"] = {**(dig(result, "metadata", "labels") or {}), PART_OF: applyset}
    return with_metadata({**result, "apiVersion": body["apiVersion"], "kind": body["kind"]}, **identity)


def _hold(wanted: Any, live: Any, path: Path, managed: _Managed) -> Any:
    """What to send in place of `wanted`. Any of the values may be MISSING."""
    if not path:
        if live is MISSING or managed.inside_an_atom:
            return live
        return MISSING if managed.own is None else _part_of(live, managed.own)
    shape = live if wanted is MISSING or wanted is None else wanted
    if isinstance(shape, dict):
        result: Any = _hold_in_mapping(_as(dict, wanted), _as(dict, live), path, managed)
    elif isinstance(shape, list):
        result = _hold_in_list(_as(list, wanted), _as(list, live), path, managed)
    else:
        return wanted
    return result or (MISSING if wanted else wanted)


def _as(shape: type, value: Any) -> Any:
    return value if isinstance(value, shape) else shape()


def _hold_in_mapping(wanted: Json, live: Json, path: Path, managed: _Managed) -> Json:
    result = dict(wanted)
    for key in {**wanted, **live}:
        if paths.picks(path[0], key, None):
            result[key] = _hold(wanted.get(key, MISSING), live.get(key, MISSING), path[1:], managed.below(f"f:{key}"))
    return {key: value for key, value in result.items() if value is not MISSING}


def _hold_in_list(wanted: list[Any], live: list[Any], path: Path, managed: _Managed) -> list[Any]:
    steps = [_step_to(item, managed.everyones or {}) for item in live]
    result, paired = [], set()
    for index, item in enumerate(wanted):
        place = _counterpart(item, index, live, steps) if paths.picks(path[0], index, item) else None
        if place is None:  # An item that is new is sent whole, as on creation.
            result.append(item)
            continue
        paired.add(place)
        step = steps[place]
        held = _hold(item, live[place], path[1:], managed.below(step))
        if held is not MISSING:
            keys = json.loads(step[2:]) if step and step[0] == "k" else None
            result.append({**{key: item[key] for key in keys if key in item}, **held} if keys else held)
    for place, item in enumerate(live if len(path) == 1 else ()):
        if place not in paired and paths.picks(path[0], place, item):
            held = _hold(MISSING, item, (), managed.below(steps[place]))
            result[place:place] = [] if held is MISSING or held in result else [held]
    return result


def _step_to(item: Any, fields: Json) -> str | None:
    """The step of a field set that leads to the item; None in an atomic list."""
    for step in fields:
        if step[0] == "v" and json.loads(step[2:]) == item:
            return step
        if step[0] == "k" and all(dig(item, key) == value for key, value in json.loads(step[2:]).items()):
            return step
    return None


def _counterpart(item: Any, index: int, live: list[Any], steps: list[str | None]) -> int | None:
    """Where the manifest's item is in the live list: by its keys, else by its name, else by its position."""
    if any(steps):
        for place, step in enumerate(steps):
            keys = json.loads(step[2:]) if step and step[0] == "k" else None
            # A manifest may leave a key to its default, as it does a port's protocol.
            if all(dig(item, key) in (None, value) for key, value in keys.items()) if keys else item == live[place]:
                return place
        return None
    if name := dig(item, "name"):
        return next((place for place, other in enumerate(live) if dig(other, "name") == name), None)
    return index if index < len(live) else None


def _part_of(value: Any, fields: Json) -> Any:
    """What `fields` covers of `value`."""
    if fields and isinstance(value, dict):
        return {key: _part_of(child, fields[f"f:{key}"]) for key, child in value.items() if f"f:{key}" in fields}
    if fields and isinstance(value, list):
        return [_part_of(item, fields[step]) for item in value if (step := _step_to(item, fields))]
    return value
