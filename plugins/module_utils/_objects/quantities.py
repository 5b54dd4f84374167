"""Kubernetes' quantities, such as 100m and 1.5Gi."""

from __future__ import annotations

import re
from fractions import Fraction

_FACTORS = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}
_QUANTITY = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)([numkMGTPE]|[KMGTPE]i)?")


def quantity(value: object) -> Fraction:
    """The number that a Kubernetes quantity stands for; 0 for none."""
    parts = _QUANTITY.fullmatch(str(value).strip())
    return Fraction(parts[1]) * _FACTORS[parts[2] or ""] if parts else Fraction(0)
