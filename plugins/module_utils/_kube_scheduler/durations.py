"""Go's durations, such as `1m30s`."""

from __future__ import annotations

import re
from decimal import Decimal

_UNITS = {
    "ns": "1e-9",
    "us": "1e-6",
    "\u00b5s": "1e-6",
    "\u03bcs": "1e-6",
    "ms": "1e-3",
    "s": "1",
    "m": "60",
    "h": "3600",
}
_PART = rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_UNITS)})"
PATTERN = rf"^[-+]?(?:0|(?:{_PART})+)\Z"


def seconds(duration: str) -> Decimal:
    total = sum((Decimal(number) * Decimal(_UNITS[unit]) for number, unit in re.findall(_PART, duration)), Decimal())
    return -total if duration.startswith("-") else total


def in_seconds(duration: str) -> str:
    """One spelling for equal durations."""
    return f"{seconds(duration).normalize():f}s"
