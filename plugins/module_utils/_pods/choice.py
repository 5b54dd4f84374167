"""Choose one Pod of a workload or of a label selector."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client.errors import ApiError
from .._objects import readiness, selectors
from .._operations import read
from .._operations.cluster import Cluster, Target
from .._operations.edit import fetch


def pod_of(cluster: Cluster, target: Target) -> Target:
    """The target itself if it is a Pod, else one of the Pods that it selects."""
    if target.resource.served_at.is_core and target.resource.kind == "Pod":
        return target
    selector = dig(fetch(cluster, target), "spec", "selector")
    text = selectors.text_of(selector) if isinstance(selector, dict) else ""
    if not text or not target.namespace:
        raise Failure(f"{target.label} has no spec.selector, so it has no Pods. Name a Pod, or give label_selectors.")
    return pod_matching(cluster, target.namespace, [text])


def pod_matching(cluster: Cluster, namespace: str | None, labels: Sequence[str]) -> Target:
    """The best of the matching Pods: one that has started, is not being deleted, runs, is ready and is newest."""
    selectors.parse(labels)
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
