"""What is said of an object that is waited for."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field


class State(enum.Enum):
    READY = "ready"
    PENDING = "pending"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str = ""
    # Nothing in the object speaks against it, but a look beside the object may.
    is_presumed: bool = field(default=False, compare=False)


READY = Verdict(State.READY)
PRESUMED = Verdict(State.READY, is_presumed=True)


def pending(message: str) -> Verdict:
    return Verdict(State.PENDING, message)


def failed(message: str) -> Verdict:
    return Verdict(State.FAILED, message)
