"""Wait for a Job that may have deleted itself before it is looked at, or for a Pod to end."""

from __future__ import annotations

from ..._base.data import Json, dig
from ..._client.errors import ApiError
from ..._objects import readiness
from ..._objects.readiness import State, Verdict
from ..._operations import wait
from ..._operations.cluster import Cluster, Target
from ..._operations.read import Selection
from ..decide.jobs import outcome

_SECONDS_FOR_A_REPLAY = 5


def until_finished(cluster: Cluster, target: Target, written: Json) -> wait.Goal:
    seen = written

    def test(body: Json | None) -> Verdict:
        nonlocal seen
        if body is None and outcome(seen).state is State.PENDING:
            body = _last_state(cluster, target, seen)
            if body is None:
                return readiness.failed(
                    "it deleted itself before its result could be read. Let the user watch Jobs, or raise ttlSecondsAfterFinished"
                )
            if outcome(body).state is State.PENDING:
                return readiness.failed("it was deleted before it finished")
        seen = body or seen
        return outcome(seen)

    return wait.Goal(target, "be ready", test, written, outcome(written), needs_pods=True)


def _last_state(cluster: Cluster, target: Target, seen: Json) -> Json | None:
    """The Job as it was deleted. A watch from an earlier version replays that, for some minutes."""
    selection = Selection.named(target.resource, target.namespace, str(target.name))
    query = {**selection.query, "resourceVersion": dig(seen, "metadata", "resourceVersion")}
    try:
        events = cluster.client.watch(selection.path, query, _SECONDS_FOR_A_REPLAY)
    except ApiError:
        return None
    return next((event["object"] for event in events if event.get("type") == "DELETED"), None)
