"""What the checks report, and the one error that this package raises."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._base.errors import Failure

Config = dict[str, Any]

ERROR, WARNING = "error", "warning"
# The rule of everything that kube-scheduler itself will not load.
REFUSED = "refused"


class SchedulerError(Failure):
    """Its text gives the cause and the remedy."""


@dataclass(frozen=True)
class Finding:
    severity: str
    rule: str
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


def refused(path: str, message: str) -> Finding:
    return Finding(ERROR, REFUSED, path, message)
