"""How a request can fail."""

from __future__ import annotations

import http.client

from .._base.data import Json
from .._base.errors import Failure


class ApiError(Failure):
    """The API server answered with an error. `body` is its Status object, or empty."""

    def __init__(self, message: str, status: int, body: Json | None = None, retry_after: float | None = None) -> None:
        super().__init__(message, status=status, reason=http.client.responses.get(status, ""))
        self.status = status
        self.body = body or {}
        self.retry_after = retry_after


class Unreachable(Failure):
    """No API server answered, so the next request would fare no better."""


class Interrupted(Unreachable):
    """The connection was refused or broke; a later try may work."""

    def __init__(self, message: str, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


class TimedOut(Unreachable):
    """The server did not answer within request_timeout."""


class Abandoned(Unreachable):
    """The playbook that ran this task was killed."""
