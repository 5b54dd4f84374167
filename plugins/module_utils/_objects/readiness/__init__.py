"""Whether an object is ready: generic checks, then a table by kind, then the usual conditions. No I/O."""

from __future__ import annotations

from ..._base.data import Json, dig, group_of
from .built_in import missed_deadline
from .conditions import condition, has, is_behind, why
from .rows import Condition, Row
from .table import BY_KIND, USUAL_CONDITIONS, USUAL_TROUBLES
from .verdict import PRESUMED, READY, State, Verdict, failed, pending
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
    rule = BY_KIND.get((group_of(body), str(body.get("kind"))), _by_the_usual_conditions)
    seen = dig(body, "status", rule.seen if isinstance(rule, Row) else "observedGeneration")
    is_at_rest = isinstance(rule, Row) and any(sign.holds(body) for sign in rule.at_rest)
    # Flux gives a new object -1, and leaves it so on one that it does not reconcile.
    is_outdated = is_behind(body, {"observedGeneration": seen}) and not (is_at_rest and seen == -1)
    if is_outdated and not (wanted and wanted.is_dated_apart(body)):
        return pending(f"its controller has not yet seen generation {body['metadata']['generation']}")
    if wanted is None:
        return (
            pending("it is being deleted")
            if dig(body, "metadata", "deletionTimestamp")
            else _halted(body) or rule(body)
        )
    verdict = wanted.judge(body)
    # A Job that is only about to fail still gets its last conditions, which may be what is wanted.
    is_ending = has(body, "FailureTarget") and not has(body, "Failed")
    if verdict.state is State.PENDING and not is_ending and (own := _halted(body) or rule(body)).state is State.FAILED:
        return own
    return verdict


def _halted(body: Json) -> Verdict | None:
    for name, verdict in (("Stalled", failed), ("Reconciling", pending)):
        if has(body, name):
            found = condition(body, name)
            return (pending if is_behind(body, found) else verdict)(f"it is {name.lower()} ({why(found)})")
    return None


def _by_the_usual_conditions(body: Json) -> Verdict:
    name = next((name for name in USUAL_CONDITIONS if condition(body, name)), None)
    verdict = Row((Condition(name),) if name else (), held=() if name == "Ready" else USUAL_TROUBLES)(body)
    return PRESUMED if verdict == READY and not name else verdict
