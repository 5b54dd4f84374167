"""Decide: a pure function from a snapshot to a plan."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..._base.wording import some
from ..._client import refusals
from ..._objects import kinds
from ..._objects.manifests import is_going
from ..._operations.changes import Action
from ..._operations.cluster import assumption
from ..applyset import Scope
from ..plan import (
    AwaitGone,
    AwaitReady,
    Delete,
    FreeClaims,
    HoldClaims,
    LookAgain,
    Phase,
    Plan,
    Release,
    Schedule,
    Step,
    Steps,
    Write,
    remade_crds,
)
from ..settings import Settings
from ..snapshot import Question, Snapshot, Standing
from . import handlers, hooks, jobs, order, sparing, verdicts, waves


def decide(snapshot: Snapshot, settings: Settings) -> Plan:
    steps = steps_of(snapshot, settings)
    listed, leftovers = steps[: len(snapshot.listed)], steps[len(snapshot.listed) :]
    plan = (
        _removal(snapshot, settings, leftovers)
        if settings.is_removal
        else _release(snapshot, settings, listed, leftovers)
    )
    problems = (*snapshot.problems, *plan.problems, *(one for step in plan.steps for one in step.problems))
    return replace(plan, problems=problems)


def steps_of(snapshot: Snapshot, settings: Settings) -> list[Step]:
    """What each listed object and each leftover needs, before there is an order."""
    listed = verdicts.judge_all(snapshot.listed, settings)
    # A volume that is deleted under its claim neither goes nor comes back.
    held = sparing.held_volumes([step for step in listed if step.deletes])
    listed = [_under_a_claim(step, held[step]) if step in held else step for step in listed]
    return sparing.with_rescues([*listed, *sparing.fates(snapshot, settings, listed)], settings)


def _under_a_claim(step: Step, claim: str) -> Step:
    cause = (
        f"it changes an immutable field, and cannot be recreated while the claim {claim} is bound to it. "
        "Delete the claim first, or give the new volume another name."
    )
    return replace(step, problems=(step.member.problem(cause),))


def _scope(settings: Settings, steps: Iterable[Step]) -> Scope:
    return settings.bundle.scope_of(step.place for step in steps)


def _leaving(snapshot: Snapshot, steps: Iterable[Step]) -> Steps:
    """Those to delete, and those that are being deleted already."""
    return tuple(step for step in steps if step.action is not Action.KEPT and step.place not in snapshot.settled)


def _volumes(steps: Iterable[Step]) -> Steps:
    return tuple(step for step in steps if step.member.kind == kinds.VOLUME and step.action is not Action.KEPT)


def _release(snapshot: Snapshot, settings: Settings, listed: Sequence[Step], leftovers: Sequence[Step]) -> Plan:
    members, record, lookalikes = snapshot.wanted, snapshot.record, sparing.lookalikes(snapshot)
    found = handlers.find(members) if settings.wait else []
    listed = verdicts.weigh_doubts(listed, {member for handler in found for member in handler.waiting})
    wanted = [step for step in listed if step.member.standing not in (Standing.IGNORED, Standing.UNUSABLE)]
    home = tuple(step for step in wanted if sparing.is_home(step.member, settings))
    lacks_a_home = snapshot.home is None and not home
    finished = jobs.noted(
        jobs.on_record(snapshot),
        [one.forecast for one in wanted if not one.needs_write],
        counts_a_start=not settings.wait,
    )
    dropped = frozenset(finished.keys() - jobs.keys_of(members) if settings.prune else ())
    unavailable = snapshot.unavailable - {kinds.defined_by(step.member.live) for step in leftovers if step.deletes}
    final_scope = _scope(settings, [*wanted, *(one for one in leftovers if one.action is Action.KEPT), *lookalikes])
    final_scope |= Scope(unavailable, record.scope.namespaces) if unavailable else Scope()
    # A Job that is still running must be noted when it ends.
    has_work = any(step.needs_write for step in [*wanted, *leftovers]) or jobs.any_unnoted(finished, members)
    is_outdated = record.holder or dropped or finished != record.jobs or final_scope != record.scope
    resolved = [step for step in wanted if step.member.standing is not Standing.DEFERRED]
    founding = tuple(step for step in home if step.action is Action.CREATED)
    return Plan(
        steps=(*listed, *leftovers, *lookalikes),
        schedule=_schedule(snapshot, settings, wanted, leftovers, found),
        problems=verdicts.missing_namespace(settings.bundle.namespace, settings) if lacks_a_home else (),
        warnings=tuple(_warnings(snapshot, settings, wanted, lacks_a_home)),
        prelude=(Write(founding),) if founding else (),
        working_scope=_scope(settings, [*resolved, *leftovers]) if has_work or is_outdated else None,
        final_scope=final_scope,
        finished_jobs=finished,
        dropped_jobs=dropped,
        unavailable=unavailable,
    )


def _schedule(
    snapshot: Snapshot,
    settings: Settings,
    wanted: Sequence[Step],
    leftovers: Sequence[Step],
    found: Sequence[handlers.Handler],
) -> Schedule:
    leaving = _leaving(snapshot, leftovers)
    if snapshot.answers is Question.LEFTOVERS:
        last = [AwaitGone(_volumes(leaving))] if settings.wait else []
        return Schedule((HoldClaims(leaving), *order.of_deletes(leaving, settings.wait), FreeClaims(leaving), *last))
    remade = remade_crds(wanted)
    swept = tuple(step for step in leaving if step.member.crd_name in remade)
    due = {step.member for step in wanted if step.needs_write and step.place not in snapshot.settled}
    writes = order.of_writes(wanted, waves.split(hooks.waves_asked(snapshot)), due, found)
    phases = (*([Delete(swept)] if swept else []), *writes.phases)
    if writes.then:
        return Schedule(phases, writes.then)
    phases += (AwaitReady(tuple(wanted)),) if settings.wait else ()
    return Schedule(phases, LookAgain(Question.LEFTOVERS) if leaving else None)


def _warnings(snapshot: Snapshot, settings: Settings, wanted: Sequence[Step], lacks_a_home: bool) -> Iterator[str]:
    picked = [("ignore_fields", rule.objects) for rule in settings.ignore_fields]
    for option, objects in [*picked, *(("wait_for", objects) for objects, _wanted in settings.wait_for)]:
        if not any(objects.covers(step.member.target) for step in wanted):
            yield f"{option} names {objects}, which the manifests do not have."
    missing = [f"Namespace {settings.bundle.namespace}"] if lacks_a_home else []
    for step in wanted:
        target, trial = step.member.target, step.member.trial
        if trial.lingering:
            installers = " and ".join(trial.installers)
            yield (
                f"{target.label} keeps fields that its manifest does not have, since {installers} set them: "
                f"{some(list(trial.lingering), 5)}. To remove them, list {installers} in adopt_from."
            )
        if step.doubt and not step.problems and settings.check_mode:
            yield f"The plan assumes that this refusal of a dry run will pass. {step.doubt.message}"
        if trial.refusal and not trial.was_elsewhere and refusals.lacks_the_namespace(trial.refusal):
            missing.append(f"Namespace {target.namespace}")
        if step.member.remark:
            missing.append(step.member.remark)
    yield from map(assumption, missing if settings.check_mode else ())


def _removal(snapshot: Snapshot, settings: Settings, steps: Sequence[Step]) -> Plan:
    """The record's own Namespace goes last. Else the record stays for the occupied, so that a later run can finish."""
    record = snapshot.record
    home = tuple(step for step in steps if sparing.is_home(step.member, settings) and step.action is not Action.KEPT)
    occupied = [step for step in steps if step.is_occupied]
    owned = [] if home or not record.exists else occupied
    if not snapshot.unavailable:
        steps = [
            replace(step, is_released=True)
            if step.action is Action.KEPT and step not in owned and not sparing.is_permanent(step.member)
            else step
            for step in steps
        ]
    is_at_rest = len(steps) == len(occupied) and record.scope == _scope(settings, steps)
    has_work = any(step.deletes for step in steps) or (record.exists and not is_at_rest)
    warnings = [
        f"The bundle's record goes with its Namespace, so a later run will not find "
        f"{some([step.member.target.label for step in occupied])}."
    ]
    final_scope = _scope(settings, owned) if owned else None
    return Plan(
        steps=(*steps, *sparing.lookalikes(snapshot)),
        schedule=_removal_schedule(snapshot, settings, steps, home),
        warnings=tuple(warnings) if home and occupied else (),
        epilogue=(AwaitGone(home + _volumes(steps)),) if settings.wait else (),
        # A Namespace that is being deleted takes no record, and so no other run can start.
        working_scope=_scope(settings, []) if has_work and not is_going(snapshot.home) else None,
        final_scope=record.scope if snapshot.unavailable else final_scope,
        finished_jobs=record.jobs if snapshot.unavailable else {},
        unavailable=snapshot.unavailable,
    )


def _removal_schedule(snapshot: Snapshot, settings: Settings, steps: Sequence[Step], home: Steps) -> Schedule:
    leaving = _leaving(snapshot, steps)
    holders = tuple(step for step in leaving if step.member.target.traits.holds_objects)
    phases: list[Phase] = []
    if snapshot.answers is None:
        inner = [step for step in leaving if step not in holders]
        phases = [HoldClaims(leaving), *order.of_deletes(inner, settings.wait, is_more_to_come=bool(holders))]
        if any(step.deletes for step in holders):  # The waits may have been long.
            return Schedule(tuple(phases), LookAgain(Question.CONTENTS))
    phases += order.of_deletes([step for step in holders if step not in home], settings.wait)
    released = tuple(step for step in steps if step.is_released)
    return Schedule((*phases, FreeClaims(tuple(steps)), Release(released), Delete(home)))
