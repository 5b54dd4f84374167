"""Find out which objects a failed wait or hook was stuck on, and why.

With `atomic`, helm undoes its work before it ends, and the reasons go with it. So this looks on while helm runs.
"""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Callable

from .._base import progress
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import some
from .._objects.readiness import State
from .._operations import read, wait
from .._operations.lookout import Lookout
from . import complaints, objects
from .records import Release
from .releases import Slot
from .waiting import Waits

_FIRST_LOOK_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 5.0
_MOST_EXPLAINED = 5


class Onlooker:
    """Follows one revision of a release: its making, or with `removing` its removal.

    With `may_end`, helm gets SIGTERM when it waits for what cannot heal. It then fails as it would at its timeout.
    """

    def __init__(
        self, slot: Slot, revision: int, waits: Waits, removing: Release | None = None, may_end: bool = False
    ) -> None:
        self._slot = slot
        self._revision = revision
        self.waits = waits
        self._removing = removing
        self._may_end = may_end
        self._end_helm: Callable[[], None] | None = None
        self._has_ended_helm = False
        self._lookout = Lookout(slot.cluster, waits.patience.timeout)
        self._has_met_a_dead_end = False
        self._started = time.monotonic()
        self._hooks: dict[str, str] = {}
        self._objects: dict[str, str] = {}

    def on_start(self, end_helm: Callable[[], None]) -> None:
        self._end_helm = end_helm if self._may_end else None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        ended = threading.Event()

        def keep_looking() -> None:
            pause = _FIRST_LOOK_SECONDS
            while not (self._has_ended_helm or ended.wait(pause)):
                self._look(while_running=True)
                pause = min(max(pause, (time.monotonic() - self._started) / 5), _LONGEST_PAUSE_SECONDS)

        thread = threading.Thread(target=keep_looking, daemon=True)
        thread.start()
        try:
            with progress.waiting(self._describe):
                yield
        finally:
            ended.set()
            thread.join()

    def report(self, said: str) -> list[str]:
        """Lines for the message of the failure that helm words as `said`."""
        if not (complaints.was_undone(said) or self._has_ended_helm):
            self._look(while_running=False)
        was_waiting = self._has_ended_helm or complaints.is_failed_wait(said)
        reasons = list((self._hooks or (self._objects if was_waiting else {})).values())
        more = len(reasons) - _MOST_EXPLAINED
        return reasons[:_MOST_EXPLAINED] + ([f"And {more} more."] if more > 0 else [])

    def _describe(self) -> str:
        stuck = list(self._hooks or self._objects)
        return f"the release {self._slot.label}" + (f": {some(stuck, 3)}" if stuck else "")

    def _look(self, while_running: bool) -> None:
        """What cannot be read is left out: the failure that it would explain matters more."""
        with contextlib.suppress(Failure):
            release = self._slot.revision(self._revision) or self._removing
            if not release or (while_running and not self._is_under_way(release)):
                return
            self._lookout.begin_round()
            self._has_met_a_dead_end = False
            objects.teach(self._slot.cluster.redactor, release)
            unfinished = [hook for hook in release.hooks if dig(hook, "last_run", "phase") in ("Running", "Failed")]
            bodies = [body for hook in unfinished for body in objects.parse(hook["manifest"], release)]
            # A hook's own policy may have deleted it since the last look.
            hooks = (self._reasons(bodies, "Hook ") or self._hooks) if bodies else {}
            stuck = self._reasons(objects.installed(release)) if self.waits.is_on and not bodies else {}
            if not while_running:
                self._hooks, self._objects = hooks, stuck or self._objects
            elif self._is_under_way(self._slot.revision(self._revision)):  # Else this saw a part of the rollback.
                self._hooks, self._objects = hooks, stuck
                if self._has_met_a_dead_end and self._end_helm:
                    self._has_ended_helm = True
                    self._end_helm()

    def _is_under_way(self, release: Release | None) -> bool:
        return bool(self._removing or (release and release.status.startswith("pending")))

    def _reasons(self, bodies: list[Json], hook: str = "") -> dict[str, str]:
        cluster, is_to_go = self._slot.cluster, bool(self._removing and not hook)

        def goal_of(body: Json) -> wait.Goal | None:
            with contextlib.suppress(Failure):
                target = self._slot.target(body)
                if live := read.get_live(cluster, target):
                    goal = wait.until_gone(target, live) if is_to_go else wait.until_ready(target, live)
                    goal.verdict, goal.seconds = goal.test(live), int(time.monotonic() - self._started)
                    # By the new spec, which helm may not have written yet: it could be the cure.
                    coming = {**live, "spec": {**(live.get("spec") or {}), **(body.get("spec") or {})}}
                    if not (is_to_go or goal.reached) and (dead_end := self._lookout.dead_end(target, coming)):
                        goal.verdict, self._has_met_a_dead_end = dead_end, True
                    return goal
            return None

        worth_it = [
            body
            for body in bodies
            if body.get("kind") and (not objects.is_kept(body) if is_to_go else bool(hook) or self.waits.cover(body))
        ]
        missed = [goal for goal in cluster.each(goal_of, worth_it) if goal and not goal.reached]
        missed.sort(key=lambda goal: goal.verdict.state is not State.FAILED)
        log_lines = self.waits.patience.log_lines
        return {
            goal.target.label: hook + wait.why_missed(cluster, goal, number < _MOST_EXPLAINED, log_lines)
            for number, goal in enumerate(missed)
        }
