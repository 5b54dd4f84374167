"""Put an object back as it was before this run."""

from __future__ import annotations

import contextlib

from ..._base.data import Json, dig, without
from ..._client.client import MERGE_PATCH
from ..._client.errors import ApiError
from ..._objects import field_sets, merging, paths, readiness
from ..._objects.manifests import without_server_fields
from ..._operations import read, wait
from ..._operations.changes import Change
from ..._operations.cluster import Cluster, Target
from ..._operations.delete import delete
from ..._operations.ownership import ROLLBACK_MANAGER
from ..._operations.strategies import Planned, Request, set_managers
from ..._operations.write import write


def restore(cluster: Cluster, change: Change, live: Json, patience: wait.Patience) -> Change:
    """Take back only what `change` did, so that what controllers have written since stays."""
    target, before = change.target, change.before or {}
    theirs: list[paths.Path] = [("metadata", "annotations", key) for key in target.traits.controllers_annotations]
    # Of a write that failed, only the object tells what it did.
    written, old = (
        paths.remove(without(without_server_fields(one), "status"), theirs, keep_emptied=True)
        for one in (live if change.error else change.after or {}, before)
    )
    patch = merging.merge_patch_between(written, old)
    for key in ("labels", "annotations"):
        if key in patch.get("metadata", {}) and patch["metadata"][key] is None:
            patch["metadata"][key] = dict.fromkeys(written["metadata"][key])
    # Should the run be killed before the next write, a later one takes this manager's fields over.
    request = Request("PATCH", patch, (MERGE_PATCH,), {"fieldManager": ROLLBACK_MANAGER}) if patch else None
    patched = write(cluster, target.bare, live, Planned(lambda _live: request), dry_run=False, may_create=False)
    restored = restore_managers(cluster, target, patched.after, before)
    if target.kind == ("apps", "StatefulSet"):
        _unstick(cluster, target, before, live, patience)
    return restored


def restore_managers(cluster: Cluster, target: Target, live: Json | None, old: Json) -> Change:
    def request(now: Json) -> Request:
        managers = [one for one in field_sets.entries(old) if one.get("subresource") != "status"]
        status = [one for one in field_sets.entries(now) if one.get("subresource") == "status"]
        return set_managers(managers + status or [{}])  # To the server an empty list means "as they are".

    return write(cluster, target.bare, live, Planned(request), dry_run=False, may_create=False)


def _unstick(cluster: Cluster, target: Target, before: Json, failed: Json, patience: wait.Patience) -> None:
    """A StatefulSet's controller waits for a broken Pod to be ready before it replaces it, even with the old template."""
    revision = dig(failed, "status", "updateRevision")
    if revision in (None, dig(before, "status", "updateRevision")):
        return

    def has_moved_on(body: Json | None) -> readiness.Verdict:
        is_stuck = dig(body, "status", "updateRevision") == revision
        return readiness.pending("its controller has not seen the old template yet") if is_stuck else readiness.READY

    wait.reach(cluster, [wait.Goal(target, "go back", has_moved_on)], patience)
    selection = read.Selection(read.PODS, target.namespace, (f"controller-revision-hash={revision}",))
    for pod in read.list_if_allowed(cluster, selection) or []:
        if readiness.readiness(pod) != readiness.READY:
            with contextlib.suppress(ApiError):  # The wait that follows names the Pod.
                delete(cluster, Target.of(read.PODS, pod), pod, dry_run=False)
