"""In which order a plan's steps are carried out, and what is waited for between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._objects import kinds
from ..._objects.kinds import Stage
from ..plan import AwaitGone, AwaitKinds, AwaitReady, Delete, LookAgain, Phase, Schedule, Step, Write
from ..snapshot import Member, Question, Standing
from .handlers import Handler, custom_groups


def in_stages(steps: Sequence[Step], everyone: Sequence[Member]) -> dict[Stage, tuple[Step, ...]]:
    """In the order of writing. An object in doubt comes after those that may lift the doubt."""
    custom = custom_groups(everyone)

    def stage_of(step: Step) -> Stage:
        stage = step.member.target.traits.stage
        is_late = step.doubt or (stage is Stage.WORKLOADS and step.member.kind[0] in custom)
        return max(stage, Stage.CUSTOM) if is_late and stage > Stage.FOUNDATIONS else stage

    staged = [(stage_of(step), step) for step in steps]
    return {stage: tuple(step for its, step in staged if its is stage) for stage in Stage}


def of_writes(
    steps: Sequence[Step], waves: Sequence[set[Member]], due: set[Member], handlers: Sequence[Handler]
) -> Schedule:
    """Wave by wave. `due` are yet to be written."""
    step_of, phases, so_far = {step.member: step for step in steps}, list[Phase](), set[Member]()
    for wave in waves:
        so_far |= wave
        at_work = [one for one in handlers if so_far >= {one.registration, *one.needs}]
        schedule = _of_a_wave(step_of, wave, due & wave, at_work)
        phases += schedule.phases
        if schedule.then:
            return Schedule(tuple(phases), schedule.then)
        if due - so_far:
            phases.append(AwaitReady(tuple(step for step in steps if step.member in wave), "an earlier wave"))
    return Schedule(tuple(phases))


def _of_a_wave(
    step_of: dict[Member, Step], wave: set[Member], due: set[Member], handlers: Sequence[Handler]
) -> Schedule:
    """Stage by stage, and then those that had to wait for a webhook or an APIService."""
    stages = in_stages([step for member, step in step_of.items() if member in wave], list(step_of))
    late = {member for handler in handlers for member in handler.waiting} & due

    def look_at_kinds(members: set[Member]) -> LookAgain | None:
        deferred = tuple(one for one in step_of if one in members and one.standing is Standing.DEFERRED)
        return LookAgain(Question.KINDS, deferred) if deferred else None

    if look := look_at_kinds(due - late):
        return Schedule((), look)
    # A webhook must not be registered before its server's own objects have got past it.
    blockers = [
        (one.registration, one.called_for & one.needs)
        for one in handlers
        if one.registration.target.traits.stage is Stage.ADMISSION
    ]
    late |= {registration for registration, needed in blockers if registration in due and needed & late}
    phases = list(_writes(stages, due - late, is_patient=False))
    while late:
        blocked = {registration for registration, needed in blockers if needed & late}
        blocked |= {member for one in handlers if late & {one.registration, *one.needs} for member in one.waiting}
        if awaited := [handler for handler in handlers if handler.waiting & (late - blocked)]:
            registrations = tuple(dict.fromkeys(step_of[handler.registration] for handler in awaited))
            servers = tuple(dict.fromkeys(step_of[one] for handler in awaited for one in handler.servers))
            names = ", ".join(step.member.target.label for step in registrations)
            phases.append(AwaitReady(servers + registrations, names, registrations))
        # Handlers that need each other cannot be waited for.
        turn = (late - blocked) or late
        if look := look_at_kinds(turn):
            return Schedule(tuple(phases), look)
        phases += _writes(stages, turn, is_patient=True)
        late = late - turn
    return Schedule(tuple(phases))


def _writes(stages: dict[Stage, tuple[Step, ...]], due: set[Member], is_patient: bool) -> Iterator[Phase]:
    for steps in stages.values():
        if chosen := tuple(step for step in steps if step.member in due):
            yield Write(chosen, is_patient)
        # An unchanged CRD may be one that a killed run has just written.
        if not is_patient and (crds := tuple(step for step in steps if step.member.kind == kinds.CRD)):
            yield AwaitKinds(crds)


def of_deletes(steps: Sequence[Step], waits: bool, is_more_to_come: bool = False) -> list[Phase]:
    """The reverse of the stages. A volume is not waited for here: its claim may go only with its Namespace."""
    stages = [(stage, part) for stage, part in in_stages(steps, [one.member for one in steps]).items() if part]
    phases: list[Phase] = []
    while stages:
        stage, part = stages.pop()
        phases.append(Delete(part))
        # Custom objects' finalizers need their operator, which a later stage deletes.
        if waits or (stage is Stage.CUSTOM and (stages or is_more_to_come)):
            phases.append(AwaitGone(tuple(step for step in part if step.member.kind != kinds.VOLUME)))
    return phases
