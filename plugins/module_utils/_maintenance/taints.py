"""Add and remove a node's taints. As in kubectl, a key and an effect together tell one taint from another."""

from __future__ import annotations

from .._base.data import Json
from .._base.errors import Failure

EFFECTS = ("NoSchedule", "NoExecute", "PreferNoSchedule")


def text_of(taint: Json) -> str:
    return f"{taint['key']}{'=' + taint['value'] if taint.get('value') else ''}:{taint.get('effect')}"


def check(given: list[Json], adding: bool) -> None:
    values: dict[tuple[str, str], str] = {}
    for taint in given:
        if not taint.get("key"):
            raise Failure("Each of taints needs a key.")
        if adding and not taint.get("effect"):
            raise Failure(f'The taint "{taint["key"]}" needs an effect: {", ".join(EFFECTS)}.')
        if adding and values.setdefault(_identity(taint), _value(taint)) != _value(taint):
            raise Failure(f'taints gives "{taint["key"]}" with the effect {taint["effect"]} two values. Keep one.')


def added(live: list[Json], given: list[Json], replace: bool) -> list[Json]:
    """A taint that is already right keeps its place and its timeAdded, from which tolerations count their seconds."""
    wanted = {_identity(taint): taint for taint in given}
    result = []
    for old in live:
        if new := wanted.pop(_identity(old), None):
            result.append(old if _value(old) == _value(new) else new)
        elif not replace:
            result.append(old)
    return result + list(wanted.values())


def removed(live: list[Json], given: list[Json]) -> list[Json]:
    """A taint without an effect stands for all of its key. The value plays no part."""
    return [
        old
        for old in live
        if not any(old["key"] == one["key"] and one.get("effect") in (None, old["effect"]) for one in given)
    ]


def _identity(taint: Json) -> tuple[str, str]:
    return taint["key"], taint["effect"]


def _value(taint: Json) -> str:
    return taint.get("value") or ""
