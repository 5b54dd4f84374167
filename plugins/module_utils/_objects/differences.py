"""Name the places where two versions of an object differ, and keep a CRD's schemas short."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, same, without
from . import kinds, paths
from .manifests import is_crd, without_server_fields
from .paths import MISSING

_MOST_SCHEMA_FIELDS = 10
_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"


def changed_paths(before: Json, after: Json) -> list[str]:
    """In the collection's path syntax, without the status. A CRD's schema counts as one field."""
    # A controller can write these between a read and the write that follows it.
    noise = (LAST_APPLIED, *kinds.of(before).controllers_annotations)
    ignored: list[paths.Path] = [("metadata", "annotations", key) for key in noise]
    old, new = (
        paths.remove(without_server_fields(without(one, "status", "apiVersion")), ignored)
        for one in with_short_schemas(before, after)
    )
    found = [path.lstrip(".") for path in _differing(old, new)]
    if is_crd(before):
        found = ["".join(path.partition("].schema")[:2]) for path in found]
    return sorted(set(found))


def _step(key: str) -> str:
    return f".{key}" if key.isidentifier() else f"[{key}]"


def _by_step(items: list[Any]) -> Json | None:
    """A list's items by name, if each has one of its own."""
    named = {f"[name={item['name']}]": item for item in items if isinstance(dig(item, "name"), str)}
    return named if len(named) == len(items) else None


def _differing(old: Any, new: Any) -> Iterator[str]:
    if same(old, new):
        return
    parts: list[tuple[str, Any, Any]] = []
    if all(isinstance(one, dict) or one is MISSING for one in (old, new)):
        left, right = (one if isinstance(one, dict) else {} for one in (old, new))
        parts = [(_step(key), left.get(key, MISSING), right.get(key, MISSING)) for key in {**left, **right}]
    elif isinstance(old, list) and isinstance(new, list):
        ours, theirs = _by_step(old), _by_step(new)
        if ours is not None and theirs is not None:
            # An item that comes or goes is one change, however many fields it has.
            parts = [(step, ours.get(step), theirs.get(step)) for step in {**ours, **theirs}]
        elif len(old) == len(new) and all(isinstance(item, dict) for item in old):
            parts = [(f"[{index}]", *pair) for index, pair in enumerate(zip(old, new))]
    yield from [step + path for step, *pair in parts for path in _differing(*pair)] or [""]


def with_short_schemas(before: Json, after: Json) -> tuple[Json, Json]:
    """Both versions of an object. In a CRD, each schema gives way to its size and the fields in which it changes."""
    if not is_crd(before or after):
        return before, after
    old, new = _schemas(before), _schemas(after)
    short_old = {name: {"fields": len(fields)} for name, fields in old.items()}
    short_new = {
        name: {"fields": len(fields), **_changes(old.get(name, fields), fields)} for name, fields in new.items()
    }
    return _with_schemas(before, short_old), _with_schemas(after, short_new)


def lost_from_crd(before: Json, after: Json) -> list[str]:
    """The served versions and the fields that a change to a CRD takes away, and stored objects would lose."""
    old, new = _schemas(before), _schemas(after)
    was_served, is_served = (
        {one.get("name") for one in _versions(crd) if one.get("served")} for crd in (before, after)
    )
    lost = []
    for name, fields in old.items():
        if name not in new or name in was_served - is_served:
            lost.append(f"the version {name}")
            continue
        gone = [
            path
            for path, rules in fields.items()
            if path not in new[name] or (rules.get(_KEEPS_UNKNOWN) and not new[name][path].get(_KEEPS_UNKNOWN))
        ]
        lost += [f"{path} of {name}" for path in _topmost(gone)]
    return lost


def _versions(crd: Json) -> list[Json]:
    versions = dig(crd, "spec", "versions")
    return [one for one in versions if isinstance(one, dict)] if isinstance(versions, list) else []


def _schemas(crd: Json) -> dict[str, Json]:
    return {str(one.get("name")): dict(_fields(dig(one, "schema", "openAPIV3Schema"), "")) for one in _versions(crd)}


def _with_schemas(crd: Json, schemas: Json) -> Json:
    versions = [{**one, "schema": schemas[str(one.get("name"))]} for one in _versions(crd)]
    return {**crd, "spec": {**crd["spec"], "versions": versions}} if versions else crd


def _fields(schema: Any, path: str) -> Iterator[tuple[str, Json]]:
    """Each field that the schema describes, with what it says of that field alone."""
    if not isinstance(schema, dict):
        return
    properties = schema.get("properties")
    below = {_step(str(key)): one for key, one in properties.items()} if isinstance(properties, dict) else {}
    nested = [key for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict)]
    below |= {"[*]": schema[nested[0]]} if nested else {}
    yield path.lstrip(".") or "(the object)", without(schema, "properties", *nested)
    for step, child in below.items():
        yield from _fields(child, path + step)


def _changes(old: Json, new: Json) -> Json:
    edited = [path for path in new if path in old and not same(old[path], new[path])]
    reworded = {path for path in edited if same(without(old[path], "description"), without(new[path], "description"))}
    lists = {
        "fields removed": _topmost([path for path in old if path not in new]),
        "fields added": _topmost([path for path in new if path not in old]),
        "fields changed": [path for path in edited if path not in reworded],
    }
    changes: Json = {heading: _cut(found) for heading, found in lists.items() if found}
    return {**changes, "descriptions changed": len(reworded)} if reworded else changes


def _topmost(found: list[str]) -> list[str]:
    """`found` has each field straight before those inside it."""
    tops: list[str] = []
    for path in found:
        if not tops or not path.startswith((f"{tops[-1]}.", f"{tops[-1]}[")):
            tops.append(path)
    return tops


def _cut(found: list[str]) -> list[str]:
    rest = len(found) - _MOST_SCHEMA_FIELDS
    return found[:_MOST_SCHEMA_FIELDS] + [f"and {rest} more"] * (rest > 0)
