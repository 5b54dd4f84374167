"""A claim of a WaitForFirstConsumer class is not bound until a Pod uses it, so a wait for that would never end."""

from __future__ import annotations

from .._base.data import Json, dig, group_of
from .._client.errors import ApiError
from . import read
from .cluster import Cluster


def waits_for_a_pod(cluster: Cluster, body: Json) -> bool:
    """False also where the user may not read enough to tell."""
    metadata, class_name = body["metadata"], dig(body, "spec", "storageClassName")
    if (group_of(body), body.get("kind")) != ("", "PersistentVolumeClaim") or not class_name:
        return False
    is_chosen = dig(body, "spec", "volumeName") or dig(metadata, "annotations", "volume.kubernetes.io/selected-node")
    if is_chosen or "deletionTimestamp" in metadata:
        return False
    try:
        storage_class = read.get(cluster, cluster.resolve("StorageClass", "storage.k8s.io"), None, class_name)
        if dig(storage_class, "volumeBindingMode") != "WaitForFirstConsumer":
            return False
        pages = read.pages(cluster, read.Selection(cluster.resolve("Pod", "v1"), metadata["namespace"]))
        return not any(metadata["name"] in _claims_of(pod) for page in pages for pod in page)
    except ApiError:
        return False


def _claims_of(pod: Json) -> list[str]:
    if dig(pod, "status", "phase") in ("Succeeded", "Failed"):
        return []
    return [
        f"{pod['metadata']['name']}-{one['name']}"
        if "ephemeral" in one
        else dig(one, "persistentVolumeClaim", "claimName")
        for one in dig(pod, "spec", "volumes") or []
    ]
