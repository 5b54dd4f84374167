"""One run on a bundle: plan without a write, take the record if there is work, then carry the plan out."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._base.errors import Failure
from .._base.wording import some
from .._client import retries
from .._client.errors import ApiError
from .._objects.manifests import Manifest
from .._operations import changes, crds, read, wait
from .._operations.cluster import Cluster
from .._operations.delete import delete
from . import intake, removal
from .applying import Applier
from .applyset import Bundle, GroupKind, Scope, spelt
from .bundle_members import CRD, NAMESPACE
from .entries import Action, Entry, Settings, in_stages, is_going
from .plan import Planner, missing_namespace
from .record import Record
from .survey import Survey, read_wanted, survey

_MOST_PLANS = 100
_MOST_PROBLEMS_SHOWN = 200
_TRIES_AFTER_A_CRD_CHANGE = 5


class Run:
    """After `apply` or `remove`, failed or not, `entries` say how far it got."""

    def __init__(self, cluster: Cluster, bundle: Bundle, settings: Settings) -> None:
        self.unavailable: frozenset[GroupKind] = frozenset()
        self._cluster = cluster
        self._bundle = bundle
        self._settings = settings
        self._record = Record(cluster, bundle)
        self._applier = Applier(cluster, bundle, settings.force_conflicts)
        self._wanted: list[Entry] = []
        self._leftovers: list[Entry] = []
        self._home_place = (*NAMESPACE, None, bundle.namespace)
        # The record's Namespace, if this run had to create it before it could take the record.
        self._founded: Entry | None = None

    @property
    def entries(self) -> list[Entry]:
        founded = self._founded
        return [founded if founded and founded.place == one.place else one for one in self._wanted] + self._leftovers

    @property
    def changed(self) -> bool:
        return self._record.changed or any(entry.changed for entry in self.entries)

    def apply(self, manifests: Sequence[Manifest], problems: Sequence[str] = ()) -> None:
        """Make the cluster match `manifests`. `problems` are those of the documents that are not among them."""
        self._wanted = [intake.as_written(manifest) for manifest in manifests]
        with self._holding():
            for _turn in self._turns():
                if self._plan(manifests, problems) and self._begin():
                    break
            if self._cluster.check_mode:
                for entry in self._wanted:
                    entry.done = True
                self._record.changed = self._final_scope() != self._record.scope
            else:
                self._write_all()
            self._prune()
            self._record.confirm()
            self._record.release(self._final_scope())
        if self.unavailable:
            self._cluster.warn(f"{self._unavailable_text()} They stay on the record for a later run to prune.")

    def remove(self) -> None:
        cluster, record = self._cluster, self._record
        with self._holding():
            for _turn in self._turns():
                found = self._survey([])
                removal.plan_removal(cluster, self._bundle, self._leftovers)
                self._refuse([])
                has_work = record.exists or any(entry.needs_write for entry in self._leftovers)
                # A Namespace that is being deleted takes no record, and so no other run can start.
                if cluster.check_mode or not has_work or is_going(found.home) or record.claim(self._scope([])):
                    break
            home = [one for one in self._leftovers if one.place == self._home_place and one.planned is not Action.KEPT]
            removal.remove(cluster, self._settings, [one for one in self._leftovers if one not in home], record.confirm)
            if self.unavailable:
                raise Failure(f"{self._unavailable_text()} The record stays; run the task again once they are served.")
            for entry in home:
                removal.delete_entry(cluster, entry, record.confirm)
            record.confirm()
            record.remove()
        if self._settings.wait:
            removal.await_gone(cluster, self._settings, home)

    @contextlib.contextmanager
    def _holding(self) -> Iterator[None]:
        if not self._cluster.has_dry_run:
            raise Failure("This cluster is too old for a bundle, which needs server-side apply. Use the k8s module.")
        try:
            yield
        except BaseException as error:
            self._record.abandon(error)
            raise

    def _turns(self) -> Iterator[None]:
        """Yield whenever the record is read and free. A plan is made anew if another run gets in first."""
        deadline = time.monotonic() + self._settings.lock_timeout
        for _plan in range(_MOST_PLANS):
            if self._cluster.check_mode:
                self._record.read()
                if self._record.is_busy:
                    self._cluster.warn(f"Another run ({self._record.holder}) is at work, so the plan may not hold.")
            else:
                self._record.await_turn(deadline)
            yield
            self._cluster.forget_kinds()
        raise Failure(
            f"The bundle {self._bundle} was changed by others during each of {_MOST_PLANS} plans. Run the task again."
        )

    def _survey(self, wanted: Sequence[Entry]) -> Survey:
        found = survey(self._cluster, self._bundle, self._record.scope, wanted)
        self._leftovers = found.without(wanted)
        self.unavailable = found.unavailable
        return found

    def _plan(self, manifests: Sequence[Manifest], problems: Sequence[str]) -> bool:
        """False if the cluster has moved on meanwhile, so that the plan must be made again."""
        cluster = self._cluster
        self._wanted = intake.take_in(cluster, self._bundle, manifests)
        sound = [entry for entry in self._wanted if not entry.problems]
        found = self._survey(sound)
        read_wanted(cluster, found, sound)
        going = [entry for entry in sound if is_going(entry.live)]
        if going and not cluster.check_mode:
            try:
                removal.await_gone(cluster, self._settings, going)
            except Failure as failure:
                raise failure.within("An object that is being deleted must be gone before it is made again") from None
            return False
        Planner(cluster, self._bundle, self._settings).plan(sound)
        if found.home is None and all(entry.place != self._home_place for entry in sound):
            problems = [*problems, *missing_namespace(cluster, self._bundle.namespace)]
        self._refuse(problems)
        removal.plan_prune(cluster, self._bundle, self._settings, self._leftovers, self._wanted)
        return True

    def _refuse(self, more: Sequence[str]) -> None:
        problems = list(dict.fromkeys([*more, *(text for entry in self.entries for text in entry.problems)]))
        if problems:
            count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
            lines = ["- " + text.replace("\n", "\n  ") for text in problems[:_MOST_PROBLEMS_SHOWN]]
            lines += [f"And {len(problems) - len(lines)} more."] if len(problems) > len(lines) else []
            outcome = "" if self._founded else ", so nothing was written"
            raise Failure("\n".join([f"The bundle {self._bundle} has {count}{outcome}.", *lines]))

    def _begin(self) -> bool:
        """Take the record, unless there is nothing to write. False if another run got in first."""
        record = self._record
        has_work = any(entry.needs_write for entry in [*self._wanted, *self._leftovers])
        if self._cluster.check_mode or not (has_work or record.holder or self._final_scope() != record.scope):
            return True
        for entry in self._wanted:
            if entry.place == self._home_place and entry.planned is Action.CREATED:
                self._write(entry)
                self._founded = entry
        return record.claim(self._scope([*self._wanted, *self._leftovers]))

    def _write_all(self) -> None:
        cluster = self._cluster
        for stage in in_stages(self._wanted).values():
            cluster.each(self._write, [entry for entry in stage if entry.needs_write])
            crds.settle(cluster, [_as_change(entry) for entry in stage if entry.kind == CRD])
        if self._settings.wait:
            goals = [wait.until_ready(entry.target, entry.after) for entry in self._wanted]
            removal.await_goals(cluster, self._settings, goals)

    def _write(self, entry: Entry) -> None:
        self._record.confirm()
        with entry.noting_failure():
            live = read.get_live(self._cluster, entry.target) if entry.awaits_crd and entry.live else entry.live
            if entry.planned is Action.RECREATED and live:
                entry.touched = delete(self._cluster, entry.target, entry.live, dry_run=False).changed
                removal.await_gone(self._cluster, self._settings, [entry])
                self._record.confirm()
                live = None
            for tries in itertools.count(1):
                try:
                    return self._applier.carry_out(entry, live)
                except ApiError as error:
                    # An API server takes up a CRD's new schema a moment after it is stored.
                    stale = entry.awaits_crd and error.status in (400, 404, 422, 500) and not error.uncertain
                    if not stale or tries == _TRIES_AFTER_A_CRD_CHANGE:
                        raise
                    time.sleep(retries.back_off(tries))
        return None

    def _prune(self) -> None:
        swept: list[Entry] = []
        if not self._cluster.check_mode and any(entry.needs_write for entry in self._leftovers):
            remade = {one.target.name for one in self._wanted if one.kind == CRD and one.planned is Action.RECREATED}
            swept = [
                replace(one, planned=Action.DELETED, done=True) for one in self._leftovers if one.crd_name in remade
            ]
            # The wait may have been long, and an object may have been handed over meanwhile.
            self._cluster.forget_kinds()
            self._survey(self._wanted)
            removal.plan_prune(self._cluster, self._bundle, self._settings, self._leftovers, self._wanted)
        remaining, self._leftovers = self._leftovers, self._leftovers + swept
        removal.remove(self._cluster, self._settings, remaining, self._record.confirm)

    def _scope(self, entries: Sequence[Entry]) -> Scope:
        return self._bundle.scope_of(entry.place for entry in entries)

    def _final_scope(self) -> Scope:
        scope = self._scope([*self._wanted, *(entry for entry in self._leftovers if entry.planned is Action.KEPT)])
        return scope | Scope(self.unavailable, self._record.scope.namespaces) if self.unavailable else scope

    def _unavailable_text(self) -> str:
        kinds = some(sorted(map(spelt, self.unavailable)))
        return f"The bundle may have objects of kinds that are unavailable, and these are not deleted: {kinds}."


def _as_change(entry: Entry) -> changes.Change:
    action = changes.Action.UPDATED if entry.changed else changes.Action.UNCHANGED
    return changes.Change(entry.target, action, entry.live, entry.after)
