"""What the checks report, and the one error that this package raises."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Config = dict[str, Any]

ERROR, WARNING = "error", "warning"
# The rule of everything that kube-scheduler itself will not load.
REFUSED = "refused"


class SchedulerError(Exception):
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


def nearest(name: str, names: Iterable[str], otherwise: str) -> str:
    """A remedy that names the closest of `names`."""
    by_lower_case = {known.lower(): known for known in names}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"Did you mean {by_lower_case[matches[0]]}?" if matches else otherwise
