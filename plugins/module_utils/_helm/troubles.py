"""Find out which objects a failed wait or hook was stuck on, and why.

With `atomic`, helm undoes its work before it ends, and the reasons go with it. So this looks on while helm runs.
"""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator

from .._base import progress
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import some
from .._objects.manifests import Manifest
from .._operations import read, wait
from .._operations.cluster import READ
from . import complaints, objects
from .records import Release
from .releases import Slot

_NEVER_WAITED_FOR = {
    *("ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
    *("NetworkPolicy", "Ingress", "CronJob", "PodDisruptionBudget", "HorizontalPodAutoscaler"),
}
_FIRST_LOOK_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 5.0
_MOST_EXPLAINED = 5


class Onlooker:
    """Follows one revision of a release: its making, or with `removing` its removal."""

    def __init__(self, slot: Slot, revision: int, waits: bool, removing: Release | None = None) -> None:
        self._slot = slot
        self._revision = revision
        self._waits = waits
        self._removing = removing
        self._started = time.monotonic()
        self._hooks: dict[str, str] = {}
        self._objects: dict[str, str] = {}

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        ended = threading.Event()

        def keep_looking() -> None:
            pause = _FIRST_LOOK_SECONDS
            while not ended.wait(pause):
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
        if not complaints.was_undone(said):
            self._look(while_running=False)
        reasons = list((self._hooks or (self._objects if complaints.is_failed_wait(said) else {})).values())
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
            objects.teach(self._slot.cluster.redactor, release)
            unfinished = [hook for hook in release.hooks if dig(hook, "last_run", "phase") in ("Running", "Failed")]
            bodies = [body for hook in unfinished for body in objects.parse(hook["manifest"], release)]
            # A hook's own policy may have deleted it since the last look.
            hooks = (self._reasons(bodies, "Hook ") or self._hooks) if bodies else {}
            stuck = self._reasons(objects.installed(release)) if self._waits and not bodies else {}
            if not while_running:
                self._hooks, self._objects = hooks, stuck or self._objects
            elif self._is_under_way(self._slot.revision(self._revision)):  # Else this saw a part of the rollback.
                self._hooks, self._objects = hooks, stuck

    def _is_under_way(self, release: Release | None) -> bool:
        return bool(self._removing or (release and release.status.startswith("pending")))

    def _reasons(self, bodies: list[Json], hook: str = "") -> dict[str, str]:
        cluster, is_to_go = self._slot.cluster, bool(self._removing and not hook)

        def goal_of(body: Json) -> wait.Goal | None:
            metadata = {"name": dig(body, "metadata", "name")}
            metadata["namespace"] = dig(body, "metadata", "namespace") or self._slot.namespace
            with contextlib.suppress(Failure):
                target = cluster.target(Manifest({**body, "metadata": metadata}, ""), READ)
                if live := read.get_live(cluster, target):
                    goal = wait.until_gone(target, live) if is_to_go else wait.until_ready(target, live)
                    goal.verdict, goal.seconds = goal.test(live), int(time.monotonic() - self._started)
                    return goal
            return None

        worth_it = [
            body
            for body in bodies
            if body.get("kind") and (not objects.is_kept(body) if is_to_go else body["kind"] not in _NEVER_WAITED_FOR)
        ]
        missed = [goal for goal in cluster.each(goal_of, worth_it) if goal and not goal.reached]
        return {
            goal.target.label: hook + wait.why_missed(cluster, goal, in_depth=number < _MOST_EXPLAINED)
            for number, goal in enumerate(missed)
        }
