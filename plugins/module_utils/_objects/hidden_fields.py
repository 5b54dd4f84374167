"""Leave fields out of the objects that a task returns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._base.data import LAST_APPLIED, dig
from . import paths
from .manifests import as_stored, last_applied
from .paths import Path

_RECORD: Path = ("metadata", "annotations", LAST_APPLIED)


def parse(fields: Iterable[str] | None) -> list[Path]:
    return [paths.parse(field, "hidden_fields") for field in fields or ()]


def hide(value: Any, hidden: list[Path]) -> Any:
    """`value` without the fields at `hidden`, and without a last-applied annotation that repeats one of them."""
    if hidden and dig(value, *_RECORD):
        recorded = last_applied(value)
        if not recorded or any(paths.remove(one, hidden) != one for one in (recorded, as_stored(recorded))):
            hidden = [*hidden, _RECORD]
    return paths.remove(value, hidden)
