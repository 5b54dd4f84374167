"""Wait for objects to be ready, to have a condition, or to be gone."""

from __future__ import annotations

import collections
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Callable, Optional

from .._base import progress
from .._base.data import Json, dig, same
from .._base.errors import Failure
from .._base.wording import some
from .._client.concurrency import map_concurrently
from .._objects import kinds, readiness
from .._objects.readiness import State, Verdict, Wanted, WantedCondition
from .cluster import Cluster, Target
from .explain import circumstances
from .lookout import Lookout
from .observe import Key, Observer
from .read import Selection

Test = Callable[[Optional[Json]], Verdict]
_UNSEEN = readiness.pending("the wait ended before it was looked at")
_MOST_WATCHES = 64
_BE_READY = "be ready"
_NEED_PODS = ("ready", "containersready", "available", "complete")


@dataclass(frozen=True)
class Patience:
    """The wait options of a task."""

    timeout: float = 120
    poll_seconds: float = 5
    condition: Wanted | None = None
    # How much of each failing container's log a failure shows.
    log_lines: int = 0


@dataclass
class Goal:
    """What to wait for on one object. `wait_for` fills in `latest`, `verdict` and `seconds`."""

    target: Target
    # Completes "waiting for it to ...".
    aim: str
    test: Test
    latest: Json | None = None
    verdict: Verdict = _UNSEEN
    seconds: int = 0
    # On the monotonic clock: a look before then would prove nothing.
    due: float = 0
    # It is reached only if the object's containers run, so their trouble is the cause when it is not.
    needs_pods: bool = False

    @property
    def reached(self) -> bool:
        return self.verdict.state is State.READY


def until_ready(
    target: Target,
    written: Json | None,
    condition: Wanted | None = None,
    mends: bool = False,
    before: Json | None = None,
) -> Goal:
    """`written` is the object as the write returned it; if that is ready, no request is needed.

    A progress deadline that had passed by then does not count if the write changed the spec, or if it `mends`.
    Nor does an undated status, if the spec is not the one from `before` the write.
    """
    is_new = dig(written, "metadata", "generation") != dig(written, "status", "observedGeneration")
    earlier = readiness.missed_deadline(written) if is_new or mends else None
    is_outdated = bool(before and target.traits.has_undated_status) and not same(
        dig(before, "spec"), dig(written, "spec")
    )

    def test(body: Json | None) -> Verdict:
        verdict = readiness.readiness(body, condition) if body else readiness.failed("it does not exist any more")
        if verdict.state is State.FAILED and earlier and readiness.missed_deadline(body) == earlier:
            return readiness.pending(f"it has made no progress since {verdict.message}")
        if verdict.state is State.FAILED and is_outdated and body and same(body.get("status"), dig(written, "status")):
            return readiness.pending(f"its status is still the one from before the change: {verdict.message}")
        return verdict

    aim = f"have {condition}" if condition else _BE_READY
    goal = Goal(target, aim, test, written, test(written) if written else _UNSEEN)
    goal.needs_pods = condition is None or (
        isinstance(condition, WantedCondition) and condition.status == "True" and condition.type.lower() in _NEED_PODS
    )
    if goal.reached and is_outdated and target.traits.seconds_to_object:
        goal.verdict, goal.due = _UNSEEN, time.monotonic() + target.traits.seconds_to_object
    return goal


def _judge(lookout: Lookout, goal: Goal, body: Json | None) -> None:
    goal.latest, goal.verdict = body, goal.test(body)
    if body:
        goal.verdict = _second_opinion(lookout, goal, body) or goal.verdict


def _second_opinion(lookout: Lookout, goal: Goal, body: Json) -> Verdict | None:
    target, is_pending = goal.target, goal.verdict.state is State.PENDING
    if goal.aim == _BE_READY:
        if goal.verdict.is_presumed:
            return lookout.confirm(target, body)
        if is_pending:
            return lookout.own_reconcile(body) or lookout.idle_claim(target, body) or lookout.dead_end(target, body)
        return None
    # Not a workload, which can be Available on the Pods of an older revision.
    if is_pending and goal.needs_pods and target.kind in (kinds.POD, kinds.JOB):
        return lookout.dead_end(target, body)
    return None


def verdict_on(cluster: Cluster, target: Target, body: Json) -> Verdict:
    """Whether the object is ready now, by the rules of a wait."""
    goal = until_ready(target, None)
    _judge(Lookout(cluster, 0), goal, body)
    return goal.verdict


def _outstanding(goals: Iterable[Goal]) -> str:
    return some([f"{one.target.label} to {one.aim}: {one.verdict.message}" for one in goals if not one.reached], 3)


def until_gone(target: Target, deleted: Json, is_gone: bool = False) -> Goal:
    def test(body: Json | None) -> Verdict:
        if body is None or body["metadata"].get("uid") != deleted["metadata"].get("uid"):
            return readiness.READY
        finalizers = [*(dig(body, "metadata", "finalizers") or []), *(dig(body, "spec", "finalizers") or [])]
        return readiness.pending(
            f"its finalizers hold it: {', '.join(finalizers)}" if finalizers else "it is still there"
        )

    return Goal(target, "be deleted", test, verdict=readiness.READY if is_gone else _UNSEEN)


