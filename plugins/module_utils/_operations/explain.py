"""Look around an object that is not ready: its Pods' reasons, recent warning events, and the end of their logs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._base.data import Json, dig, group_of
from .._base.errors import Failure
from .._objects import kinds, pod_status
from .._objects.readiness import READY, readiness
from .._objects.redaction import without_program_output
from . import read, workload_pods
from .cluster import Cluster

_MOST_PODS, _MOST_EVENTS, _MOST_LOG_BYTES = 3, 5, 2**16


@dataclass(frozen=True)
class Circumstances:
    # What is wrong with a Pod of the newest revision. It is the first of `lines` too.
    cause: str | None
    lines: list[str]


def circumstances(cluster: Cluster, body: Json, log_lines: int = 0) -> Circumstances:
    """What cannot be read is left out: the failure that it explains matters more."""
    namespace, selector = dig(body, "metadata", "namespace"), workload_pods.selector_of(body)
    has_pods = selector and body.get("kind") != "Service"
    pods = read.glance(cluster, read.Selection(read.PODS, namespace, (selector,))) or [] if has_pods else []
    troubled = sorted((pod for pod in pods if readiness(pod) != READY), key=workload_pods.created, reverse=True)
    newest = workload_pods.of_newest_revision(cluster, body, pods) if troubled else []
    current = {pod["metadata"]["uid"] for pod in newest if "deletionTimestamp" not in pod["metadata"]}
    troubled.sort(key=lambda pod: (pod["metadata"]["uid"] not in current, not _failing_containers(pod)))
    del troubled[_MOST_PODS:]
    lines = [f"Pod {pod['metadata']['name']}: {readiness(pod).message}" for pod in troubled]
    cause = lines[0] if troubled and troubled[0]["metadata"]["uid"] in current else None
    lines += _events(cluster, body, troubled)
    # Replicas fail alike, so one Pod's logs are enough.
    for pod in ([body] if (group_of(body), body.get("kind")) == kinds.POD else troubled[:1]) if log_lines > 0 else ():
        lines += _logs(cluster, pod, log_lines)
    return Circumstances(cause, lines)


def _events(cluster: Cluster, body: Json, pods: list[Json]) -> Iterator[str]:
    owners = [owner for pod in pods for owner in pod["metadata"].get("ownerReferences") or []]
    uids = {one.get("uid") for one in [body["metadata"], *(pod["metadata"] for pod in pods), *owners]}
    namespace = dig(body, "metadata", "namespace") or "default"
    selections = [
        read.Selection(read.EVENTS, namespace, fields=("type=Warning", f"involvedObject.uid={uid}"))
        for uid in sorted(filter(None, uids))
    ]
    events = [event for selection in selections for event in read.glance(cluster, selection) or []]
    events.sort(key=lambda event: event.get("lastTimestamp") or workload_pods.created(event))
    for event in events[-_MOST_EVENTS:]:
        subject = f"{dig(event, 'involvedObject', 'kind')} {dig(event, 'involvedObject', 'name')}"
        said = without_program_output(event.get("reason"), event.get("message"))
        yield f"Event on {subject}: {event.get('reason')}: {said}"


def _failing_containers(pod: Json) -> list[Json]:
    """The statuses of those that have run, and are neither ready nor done."""
    return [
        one
        for one in pod_status.unready_containers(pod)
        if (not dig(one, "state", "waiting") or dig(one, "lastState", "terminated"))
        and dig(one, "state", "terminated", "exitCode") != 0
    ]


def _logs(cluster: Cluster, pod: Json, count: int) -> Iterator[str]:
    name = pod["metadata"]["name"]
    path = read.PODS.path(pod["metadata"]["namespace"], name, "log")
    for status in _failing_containers(pod):
        # A container that has just been started again has not yet said why it fails.
        has_restarted = "running" in (status.get("state") or {}) and dig(status, "lastState", "terminated")
        query = {"container": status["name"], "tailLines": count, "limitBytes": _MOST_LOG_BYTES}
        query["previous"] = "true" if has_restarted else None
        heading = f"Log of container {status['name']} in Pod {name}"
        try:
            reply = cluster.client.request("GET", path, query=query, accept="*/*", give_up=lambda error, tries: True)
        except Failure as error:
            yield f"{heading} cannot be read: {error.message}"
            continue
        text = reply.content.decode(errors="replace")
        yield f"{heading}:" if text else f"{heading} is empty."
        yield from (f"  {line}" for line in text.splitlines())
