"""Apply one object of a bundle, for real or as a dry run, adopting it first where it has a general manager."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, with_metadata
from .._base.errors import Failure
from .._client import refusals
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._objects import field_sets, merging
from .._operations.changes import Change
from .._operations.cluster import Cluster, Target
from .._operations.strategies import Request, ServerSideApply, Strategy
from .._operations.write import write
from .applyset import Bundle
from .entries import Action, Entry

_STRICT = {"fieldValidation": "Strict"}


class Conflict(Failure):
    """Other managers hold fields that the manifest sets to something else."""


class _Apply(ServerSideApply):
    """Whose the object is gets checked against the very version that the write is tied to."""

    def __init__(self, bundle: Bundle, force: bool) -> None:
        super().__init__(bundle.manager)
        self._query.update(_STRICT)
        self._bundle = bundle
        self._force = force

    def update(self, body: Json, live: Json) -> Request | None:
        self._bundle.check_not_foreign(live)
        request = super().update(body, live)
        # A creation is never forced, so that one that races with another bundle's conflicts on the label.
        return replace(request, query={**request.query, "force": "true"}) if request and self._force else request


class _TakeOver(Strategy):
    """Make the general managers' fields the bundle's, so that its apply drops those that it does not set."""

    verb = "adopt"

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def update(self, body: Json, live: Json) -> Request | None:
        self._bundle.check_not_foreign(live)
        taken = self._bundle.adoptable_entries(live)
        if not taken:
            return None
        # Field paths belong to an API version, and one entry can name only one.
        largest = max(taken, key=lambda entry: len(str(entry)))
        own = {**largest, "manager": self._bundle.manager, "operation": "Apply", "fieldsV1": field_sets.of(taken)}
        managers = [own, *(entry for entry in field_sets.entries(live) if entry not in taken)]
        metadata = {"managedFields": managers, "resourceVersion": live["metadata"]["resourceVersion"]}
        return Request("PATCH", {"metadata": metadata}, (MERGE_PATCH,))


class _AsIfAdopted(Strategy):
    """A dry run cannot build on another, so this patches in the forecast, and the server adds its defaults."""

    verb = "adopt"

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def update(self, body: Json, live: Json) -> Request:
        patch = merging.merge_patch_between(live, forecast(self._bundle, body, live))
        return Request("PATCH", patch, (MERGE_PATCH,), _STRICT)


class _CreateOnly(Strategy):
    def creation(self, body: Json) -> Request:
        return Request("POST", body, query=_STRICT)

    def update(self, body: Json, live: Json) -> None:
        return None


def forecast(bundle: Bundle, body: Json, live: Json | None) -> Json:
    """The likely outcome of an apply, without asking the server."""
    if live is None:
        return body
    taken = bundle.own_entries(live) or bundle.adoptable_entries(live)
    shared = field_sets.of(entry for entry in field_sets.entries(live) if entry not in taken)
    return merging.three_way(field_sets.strip(live, field_sets.of(taken), shared), body, {})


class Applier:
    def __init__(self, cluster: Cluster, bundle: Bundle, force: bool) -> None:
        self._cluster = cluster
        self._bundle = bundle
        self._force = force

    def try_out(self, entry: Entry) -> None:
        """Plan the entry by dry runs."""
        target, live = entry.target, entry.live
        taken = self._bundle.adoptable_entries(live)
        if not taken:
            self._note(entry, self._apply(target, live, dry_run=True))
            return
        try:
            self._apply(target, live, dry_run=True, yielding=[one["manager"] for one in taken])
        except ApiError as error:
            # The fields that are to go are still there in this dry run, and may clash with new ones.
            if error.status not in (409, 422):
                raise
        self._note(entry, write(self._cluster, target, live, _AsIfAdopted(self._bundle), dry_run=True))

    def carry_out(self, entry: Entry, live: Json | None) -> None:
        target = entry.target
        if self._bundle.adoptable_entries(live):
            taking = write(self._cluster, target, live, _TakeOver(self._bundle), dry_run=False, may_create=False)
            live, entry.touched = taking.after, entry.touched or taking.changed
        change = self._apply(target, live, dry_run=False)
        if entry.planned is Action.RECREATED:
            entry.after = change.after
        else:
            self._note(entry, change)
        entry.done = True

    def try_in(self, namespace: str, target: Target) -> None:
        """A dry run of the object in another namespace than its own."""
        moved = Target.of(target.resource, with_metadata(target.body, namespace=namespace))
        try:
            write(self._cluster, moved, None, _Apply(self._bundle, force=False), dry_run=True)
        except ApiError as error:
            if error.status not in (409, 422):
                raise
            self.try_as_new(moved)  # A namesake there may be the cause.

    def try_as_new(self, target: Target) -> None:
        """A dry run of the object's creation. The server validates it before it finds the name taken."""
        write(self._cluster, target, None, _CreateOnly(), dry_run=True)

    def _apply(self, target: Target, live: Json | None, dry_run: bool, yielding: list[str] | None = None) -> Change:
        try:
            return write(self._cluster, target, live, _Apply(self._bundle, self._force), dry_run=dry_run)
        except ApiError as error:
            clashes = [
                f'{field} is managed by "{manager}"{subresource}'
                for field, manager, subresource in refusals.rivals(error)
                if subresource or manager not in (yielding or ())
            ]
            if not clashes:
                raise
            conflict = Conflict(
                f"Conflict on {target.label}: {'; '.join(clashes)}. "
                "Leave such a field out of the manifest, or set force_conflicts to take it.",
                **error.details,
            )
            conflict.uncertain = error.uncertain
            raise conflict from None

    def _note(self, entry: Entry, change: Change) -> None:
        entry.after = change.after
        if change.before is None:
            entry.live, entry.planned = None, Action.CREATED
        elif not self._bundle.owns(change.before):
            entry.live, entry.planned = change.before, Action.ADOPTED
        else:
            entry.live, entry.planned = change.before, Action.UPDATED if change.changed else Action.UNCHANGED
