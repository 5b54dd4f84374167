"""What installing, upgrading, rolling back and uninstalling share: their settings, their result, and running helm for them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._base.data import dig
from .._base.errors import Failure
from .._operations.changes import Change
from . import complaints
from .program import HelmFailed, Ran
from .records import Release
from .releases import Slot
from .troubles import Onlooker

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_PART = re.compile(rf"([0-9]+\.?[0-9]*|\.[0-9]+)({'|'.join(_UNITS)})")
_DURATION = re.compile(f"({_PART.pattern})+")


@dataclass
class Transition:
    """`before` and `after` hold the objects for a diff. `latest` is the release as the task leaves it.

    `changed` is about helm's work. `crds` and `repairs` are what the task wrote itself.
    """

    changed: bool
    latest: Release | None
    ran: Ran
    before: Release | None = None
    after: Release | None = None
    failure: Failure | None = None
    crds: Sequence[Change] = ()
    repairs: Sequence[Change] = ()


def duration(text: str | None) -> str | None:
    """A duration for helm. A bare number is seconds."""
    if not text:
        return None
    compact = text.replace(" ", "")
    for candidate in (compact, f"{compact}s"):
        if _DURATION.fullmatch(candidate):
            return candidate
    raise Failure(f'The timeout "{text}" is not a duration. Write it like 90s, 5m or 1h30m.')


def seconds(checked: str | None) -> float:
    """Of what `duration` gave."""
    return sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(checked or "5m"))


def refuse_if_stuck(slot: Slot, release: Release | None) -> None:
    if not (release and (release.status.startswith("pending") or release.status == "uninstalling")):
        return
    if release.status == "uninstalling" or release.revision == 1:
        way_out = "remove it with the helm module and state=absent"
    else:
        way_out = "free it with helm_rollback and recover=true"
    since = dig(release.body, "info", "deleted" if release.status == "uninstalling" else "last_deployed")
    raise Failure(
        f"The release {slot.label} is {release.status} at revision {release.revision}, since {since}. Either another "
        "helm is still working on it, or one was stopped before it had finished. Wait for the other one. If there is "
        f"none, {way_out}."
    )


def carry_out(
    slot: Slot, arguments: Sequence[str], onlooker: Onlooker, latest: Release | None, verb: str
) -> Transition:
    """Run helm. A failure comes back in the change, with what helm was stuck on and whether it left a trace."""
    if onlooker.waits.is_on and slot.cluster.client.is_behind_an_operator and slot.helm.is_4:
        arguments = [*arguments, "--wait=legacy"]  # Its own way lists by pages, and that proxy's have no end.
    try:
        with onlooker.watching():
            ran = slot.run(arguments, onlooker.on_start)
    except HelmFailed as error:
        error.message = "\n".join([*onlooker.report(error.said), error.message])
        error.within(f"Failed to {verb} the release {slot.label}")
        error.details = slot.cluster.redactor.scrub(error.details)
        try:
            now = slot.revision()
        except Failure:
            return Transition(False, None, Ran(), failure=error.in_doubt())
        moved = (now and (now.revision, now.status)) != (latest and (latest.revision, latest.status))
        return Transition(moved or complaints.was_undone(error.said), now, Ran(), failure=error)
    return Transition(True, slot.revision(), ran)
