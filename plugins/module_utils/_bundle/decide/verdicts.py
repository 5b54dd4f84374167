"""What each manifest needs, or why it cannot be written, from the server's answers."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import replace

from ..._base.data import same
from ..._base.errors import Failure
from ..._base.wording import some
from ..._client import refusals
from ..._client.errors import ApiError
from ..._objects import kinds
from ..._operations.changes import Action
from ..._operations.ownership import Conflict
from ..applyset import INSTALLERS
from ..plan import Step, remade_crds
from ..settings import Settings
from ..snapshot import Member, Problem, Standing
from . import jobs, markers, strangers
from .markers import Occasion


def judge_all(listed: Sequence[Member], settings: Settings) -> list[Step]:
    steps = [_judge(member, settings) for member in listed]
    remade = remade_crds(steps)
    return [
        replace(step, action=Action.RECREATED, after=step.member.target.body)
        if step.member.live and step.member.crd_name in remade
        else step
        for step in steps
    ]


def _judge(member: Member, settings: Settings) -> Step:
    if member.standing is Standing.UNUSABLE:
        return Step(member, Action.SKIPPED, problems=(member.problem(member.remark),))
    if member.standing is Standing.IGNORED:
        return Step(member, Action.IGNORED, reason=member.remark)
    if member.standing is Standing.DEFERRED:
        return Step(member, Action.CREATED, member.target.body)
    if member.standing is Standing.HAS_RUN:
        is_once = markers.is_only_for_an_install(member.target.body)
        reason = "it is only for an install" if is_once else "it has already run with this spec, and is gone"
        return Step(member, Action.UNCHANGED, reason=reason)
    step = _from_trial(member, settings)
    return replace(step, problems=tuple(map(member.problem, member.trial.faults))) if member.trial.faults else step


def _from_trial(member: Member, settings: Settings) -> Step:
    trial, refusal = member.trial, member.trial.refusal
    if member.live and trial.is_immutable:
        return _recreation(member, settings)
    if refusal and not isinstance(refusal, (ApiError, Conflict)):
        return Step(member, Action.SKIPPED, problems=(member.problem(refusal.cause),))
    if (reason := jobs.why_again(member)) and not refusal and not _objection_to_recreating(member, settings):
        return Step(member, Action.RECREATED, member.target.body, reason=reason)
    after = trial.change.after if trial.change else member.owner(settings).forecast(member.target.body, member.live)
    if member.live is None:
        action = Action.CREATED
    elif not settings.bundle.owns(member.live):
        action = Action.ADOPTED
    else:
        is_changed = trial.change.changed if trial.change else not same(member.live, after)
        action = Action.UPDATED if is_changed else Action.UNCHANGED
    step = Step(member, action, after, is_guess=not trial.change)
    return _refused(step, refusal, settings) if refusal else step


def _refused(step: Step, refusal: Failure, settings: Settings) -> Step:
    member = step.member
    if isinstance(refusal, Conflict):
        return replace(step, problems=(_conflict(member, refusal),))
    if member.trial.was_elsewhere:
        return replace(step, problems=(member.problem(refusal.cause),)) if _is_malformed(refusal) else step
    if refusals.lacks_the_namespace(refusal):
        return replace(step, problems=missing_namespace(str(member.target.namespace), settings))
    if member.trial.has_new_schema and refusal.details.get("status") != 403:
        return step
    if _is_malformed(refusal) or refusals.lacks_a_right(refusal):
        return replace(step, problems=(member.problem(refusal.cause),))
    return replace(step, doubt=refusal)


def _conflict(member: Member, conflict: Conflict) -> Problem:
    installers = sorted({one.manager for one in conflict.rivals if one.manager in INSTALLERS and not one.below})
    remedy = f"To take over from {' and '.join(installers)}, list that in adopt_from. " if installers else ""
    text = (
        f"Conflict on {member.label}: {'; '.join(map(str, conflict.rivals))}. {remedy}"
        "Leave such a field out of the manifest, list it in ignore_fields, or set force_conflicts to take it."
    )
    # Taking over from another tool conflicts on other fields in each object, for one reason.
    return Problem(text, str(sorted({one.manager for one in conflict.rivals})), member.target.label)


def missing_namespace(name: str, settings: Settings) -> tuple[Problem, ...]:
    """Of a namespace that is neither in the cluster nor in the bundle. Check mode only warns."""
    text = f"Namespace {name} does not exist. Add it to the bundle, or create it first."
    return () if settings.check_mode else (Problem.general(text),)


def _is_malformed(error: Failure) -> bool:
    """Whether the manifest itself is at fault, whatever else the cluster holds."""
    by_admission = (
        refusals.is_from_a_webhook(error) or refusals.webhook_is_down(error) or refusals.is_from_a_policy(error)
    )
    return error.details.get("status") in (400, 413, 415, 422, 500) and not by_admission


def _recreation(member: Member, settings: Settings) -> Step:
    refusal, as_new = member.trial.refusal, member.trial.refusal_as_new
    if as_new:
        problem = member.problem(f"{as_new.cause}. The old object is left as it is.")
    elif remedy := _objection_to_recreating(member, settings):
        problem = member.problem(f"{refusal and refusal.cause}. {remedy}")
    else:
        inside = strangers.sort_out(member.holding, settings, Occasion.RECREATION)
        return Step(member, Action.RECREATED, member.target.body, strangers=inside.strangers)
    return Step(member, Action.SKIPPED, problems=(problem,))


def _objection_to_recreating(member: Member, settings: Settings) -> str | None:
    """Why the old object may not be deleted, and the remedy."""
    if not settings.bundle.owns(member.live or {}):
        return "The bundle does not own it yet, so will not delete it. Adopt it as it is first, or delete it."
    for body in (member.live, member.target.body):
        if marker := markers.keep_marker(body, Occasion.RECREATION):
            return f"It is marked {marker}, so it is not recreated. Take the marker off the object and its manifest."
    if settings.spares(member.target.resource):
        return "keep_kinds lists its kind, so it is not recreated."
    if not settings.recreate and not jobs.makes_way(member):
        may_run = (
            "It may still be running, so let it end first. Or set" if jobs.runs_to_an_end(member.target) else "Set"
        )
        return f"{may_run} recreate to delete the object and create it again."
    if settings.protects(member.kind):
        return f"Recreating it destroys what is inside. To allow that, list {member.nature[1]} in allow_destroy."
    if member.holding.users:
        return f"It cannot be recreated, since the bundle {some(list(member.holding.users))} uses it."
    inside = strangers.sort_out(member.holding, settings, Occasion.RECREATION)
    if kept := [*inside.protected, *inside.protected_members]:
        return f"It cannot be recreated, since objects that are marked to be kept would go with it: {some(kept)}."
    return None


def weigh_doubts(steps: Sequence[Step], waiting: Container[Member]) -> list[Step]:
    """A refusal is a problem, unless the bundle is about to write something that may lift it.

    Those `waiting` are written once a webhook is up.
    """
    coming = [step.member for step in steps if step.action.writes and not step.doubt]
    namespaces = {one.target.name for one in coming if one.nature == kinds.NAMESPACE}
    is_any_consulted = any(one.target.traits.is_consulted for one in coming)

    def may_pass(member: Member, doubt: Failure) -> bool:
        if refusals.webhook_is_down(doubt) or refusals.needs_another_object(doubt):
            return bool(coming) or (member in waiting and refusals.webhook_is_down(doubt))
        is_built_in_admission = doubt.details.get("status") == 403 and not refusals.is_from_a_webhook(doubt)
        may_change = is_any_consulted or member.target.namespace in namespaces
        return refusals.refuses_dry_runs(doubt) or (is_built_in_admission and may_change)

    return [
        replace(step, problems=(step.member.problem(step.doubt.cause),))
        if step.doubt and not step.problems and not may_pass(step.member, step.doubt)
        else step
        for step in steps
    ]
