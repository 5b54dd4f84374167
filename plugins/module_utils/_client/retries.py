"""When a failed request is tried again, and how soon."""

from __future__ import annotations

import random

from .._base.errors import Failure
from . import refusals
from .errors import ApiError, Interrupted, TimedOut

TRIES_WHEN_ASKED_TO_WAIT = 10
TRIES_AFTER_A_FAULT = 6
# A server that has answered and now refuses connections is restarting; one that never answered is likely not there.
TRIES_WHILE_RESTARTING = 10
TRIES_AT_FIRST_CONTACT = 2


def back_off(tries_made: int) -> float:
    return min(0.1 * 2.0 ** min(tries_made - 1, 10), 5.0) * random.uniform(0.5, 1.0)


def asks_to_wait(error: Failure) -> bool:
    """The server turned the request away without acting on it."""
    return isinstance(error, ApiError) and (
        error.status == 429 or (error.status == 503 and error.retry_after is not None)
    )


def may_have_acted(error: Failure) -> bool:
    if isinstance(error, ApiError):
        return error.status >= 500 and not asks_to_wait(error) and not refusals.blames_the_request(error)
    return isinstance(error, TimedOut) or (isinstance(error, Interrupted) and error.sent)


def is_passing(error: Failure) -> bool:
    """Whether the same request may well succeed later."""
    return isinstance(error, Interrupted) or asks_to_wait(error) or may_have_acted(error)


def allowed_tries(error: Failure, repeatable: bool, has_answered: bool) -> int:
    if asks_to_wait(error):
        return TRIES_WHEN_ASKED_TO_WAIT
    if isinstance(error, Interrupted) and not error.sent:
        return TRIES_WHILE_RESTARTING if has_answered else TRIES_AT_FIRST_CONTACT
    # A timeout is not tried again: request_timeout is how long the task's author is willing to wait.
    return TRIES_AFTER_A_FAULT if repeatable and may_have_acted(error) and not isinstance(error, TimedOut) else 1


def pause(error: Failure, tries_made: int) -> float:
    if isinstance(error, ApiError) and error.retry_after is not None:
        return error.retry_after + back_off(1)
    return back_off(tries_made)
