"""One run on a bundle: plan without a write, take the record if there is work, then carry the plan out."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._base import progress
from .._base.errors import Failure
from .._base.wording import some
from .._client import retries
from .._objects.manifests import Manifest
from .._operations.cluster import Cluster
from . import handlers, intake, jobs, removal, report, shared_fields
from .applyset import Bundle, GroupKind, Scope, spelt
from .bundle_members import CRD, NAMESPACE, defined_by
from .entries import Action, Entry, Settings, is_going
from .markers import Occasion
from .plan import Planner, missing_namespace
from .record import Record
from .sparing import Sparing, is_permanent
from .survey import Survey, read_wanted, survey
from .writing import Writer

_MOST_PLANS = 100


class Run:
    """After `apply` or `remove`, failed or not, `entries` say how far it got."""

    def __init__(self, cluster: Cluster, bundle: Bundle, settings: Settings) -> None:
        self.unavailable: frozenset[GroupKind] = frozenset()
        self._cluster = cluster
        self._bundle = bundle
        self._settings = settings
        self._record = Record(cluster, bundle)
        self._writer = Writer(cluster, bundle, settings, self._record.confirm)
        # One for each manifest. All but the ignored ones are wanted.
        self._listed: list[Entry] = []
        self._leftovers: list[Entry] = []
        self._sparing = Sparing(cluster, bundle, settings, [], [])
        self._handlers: list[handlers.Handler] = []
        # The record's Namespace, if this run had to create it before it could take the record.
        self._founded: Entry | None = None

    @property
    def entries(self) -> list[Entry]:
        founded = self._founded
        return [founded if founded and founded.place == one.place else one for one in self._listed] + self._leftovers

    @property
    def changed(self) -> bool:
        return self._record.changed or any(entry.changed for entry in self.entries)

    @property
    def _wanted(self) -> list[Entry]:
        return [entry for entry in self._listed if entry.planned is not Action.IGNORED]

    def apply(self, manifests: Sequence[Manifest], problems: Sequence[str] = ()) -> None:
        """Make the cluster match `manifests`. `problems` are those of the documents that are not among them."""
        self._listed = [intake.as_written(manifest) for manifest in manifests]
        record = self._record
        with self._holding():
            for _turn in self._turns():
                if self._plan(manifests, problems) and self._begin():
                    break
            if self._cluster.check_mode:
                self._writer.rehearse(self._wanted)
                record.changed = self._final_scope() != record.scope or record.has_unsaved_jobs
            else:
                self._write_all()
            self._prune()
            record.confirm()
            record.release(self._final_scope())
        if self.unavailable:
            self._cluster.warn(f"{self._unavailable_text()} They stay on the record for a later run to prune.")

    def remove(self) -> None:
        cluster, record, settings = self._cluster, self._record, self._settings
        with self._holding():
            sparing = self._plan_removal()
            home = next((one for one in self._leftovers if self._is_home(one)), None)

            def look_again() -> None:
                if not cluster.check_mode:  # The waits may have been long.
                    sparing.check_contents(Occasion.REMOVAL)

            try:
                removal.remove(cluster, settings, self._leftovers, Occasion.REMOVAL, record.confirm, look_again, home)
            finally:
                sparing.warn()
            if self.unavailable:
                raise Failure(
                    f"{self._unavailable_text()} The record stays; run the task again once they are served, or once "
                    "their CRDs are deleted. If the CRDs are gone already, run it as a user who may list CRDs, or "
                    f"delete the ConfigMap {self._bundle.namespace}/{self._bundle.record_name}."
                )
            going = [home] if home and home.planned is not Action.KEPT else []
            self._finish_removal(going, sparing.occupied)
        if settings.wait and home:
            removal.await_gone(cluster, settings, [*going, *removal.deleted_volumes(self._leftovers)])

    def _plan_removal(self) -> Sparing:
        cluster, record, turns = self._cluster, self._record, self._turns()
        while True:
            next(turns)
            found = self._survey([])
            for kind in self._settings.keep_kinds if self._leftovers else ():
                self._check_spelling(kind)
            sparing = Sparing(cluster, self._bundle, self._settings, self._leftovers, [])
            sparing.plan_removal(self.unavailable)
            self._refuse([])
            is_at_rest = self._leftovers == sparing.occupied and record.scope == self._scope(self._leftovers)
            has_work = any(entry.needs_write for entry in self._leftovers) or (record.exists and not is_at_rest)
            # A Namespace that is being deleted takes no record, and so no other run can start.
            if cluster.check_mode or not has_work or is_going(found.home) or record.claim(self._scope([])):
                return sparing

    def _check_spelling(self, kind: str) -> None:
        """A misspelt kind would spare nothing."""
        settings, known = replace(self._settings, keep_kinds=[kind]), self._cluster.discovery.everything()
        if not any(map(settings.spares, known.resources)):
            try:
                resource = self._cluster.resolve(kind)
            except Failure as failure:
                raise failure.within("Nothing was deleted, since keep_kinds lists an unknown kind") from None
            raise Failure(
                f"Nothing was deleted. In keep_kinds, write {kind} as {spelt((resource.group, resource.kind))}."
            )

    def _finish_removal(self, home: Sequence[Entry], occupied: Sequence[Entry]) -> None:
        """`home` is the record's Namespace if that goes. Else the record stays for the `occupied`, so a later run can finish."""
        cluster, record = self._cluster, self._record
        owned = [] if home or not record.exists else occupied
        for entry in self._leftovers:
            if entry.planned is Action.KEPT and entry not in owned and not is_permanent(entry):
                record.confirm()
                removal.release(cluster, self._bundle, entry)
        if home and occupied:
            labels = some([entry.target.label for entry in occupied])
            cluster.warn(f"The bundle's record goes with its Namespace, so a later run will not find {labels}.")
        for entry in home:
            removal.delete_entry(cluster, entry, record.confirm)
        record.confirm()
        if owned:
            record.jobs = {}
            record.changed |= record.scope != self._scope(owned)
            record.release(self._scope(owned))
        else:
            record.remove()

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
        found = survey(
            self._cluster, self._bundle, self._record.scope, [one for one in wanted if not one.awaits_service]
        )
        self._leftovers = found.without(wanted)
        self.unavailable = found.unavailable
        return found

    def _is_home(self, entry: Entry) -> bool:
        return entry.nature == NAMESPACE and entry.target.name == self._bundle.namespace

    def _plan(self, manifests: Sequence[Manifest], problems: Sequence[str]) -> bool:
        """False if the cluster has moved on meanwhile, so that the plan must be made again."""
        cluster, settings, record = self._cluster, self._settings, self._record
        self._listed = intake.take_in(cluster, self._bundle, manifests, may_wait=settings.wait)
        sound = [entry for entry in self._wanted if not entry.problems]
        found = self._survey(sound)
        resolved = [entry for entry in sound if not entry.awaits_service]
        read_wanted(cluster, found, resolved)
        resolved = jobs.pass_over_finished(resolved, record.jobs)
        going = [entry for entry in resolved if is_going(entry.live)]
        if going and not cluster.check_mode:
            try:
                removal.await_gone(cluster, settings, going)
            except Failure as failure:
                raise failure.within("An object that is being deleted must be gone before it is made again") from None
            return False
        shared_fields.mark(cluster, settings, resolved, self._leftovers)
        shared_fields.warn_of_idle_rules(cluster, settings, self._wanted)
        self._handlers = handlers.find(sound) if settings.wait else []
        Planner(cluster, self._bundle, settings).plan(
            resolved, {one for each in self._handlers for one in each.waiting}
        )
        if found.home is None and not any(map(self._is_home, sound)):
            problems = [*problems, *missing_namespace(cluster, self._bundle.namespace)]
        self._plan_prune()
        self._refuse(problems)
        listed = jobs.still_listed(record.jobs, sound) if settings.prune else record.jobs
        record.jobs = jobs.noted(listed, sound, settings.wait)
        return True

    def _plan_prune(self) -> None:
        self._sparing = Sparing(self._cluster, self._bundle, self._settings, self._leftovers, self._wanted)
        self._sparing.plan_prune()

    def _plan_late(self, entries: list[Entry]) -> None:
        """Resolve and plan the objects whose kinds an APIService of the bundle has just begun to serve."""
        if not entries:
            return
        cluster, deadline = self._cluster, time.monotonic() + self._settings.patience.timeout
        versions = {entry.target.resource.served_at for entry in entries}
        with progress.waiting(lambda: f"the cluster to serve {some(sorted(map(str, versions)))}"):
            cluster.forget_kinds()
            while time.monotonic() < deadline and not all(cluster.discovery.version(one).resources for one in versions):
                time.sleep(retries.back_off(3))
                cluster.forget_kinds()
        manifests = [Manifest(entry.target.body, entry.origin) for entry in entries]
        for entry, fresh in zip(entries, intake.take_in(cluster, self._bundle, manifests, may_wait=False)):
            entry.target, entry.problems, entry.awaits_service = fresh.target, fresh.problems, False
        self._refuse([], wrote=True)
        self._record.widen(self._scope(entries))
        read_wanted(cluster, self._survey(self._wanted), entries)
        self._plan_prune()
        shared_fields.mark(cluster, self._settings, entries, self._leftovers)
        Planner(cluster, self._bundle, self._settings).plan(entries, entries)
        self._refuse([], wrote=True)

    def _refuse(self, more: Sequence[str], wrote: bool = False) -> None:
        wrote |= bool(self._founded)
        if failure := report.refusal(self._bundle, self.entries, more, wrote, self._cluster.redactor):
            raise failure

    def _begin(self) -> bool:
        """Take the record, unless there is nothing to write. False if another run got in first."""
        record, wanted = self._record, self._wanted
        # A Job that is still running must be noted when it ends.
        has_work = any(entry.needs_write for entry in [*wanted, *self._leftovers]) or jobs.any_unnoted(
            record.jobs, wanted
        )
        is_outdated = record.holder or record.has_unsaved_jobs or self._final_scope() != record.scope
        if self._cluster.check_mode or not (has_work or is_outdated):
            return True
        for entry in wanted:
            if self._is_home(entry) and entry.planned is Action.CREATED:
                self._writer.write(entry)
                self._founded = entry
        return record.claim(self._scope([*(one for one in wanted if not one.awaits_service), *self._leftovers]))

    def _write_all(self) -> None:
        try:
            self._writer.write_all(self._wanted, self._handlers, self._plan_late)
            if self._settings.wait:
                self._writer.await_ready(self._wanted)
        finally:
            self._record.jobs = jobs.noted(self._record.jobs, self._wanted, self._settings.wait)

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
            self._plan_prune()
        self._sparing.warn()
        remaining, self._leftovers = self._leftovers, self._leftovers + swept
        removal.remove(self._cluster, self._settings, remaining, Occasion.PRUNE, self._record.confirm)
        self.unavailable -= {defined_by(one.live) for one in remaining if one.kind == CRD and one.changed}

    def _scope(self, entries: Sequence[Entry]) -> Scope:
        return self._bundle.scope_of(entry.place for entry in entries)

    def _final_scope(self) -> Scope:
        scope = self._scope([*self._wanted, *(entry for entry in self._leftovers if entry.planned is Action.KEPT)])
        return scope | Scope(self.unavailable, self._record.scope.namespaces) if self.unavailable else scope

    def _unavailable_text(self) -> str:
        kinds = some(sorted(map(spelt, self.unavailable)))
        return f"The bundle may have objects of kinds that are unavailable, and these are not deleted: {kinds}."
