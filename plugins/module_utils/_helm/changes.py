"""What installing, upgrading and uninstalling share: their settings, their result, and running helm for them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._base.errors import Failure
from . import complaints
from .program import HelmFailed, Ran
from .records import Release
from .releases import Slot
from .troubles import Onlooker

_DURATION = re.compile(r"(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+")


@dataclass
class Change:
    """`before` and `after` hold the objects for a diff. `latest` is the release as the task leaves it."""

    changed: bool
    latest: Release | None
    ran: Ran
    before: Release | None = None
    after: Release | None = None
    failure: Failure | None = None


def duration(text: str | None) -> str | None:
    """A duration for helm. A bare number is seconds."""
    if not text:
        return None
    compact = text.replace(" ", "")
    for candidate in (compact, f"{compact}s"):
        if _DURATION.fullmatch(candidate):
            return candidate
    raise Failure(f'The timeout "{text}" is not a duration. Write it like 90s, 5m or 1h30m.')


def carry_out(slot: Slot, arguments: Sequence[str], onlooker: Onlooker, latest: Release | None, verb: str) -> Change:
    """Run helm. A failure comes back in the change, with what helm was stuck on and whether it left a trace."""
    try:
        with onlooker.watching():
            ran = slot.run(arguments)
    except HelmFailed as error:
        error.message = "\n".join([error.message, *onlooker.report(error.said)])
        error.within(f"Failed to {verb} the release {slot.label}")
        error.details = slot.cluster.redactor.scrub(error.details)
        try:
            now = slot.revision()
        except Failure:
            return Change(False, None, Ran(), failure=error.in_doubt())
        moved = (now and (now.revision, now.status)) != (latest and (latest.revision, latest.status))
        return Change(moved or complaints.was_undone(error.said), now, Ran(), failure=error)
    return Change(True, slot.revision(), ran)
