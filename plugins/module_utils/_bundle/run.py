"""One run on a bundle: observe, decide, take the record if there is work, execute. `report` words the outcome."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace

from .._base.data import without
from .._base.errors import Failure
from .._objects.manifests import Manifest
from .._operations.changes import Action, ChangeSet
from .._operations.cluster import Cluster
from . import report
from .decide import jobs
from .decide.plans import decide
from .decide.undoing import decide_undo
from .execute.executor import Executor
from .observe import intake
from .observe.looks import observe, observe_again, observe_changes
from .plan import AwaitReady, Phase, Plan, Step
from .record import Record
from .settings import Settings
from .snapshot import Question, Recorded, Snapshot, Standing, place_of

_MOST_PLANS = 100


def run(cluster: Cluster, settings: Settings, manifests: Sequence[Manifest], problems: Sequence[str]) -> report.Ending:
    """`problems` are those of the documents that are not among `manifests`."""
    work = _Run(cluster, settings, manifests)
    try:
        work.go(problems)
    except BaseException as error:
        work.record.abandon(error)
        if not isinstance(error, Failure):
            raise
        work.changes = replace(work.changes, failure=error)
    return report.Ending(work.plan, work.changes, work.record.changed)


class _Run:
    """`plan` is the latest plan, and `changes` is all that has been done."""

    def __init__(self, cluster: Cluster, settings: Settings, manifests: Sequence[Manifest]) -> None:
        self.plan = Plan(tuple(Step(intake.as_written(one, Standing.UNUSABLE), Action.SKIPPED) for one in manifests))
        self.changes = ChangeSet()
        self.record = Record(cluster, settings.bundle)
        self._cluster = cluster
        self._settings = settings
        self._manifests = manifests
        self._executor = Executor(cluster, settings, self.record.confirm)

    def go(self, problems: Sequence[str]) -> None:
        cluster, settings, record = self._cluster, self._settings, self.record
        if not cluster.has_dry_run():
            raise Failure("This cluster is too old for a bundle, which needs server-side apply. Use the k8s module.")
        snapshot = self._take_turn(problems)
        if settings.check_mode:
            self.changes = ChangeSet(
                tuple(step.forecast for step in self.plan.steps if step.needs_write or step.is_released)
            )
            record.jobs = without(record.jobs, *self.plan.dropped_jobs)
            record.rehearse(self.plan.final_scope)
        else:
            try:
                self._execute(self.plan.schedule.phases)
                snapshot = self._follow_up(snapshot, Question.KINDS)
            except Failure as failure:
                if settings.atomic and not settings.is_removal and self.changes.changed:
                    failure.message += f"\n{self._undo(snapshot.record)}"
                raise
            # By now the release stands, so a failed prune takes nothing back.
            self._follow_up(snapshot, Question.CONTENTS if settings.is_removal else Question.LEFTOVERS)
            record.jobs = without(record.jobs, *self.plan.dropped_jobs)
            record.close(self.plan.final_scope)
            self._execute(self.plan.epilogue)
        if settings.is_removal and self.plan.unavailable:
            raise report.unfinished_removal(settings.bundle, self.plan)

    def _follow_up(self, snapshot: Snapshot, question: Question) -> Snapshot:
        """Observe, decide and execute again for as long as the plan ends in this question."""
        while (look := self.plan.schedule.then) and look.question is question:
            settled = frozenset(place_of(change.target) for change in self.changes)
            snapshot = observe_again(self._cluster, self._settings, snapshot, look, settled)
            self._decide(snapshot)
            self.record.save(self.plan.working_scope)
            self._execute(self.plan.schedule.phases)
        return snapshot

    def _undo(self, recorded: Recorded) -> str:
        """Returns what was put back, for the message."""
        try:
            touched = observe_changes(self._cluster, self.changes)
        except Failure as failure:
            return f"Nothing was put back: {failure.message}"
        plan = decide_undo(touched, replace(recorded, jobs=self.record.jobs), self._settings)
        self.record.jobs = dict(plan.finished_jobs)
        executor = Executor(self._cluster, self._settings, self.record.confirm)
        try:
            self.record.save()
            for phase in plan.schedule.phases:
                executor.run(phase)
            undone = executor.changes
        except Failure as failure:
            undone = replace(executor.changes, failure=failure)
        reverted = {place_of(one.target): one.after for one in undone.writes}
        self.changes = ChangeSet(
            tuple(
                replace(one, action=Action.REVERTED, after=reverted[place])
                if (place := place_of(one.target)) in reverted
                else one
                for one in self.changes
            )
        )
        # A write whose reply was lost may still land, so its kind must stay on the record.
        if not (
            undone.failure
            or any(one.error and one.error.may_have_changed for one in self.changes)
            or any(one.error for one in undone)
        ):
            with contextlib.suppress(Failure):
                self.record.close(plan.final_scope)
        return report.undoing(plan, undone)

    def _take_turn(self, problems: Sequence[str]) -> Snapshot:
        """Plan, and take the record if the plan needs it. It is made anew if another run gets in first."""
        cluster, settings, record = self._cluster, self._settings, self.record
        deadline = time.monotonic() + settings.lock_timeout
        for _plan in range(_MOST_PLANS):
            snapshot = observe(cluster, settings, record.await_turn(deadline), self._manifests, problems)
            self._decide(snapshot)
            record.jobs = dict(self.plan.finished_jobs)
            if settings.check_mode or self.plan.working_scope is None:
                return snapshot
            self._execute(self.plan.prelude)
            if record.claim(self.plan.working_scope):
                return snapshot
            cluster.forget_kinds()
        raise Failure(
            f"The bundle {settings.bundle} was changed by others during each of {_MOST_PLANS} plans. Run the task again."
        )

    def _decide(self, snapshot: Snapshot) -> None:
        self.plan = decide(snapshot, self._settings)
        if self.plan.problems:
            raise report.refusal(
                self._settings.bundle, self.plan.problems, self.changes.changed, self._cluster.redactor
            )

    def _execute(self, phases: Sequence[Phase]) -> None:
        try:
            for phase in phases:
                self._executor.run(phase)
                if isinstance(phase, AwaitReady) and phase.awaited:
                    # Or a run that is killed later would repeat a migration that has deleted itself.
                    self._take_stock(counts_a_start=False)
                    self.record.save()
        except BaseException:
            self._take_stock(counts_a_start=False)
            raise
        self._take_stock(counts_a_start=not self._settings.wait)

    def _take_stock(self, counts_a_start: bool) -> None:
        self.changes = self._executor.changes
        if not self._settings.is_removal:
            self.record.jobs = jobs.noted(self.record.jobs, self.changes, counts_a_start)
