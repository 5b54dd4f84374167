"""Which Pods a drain removes, which it leaves, and which stop it: kubectl's rules, in kubectl's words."""

from __future__ import annotations

import collections
from dataclasses import dataclass, field
from typing import Callable

from .._base.data import Json, dig

_DAEMON_SET = "DaemonSet-managed Pods"
_LOCAL_STORAGE = "Pods with local storage"
# The second half is how older kubectl and kubernetes.core say it, and playbooks test for both.
_UNMANAGED = (
    "Pods that declare no controller",
    "Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet",
)
_BLOCKS = {
    "daemon_set": f"cannot delete {_DAEMON_SET} (set delete_options.ignore_daemonsets to ignore)",
    "orphan": "cannot delete Pods whose DaemonSet was not found (set delete_options.force to override)",
    "local_storage": f"cannot delete {_LOCAL_STORAGE} (set delete_options.delete_emptydir_data to override)",
    "unmanaged": "cannot delete {}, that is, cannot delete {} (set delete_options.force to override)".format(
        *_UNMANAGED
    ),
}
_WARNINGS = {
    "daemon_set": f"Ignoring {_DAEMON_SET}",
    "mirror": "Ignoring mirror Pods, which cannot be deleted through the API server",
    "orphan": "Deleting Pods whose DaemonSet was not found",
    "local_storage": f"Deleting {_LOCAL_STORAGE}",
    "unmanaged": "Deleting {}. Deleting {}".format(*_UNMANAGED),
}


@dataclass(frozen=True)
class Permissions:
    force: bool = False
    ignore_daemonsets: bool = False
    delete_emptydir_data: bool = False


@dataclass
class DrainPlan:
    going: list[Json] = field(default_factory=list)
    staying: list[Json] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def label(pod: Json) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def plan(pods: list[Json], allowed: Permissions, daemon_set_exists: Callable[[str, Json], bool]) -> DrainPlan:
    permits = {
        "daemon_set": allowed.ignore_daemonsets,
        "mirror": True,
        "orphan": allowed.force,
        "local_storage": allowed.delete_emptydir_data,
        "unmanaged": allowed.force,
    }
    result = DrainPlan()
    blocked: dict[str, list[str]] = collections.defaultdict(list)
    noted: dict[str, list[str]] = collections.defaultdict(list)
    for pod in sorted(pods, key=label):
        concerns = _concerns(pod, daemon_set_exists)
        for concern in concerns:
            (noted if permits[concern] else blocked)[concern].append(label(pod))
        (result.staying if concerns in (["daemon_set"], ["mirror"]) else result.going).append(pod)
    result.blocks = [f"{_BLOCKS[concern]}: {', '.join(names)}" for concern, names in blocked.items()]
    result.warnings = [f"{_WARNINGS[concern]}: {', '.join(names)}." for concern, names in noted.items()]
    return result


def _concerns(pod: Json, daemon_set_exists: Callable[[str, Json], bool]) -> list[str]:
    metadata = pod["metadata"]
    if "kubernetes.io/config.mirror" in (metadata.get("annotations") or {}):
        return ["mirror"]
    if dig(pod, "status", "phase") in ("Succeeded", "Failed"):
        return []
    controller = next((one for one in metadata.get("ownerReferences") or [] if one.get("controller")), None)
    concerns = [] if controller else ["unmanaged"]
    if controller and controller["kind"] == "DaemonSet":
        if daemon_set_exists(metadata["namespace"], controller):
            return ["daemon_set"]
        concerns = ["orphan"]
    has_local_data = any("emptyDir" in volume for volume in dig(pod, "spec", "volumes") or [])
    return ["local_storage", *concerns] if has_local_data else concerns
