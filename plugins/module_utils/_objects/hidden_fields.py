"""Leave fields out of the objects that a task returns."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from .._base.errors import Failure

Path = tuple[str, ...]

_STEP = re.compile(r"\[([^\[\]]+)\]|([^.\[\]]+)")
_PATH = re.compile(r"(?:\[[^\[\]]+\]|[^.\[\]]+)(?:\.?\[[^\[\]]+\]|\.[^.\[\]]+)*")


def parse(fields: Iterable[str] | None) -> list[Path]:
    paths = []
    for field in fields or ():
        if not _PATH.fullmatch(field):
            raise Failure(
                f'"{field}" in hidden_fields is not a path. '
                "Write it like spec.containers[0].env or metadata.annotations[example.com/key]."
            )
        paths.append(tuple(bracketed or plain for bracketed, plain in _STEP.findall(field)))
    return paths


def hide(value: Any, paths: list[Path]) -> Any:
    """`value` without the fields at `paths`, and without the mappings and lists that this leaves empty."""
    if not paths or not isinstance(value, (dict, list)):
        return value
    kept = {}
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        below = [path[1:] for path in paths if path[0] == str(key)]
        if () not in below:
            rest = hide(child, below)
            if rest or not child:
                kept[key] = rest
    return kept if isinstance(value, dict) else list(kept.values())
