"""Tell which of a workload's Pods belong to its newest revision."""

from __future__ import annotations

from .._base.data import Json, dig
from .._discovery.catalog import GroupVersion, Resource
from .._objects import selectors
from . import read
from .cluster import Cluster

_REPLICA_SETS = Resource(GroupVersion("apps", "v1"), "replicasets", "ReplicaSet", namespaced=True)
# For a kind, the label of its Pods that names their revision, and the field that names the newest.
_REVISIONS = {
    "StatefulSet": ("controller-revision-hash", ("status", "updateRevision")),
    "DaemonSet": ("pod-template-generation", ("metadata", "annotations", "deprecated.daemonset.template.generation")),
    "Rollout": ("rollouts-pod-template-hash", ("status", "currentPodHash")),
}


def selector_of(workload: Json) -> str:
    """Empty for an object that selects no Pods."""
    selector = dig(workload, "spec", "selector")
    return selectors.text_of(selector) if isinstance(selector, dict) and dig(workload, "metadata", "namespace") else ""


def of_newest_revision(cluster: Cluster, workload: Json, pods: list[Json]) -> list[Json]:
    if workload.get("kind") in _REVISIONS:
        label, field = _REVISIONS[workload["kind"]]
        return [pod for pod in pods if dig(pod, "metadata", "labels", label) == dig(workload, *field)]
    if workload.get("kind") not in ("Deployment", "DeploymentConfig") or len(set(map(_owner, pods))) < 2:
        return pods
    # Age is only a guess: a rollback revives an old ReplicaSet, and an old one replaces an evicted Pod.
    newest = _newest_replica_set(cluster, workload) or _owner(max(pods, key=created))
    return [pod for pod in pods if _owner(pod) == newest]


def created(body: Json) -> str:
    return str(body["metadata"].get("creationTimestamp"))


def _owner(body: Json) -> str | None:
    return next((one["uid"] for one in body["metadata"].get("ownerReferences") or [] if one.get("controller")), None)


def _newest_replica_set(cluster: Cluster, workload: Json) -> str | None:
    def revision(body: Json) -> int:
        text = str(dig(body, "metadata", "annotations", "deployment.kubernetes.io/revision"))
        return int(text) if text.isdecimal() else 0

    labels = (selector_of(workload),)
    selection = read.Selection(_REPLICA_SETS, workload["metadata"]["namespace"], labels, metadata_only=True)
    own = [one for one in read.glance(cluster, selection) or [] if _owner(one) == workload["metadata"].get("uid")]
    return str(max(own, key=revision)["metadata"]["uid"]) if own else None
