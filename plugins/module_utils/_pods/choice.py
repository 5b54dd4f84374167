"""Choose one Pod of a workload or of a label selector."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client.errors import ApiError
from .._objects import kinds, readiness, selectors
from .._operations import read, workload_pods
from .._operations.cluster import Cluster, Target
from .._operations.edit import fetch
from . import anatomy


def pod_of(cluster: Cluster, target: Target) -> Target:
    """The target itself if it is a Pod, else one of the Pods that it selects."""
    if target.kind == kinds.POD:
        return target
    return pod_matching(cluster, target.namespace, [_selector(target, fetch(cluster, target))])


def pod_with_latest_log(cluster: Cluster, target: Target, container: str | None, with_init: bool) -> Target:
    """As `pod_of`, but one of the newest revision, however ill, if it has the log that is wanted."""
    if target.kind == kinds.POD:
        return target
    workload = fetch(cluster, target)
    pods = _matching(cluster, target.namespace, [_selector(target, workload)])
    newest = workload_pods.of_newest_revision(cluster, workload, [pod.body for pod in pods])

    def has_log(pod: Json) -> bool:
        names = anatomy.container_names(pod, "initContainers") if with_init else [container] if container else []
        return _liveliness(pod)[0] or any(anatomy.has_started(pod, name) for name in names)

    best = max(pods, key=lambda pod: (has_log(pod.body), pod.body in newest, _liveliness(pod.body)))
    if newest and best.body not in newest:
        cluster.warn(
            f"This is the log of an older revision of {target.label}. The newest has none yet: "
            f"Pod {newest[0]['metadata']['name']}: {readiness.readiness(newest[0]).message}"
        )
    return best


def _selector(target: Target, workload: Json) -> str:
    if text := workload_pods.selector_of(workload):
        return text
    raise Failure(f"{target.label} has no spec.selector, so it has no Pods. Name a Pod, or give label_selectors.")


def pod_matching(cluster: Cluster, namespace: str | None, labels: Sequence[str]) -> Target:
    """The best of the matching Pods: one that has started, is not being deleted, runs, is ready and is newest."""
    return max(_matching(cluster, namespace, labels), key=lambda pod: _liveliness(pod.body))


def _matching(cluster: Cluster, namespace: str | None, labels: Sequence[str]) -> list[Target]:
    selectors.parse(labels)
    resource = cluster.resolve("Pod", "v1", ("list",))
    selection = read.Selection(resource, cluster.namespace_for(resource, namespace), labels)
    try:
        pods = read.list_objects(cluster, selection)
    except ApiError as error:
        raise error.within("Failed to read pods") from None
    if not pods:
        raise Failure(f"No pods in namespace {selection.namespace} matched selector {','.join(labels)}.")
    return [Target.of(resource, pod) for pod in pods]


def _liveliness(pod: Json) -> tuple[bool, bool, bool, bool, str]:
    phase, metadata = dig(pod, "status", "phase"), pod["metadata"]
    is_ready = readiness.condition(pod, "Ready").get("status") == "True"
    has_started = phase not in (None, "Pending")
    return has_started, "deletionTimestamp" not in metadata, phase == "Running", is_ready, metadata["creationTimestamp"]
