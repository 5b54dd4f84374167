"""Roll back after a failure, and say how that went."""

from __future__ import annotations

from typing import Callable

from ..._base.errors import Failure
from ..findings import SchedulerError

# A short timeout must not make a good rollback look failed.
LEAST_ROLLBACK_SECONDS = 120


def undone(cause: list[str], roll_back: Callable[[int], str], timeout: int) -> SchedulerError:
    try:
        outcome = f"It was rolled back. {roll_back(max(timeout, LEAST_ROLLBACK_SECONDS))}"
    except Failure as failure:
        outcome = (
            f"THE ROLLBACK FAILED TOO. {failure.message}\n"
            "The record of the old state is kept. Remove the cause and run again."
        )
    return SchedulerError("\n".join(["The scheduler's rollout failed.", *cause, outcome]))
