"""Delete an object and create it again, without ending up with neither."""

from __future__ import annotations

import itertools
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Callable

from .._base import progress
from .._base.data import Json, without
from .._base.errors import Failure
from .._base.wording import some
from .._client import refusals, retries
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._objects import field_sets
from .._objects.manifests import without_server_fields
from .._operations.changes import Action as Outcome
from .._operations.cluster import Cluster, Target
from .._operations.delete import delete
from .._operations.read import Selection
from .._operations.strategies import Request, Strategy
from .._operations.write import write
from . import contents, jobs, markers, quotas, removal, sparing, storage
from .applying import Applier, Create
from .applyset import Bundle
from .bundle_members import CONTAINERS, HOLDERS, JOB
from .entries import Action, Entry, Settings
from .markers import Occasion
from .survey import list_if_allowed

# A quota's count follows a delete only after a moment.
_SECONDS_TO_BE_FREED = 15


def check_new_object(cluster: Cluster, applier: Applier, entry: Entry) -> None:
    """Raise the server's refusal of the new object, unless the old one's existence explains it."""
    old, new = entry.live or {}, entry.target
    if entry.kind == ("", "Service"):
        new = replace(new, body=_without_addresses_of(old, new.body))
        _check_addresses(cluster, new)
    try:
        applier.try_as_new(new)
    except ApiError as error:
        is_about_a_quota = error.status == 403 and refusals.is_held_by_another(error)
        if not (is_about_a_quota and quotas.only_the_old_one_is_in_the_way(cluster, new, old)):
            raise


def _addresses(service: Json) -> set[object]:
    spec = service.get("spec") or {}
    return {spec.get("clusterIP"), *(spec.get("clusterIPs") or [])} - {None, "", "None"}


def _check_addresses(cluster: Cluster, new: Target) -> None:
    """The dry run of a newer server does not notice that a cluster IP is taken."""
    wanted = _addresses(new.body)
    services = list_if_allowed(cluster, Selection(new.resource)) if wanted else []
    if services is None:
        services = list_if_allowed(cluster, Selection(new.resource, new.namespace))
    for other in services or []:
        if taken := sorted(map(str, wanted & _addresses(other))):
            holder = Target.of(new.resource, other).label
            raise Failure(f"{new.label} cannot have the cluster IP {taken[0]}, which is already allocated to {holder}")


def _without_addresses_of(old: Json, new: Json) -> Json:
    """The new Service without the addresses and node ports that the old one will free."""
    had, spec = old.get("spec") or {}, dict(new.get("spec") or {})
    ports = {had.get("healthCheckNodePort"), *(port.get("nodePort") for port in had.get("ports") or [])}
    if _addresses(old) & _addresses(new):
        spec = without(spec, "clusterIP", "clusterIPs")
    if spec.get("healthCheckNodePort") in ports:
        spec = without(spec, "healthCheckNodePort")
    if spec.get("ports"):
        spec["ports"] = [without(one, "nodePort") if one.get("nodePort") in ports else one for one in spec["ports"]]
    return {**new, "spec": spec}


def objection(cluster: Cluster, bundle: Bundle, settings: Settings, entry: Entry) -> str | None:
    """Why the old object may not be deleted, and the remedy."""
    if not bundle.owns(entry.live or {}):
        return "The bundle does not own it yet, so will not delete it. Adopt it as it is first, or delete it."
    for body in (entry.live, entry.target.body):
        if marker := markers.keep_marker(body, Occasion.RECREATION):
            return f"It is marked {marker}, so it is not recreated. Take the marker off the object and its manifest."
    if not settings.recreate and not jobs.is_about_to_delete_itself(entry):
        return "Set recreate to delete the object and create it again."
    if settings.protects(entry.kind):
        return f"Recreating it destroys what is inside. To allow that, list {entry.nature[1]} in allow_destroy."
    if entry.nature not in HOLDERS:
        return None
    if users := contents.other_users(cluster, bundle, [entry]):
        return f"It cannot be recreated, since {users[entry]}."
    inside = contents.look_into(cluster, bundle, settings, [entry], Occasion.RECREATION)[entry]
    if kept := inside.protected + inside.marked_members:
        return f"It cannot be recreated, since objects that are marked to be kept would go with it: {some(kept)}."
    entry.strangers = inside.strangers
    sparing.warn_of_strangers(cluster, entry, inside.unseen)
    return None


