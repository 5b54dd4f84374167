"""A claim of a WaitForFirstConsumer class is not bound until a Pod uses it, so a wait for that would never end."""

from __future__ import annotations

import contextlib
import re

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._objects import readiness
from . import read
from .cluster import Cluster


def waits_for_a_pod(cluster: Cluster, body: Json) -> bool | None:
    """None for a claim that no Pod is known to use, where nothing tells what it waits for."""
    metadata, class_name = body["metadata"], dig(body, "spec", "storageClassName")
    is_chosen = dig(body, "spec", "volumeName") or dig(metadata, "annotations", "volume.kubernetes.io/selected-node")
    if not class_name or is_chosen or "deletionTimestamp" in metadata:
        return False
    binds_late = _binds_late(cluster, body, class_name)
    if binds_late is False:
        return False
    with contextlib.suppress(ApiError):  # The scheduler marks a claim that a Pod uses, and that is seen above.
        pages = read.pages(cluster, read.Selection(read.PODS, metadata["namespace"]))
        if any(metadata["name"] in _claims_of(pod) for page in pages for pod in page):
            return False
    return binds_late


def _binds_late(cluster: Cluster, claim: Json, class_name: str) -> bool | None:
    with contextlib.suppress(ApiError):
        storage_class = read.get(cluster, cluster.resolve("StorageClass", "storage.k8s.io"), None, class_name)
        return bool(dig(storage_class, "volumeBindingMode") == "WaitForFirstConsumer")
    about = (f"involvedObject.uid={claim['metadata'].get('uid')}",)
    events = read.glance(cluster, read.Selection(read.EVENTS, claim["metadata"]["namespace"], fields=about))
    return any(event.get("reason") == "WaitForFirstConsumer" for event in events) if events else None


def _is_held_up_elsewhere(pod: Json) -> bool:
    """No node takes it, and not for lack of a volume. The task that mends that may come after this wait."""
    scheduled = readiness.condition(pod, "PodScheduled")
    return scheduled.get("status") == "False" and not re.search("(?i)volume|storage", scheduled.get("message", ""))


def _claims_of(pod: Json) -> list[str]:
    if dig(pod, "status", "phase") in ("Succeeded", "Failed") or _is_held_up_elsewhere(pod):
        return []
    return [
        f"{pod['metadata']['name']}-{one['name']}"
        if "ephemeral" in one
        else dig(one, "persistentVolumeClaim", "claimName")
        for one in dig(pod, "spec", "volumes") or []
    ]
