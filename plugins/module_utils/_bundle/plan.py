"""Decide what each object of a bundle needs, and find every problem, without a write.

The server's strict dry run is the judge. Schemas stand in where it cannot be asked yet, and word its refusals better.
"""

from __future__ import annotations

from collections.abc import Container, Sequence

from .._base.data import same
from .._base.errors import Failure
from .._client import refusals, retries
from .._client.errors import ApiError, Unreachable
from .._objects.manifests import Manifest
from .._operations.cluster import Cluster
from .._operations.validate import Validator
from . import recreation
from .applying import Applier, Conflict, forecast
from .applyset import Bundle
from .bundle_members import CONSULTED, CRD, HOLDERS
from .entries import Action, Entry, Settings, is_going

_ALWAYS_THERE = "default"


class Planner:
    def __init__(self, cluster: Cluster, bundle: Bundle, settings: Settings) -> None:
        self._cluster = cluster
        self._bundle = bundle
        self._settings = settings
        self._applier = Applier(cluster, bundle, settings.force_conflicts)
        # The Namespaces and CRDs that the run changes, by name.
        self._namespaces: dict[str | None, Entry] = {}
        self._crds: dict[str | None, Entry] = {}
        self._unproven: set[Entry] = set()

    def plan(self, entries: Sequence[Entry], waiting: Container[Entry] = ()) -> None:
        """Fill in each entry's `planned` and `after`, or its `problems`. Those `waiting` are written after a webhook is up."""
        foundations = [entry for entry in entries if entry.nature in HOLDERS]
        self._cluster.each(self._plan, foundations)
        for entry in foundations:
            if entry.planned is not Action.UNCHANGED:
                (self._crds if entry.kind == CRD else self._namespaces)[entry.target.name] = entry
        self._cluster.each(self._plan, [entry for entry in entries if entry.nature not in HOLDERS])
        recreation.check_volumes(self._cluster, entries)
        self._weigh_doubts(entries, waiting)
        validator = Validator(self._cluster, [Manifest(entry.target.body, "") for entry in foundations])
        for entry in entries:
            if entry in self._unproven:
                found = validator.problems(Manifest(entry.target.body, entry.origin), entry.target.resource)
                entry.problems = found or entry.problems

    def _plan(self, entry: Entry) -> None:
        with entry.noting_failure():
            try:
                self._ask_server(entry)
            except Unreachable:
                raise
            except ApiError as error:
                self._refused(entry, error)
            except Conflict as conflict:
                entry.problems.append(conflict.message)
                self._applier.try_by_force(entry)
            except Failure as failure:
                entry.problems.append(f"{entry.label}: {failure.message}")

    def _ask_server(self, entry: Entry) -> None:
        crd, namespace = self._crds.get(entry.crd_name), self._namespaces.get(entry.target.namespace)
        in_new_namespace = namespace is not None and namespace.live is None
        if entry.live:
            self._cluster.redactor.learn_object(entry.live)
            self._bundle.check_not_foreign(entry.live)
        if is_going(entry.live) or in_new_namespace or (crd and crd.live is None):
            entry.live = None  # If there is one, it is being deleted.
        if crd or entry.awaits_crd:
            self._unproven.add(entry)
        if entry.awaits_crd or (crd and crd.planned in (Action.CREATED, Action.RECREATED)):
            entry.awaits_crd = True
            self._foresee(entry)
            if entry.live and crd and crd.planned is Action.RECREATED:
                entry.planned, entry.after = Action.RECREATED, entry.target.body
        elif in_new_namespace:
            self._foresee(entry)
            self._rehearse(entry)
        else:
            self._applier.try_out(entry)

    def _foresee(self, entry: Entry) -> None:
        entry.after = forecast(self._bundle, entry)
        entry.guessed = True
        if entry.live is None:
            entry.planned = Action.CREATED
        elif not self._bundle.owns(entry.live):
            entry.planned = Action.ADOPTED
        else:
            entry.planned = Action.UNCHANGED if same(entry.live, entry.after) else Action.UPDATED

    def _rehearse(self, entry: Entry) -> None:
        """Its namespace is yet to be made, but what is invalid in one namespace is invalid in all."""
        # A namespace's own LimitRange can make a Pod invalid.
        if entry.kind == ("", "Pod") or entry in self._unproven:
            self._unproven.add(entry)
            return
        try:
            self._applier.try_in(_ALWAYS_THERE, entry)
        except ApiError as error:
            if _is_about_the_server(error):
                raise
            self._unproven.add(entry)
            if _is_malformed(error):
                entry.problems.append(f"{entry.label}: {error.message.partition(': ')[2]}")

    def _refused(self, entry: Entry, error: ApiError) -> None:
        if _is_about_the_server(error):
            raise error
        if entry.live and refusals.is_immutable(error):
            self._plan_recreation(entry, error)
            return
        self._unproven.add(entry)
        self._foresee(entry)
        if refusals.lacks_the_namespace(error):
            entry.problems += missing_namespace(self._cluster, str(entry.target.namespace))
        elif entry.crd_name in self._crds and error.status != 403:
            entry.awaits_crd = True
        elif _is_malformed(error) or refusals.lacks_a_right(error):
            entry.problems.append(_located(entry, error))
        else:
            entry.doubt = error

    def _plan_recreation(self, entry: Entry, refusal: ApiError) -> None:
        try:
            recreation.check_new_object(self._cluster, self._applier, entry)
        except Failure as error:
            if isinstance(error, Unreachable) or (isinstance(error, ApiError) and _is_about_the_server(error)):
                raise
            entry.problems.append(f"{_located(entry, error)}. The old object is left as it is.")
            return
        if remedy := recreation.objection(self._cluster, self._bundle, self._settings, entry):
            entry.problems.append(f"{_located(entry, refusal)}. {remedy}")
        else:
            entry.planned, entry.after = Action.RECREATED, entry.target.body

    def _weigh_doubts(self, entries: Sequence[Entry], waiting: Container[Entry]) -> None:
        """A refusal is a problem, unless the bundle is about to write something that may lift it."""
        coming = {
            entry.kind
            for entry in entries
            if entry.needs_write and entry.planned is not Action.UNCHANGED and not entry.doubt
        }
        for entry in entries:
            if not entry.doubt:
                continue
            said = entry.doubt.message
            if refusals.webhook_is_down(entry.doubt) or refusals.needs_another_object(entry.doubt):
                may_pass = bool(coming) or (entry in waiting and refusals.webhook_is_down(entry.doubt))
            else:
                consulted = entry.target.namespace in self._namespaces or not coming.isdisjoint(CONSULTED)
                may_pass = refusals.refuses_dry_runs(entry.doubt) or (consulted and _is_built_in_admission(entry.doubt))
            if not may_pass:
                entry.problems.append(_located(entry, entry.doubt))
            elif self._cluster.check_mode:
                self._cluster.warn(f"The plan assumes that this refusal of a dry run will pass. {said}")


def missing_namespace(cluster: Cluster, name: str) -> list[str]:
    """The problem of a namespace that is neither in the cluster nor in the bundle. Check mode only warns."""
    if cluster.check_mode:
        cluster.warn(f"Namespace {name} does not exist. Check mode assumes that an earlier task creates it.")
        return []
    return [f"Namespace {name} does not exist. Add it to the bundle, or create it first."]


def _located(entry: Entry, error: Failure) -> str:
    return error.message.replace(entry.target.label, entry.label, 1)


def _is_about_the_server(error: ApiError) -> bool:
    return error.status in (401, 409) or (retries.is_passing(error) and not refusals.webhook_is_down(error))


def _is_malformed(error: ApiError) -> bool:
    """Whether the manifest itself is at fault, whatever else the cluster holds."""
    by_admission = (
        refusals.is_from_a_webhook(error) or refusals.webhook_is_down(error) or refusals.is_from_a_policy(error)
    )
    return error.status in (400, 413, 415, 422, 500) and not by_admission


def _is_built_in_admission(error: Failure) -> bool:
    return error.details.get("status") == 403 and not refusals.is_from_a_webhook(error)
