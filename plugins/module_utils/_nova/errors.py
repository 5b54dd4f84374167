"""What can go wrong."""

from __future__ import annotations

from collections.abc import Iterable

from .._base import wording
from .._base.errors import Failure


class SpecError(Failure):
    """An extra spec or a host on which Nova would raise, or which is no extra spec or host at all."""


class ConfigError(Failure):
    """Scheduler settings that cannot be deployed. The message has the cause and the remedy."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    return f" {wording.did_you_mean(name, known, cutoff=0.6)}".rstrip()
