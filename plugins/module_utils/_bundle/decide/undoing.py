"""Plan the way back after a failed release, from what it changed and what is there now. It never deletes data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import dig
from ..._objects import kinds, readiness, references
from ..._objects.kinds import Stage
from ..._operations.changes import Action, Change
from ..plan import AwaitReady, FreeClaims, HoldClaims, Phase, Plan, Restore, Schedule, Step
from ..settings import Settings
from ..snapshot import Member, Recorded
from . import jobs, markers, order, sparing
from .markers import Occasion


def decide_undo(touched: Sequence[tuple[Change, Member]], recorded: Recorded, settings: Settings) -> Plan:
    """Each change comes with its object as it is now."""
    careful = replace(settings, allow_destroy=(), is_removal=True)
    steps = sparing.with_rescues([_step(change, member, careful) for change, member in touched], careful)
    everyone = [step.member for step in steps]
    restores = order.in_stages([step for step in steps if step.action is Action.REVERTED], everyone)
    deletes = tuple(step for step in steps if step.action is Action.DELETED)
    # A webhook of the failed release may be what refuses writes.
    hooks = [step for step in deletes if step.member.target.traits.stage is Stage.ADMISSION]
    phases: list[Phase] = [*order.of_deletes(hooks, waits=False), Restore(restores.pop(Stage.ADMISSION))]
    phases += [Restore(part) for part in restores.values()]
    phases += [
        HoldClaims(deletes),
        *order.of_deletes([one for one in deletes if one not in hooks], waits=True),
        FreeClaims(deletes),
    ]
    were_ready = [
        one
        for one in steps
        if one.action is Action.REVERTED and readiness.readiness(one.after or {}) == readiness.READY
    ]
    staying = [step.place for step in steps if step.action is Action.KEPT]
    final_scope = recorded.scope | settings.bundle.scope_of(staying)
    in_vain = jobs.keys_of(_done_in_vain(everyone, [step.member for step in deletes]))
    return Plan(
        tuple(steps),
        Schedule((*phases, AwaitReady(tuple(were_ready)))),
        final_scope=final_scope,
        finished_jobs={key: digest for key, digest in recorded.jobs.items() if key not in in_vain},
    )


def _done_in_vain(written: Sequence[Member], removed: Sequence[Member]) -> list[Member]:
    """Those that came after a workload or custom object that goes, as a migration comes after its database."""

    def wave_of(member: Member) -> markers.Wave:
        return markers.wave(member.target.body) or markers.ORDINARY

    worked_on = [
        wave_of(one)
        for one in removed
        if one.target.traits.stage >= Stage.CUSTOM
        or (references.pod_of(one.target.body) and not jobs.runs_to_an_end(one.target))
    ]
    return [one for one in written if wave_of(one) > min(worked_on)] if worked_on else []


def _step(change: Change, member: Member, settings: Settings) -> Step:
    before, now, traits = change.before, member.live, member.target.traits
    if now is None and before is None:
        return Step(member, Action.UNCHANGED)
    is_the_same_object = dig(before, "metadata", "uid") == dig(now, "metadata", "uid")
    if (traits.holds_data or member.kind == kinds.VOLUME) and not (member.nature == kinds.NAMESPACE and before):
        reason = "going back could destroy data"
    elif change.action is Action.DELETED:
        reason = "it went with its CRD"
    elif jobs.runs_to_an_end(member.target) and not is_the_same_object and (before or jobs.would_run_again(member)):
        reason = "a Job would run again"
    elif now and not is_the_same_object and (reason_to_stay := _protection(member, settings)):
        reason = reason_to_stay
    elif before:
        return Step(member, Action.REVERTED, before, undoes=change)
    else:
        return Step(member, Action.DELETED)
    return Step(member, Action.KEPT, reason=reason)


def _protection(member: Member, settings: Settings) -> str | None:
    if not settings.bundle.owns(member.live or {}):
        return "it is not the bundle's"
    if marker := markers.keep_marker(member.live, Occasion.RECREATION):
        return f"it is marked {marker}"
    return "keep_kinds lists its kind" if settings.spares(member.target.resource) else None
