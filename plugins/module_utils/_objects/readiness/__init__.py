"""Whether an object is ready: generic checks, then a table by kind, then the usual signs. No I/O."""

from __future__ import annotations

from ..._base.data import Json, dig, group_of
from . import usual
from .built_in import missed_deadline
from .conditions import condition, has, is_behind, why
from .rows import Row
from .table import BY_KIND
from .verdict import READY, State, Verdict, failed, pending
from .wanted import Wanted, WantedCondition, WantedFields

__all__ = [
    "READY",
    "State",
    "Verdict",
    "Wanted",
    "WantedCondition",
    "WantedFields",
    "condition",
    "failed",
    "missed_deadline",
    "pending",
    "readiness",
]


def readiness(body: Json, wanted: Wanted | None = None) -> Verdict:
    """Whether `body` is ready or, given `wanted`, has that instead. FAILED means that waiting will not help."""
    rule = BY_KIND.get((group_of(body), str(body.get("kind"))), usual.judge)
    seen = dig(body, "status", rule.seen if isinstance(rule, Row) else "observedGeneration")
    is_at_rest = isinstance(rule, Row) and any(sign.holds(body) for sign in rule.at_rest)
    is_outdated = is_behind(body, {"observedGeneration": seen}) and not is_at_rest
    if is_outdated and not (wanted and wanted.is_dated_apart(body)):
        return pending(f"its controller has not yet seen generation {body['metadata']['generation']}")
    own = READY if is_at_rest else _halted(body) or rule(body)
    if wanted is None:
        return pending("it is being deleted") if dig(body, "metadata", "deletionTimestamp") else own
    verdict = wanted.judge(body)
    # A Job that is only about to fail still gets its last conditions, which may be what is wanted.
    is_ending = has(body, "FailureTarget") and not has(body, "Failed")
    return own if verdict.state is State.PENDING and own.state is State.FAILED and not is_ending else verdict


def _halted(body: Json) -> Verdict | None:
    for name, verdict in (("Stalled", failed), ("Reconciling", pending)):
        if has(body, name):
            found = condition(body, name)
            return (pending if is_behind(body, found) else verdict)(f"it is {name.lower()} ({why(found)})")
    return None
