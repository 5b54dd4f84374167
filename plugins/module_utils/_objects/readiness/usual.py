"""The rule for a kind that has no row. Nothing here ends a wait, since only its controller knows what can heal."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._base.data import Json, dig
from .conditions import condition, items, stated
from .rows import Condition, Field, Row, Sign, Within
from .verdict import PRESUMED, READY, Verdict, pending

# The first of these conditions that an object has must be true. A column of that name promises one.
CONDITIONS = ("Ready", "Available", "Healthy", "Programmed", "Established", "Succeeded", "Reconciled")
# These fields of a status often have its state in a word. A column of that name promises a status.
SUMMARIES = ("phase", "state", "status", "health")

_BAD_WORD = re.compile(
    r".*(failed|failure|error)|degraded|invalid|unhealthy|notready|red"
    r"|pending|inprogress|progressing|reconciling|applyingchanges|scaling(up|down)?"
    r"|creating|initiali[sz]ing|provisioning|deploying|installing|(re)?starting|updating|upgrading"
)
_BAD_IF_TRUE = re.compile(r"Degraded|Failed|Failure|NotReady|Invalid(Spec)?|(?!No[A-Z]).*Error")
# Not every Available, since UpdateAvailable is false on a healthy object.
_BAD_IF_FALSE = re.compile(
    r"(?!.*Not[A-Z]).*(Ready|Healthy|Synced|Synchronized)|Accepted|Deployed|Valid|ReconcileSuccess"
)
# Crossplane leaves Ready true when it cannot carry out a change.
_UNSYNCED = Condition("Synced", "False", ("ReconcileError",))
_TROUBLES: tuple[Sign, ...] = (
    Condition("Progressing", "False", ("ProgressDeadlineExceeded",)),
    *(Field(f"status.{name}", (False,)) for name in ("ready", "healthy")),
    # The policies of the Gateway API.
    *(Within("ancestors", Condition(name, "False")) for name in ("Accepted", "ResolvedRefs")),
)


def judge(body: Json) -> Verdict:
    name = next((name for name in CONDITIONS if condition(body, name)), None)
    if name == "Ready":
        return Row((Condition(name),), held=(_UNSYNCED,))(body)
    verdict = Row((Condition(name),) if name else (), held=tuple(_troubles(body, is_decided=bool(name))))(body)
    if verdict != READY or name:
        return verdict
    ready, total = (dig(body, "status", key) for key in ("readyReplicas", "replicas"))
    if isinstance(ready, int) and isinstance(total, int) and ready < total:
        return pending(f"{ready} of {total} replicas are ready")
    # Only this message tells the Running of an Ansible operator from that of a healthy object.
    is_reconciling = condition(body, "Running").get("message") == "Running reconciliation"
    return pending(stated(body, "Running")) if is_reconciling and Condition("Running").holds(body) else PRESUMED


def against_column(column: Json, cell: object, body: Json) -> str | None:
    """Why a column of kubectl's table, named as one of CONDITIONS or SUMMARIES, holds the object back."""
    name = column["name"]
    is_condition = name.capitalize() in CONDITIONS
    # A count of none is often left out of a status, and so is a summary that has nothing to say.
    if cell is None and (not body.get("status") or (is_condition and column.get("type") != "integer")):
        return f"its {name} column is still empty"
    part = re.fullmatch("([0-9]+)/([0-9]+)", str(cell))
    is_unmet = str(cell).lower() in ("false", "unknown") or (part and int(part[1]) < int(part[2]))
    return f"its {name} column is {cell}" if is_condition and is_unmet else None


def _troubles(body: Json, is_decided: bool) -> Iterator[Sign]:
    """Once one of CONDITIONS speaks for the whole, those about its parts do not count."""
    yield from _TROUBLES
    for key in SUMMARIES:
        word = dig(body, "status", key)
        if isinstance(word, str) and _BAD_WORD.fullmatch(re.sub("[ _-]", "", word.lower())):
            yield Field(f"status.{key}")
    for name in dict.fromkeys(str(one.get("type")) for one in items(body, "status", "conditions")):
        if _BAD_IF_TRUE.fullmatch(name):
            yield Condition(name)
        elif not is_decided and _BAD_IF_FALSE.fullmatch(name):
            yield Condition(name, "False")
