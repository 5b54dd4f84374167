"""Look around an object that is not ready: its Pods' reasons, and recent warning events."""

from __future__ import annotations

from .._base.data import Json, dig
from .._base.errors import Failure
from .._objects import selectors
from .._objects.readiness import READY, readiness
from .._objects.redaction import without_program_output
from .cluster import Cluster

_MOST_PODS, _MOST_EVENTS = 3, 5


def circumstances(cluster: Cluster, body: Json) -> list[str]:
    """Lines for a message. What cannot be read is left out: the failure that they explain matters more."""
    namespace, selector = dig(body, "metadata", "namespace"), dig(body, "spec", "selector")
    pods = []
    if namespace and selector and isinstance(selector, dict) and body.get("kind") != "Service":
        pods = _items(cluster, f"/api/v1/namespaces/{namespace}/pods", {"labelSelector": selectors.text_of(selector)})
    troubled = [pod for pod in pods if readiness(_as_pod(pod)) != READY][:_MOST_PODS]
    lines = [f"  Pod {pod['metadata']['name']}: {readiness(_as_pod(pod)).message}" for pod in troubled]
    owners = [owner for pod in troubled for owner in pod["metadata"].get("ownerReferences") or []]
    uids = {one.get("uid") for one in [body["metadata"], *(pod["metadata"] for pod in troubled), *owners]}
    events = [
        event
        for uid in sorted(filter(None, uids))
        for event in _items(
            cluster,
            f"/api/v1/namespaces/{namespace or 'default'}/events",
            {"fieldSelector": f"type=Warning,involvedObject.uid={uid}"},
        )
    ]
    events.sort(key=lambda event: event.get("lastTimestamp") or event["metadata"].get("creationTimestamp") or "")
    for event in events[-_MOST_EVENTS:]:
        subject = f"{dig(event, 'involvedObject', 'kind')} {dig(event, 'involvedObject', 'name')}"
        said = without_program_output(event.get("reason"), event.get("message"))
        lines.append(f"  Event on {subject}: {event.get('reason')}: {said}")
    return lines


def _as_pod(item: Json) -> Json:
    return {"apiVersion": "v1", "kind": "Pod", **item}


def _items(cluster: Cluster, path: str, query: Json) -> list[Json]:
    try:
        reply = cluster.client.request("GET", path, query={**query, "limit": 500}, give_up=lambda error, tries: True)
    except Failure:
        return []
    return reply.body.get("items") or []
