"""Read the log of a Pod, or of one Pod of a workload."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import refusals
from .._client.errors import ApiError
from .._objects import readiness, selectors
from .._operations import read
from .._operations.cluster import Cluster, Target
from .._operations.edit import fetch

_DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


def pod_of(cluster: Cluster, target: Target) -> Target:
    """The target itself if it is a Pod, else one of the Pods that it selects."""
    if target.resource.served_at.is_core and target.resource.kind == "Pod":
        return target
    selector = dig(fetch(cluster, target), "spec", "selector")
    text = selectors.text_of(selector) if isinstance(selector, dict) else ""
    if not text or not target.namespace:
        raise Failure(f"{target.label} has no spec.selector, so it has no log. Name a Pod, or give label_selectors.")
    return pod_matching(cluster, target.namespace, [text])


def pod_matching(cluster: Cluster, namespace: str | None, labels: Sequence[str]) -> Target:
    """The Pod whose log says most about the present: one that runs, is staying, is ready and is newest."""
    resource = cluster.resolve("Pod", "v1", ("list",))
    selection = read.Selection(resource, cluster.namespace_for(resource, namespace), labels)
    try:
        pods = read.list_objects(cluster, selection)
    except ApiError as error:
        raise error.within("Failed to read pods") from None
    if not pods:
        raise Failure(f"No pods in namespace {selection.namespace} matched selector {','.join(labels)}.")
    return Target.of(resource, max(pods, key=_liveliness))


def _liveliness(pod: Json) -> tuple[bool, bool, bool, bool, str]:
    phase, metadata = dig(pod, "status", "phase"), pod["metadata"]
    is_ready = readiness.condition(pod, "Ready").get("status") == "True"
    has_started = phase not in (None, "Pending")
    return has_started, "deletionTimestamp" not in metadata, phase == "Running", is_ready, metadata["creationTimestamp"]


def containers_of(cluster: Cluster, pod: Target) -> list[str]:
    return [one["name"] for one in _whole(cluster, pod)["spec"]["containers"]]


def read_log(cluster: Cluster, pod: Target, container: str | None, query: Json) -> str:
    path = pod.resource.path(pod.namespace, pod.name, "log")
    try:
        reply = cluster.client.request("GET", path, query={**query, "container": container}, accept="*/*")
    except ApiError as error:
        # The Pod is read only now, so that the right to read logs is enough for a Pod with one container.
        if not container and refusals.needs_a_container(error):
            if default := dig(_whole(cluster, pod), "metadata", "annotations", _DEFAULT_CONTAINER):
                return read_log(cluster, pod, default, query)
            error.message += ". Set container or all_containers."
        raise error.within(f"Failed to read the log of {pod.label}") from None
    return reply.content.decode(errors="replace")


def _whole(cluster: Cluster, pod: Target) -> Json:
    return pod.body if "spec" in pod.body else fetch(cluster, pod)
