"""Sit out a restart of the API server, which can take longer than any count of tries."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator

from .._base.errors import Failure
from . import retries
from .errors import ApiError, Interrupted

# A server that has just begun to listen answers 403 to all whom RBAC authorizes, until it has read their roles.
_SECONDS_TO_READ_ROLES = 10


class Outages:
    """What one task knows of its server being down."""

    def __init__(self) -> None:
        self._last_refused = -math.inf
        self._deadline = -math.inf

    @contextlib.contextmanager
    def outlasted_until(self, deadline: float | None) -> Iterator[None]:
        """For the later rounds of a wait: a fault that may pass is tried again until `deadline`, by time.monotonic."""
        outer = self._deadline
        self._deadline = outer if deadline is None else max(outer, deadline)
        try:
            yield
        finally:
            self._deadline = outer

    def is_outlasted(self, error: Failure, repeatable: bool) -> bool:
        is_safe = repeatable or not retries.may_have_acted(error)
        return is_safe and retries.is_passing(error) and time.monotonic() < self._deadline

    def note(self, error: Failure) -> None:
        if isinstance(error, Interrupted) and not error.sent:
            self._last_refused = time.monotonic()

    def may_be_starting(self, error: Failure) -> bool:
        is_forbidden = isinstance(error, ApiError) and error.status == 403
        return is_forbidden and time.monotonic() - self._last_refused < _SECONDS_TO_READ_ROLES