def wait_for(cluster: Cluster, goals: Sequence[Goal], patience: Patience, fail_fast: bool = True) -> None:
    """Wait for all goals at once, with one watch for each kind and namespace."""
    started = time.monotonic()
    groups: dict[Selection, list[Goal]] = collections.defaultdict(list)
    lookouts: dict[Selection, Lookout] = collections.defaultdict(lambda: Lookout(cluster, patience.timeout))
    for goal in goals:
        selection = Selection(goal.target.resource, goal.target.namespace)
        if goal.verdict.is_presumed:
            _judge(lookouts[selection], goal, goal.latest)
        if goal.verdict.state is State.PENDING:
            groups[selection].append(goal)
    if fail_fast and any(goal.verdict.state is State.FAILED for goal in goals):
        return
    observers = {}
    for selection, members in groups.items():
        names = sorted({goal.target.name or "" for goal in members})
        narrowest = Selection.named(selection.resource, selection.namespace, names[0]) if len(names) == 1 else selection
        observers[selection] = Observer(cluster, narrowest, started + patience.timeout, patience.poll_seconds, names)

    def stop_all() -> None:
        for observer in observers.values():
            observer.stop()

    def follow(selection: Selection) -> None:
        due = min(max(goal.due for goal in groups[selection]), started + patience.timeout)
        time.sleep(max(due - time.monotonic(), 0))
        try:
            on_failure = stop_all if fail_fast else None
            _follow(lookouts[selection], observers[selection], groups[selection], started, on_failure)
        except Failure as error:
            stop_all()
            goal = next(goal for goal in groups[selection] if not goal.reached)
            raise error.within(f"Failed while waiting for {goal.target.label} to {goal.aim}") from None

    try:
        with progress.waiting(lambda: _outstanding(goals)):
            map_concurrently(follow, groups, max(_MOST_WATCHES, cluster.client.connection.concurrency))
    finally:
        stop_all()


def reach(cluster: Cluster, goals: Sequence[Goal], patience: Patience) -> None:
    """Wait for all goals, and fail if one is missed."""
    wait_for(cluster, goals, patience)
    if missed(goals):
        raise Failure(report_missed(cluster, goals, patience.log_lines))


def _follow(
    lookout: Lookout, observer: Observer, goals: list[Goal], started: float, on_failure: Callable[[], None] | None
) -> None:
    waiting = collections.defaultdict(list)
    for goal in goals:
        waiting[goal.target.namespace, goal.target.name or ""].append(goal)
    for changed in observer.changes():
        if changed is None:
            lookout.begin_round()
        for key in list(waiting) if changed is None else [changed]:
            for goal in waiting.pop(key, []):
                _judge(lookout, goal, observer.objects.get(key))
                goal.seconds = int(time.monotonic() - started)
                if goal.verdict.state is State.PENDING:
                    waiting[key].append(goal)
                elif not goal.reached and on_failure:
                    return on_failure()
        if not waiting:
            return None
        observer.remind_at = lookout.due
    for goal in (goal for members in waiting.values() for goal in members):
        goal.seconds = int(time.monotonic() - started)
    return None


def missed(goals: Sequence[Goal]) -> list[Goal]:
    """The goals that were not reached; only the failed ones if there are any, since those cut the wait short."""
    failed = [goal for goal in goals if goal.verdict.state is State.FAILED]
    return failed or [goal for goal in goals if not goal.reached]


def why_missed(cluster: Cluster, goal: Goal, in_depth: bool = True, log_lines: int = 0) -> str:
    """What was waited for, and why it is not there: the cause first."""
    reasons = [goal.verdict.message]
    if goal.latest and in_depth:
        around = circumstances(cluster, goal.latest, log_lines)
        reasons = list(dict.fromkeys([around.cause, *reasons] if around.cause and goal.needs_pods else reasons))
        reasons += [line for line in around.lines if line not in reasons]
    if goal.verdict.state is State.FAILED:
        heading = f"{goal.target.label} will not {goal.aim}: "
    else:
        heading = f"{goal.target.label}: Timed out waiting on resource to {goal.aim} after {goal.seconds} s: "
    return heading + "\n  ".join(reasons)


def wait_for_selection(
    cluster: Cluster, selection: Selection, patience: Patience, name: str | None = None
) -> list[Goal]:
    """Wait until the selection holds at least one object and all of them are ready."""
    started = time.monotonic()
    names = [name] if name and (selection.namespace or not selection.resource.namespaced) else []
    observer = Observer(cluster, selection, started + patience.timeout, patience.poll_seconds, names)
    goals: dict[Key, Goal] = {}
    lookout = Lookout(cluster, patience.timeout)
    with progress.waiting(
        lambda: _outstanding(list(goals.values())) or f"a matching {selection.resource.kind} to appear"
    ):
        for changed in observer.changes():
            if changed is None:
                goals.clear()
                lookout.begin_round()
            for key in observer.objects if changed is None else [changed]:
                body = observer.objects.get(key)
                if body and (name or not _is_leaving_after_a_failure(body)):
                    goals[key] = until_ready(Target.of(selection.resource, body), None, patience.condition)
                    _judge(lookout, goals[key], body)
                else:
                    goals.pop(key, None)
            states = {goal.verdict.state for goal in goals.values()}
            if states == {State.READY} or State.FAILED in states:
                break
            observer.remind_at = lookout.due
    for goal in goals.values():
        goal.seconds = int(time.monotonic() - started)
    return list(goals.values())


def _is_leaving_after_a_failure(body: Json) -> bool:
    """A Pod that is stopped ends as Failed unless it exits with 0, which says nothing of those that replace it."""
    return "deletionTimestamp" in body["metadata"] and dig(body, "status", "phase") == "Failed"


def report_missed(cluster: Cluster, goals: Sequence[Goal], log_lines: int = 0, most: int = 5) -> str:
    """One message for all that `missed` gives; empty if every goal was reached."""
    goals = missed(goals)
    lines = [why_missed(cluster, goal, log_lines=log_lines) for goal in goals[:most]]
    return "\n".join(lines + ([f"And {len(goals) - most} more."] if len(goals) > most else []))
