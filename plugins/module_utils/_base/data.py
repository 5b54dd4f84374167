"""Small operations on JSON data."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
PART_OF = "applyset.kubernetes.io/part-of"


def dig(data: Any, *keys: str) -> Any:
    """The value under a path of keys, or None where the path ends early."""
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def without(mapping: Json, *keys: str) -> Json:
    return {key: value for key, value in mapping.items() if key not in keys}


def with_metadata(body: Json, **fields: Any) -> Json:
    return {**body, "metadata": {**(body.get("metadata") or {}), **fields}}


def with_fallback(data: Json, source: Json, path: tuple[str, ...]) -> Json:
    """`data` with what `source` has at `path`, unless it has something there itself."""
    if dig(data, *path) or dig(source, *path) is None:
        return data
    key, rest = path[0], path[1:]
    inner = data.get(key) or {}
    return (
        {**data, key: with_fallback(inner, source[key], rest) if rest else source[key]}
        if isinstance(inner, dict)
        else data
    )


def same(left: Any, right: Any) -> bool:
    """Equality as JSON has it: true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def group_of(body: Json) -> str:
    return str(body.get("apiVersion") or "").rpartition("/")[0]
