"""The words in which the table says when a kind is ready."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Union

from ..._base.data import Json, dig, same
from .. import paths
from .conditions import condition, has, is_behind, items, stated
from .verdict import READY, Verdict, failed, pending


@dataclass(frozen=True)
class Condition:
    type: str
    # None is for a condition that has no status, and counts by being there.
    status: str | None = "True"
    # With none, any reason will do.
    reasons: tuple[str, ...] = ()

    def holds(self, body: Json) -> bool:
        found = condition(body, self.type)
        has_reason = not self.reasons or found.get("reason") in self.reasons
        has_status = bool(found) if self.status is None else has(body, self.type, self.status)
        return has_status and has_reason and not is_behind(body, found)

    def describe(self, body: Json) -> str:
        return stated(body, self.type)


@dataclass(frozen=True)
class Field:
    """With no `values` it only has to be set. A `message` beside it explains it."""

    path: str
    values: tuple[object, ...] = ()

    def holds(self, body: Json) -> bool:
        found = dig(body, *self.path.split("."))
        return any(same(found, value) for value in self.values) if self.values else bool(found)

    def describe(self, body: Json) -> str:
        *holder, name = self.path.split(".")
        found, message = dig(body, *holder, name), dig(body, *holder, "message")
        said = f"{self.path} is {'not set' if found is None else paths.as_text(found)}"
        return f"{said} ({message})" if message else said


@dataclass(frozen=True)
class Within:
    """Some item of a list in the status has the condition."""

    key: str
    sign: Condition

    def holds(self, body: Json) -> bool:
        return bool(self.describe(body))

    def describe(self, body: Json) -> str:
        parts = [(one.get("name"), {**body, "status": one}) for one in items(body, "status", self.key)]
        return "; ".join(
            f"{self.key}{f' {name}' if name else ''}: {self.sign.describe(one)}"
            for name, one in parts
            if self.sign.holds(one)
        )


@dataclass(frozen=True)
class Lags:
    """A field has another value than the one that is asked for at `wanted`."""

    path: str
    wanted: tuple[str, ...]

    def holds(self, body: Json) -> bool:
        found, wanted = dig(body, *self.path.split(".")), dig(body, *self.wanted)
        return bool(found and wanted and found != wanted)

    def describe(self, body: Json) -> str:
        return f"{Field(self.path).describe(body)}, not yet {dig(body, *self.wanted)}"


@dataclass(frozen=True)
class When:
    holds: Callable[[Json], bool]
    said: str = ""

    def describe(self, body: Json) -> str:
        return self.said


Sign = Union[Condition, Field, Within, Lags, When]


@dataclass(frozen=True)
class Row:
    # All of these must hold.
    ready: tuple[Sign, ...]
    # Any of these holds it back, though that may pass.
    held: tuple[Sign, ...] = ()
    # Any of these ends the wait.
    failed: tuple[Sign, ...] = ()
    # With any of these its controller tries again after a failure.
    healing: tuple[Sign, ...] = ()
    # With any of these there is nothing to wait for, and its controller may write no new status.
    at_rest: tuple[Sign, ...] = ()
    # The field of the status that has the generation which its controller has seen.
    seen: str = "observedGeneration"

    def __call__(self, body: Json) -> Verdict:
        is_healing = any(sign.holds(body) for sign in self.healing)
        for signs, verdict in ((self.failed, pending if is_healing else failed), (self.held, pending)):
            if found := [sign.describe(body) for sign in signs if sign.holds(body)]:
                return verdict("; ".join(found))
        missing = [sign.describe(body) for sign in self.ready if not sign.holds(body)]
        return pending("; ".join(missing)) if missing else READY