def check_volumes(cluster: Cluster, entries: Sequence[Entry]) -> None:
    """A volume that is deleted under its claim neither goes nor comes back."""
    remade = [entry for entry in entries if entry.planned is Action.RECREATED]
    for entry, claim in storage.held_volumes(cluster, remade).items():
        entry.problems.append(
            f"{entry.label} changes an immutable field, and cannot be recreated while the claim {claim} is bound "
            "to it. Delete the claim first, or give the new volume another name."
        )


class _SetManagers(Strategy):
    def __init__(self, managers: list[Json]) -> None:
        self._managers = managers

    def update(self, body: Json, live: Json) -> Request:
        return Request("PATCH", {"metadata": {"managedFields": self._managers}}, (MERGE_PATCH,))


class Recreator:
    """`confirm` is called before each write."""

    def __init__(self, cluster: Cluster, bundle: Bundle, settings: Settings, confirm: Callable[[], None]) -> None:
        self._cluster = cluster
        self._bundle = bundle
        self._settings = settings
        self._confirm = confirm

    def recreate(self, entry: Entry, create: Callable[[], None]) -> None:
        cluster = self._cluster
        if not entry.awaits_crd:  # The run's earlier writes may have taken what the new object needs.
            check_new_object(cluster, Applier(cluster, self._bundle, force=False), entry)
        rescue = self.rescue(entry)
        with rescue.around_the_deletes():
            entry.touched = delete(
                cluster, entry.target, entry.live, rescue.delete_options(entry), dry_run=False
            ).changed
            removal.await_gone(cluster, self._settings, [entry])
        self._confirm()
        try:
            self._once_freed(entry, create)
        except Failure as error:
            error.message += f"\n{self._put_back(entry)}"
            raise

    def rescue(self, entry: Entry) -> storage.ClaimRescue:
        return storage.ClaimRescue(self._cluster, self._settings, [entry], Occasion.RECREATION)

    def _once_freed(self, entry: Entry, create: Callable[[], None]) -> None:
        deadline = time.monotonic() + min(_SECONDS_TO_BE_FREED, self._settings.patience.timeout)
        with progress.waiting(lambda: f"the quota or address of the old {entry.target.label} to be freed"):
            for tries in itertools.count(1):
                try:
                    create()
                    return
                except ApiError as error:
                    if not refusals.is_held_by_another(error) or time.monotonic() >= deadline:
                        raise
                time.sleep(retries.back_off(min(tries, 4)))

    def _put_back(self, entry: Entry) -> str:
        """Returns what became of the old object."""
        lost = f"The old {entry.target.label} was deleted and is not put back"
        if entry.nature in CONTAINERS:
            return f"{lost}: what was inside went with it."
        if entry.kind == JOB:
            return f"{lost}: it would run again."
        old = Target.of(entry.target.resource, without_server_fields(entry.live or {}))
        if "status" in old.resource.subresources:
            old = replace(old, body=without(old.body, "status"))

        def create() -> None:
            self._confirm()
            made = write(self._cluster, old, None, Create({"fieldManager": self._bundle.manager}), dry_run=False)
            if made.action is not Outcome.CREATED:
                raise Failure("another object has its name.")
            # A create makes its sender the manager of every field.
            managers = [one for one in field_sets.entries(entry.live) if one.get("subresource") != "status"]
            write(self._cluster, old, made.after, _SetManagers(managers), dry_run=False, may_create=False)

        try:
            self._once_freed(entry, create)
        except Failure as error:
            return f"{lost}: {error.message}"
        return f"The old {entry.target.label} had been deleted, and was put back with a new UID."
