"""Delete an object and create it again, without ending up with neither."""

from __future__ import annotations

import itertools
import time
from dataclasses import replace
from typing import Callable

from ..._base import progress
from ..._base.data import Json, without
from ..._base.errors import Failure
from ..._client import refusals, retries
from ..._client.errors import ApiError
from ..._objects.manifests import without_server_fields
from ..._operations import wait
from ..._operations.changes import Action, Change
from ..._operations.cluster import Cluster, Target
from ..._operations.strategies import CreateOnly
from ..._operations.write import write
from ..decide import jobs
from ..observe.replacements import check_new_object
from ..plan import Step
from ..settings import Settings
from .claims import ClaimRescue
from .restoring import restore_managers

# A quota's count follows a delete only after a moment.
_SECONDS_TO_BE_FREED = 15


class Recreator:
    """`confirm` is called before each write."""

    def __init__(self, cluster: Cluster, settings: Settings, rescue: ClaimRescue, confirm: Callable[[], None]) -> None:
        self._cluster = cluster
        self._settings = settings
        self._rescue = rescue
        self._confirm = confirm

    def recreate(self, step: Step, create: Callable[[], Change]) -> Change:
        cluster, member = self._cluster, step.member
        if not member.awaits_crd:  # The run's earlier writes may have taken what the new object needs.
            check_new_object(cluster, member)
        self.clear_away(step)
        try:
            self._confirm()
            try:
                return replace(self._once_freed(member.target, create), action=Action.RECREATED, before=member.live)
            except Failure as error:
                error.message += f"\n{self._after_a_failure(member.target, member.live or {})}"
                raise
        except Failure as error:
            raise error.after_a_write() from None

    def clear_away(self, step: Step) -> None:
        cluster, member = self._cluster, step.member
        self._rescue.hold([step])
        self._rescue.delete(step)
        try:
            wait.reach(cluster, [wait.until_gone(member.target, member.live or {})], self._settings.patience)
            self._rescue.set_free([step])
        except Failure as error:
            raise error.after_a_write() from None

    def _once_freed(self, target: Target, create: Callable[[], Change]) -> Change:
        deadline, tries = (
            time.monotonic() + min(_SECONDS_TO_BE_FREED, self._settings.patience.timeout),
            itertools.count(1),
        )
        with progress.waiting(lambda: f"the quota or address of the old {target.label} to be freed"):
            while True:
                try:
                    return create()
                except ApiError as error:
                    if not refusals.is_held_by_another(error) or time.monotonic() >= deadline:
                        raise
                time.sleep(retries.back_off(min(next(tries), 4)))

    def _after_a_failure(self, target: Target, old: Json) -> str:
        """Returns what became of the old object."""
        lost = f"The old {target.label} was deleted and is not put back"
        if target.traits.holds_data:
            return f"{lost}: what was inside went with it."
        if jobs.runs_to_an_end(target):
            return f"{lost}: it would run again."
        try:
            self.put_back(target, old)
        except Failure as error:
            return f"{lost}: {error.message}"
        return f"The old {target.label} had been deleted, and was put back with a new UID."

    def put_back(self, target: Target, old: Json) -> Change:
        body = without(without_server_fields(old), *["status"] * ("status" in target.resource.subresources))
        target, way = (
            Target.of(target.resource, body),
            CreateOnly(query={"fieldManager": self._settings.bundle.manager}),
        )

        def create() -> Change:
            self._confirm()
            made = write(self._cluster, target, None, way, dry_run=False)
            if made.action is not Action.CREATED:
                raise Failure("another object has its name.")
            # A create makes its sender the manager of every field.
            return restore_managers(self._cluster, target, made.after, old)

        return self._once_freed(target, create)
