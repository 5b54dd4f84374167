"""What can go wrong, and how to suggest the name that was meant."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class SpecError(ValueError):
    """An extra spec or a host on which Nova would raise, or which is no extra spec or host at all."""


class ConfigError(ValueError):
    """Scheduler settings that cannot be deployed. The message has the cause and the remedy."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    found = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[found[0]] if found else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    found = nearest(name, known)
    return f" Did you mean {found}?" if found else ""
