"""Run a Job that deletes itself (ttlSecondsAfterFinished) once for each version of its spec."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._objects import readiness
from .._objects.readiness import State, Verdict
from .._operations import wait
from .._operations.cluster import Cluster
from .._operations.read import Selection
from .bundle_members import JOB, NAMESPACE
from .entries import Action, Entry, is_going

_SECONDS_FOR_A_REPLAY = 5


def deletes_itself(entry: Entry) -> bool:
    return entry.kind == JOB and dig(entry.target.body, "spec", "ttlSecondsAfterFinished") is not None


def is_about_to_delete_itself(entry: Entry) -> bool:
    has_ttl = entry.kind == JOB and dig(entry.live, "spec", "ttlSecondsAfterFinished") is not None
    return has_ttl and _outcome(entry.live).state is not State.PENDING


def _outcome(job: Json | None) -> Verdict:
    """As readiness has it, but for a Job that is being deleted too."""
    if job is None:
        return readiness.pending("it is gone")
    return readiness.readiness({**job, "metadata": {"name": job["metadata"]["name"]}})


def _key(entry: Entry) -> str:
    return f"{entry.target.namespace}/{entry.target.name}"


def _digest(entry: Entry) -> str:
    return hashlib.sha256(json.dumps(entry.target.body.get("spec"), sort_keys=True).encode()).hexdigest()


def pass_over_finished(entries: Sequence[Entry], finished: dict[str, str]) -> list[Entry]:
    """Mark the Jobs that have run and gone as done, and return the other entries."""
    # What a Job did in a namespace went with that namespace.
    new_namespaces = {one.target.name for one in entries if one.nature == NAMESPACE and not one.live}
    for entry in filter(deletes_itself, entries):
        is_gone = entry.live is None or (is_going(entry.live) and _outcome(entry.live).state is State.READY)
        if is_gone and finished.get(_key(entry)) == _digest(entry) and entry.target.namespace not in new_namespaces:
            entry.planned, entry.done, entry.live = Action.UNCHANGED, True, None
            entry.reason = "it has already run with this spec, and has deleted itself"
    return [entry for entry in entries if not entry.done]


def still_listed(finished: dict[str, str], entries: Sequence[Entry]) -> dict[str, str]:
    keys = set(map(_key, filter(deletes_itself, entries)))
    return {key: digest for key, digest in finished.items() if key in keys}


def any_unnoted(finished: dict[str, str], entries: Sequence[Entry]) -> bool:
    return any(finished.get(_key(entry)) != _digest(entry) for entry in filter(deletes_itself, entries))


def noted(finished: dict[str, str], entries: Sequence[Entry], waits: bool) -> dict[str, str]:
    """`finished` after what `entries` were last seen as. A run that does not wait counts a started Job as run."""
    result = dict(finished)
    for entry in filter(deletes_itself, entries):
        if entry.after is None or entry.needs_write:
            continue
        state = _outcome(entry.after).state
        if entry.ended_unseen or state is State.READY or (state is State.PENDING and not waits):
            result[_key(entry)] = _digest(entry)
        else:
            result.pop(_key(entry), None)
    return result


def until_finished(cluster: Cluster, entry: Entry) -> wait.Goal:
    """Like a wait for readiness, but the Job may be gone before it is looked at. It keeps `entry.after` up to date."""

    def test(body: Json | None) -> Verdict:
        if body is not None:
            entry.after = body
        elif _outcome(entry.after).state is State.PENDING:
            last = _last_state(cluster, entry)
            if last is None:
                cluster.warn(f"{entry.target.label} deleted itself before its result could be read. It counts as run.")
                entry.ended_unseen = True
                return readiness.READY
            entry.after = last
            if _outcome(last).state is State.PENDING:
                return readiness.failed("it was deleted before it finished")
        return _outcome(entry.after)

    return wait.Goal(entry.target, "be ready", test, entry.after, _outcome(entry.after))


def _last_state(cluster: Cluster, entry: Entry) -> Json | None:
    """The Job as it was deleted. A watch from an earlier version replays that, for some minutes."""
    selection = Selection.named(entry.target.resource, entry.target.namespace, str(entry.target.name))
    query = {**selection.query, "resourceVersion": dig(entry.after, "metadata", "resourceVersion")}
    try:
        events = cluster.client.watch(selection.path, query, _SECONDS_FOR_A_REPLAY)
    except ApiError:
        return None
    return next((event["object"] for event in events if event.get("type") == "DELETED"), None)
