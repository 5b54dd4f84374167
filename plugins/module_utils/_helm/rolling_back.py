"""Take a release back to an earlier revision."""

from __future__ import annotations

from dataclasses import dataclass

from .._base.data import Json, dig, same
from .._base.errors import Failure
from . import complaints, drift, waiting
from .program import Ran, flags
from .records import Release
from .releases import Slot
from .transitions import Transition, carry_out, refuse_if_stuck
from .troubles import Onlooker
from .waiting import Waits


@dataclass(frozen=True)
class Rollback:
    """`switches` are flags of `helm rollback`, by name."""

    revision: int | None
    recovers: bool
    waits: Waits
    switches: Json


def roll_back(slot: Slot, wanted: Rollback) -> Transition:
    latest = slot.revision()
    if latest is None:
        raise Failure(f"There is no release {slot.label}. Check name and release_namespace.")
    if not wanted.recovers:
        refuse_if_stuck(slot, latest)
    goal = _last_good(slot, latest) if wanted.revision is None else slot.revision(wanted.revision)
    if goal is None:
        raise Failure(
            f"The release {slot.label} has no revision {wanted.revision}; its latest is {latest.revision}. "
            f"`helm history {slot.name} --namespace {slot.namespace}` lists those that are kept."
        )
    if latest.status == "deployed" and same(_content(latest), _content(goal)):
        failure = waiting.wait_for(slot, drift.survey(slot, latest), wanted.waits) if wanted.waits.is_on else None
        return Transition(False, latest, Ran(slot.helm.path), failure=failure)
    arguments = slot.arguments(["rollback"], flags(wanted.switches), str(goal.revision))
    before = None if latest.status == "uninstalled" else latest
    if slot.cluster.check_mode:
        slot.helm.check_version(arguments)
        planned = Release({**goal.body, "version": latest.revision + 1, "info": {"status": "pending-rollback"}})
        return Transition(True, planned, Ran(slot.helm.command(arguments)), before, goal)
    # A rollback that gets SIGTERM stays pending, so it is never ended early.
    onlooker = Onlooker(slot, latest.revision + 1, wanted.waits)
    done = carry_out(slot, arguments, onlooker, latest, "roll back")
    if not done.failure:
        done.before, done.after = before, done.latest
    return done


def _content(release: Release) -> list[object]:
    return [release.manifest, release.values, release.chart, [hook.get("manifest") for hook in release.hooks]]


def _last_good(slot: Slot, latest: Release) -> Release:
    """helm also marks a failed or interrupted revision as superseded, when it goes on from there."""
    for release in slot.earlier(latest):
        is_whole = not complaints.is_unfinished(str(dig(release.body, "info", "description")))
        if release.status in ("deployed", "superseded") and is_whole:
            return release
    raise Failure(
        f"The release {slot.label} has no good revision before {latest.revision}. "
        "Name one in revision, or remove the release with the helm module and state=absent."
    )
