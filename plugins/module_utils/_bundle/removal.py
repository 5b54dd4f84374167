"""Delete a bundle's objects in order, or let go of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._operations import read, wait
from .._operations.cluster import Cluster, Target
from .._operations.delete import delete
from .._operations.strategies import Request, Strategy
from .._operations.write import write
from .applyset import PART_OF, Bundle
from .bundle_members import VOLUME, Stage
from .entries import Action, Entry, Settings, in_stages
from .markers import Occasion
from .storage import ClaimRescue


def remove(
    cluster: Cluster,
    settings: Settings,
    entries: Sequence[Entry],
    occasion: Occasion,
    confirm: Callable[[], None],
    before_holders: Callable[[], None] = lambda: None,
    last: Entry | None = None,
) -> None:
    """Delete the entries that are not kept, stage by stage. `confirm` is called before each write.

    `before_holders` may still keep a Namespace or CRD. The caller deletes `last`, and then awaits the volumes.
    """
    doomed = [entry for entry in entries if entry.planned is not Action.KEPT]
    if not doomed:
        return
    rescue = ClaimRescue(cluster, settings, doomed, occasion)
    stages = [(stage, members) for stage, members in in_stages(doomed).items() if members]
    confirm()
    with rescue.around_the_deletes():
        while stages:
            stage, members = stages.pop()
            if stage is Stage.FOUNDATIONS:
                before_holders()
            members = [entry for entry in members if entry.planned is not Action.KEPT and entry is not last]
            lingering = cluster.each(
                lambda one: delete_entry(cluster, one, confirm, rescue.delete_options(one)), members
            )
            # Custom objects' finalizers need their operator, which a later stage deletes.
            if settings.wait or (stage is Stage.CUSTOM and stages):
                # A volume waits for its claim, which may go only with its Namespace.
                held = [entry for entry, lingers in zip(members, lingering) if lingers and entry.kind != VOLUME]
                await_gone(cluster, settings, held)
    if settings.wait and not last:
        await_gone(cluster, settings, deleted_volumes(entries))


def deleted_volumes(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind == VOLUME and entry.done]


def delete_entry(cluster: Cluster, entry: Entry, confirm: Callable[[], None], options: Json | None = None) -> bool:
    """Returns whether the object may still be there."""
    confirm()
    with entry.noting_failure():
        change = delete(cluster, entry.target, entry.live, options, dry_run=cluster.check_mode)
    entry.planned, entry.done = Action.DELETED if change.changed else Action.UNCHANGED, True
    return (change.receipt or {}).get("kind") != "Status"


class _Release(Strategy):
    verb = "release"

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def update(self, body: Json, live: Json) -> Request | None:
        patch = {"metadata": {"labels": {PART_OF: None}}}
        return Request("PATCH", patch, (MERGE_PATCH,)) if self._bundle.owns(live) else None


def release(cluster: Cluster, bundle: Bundle, entry: Entry) -> None:
    """Take the bundle's label off an object that outlives it, so that another bundle can adopt it."""
    target = entry.target
    bare = Target.of(target.resource, {"metadata": {"name": target.name, "namespace": target.namespace}})
    try:
        live = read.get_live(cluster, bare)
        entry.touched = write(
            cluster, bare, live, _Release(bundle), dry_run=cluster.check_mode, may_create=False
        ).changed
    except ApiError as error:
        # OpenShift lets nobody edit a Project's labels, and an object's webhook may have gone with the bundle.
        if error.status == 401 or error.uncertain:
            raise
        cluster.warn(f"{target.label} keeps its label {PART_OF}. {error.message}")


def await_gone(cluster: Cluster, settings: Settings, entries: Sequence[Entry]) -> None:
    await_goals(cluster, settings, [wait.until_gone(entry.target, entry.live or {}) for entry in entries])


def await_goals(cluster: Cluster, settings: Settings, goals: Sequence[wait.Goal]) -> None:
    if not cluster.check_mode:
        wait.wait_for(cluster, goals, settings.patience)
        if wait.missed(goals):
            raise Failure(wait.report_missed(cluster, goals))
