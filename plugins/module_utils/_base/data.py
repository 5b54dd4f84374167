"""Small operations on JSON data."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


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


def same(left: Any, right: Any) -> bool:
    """Equality as JSON has it: true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def group_of(body: Json) -> str:
    return str(body.get("apiVersion") or "").rpartition("/")[0]


def nearest(word: str, names: Iterable[str], count: int = 1, cutoff: float = 0.7) -> list[str]:
    """The names most like `word`, whatever their letter case."""
    by_lower = {name.lower(): name for name in sorted(names)}
    return [by_lower[name] for name in difflib.get_close_matches(word.lower(), by_lower, count, cutoff)]


def some(names: list[str], limit: int = 10) -> str:
    """A list for a message, cut short where it is long."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
