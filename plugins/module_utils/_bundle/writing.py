"""Write a bundle's wanted objects: stage by stage, and then those that had to wait for a webhook or an APIService."""

from __future__ import annotations

import itertools
import time
from collections.abc import Sequence
from typing import Callable

from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._client import refusals, retries
from .._client.errors import ApiError
from .._operations import changes, crds, read, wait
from .._operations.cluster import Cluster
from . import jobs, removal
from .applying import Applier
from .applyset import Bundle
from .bundle_members import CRD, HOLDERS, Stage
from .entries import Action, Entry, Settings, in_stages
from .handlers import Handler
from .recreation import Recreator

_TRIES_AFTER_A_CRD_CHANGE = 5
# An API server takes up a webhook configuration a moment after it is stored, and does not say when.
_SECONDS_TO_TAKE_UP_A_WEBHOOK = 1.0


class Writer:
    """`confirm` is called before each write."""

    def __init__(self, cluster: Cluster, bundle: Bundle, settings: Settings, confirm: Callable[[], None]) -> None:
        self._cluster = cluster
        self._settings = settings
        self._confirm = confirm
        self._applier = Applier(cluster, bundle, settings.force_conflicts)
        self._recreator = Recreator(cluster, bundle, settings, confirm)
        # The objects for which a webhook that does not answer is tried again.
        self._patient: set[Entry] = set()
        self._has_written = False

    def rehearse(self, entries: Sequence[Entry]) -> None:
        """In check mode: give the warnings that the writes would."""
        for entry in entries:
            if entry.planned is Action.RECREATED:
                rescue = self._recreator.rescue(entry)
                with rescue.around_the_deletes():
                    rescue.delete_options(entry)
            entry.done = True

    def write_all(
        self, entries: Sequence[Entry], handlers: Sequence[Handler], plan_late: Callable[[list[Entry]], None]
    ) -> None:
        """`plan_late` resolves and plans the entries whose APIService has come up."""
        cluster = self._cluster
        late = {entry for handler in handlers for entry in handler.waiting if entry.needs_write}
        self._patient = set(late)
        stages = in_stages(entries)
        # A webhook must not be registered before its server's own objects have got past it.
        admission = set(stages[Stage.ADMISSION])
        blockers = [(one.registration, one.called_for & one.needs) for one in handlers if one.registration in admission]
        late |= {registration for registration, needed in blockers if registration.needs_write and needed & late}
        for stage in stages.values():
            cluster.each(self.write, [entry for entry in stage if entry.needs_write and entry not in late])
            crds.settle(cluster, [_as_change(entry) for entry in stage if entry.kind == CRD])
        while late:
            blocked = {registration for registration, needed in blockers if needed & late}
            blocked |= {entry for one in handlers if late & {one.registration, *one.needs} for entry in one.waiting}
            if turn := late - blocked:
                self._await_handlers([handler for handler in handlers if handler.waiting & turn])
            # Handlers that need each other cannot be waited for.
            ordered = [entry for stage in stages.values() for entry in stage if entry in (turn or late)]
            plan_late([entry for entry in ordered if entry.awaits_service])
            for stage in in_stages(ordered).values():
                cluster.each(self.write, [entry for entry in stage if entry.needs_write])
            late -= set(ordered)

    def await_ready(self, entries: Sequence[Entry]) -> None:
        goals = [
            jobs.until_finished(self._cluster, one)
            if jobs.deletes_itself(one)
            else wait.until_ready(one.target, one.after, mends=self._has_written)
            for one in entries
            if one.after
        ]
        removal.await_goals(self._cluster, self._settings, goals)

    def _await_handlers(self, handlers: Sequence[Handler]) -> None:
        started = time.monotonic()
        try:
            self.await_ready(
                list(dict.fromkeys(one for each in handlers for one in (*each.servers, each.registration)))
            )
        except Failure as failure:
            names = ", ".join(dict.fromkeys(handler.registration.target.label for handler in handlers))
            raise failure.within(f"Some objects were not written, since they wait for {names}") from None
        if any(handler.registration.changed for handler in handlers):
            time.sleep(max(0.0, started + _SECONDS_TO_TAKE_UP_A_WEBHOOK - time.monotonic()))

    def write(self, entry: Entry) -> None:
        self._confirm()
        with entry.noting_failure():
            # A Namespace or CRD that someone else has made since the plan must not be marked as created.
            is_outdated = entry.awaits_crd if entry.live else entry.nature in HOLDERS
            live = read.get_live(self._cluster, entry.target) if is_outdated else entry.live
            if entry.planned is Action.RECREATED and live:
                self._recreator.recreate(entry, lambda: self._apply(entry, None))
            elif entry in self._patient:
                with progress.waiting(lambda: f"the webhook that handles {entry.target.label} to answer"):
                    self._apply(entry, live)
            else:
                self._apply(entry, live)

    def _apply(self, entry: Entry, live: Json | None) -> None:
        deadline = time.monotonic() + self._settings.patience.timeout
        for tries in itertools.count(1):
            try:
                self._applier.carry_out(entry, live)
                self._has_written |= entry.changed
                return
            except ApiError as error:
                # An API server takes up a CRD's new schema a moment after it is stored.
                stale = entry.awaits_crd and error.status in (400, 404, 422, 500) and not error.uncertain
                # A ready Pod is not yet an endpoint, and the webhook's certificate authority may come later still.
                starting = entry in self._patient and refusals.webhook_is_down(error) and time.monotonic() < deadline
                if not starting and not (stale and tries < _TRIES_AFTER_A_CRD_CHANGE):
                    raise
            time.sleep(retries.back_off(min(tries, _TRIES_AFTER_A_CRD_CHANGE)))
            self._confirm()


def _as_change(entry: Entry) -> changes.Change:
    action = changes.Action.UPDATED if entry.changed else changes.Action.UNCHANGED
    return changes.Change(entry.target, action, entry.live, entry.after)
