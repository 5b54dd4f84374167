"""The collection's one syntax for a place in an object.

spec.replicas   metadata.annotations[example.com/key]   spec.containers[0]   spec.containers[name=web]   spec.ports[*]
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from .._base.errors import Failure

Path = tuple[str, ...]

EVERY = "*"
# What `values` gives where a path leads nowhere.
MISSING: Any = object()

_STEP = re.compile(r"\[([^\[\]]+)\]|([^.\[\]]+)")
_PATH = re.compile(r"(?:\[[^\[\]]+\]|[^.\[\]]+)(?:\.?\[[^\[\]]+\]|\.[^.\[\]]+)*")


def parse(text: str, option: str) -> Path:
    """A leading dot and quotes inside brackets, as JSONPath has them, are let pass."""
    if not _PATH.fullmatch(text.removeprefix(".")) or "[?(" in text or text.startswith("{"):
        raise Failure(
            f'"{text}" in {option} is not a path. Write it like spec.containers[0].env, spec.containers[name=web].image, '
            "status.conditions[*].status or metadata.annotations[example.com/key]."
        )
    return tuple(_unquoted(bracketed) or plain for bracketed, plain in _STEP.findall(text))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'" else text


def as_text(value: Any) -> str:
    """A value as a path or a playbook spells it, so that 3 equals "3"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def picks(step: str, key: str | int, child: Any) -> bool:
    if step in (EVERY, str(key)):
        return True
    if not isinstance(key, int) or "=" not in step:
        return False
    if step[0] == "=":
        return as_text(child) == _unquoted(step[1:])
    terms = [term.partition("=") for term in re.split(r",(?=[\w.-]+=)", step)]
    return isinstance(child, dict) and all(
        name in child and as_text(child[name]) == _unquoted(value) for name, _equals, value in terms
    )


def may_overlap(left: Path, right: Path) -> bool:
    """Whether one path may lead into the other. Any two ways to pick from a list may."""
    return all(one == other or not (one.isidentifier() and other.isidentifier()) for one, other in zip(left, right))


def children(value: Any) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def values(value: Any, path: Path) -> list[Any]:
    """All that `path` leads to, with MISSING for each branch that ends early. Never empty."""
    if not path:
        return [value]
    picked = [child for key, child in children(value) if picks(path[0], key, child)]
    return [found for child in picked for found in values(child, path[1:])] or [MISSING]


def remove(value: Any, paths: list[Path], keep_emptied: bool = False) -> Any:
    """`value` without what lies at `paths`, and by default without the mappings and lists that this leaves empty."""
    if not paths or not isinstance(value, (dict, list)):
        return value
    kept = {}
    for key, child in children(value):
        below = [path[1:] for path in paths if picks(path[0], key, child)]
        if () not in below:
            rest = remove(child, below, keep_emptied)
            if rest or not child or keep_emptied:
                kept[key] = rest
    return kept if isinstance(value, dict) else list(kept.values())
