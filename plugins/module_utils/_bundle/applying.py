"""Apply one object of a bundle, for real or as a dry run, adopting it first where it has a general manager."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from .._base.data import LAST_APPLIED, Json, dig, with_metadata
from .._base.errors import Failure
from .._base.wording import some
from .._client import refusals
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._objects import field_sets, merging
from .._operations.changes import Change
from .._operations.cluster import Cluster, Target
from .._operations.strategies import CreateOnly, Request, ServerSideApply, Strategy
from .._operations.write import write
from .applyset import CREATED_BY, INSTALLERS, Bundle
from .bundle_members import HOLDERS
from .differences import changed_paths
from .entries import Action, Entry
from .left_alone import with_live_values

_STRICT = {"fieldValidation": "Strict"}
# What the installers write about themselves, and no manifest has.
_BOOKKEEPING = (LAST_APPLIED, "meta.helm.sh/", "app.kubernetes.io/managed-by")


class Conflict(Failure):
    """Other managers hold fields that the manifest sets to something else."""


def _to_send(bundle: Bundle, entry: Entry, body: Json, live: Json | None) -> Json:
    """The body of an apply onto `live`."""
    if live:
        body = with_live_values(body, live, bundle.held_entries(live), entry.left_alone)
    if entry.nature in HOLDERS and (live is None or bundle.created(live)):
        body = with_metadata(
            body, annotations={**(dig(body, "metadata", "annotations") or {}), CREATED_BY: str(bundle)}
        )
    return body


class _Apply(ServerSideApply):
    """Whose the object is gets checked against the very version that the write is tied to."""

    def __init__(self, bundle: Bundle, entry: Entry, force: bool) -> None:
        super().__init__(bundle.manager)
        self._query.update(_STRICT)
        self._bundle = bundle
        self._entry = entry
        self._force = force

    def creation(self, body: Json) -> Request:
        # A creation is never forced, so that one that races with another bundle's conflicts on the label.
        return super().creation(_to_send(self._bundle, self._entry, body, None))

    def update(self, body: Json, live: Json) -> Request | None:
        self._bundle.check_not_foreign(live)
        request = super().update(_to_send(self._bundle, self._entry, body, live), live)
        return replace(request, query={**request.query, "force": "true"}) if request and self._force else request


class _TakeOver(Strategy):
    """Make the general managers' fields the bundle's, so that its apply drops those that it does not set."""

    verb = "adopt"

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def update(self, body: Json, live: Json) -> Request | None:
        self._bundle.check_not_foreign(live)
        if not self._bundle.adoptable_entries(live):
            return None
        taken = self._bundle.held_entries(live)
        # Field paths belong to an API version, and one entry can name only one.
        largest = max(taken, key=lambda entry: len(str(entry)))
        own = {**largest, "manager": self._bundle.manager, "operation": "Apply", "fieldsV1": field_sets.of(taken)}
        managers = [own, *(entry for entry in field_sets.entries(live) if entry not in taken)]
        return Request("PATCH", {"metadata": {"managedFields": managers}}, (MERGE_PATCH,))


class _AsIfAdopted(Strategy):
    """A dry run cannot build on another, so this patches in the forecast, and the server adds its defaults."""

    verb = "adopt"

    def __init__(self, bundle: Bundle, entry: Entry) -> None:
        self._bundle = bundle
        self._entry = entry

    def update(self, body: Json, live: Json) -> Request:
        patch = merging.merge_patch_between(live, forecast(self._bundle, replace(self._entry, live=live)))
        return Request("PATCH", patch, (MERGE_PATCH,), _STRICT)


class Create(CreateOnly):
    def __init__(self, query: Json) -> None:
        super().__init__()
        self._query = query

    def creation(self, body: Json) -> Request:
        return Request("POST", body, query=self._query)


def forecast(bundle: Bundle, entry: Entry) -> Json:
    """The likely outcome of an apply, without asking the server."""
    live, body = entry.live, _to_send(bundle, entry, entry.target.body, entry.live)
    if live is None:
        return body
    taken = bundle.held_entries(live)
    shared = field_sets.of(one for one in field_sets.entries(live) if one not in taken)
    return merging.three_way(field_sets.strip(live, field_sets.of(taken), shared), body, {})


class Applier:
    def __init__(self, cluster: Cluster, bundle: Bundle, force: bool) -> None:
        self._cluster = cluster
        self._bundle = bundle
        self._force = force

    def try_out(self, entry: Entry) -> None:
        """Plan the entry by dry runs."""
        taken = self._bundle.adoptable_entries(entry.live)
        if not taken:
            self._note(entry, self._apply(entry, entry.live, dry_run=True))
        else:
            try:
                self._apply(entry, entry.live, dry_run=True, yielding=[one["manager"] for one in taken])
            except ApiError as error:
                # The fields that are to go are still there in this dry run, and may clash with new ones.
                if error.status not in (409, 422):
                    raise
            self._note(entry, self._as_if_adopted(self._bundle, entry), taken_over=True)
        self._warn_of_dropped_fields(entry)

    def try_by_force(self, entry: Entry) -> None:
        """After a conflict: fill in what the manifest would make of the object, for the diff."""
        try:
            Applier(self._cluster, self._bundle, force=True).try_out(entry)
        except ApiError:
            entry.planned, entry.after = Action.UPDATED, forecast(self._bundle, entry)

    def carry_out(self, entry: Entry, live: Json | None) -> None:
        taken_over = False
        if self._bundle.adoptable_entries(live):
            taking = write(self._cluster, entry.target, live, _TakeOver(self._bundle), dry_run=False, may_create=False)
            live, taken_over = taking.after, taking.changed
            entry.touched |= taken_over
        change = self._apply(entry, live, dry_run=False)
        if entry.planned is Action.RECREATED:
            entry.after = change.after
        else:
            self._note(entry, change, taken_over)
        entry.done = True

    def try_in(self, namespace: str, entry: Entry) -> None:
        """A dry run of the object in another namespace than its own."""
        moved = Target.of(entry.target.resource, with_metadata(entry.target.body, namespace=namespace))
        try:
            write(self._cluster, moved, None, _Apply(self._bundle, entry, force=False), dry_run=True)
        except ApiError as error:
            if error.status not in (409, 422):
                raise
            self.try_as_new(moved)  # An object of the same name there may be the cause.

    def try_as_new(self, target: Target) -> None:
        """A dry run of the object's creation. The server validates it before it finds the name taken."""
        write(self._cluster, target, None, Create(_STRICT), dry_run=True)

    def _as_if_adopted(self, bundle: Bundle, entry: Entry) -> Change:
        return write(self._cluster, entry.target, entry.live, _AsIfAdopted(bundle, entry), dry_run=True)

    def _warn_of_dropped_fields(self, entry: Entry) -> None:
        """An installer's fields stay when the manifest drops them. It also holds defaults, so the server is asked."""
        bundle = self._bundle
        staying = [one for one in field_sets.entries(entry.live) if one not in bundle.held_entries(entry.live)]
        managers = sorted({one["manager"] for one in staying if not one.get("subresource")} & set(INSTALLERS))
        if not managers:
            return
        greedy = replace(bundle, adopt_from=[*bundle.adopt_from, *managers])
        if not _telling(forecast(bundle, entry), forecast(greedy, entry)):
            return
        with contextlib.suppress(ApiError):
            plain, adopted = (self._as_if_adopted(one, entry).after for one in (bundle, greedy))
            if dropped := _telling(plain, adopted):
                self._cluster.warn(
                    f"{entry.target.label} keeps fields that its manifest does not have, since {' and '.join(managers)} "
                    f"set them: {some(dropped, 5)}. To remove them, list {' and '.join(managers)} in adopt_from."
                )

    def _apply(self, entry: Entry, live: Json | None, dry_run: bool, yielding: list[str] | None = None) -> Change:
        target = entry.target
        try:
            return write(self._cluster, target, live, _Apply(self._bundle, entry, self._force), dry_run=dry_run)
        except ApiError as error:
            rivals = [one for one in refusals.rivals(error) if one[2] or one[1] not in (yielding or ())]
            if not rivals:
                raise
            if entry.scales_to_zero and all(field == "spec.replicas" and scale for field, _manager, scale in rivals):
                return write(self._cluster, target, live, _Apply(self._bundle, entry, force=True), dry_run=dry_run)
            clashes = [f'{field} is managed by "{manager}"{subresource}' for field, manager, subresource in rivals]
            installers = sorted({manager for _field, manager, below in rivals if manager in INSTALLERS and not below})
            remedy = f"To take over from {' and '.join(installers)}, list that in adopt_from. " if installers else ""
            conflict = Conflict(
                f"Conflict on {target.label}: {'; '.join(clashes)}. {remedy}"
                "Leave such a field out of the manifest, list it in ignore_fields, or set force_conflicts to take it.",
                **error.details,
            )
            conflict.uncertain = error.uncertain
            raise conflict from None

    def _note(self, entry: Entry, change: Change, taken_over: bool = False) -> None:
        entry.after = change.after
        if change.before is None:
            entry.live, entry.planned = None, Action.CREATED
        elif not self._bundle.owns(change.before) or (taken_over and not self._bundle.owns(entry.live or {})):
            entry.live, entry.planned = change.before, Action.ADOPTED
        else:
            entry.live = change.before
            entry.planned = Action.UPDATED if change.changed or taken_over else Action.UNCHANGED


def _telling(before: Json | None, after: Json | None) -> list[str]:
    return [path for path in changed_paths(before or {}, after or {}) if not any(key in path for key in _BOOKKEEPING)]
