"""Execute: carry out a plan's phases, into a change set. It decides nothing."""

from __future__ import annotations

import contextlib
import functools
import itertools
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Callable

from ..._base import progress
from ..._base.data import PART_OF, Json
from ..._base.errors import Failure
from ..._client import refusals, retries
from ..._client.client import MERGE_PATCH
from ..._client.errors import ApiError
from ..._objects import kinds
from ..._operations import crds, read, server_side, wait
from ..._operations.changes import Action, Change, ChangeSet
from ..._operations.cluster import Cluster, Target
from ..._operations.strategies import Planned, Request
from ..._operations.write import write
from ..decide import jobs
from ..plan import (
    AwaitGone,
    AwaitKinds,
    AwaitReady,
    Delete,
    FreeClaims,
    HoldClaims,
    Phase,
    Release,
    Restore,
    Step,
    Write,
)
from ..settings import Settings
from ..snapshot import Place
from . import fleeting_jobs, restoring
from .claims import ClaimRescue
from .recreation import Recreator

_TRIES_AFTER_A_CRD_CHANGE = 5
# An API server takes up a webhook configuration a moment after it is stored, and does not say when.
_SECONDS_TO_TAKE_UP_A_WEBHOOK = 1.0


class Executor:
    """`confirm` is called before each write."""

    def __init__(self, cluster: Cluster, settings: Settings, confirm: Callable[[], None]) -> None:
        self._done: dict[Place, Change] = {}
        self._cluster = cluster
        self._settings = settings
        self._confirm = confirm
        self._rescue = ClaimRescue(cluster, settings.patience)
        self._recreator = Recreator(cluster, settings, self._rescue, confirm)

    @property
    def changes(self) -> ChangeSet:
        """All that it has done, also in a phase that failed."""
        return ChangeSet(tuple(self._done.values()))

    def run(self, phase: Phase) -> None:
        cluster = self._cluster
        if isinstance(phase, Write):
            self._for_each(phase.steps, functools.partial(self._write, is_patient=phase.is_patient))
        elif isinstance(phase, Delete):
            self._for_each(phase.steps, self._rescue.delete)
        elif isinstance(phase, Restore):
            cluster.each(self._restore_if_possible, phase.steps)
        elif isinstance(phase, Release):
            self._for_each(phase.steps, self._release)
        elif isinstance(phase, AwaitKinds):
            crds.settle(cluster, list(map(self._change, phase.steps)))
        elif isinstance(phase, AwaitReady):
            self._await_ready(phase)
        elif isinstance(phase, AwaitGone):
            goals = [
                wait.until_gone(one.member.target, one.member.live or {}, self._change(one).is_gone)
                for one in phase.steps
            ]
            wait.reach(cluster, goals, self._settings.patience)
        elif isinstance(phase, HoldClaims):
            self._confirm()
            self._rescue.hold(phase.steps)
        elif isinstance(phase, FreeClaims):
            self._rescue.set_free(phase.steps)

    def _change(self, step: Step) -> Change:
        return self._done.get(step.place) or step.forecast

    def _for_each(self, steps: Sequence[Step], act: Callable[[Step], Change]) -> None:
        def take_turn(step: Step) -> None:
            self._confirm()
            try:
                self._done[step.place] = act(step)
            except Failure as error:
                self._done[step.place] = replace(step.forecast, action=Action.FAILED, error=error, is_touched=False)
                raise

        # The record's Namespace is written before the record, and still has its place in the stages.
        self._cluster.each(take_turn, [step for step in steps if step.place not in self._done])

    def _write(self, step: Step, is_patient: bool) -> Change:
        member = step.member
        # A Namespace or CRD that someone else has made since the plan is adopted, and not created.
        is_outdated = member.awaits_crd if member.live else member.target.traits.holds_objects
        live = read.get_live(self._cluster, member.target) if is_outdated else member.live
        if step.action is Action.RECREATED and live:
            return self._recreator.recreate(step, lambda: self._apply(step, None, is_patient))
        awaited = f"the webhook that handles {member.target.label} to answer"
        with progress.waiting(lambda: awaited) if is_patient else contextlib.nullcontext():
            change = self._apply(step, live, is_patient)
        if step.action is Action.RECREATED:
            return replace(change, action=Action.RECREATED, before=member.live)
        is_adopted = change.before and not self._settings.bundle.owns(change.before)
        return replace(change, action=Action.ADOPTED) if is_adopted else change

    def _apply(self, step: Step, live: Json | None, is_patient: bool) -> Change:
        member, deadline, tries = step.member, time.monotonic() + self._settings.patience.timeout, itertools.count(1)
        while True:
            try:
                return server_side.carry_out(self._cluster, member.target, live, member.owner(self._settings))
            except ApiError as error:
                count = next(tries)
                # An API server takes up a CRD's new schema a moment after it is stored.
                has_new_schema = member.awaits_crd or member.trial.has_new_schema
                stale = has_new_schema and error.status in (400, 404, 422, 500) and not error.uncertain
                # A ready Pod is not yet an endpoint, and the webhook's certificate authority may come later still.
                starting = is_patient and refusals.webhook_is_down(error) and time.monotonic() < deadline
                if not starting and not (stale and count < _TRIES_AFTER_A_CRD_CHANGE):
                    raise
            time.sleep(retries.back_off(min(count, _TRIES_AFTER_A_CRD_CHANGE)))
            self._confirm()

    def _restore_if_possible(self, step: Step) -> None:
        with contextlib.suppress(Failure):
            self._for_each([step], self._restore)

    def _restore(self, step: Step) -> Change:
        member = step.member
        if step.undoes and member.live and not step.deletes:
            restored = restoring.restore(self._cluster, step.undoes, member.live, self._settings.patience)
        else:
            if member.live:
                self._recreator.clear_away(step)
            restored = self._recreator.put_back(member.target, step.after or {})
        return replace(step.forecast, after=restored.after)

    def _release(self, step: Step) -> Change:
        def request(live: Json) -> Request | None:
            patch = {"metadata": {"labels": {PART_OF: None}}}
            return Request("PATCH", patch, (MERGE_PATCH,)) if self._settings.bundle.owns(live) else None

        cluster, bare = self._cluster, step.member.target.bare
        try:
            live = read.get_live(cluster, bare)
            change = write(cluster, bare, live, Planned(request, "release"), dry_run=False, may_create=False)
        except ApiError as error:
            # An object's webhook may have gone with the bundle.
            if error.status == 401 or error.uncertain:
                raise
            cluster.warn(f"{bare.label} keeps its label {PART_OF}. {error.message}")
            return replace(step.forecast, is_touched=False)
        return replace(step.forecast, is_touched=change.changed)

    def _await_ready(self, phase: AwaitReady) -> None:
        cluster, started = self._cluster, time.monotonic()
        mends = any(change.changed for change in self._done.values())  # A ConfigMap can be what mends a Deployment.
        changes = {step.place: self._change(step) for step in phase.steps}

        def goal_of(target: Target, written: Json, before: Json | None) -> wait.Goal:
            condition = self._settings.condition_for(target)
            if not condition and (target.deletes_itself or (target.kind == kinds.POD and jobs.runs_to_an_end(target))):
                return fleeting_jobs.until_finished(cluster, target, written)
            return wait.until_ready(target, written, condition, mends, before)

        goals = {
            place: goal_of(one.target, one.after, one.before)
            for place, one in changes.items()
            if one.after and not (one.verdict or one.error)
        }
        try:
            wait.reach(cluster, list(goals.values()), self._settings.patience)
        except Failure as failure:
            if phase.awaited:
                failure.message += f"\nSome objects were not written, since they wait for {phase.awaited}."
            raise
        finally:
            self._done.update({place: replace(changes[place], verdict=goal.verdict) for place, goal in goals.items()})
        if any(self._change(step).changed for step in phase.registrations):
            time.sleep(max(0.0, started + _SECONDS_TO_TAKE_UP_A_WEBHOOK - time.monotonic()))
