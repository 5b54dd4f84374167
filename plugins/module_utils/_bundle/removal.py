"""Decide which of a bundle's objects may go, and delete them in order."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .._discovery import catalog
from .._operations import wait
from .._operations.cluster import Cluster
from .._operations.delete import delete
from .._operations.read import Selection
from . import applyset
from .applyset import Bundle
from .bundle_members import CRD, NAMESPACE, Stage
from .entries import Action, Entry, Settings, in_stages, is_going
from .record import CONFIG_MAPS
from .survey import list_if_allowed

_PERMANENT_NAMESPACES = ("default", "kube-public", "kube-system")


def plan_prune(
    cluster: Cluster, bundle: Bundle, settings: Settings, leftovers: Sequence[Entry], wanted: Sequence[Entry]
) -> None:
    """Mark each object that the manifests no longer list as deleted or kept."""
    if not settings.prune:
        for entry in leftovers:
            entry.planned = Action.KEPT
        return
    reasons = _mark(leftovers)
    doomed = [entry for entry in leftovers if entry.planned is Action.DELETED]
    for entry in doomed:
        if settings.protects(entry.kind):
            reasons[entry] = f"that would destroy what is inside. To allow it, list {entry.kind[1]} in allow_destroy"
    staying = [*wanted, *reasons]
    needed: dict[applyset.GroupKind, set[str | None]] = {
        NAMESPACE: {bundle.namespace, *(entry.target.namespace for entry in staying)},
        CRD: {entry.crd_name for entry in staying},
    }
    for entry in doomed:
        if entry.target.name in needed.get(entry.kind, ()):
            reasons[entry] = "the bundle still has objects or its record there"
    reasons.update(other_users(cluster, bundle, [entry for entry in doomed if entry not in reasons]))
    _keep(cluster, reasons)


def plan_removal(cluster: Cluster, bundle: Bundle, members: Sequence[Entry]) -> None:
    """Mark all of a bundle's objects as deleted, or note why one must not be."""
    _keep(cluster, _mark(members))
    for entry, reason in other_users(cluster, bundle, [one for one in members if one.needs_write]).items():
        entry.problems.append(
            f"{entry.label} cannot be deleted, since {reason}. Remove that first, or release the {entry.kind[1]} by "
            f"removing its label {applyset.PART_OF}."
        )


def _mark(entries: Sequence[Entry]) -> dict[Entry, str]:
    """Plan the deletions, and return those that the server would never allow."""
    for entry in entries:
        entry.planned = Action.UNCHANGED if is_going(entry.live) else Action.DELETED
    permanent = [one for one in entries if one.kind == NAMESPACE and one.target.name in _PERMANENT_NAMESPACES]
    return dict.fromkeys(permanent, "Kubernetes does not allow it")


def _keep(cluster: Cluster, reasons: dict[Entry, str]) -> None:
    labels = collections.defaultdict(list)
    for entry, reason in reasons.items():
        entry.planned = Action.KEPT
        labels[reason].append(entry.label)
    for reason, kept in labels.items():
        cluster.warn(f"Kept and not deleted: {some(kept)}, since {reason}.")


def other_users(cluster: Cluster, bundle: Bundle, entries: Sequence[Entry]) -> dict[Entry, str]:
    """The Namespaces and CRDs among `entries` that would take another bundle's objects with them."""
    users: dict[Entry, set[str]] = collections.defaultdict(set)
    namespaces = {str(entry.target.name): entry for entry in entries if entry.kind == NAMESPACE}
    for record in _records(cluster, list(namespaces)):
        for name in applyset.recorded_scope(record).namespaces & namespaces.keys():
            users[namespaces[name]].add(applyset.bundle_of_record(record))

    def owners(crd: Entry) -> set[str]:
        selections = [Selection(one, None, (applyset.PART_OF,)) for one in catalog.from_crd(crd.live or {}).resources]
        found = list_if_allowed(cluster, selections[0]) if selections else None
        return set(filter(None, map(applyset.owner_of, found or [])))

    crds = [entry for entry in entries if entry.kind == CRD]
    users.update(zip(crds, cluster.each(owners, crds)))
    others = {entry: sorted(names - {str(bundle)}) for entry, names in users.items()}
    return {entry: f"the bundle {some(names)} uses it" for entry, names in others.items() if names}


def _records(cluster: Cluster, namespaces: list[str]) -> list[Json]:
    """The records of all bundles, or where that is not allowed, those in `namespaces`."""

    def within(namespace: str | None) -> list[Json] | None:
        return list_if_allowed(cluster, Selection(CONFIG_MAPS, namespace, (applyset.ID,)))

    everywhere = within(None) if namespaces else []
    if everywhere is not None:
        return everywhere
    return [record for found in cluster.each(within, namespaces) for record in found or []]


def remove(cluster: Cluster, settings: Settings, entries: Sequence[Entry], confirm: Callable[[], None]) -> None:
    """Delete the entries that are not kept, stage by stage. `confirm` is called before each write."""
    doomed = [entry for entry in entries if entry.planned is not Action.KEPT]
    stages = [(stage, members) for stage, members in in_stages(doomed).items() if members]
    while stages:
        stage, members = stages.pop()
        lingering = cluster.each(lambda entry: delete_entry(cluster, entry, confirm), members)
        # Custom objects' finalizers need their operator, which a later stage deletes.
        if settings.wait or (stage is Stage.CUSTOM and stages):
            await_gone(cluster, settings, [entry for entry, lingers in zip(members, lingering) if lingers])


def delete_entry(cluster: Cluster, entry: Entry, confirm: Callable[[], None]) -> bool:
    """Returns whether the object may still be there."""
    confirm()
    with entry.noting_failure():
        change = delete(cluster, entry.target, entry.live, dry_run=cluster.check_mode)
    entry.planned, entry.done = Action.DELETED if change.changed else Action.UNCHANGED, True
    return (change.receipt or {}).get("kind") != "Status"


def await_gone(cluster: Cluster, settings: Settings, entries: Sequence[Entry]) -> None:
    await_goals(cluster, settings, [wait.until_gone(entry.target, entry.live or {}) for entry in entries])


def await_goals(cluster: Cluster, settings: Settings, goals: Sequence[wait.Goal]) -> None:
    if not cluster.check_mode:
        wait.wait_for(cluster, goals, settings.patience)
        if wait.missed(goals):
            raise Failure(wait.report_missed(cluster, goals))
