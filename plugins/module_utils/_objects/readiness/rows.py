"""The words in which the table says when a kind is ready."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

from ..._base.data import Json, dig
from .. import paths
from .conditions import condition, is_behind, stated
from .verdict import READY, Verdict, failed, pending


@dataclass(frozen=True)
class Condition:
    type: str
    status: str = "True"
    # With none, any reason will do.
    reasons: tuple[str, ...] = ()

    def holds(self, body: Json) -> bool:
        found = condition(body, self.type)
        has_reason = not self.reasons or found.get("reason") in self.reasons
        return str(found.get("status")) == self.status and has_reason and not is_behind(body, found)

    def describe(self, body: Json) -> str:
        return stated(body, self.type)


@dataclass(frozen=True)
class Field:
    """With no `values` it only has to be set. A `message` beside it explains it."""

    path: str
    values: tuple[object, ...] = ()

    def holds(self, body: Json) -> bool:
        found = dig(body, *self.path.split("."))
        return found in self.values if self.values else bool(found)

    def describe(self, body: Json) -> str:
        *holder, name = self.path.split(".")
        found, message = dig(body, *holder, name), dig(body, *holder, "message")
        said = f"{self.path} is {'not set' if found is None else paths.as_text(found)}"
        return f"{said} ({message})" if message else said


Sign = Union[Condition, Field]


@dataclass(frozen=True)
class Row:
    # All of these must hold.
    ready: tuple[Sign, ...]
    # Any of these holds it back, though that may pass.
    held: tuple[Sign, ...] = ()
    # Any of these ends the wait.
    failed: tuple[Sign, ...] = ()
    # With any of these there is nothing to wait for.
    at_rest: tuple[Sign, ...] = ()
    # A list in the status whose items have the conditions, and must all be ready.
    for_each: str | None = None
    # The field of the status that has the generation which its controller has seen.
    seen: str = "observedGeneration"

    def __call__(self, body: Json) -> Verdict:
        if not self.for_each:
            return self._judge(body)
        verdicts = [self._judge({**body, "status": one}) for one in dig(body, "status", self.for_each) or []]
        if not verdicts:
            return pending(f"no controller has written status.{self.for_each}")
        return next((one for one in verdicts if one != READY), READY)

    def _judge(self, body: Json) -> Verdict:
        if any(sign.holds(body) for sign in self.at_rest):
            return READY
        for signs, verdict in ((self.failed, failed), (self.held, pending)):
            if found := [sign.describe(body) for sign in signs if sign.holds(body)]:
                return verdict("; ".join(found))
        missing = [sign.describe(body) for sign in self.ready if not sign.holds(body)]
        return pending("; ".join(missing)) if missing else READY
