"""Replace a workload's Pods, as `kubectl rollout restart` does."""

from __future__ import annotations

import datetime

from .._base.data import Json, dig, with_metadata
from .._base.errors import Failure
from .._discovery.catalog import Resource
from .._operations.changes import Change
from .._operations.cluster import Cluster, Target
from .._operations.edit import Edit, edit, fetch
from . import deployment_configs

_KINDS = ("Deployment", "DaemonSet", "StatefulSet", "DeploymentConfig")
_RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


def check_kind(resource: Resource) -> None:
    if resource.kind not in _KINDS:
        raise Failure(f"A {resource.kind} cannot be restarted. Only these kinds can: {', '.join(_KINDS)}.")


def now() -> str:
    """Finer than kubectl's seconds, so that a second restart is never the same as the first."""
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def check(live: Json) -> None:
    label = f"{live['kind']} {live['metadata']['name']}"
    if dig(live, "spec", "paused"):
        raise Failure(f"{label} is paused, so a restart would not start. Resume it first.")
    if dig(live, "spec", "updateStrategy", "type") == "OnDelete":
        raise Failure(
            f"{label} has the update strategy OnDelete, so a restart would replace no Pod. Delete its Pods instead."
        )
    partition = dig(live, "spec", "updateStrategy", "rollingUpdate", "partition")
    if isinstance(partition, int) and partition >= (dig(live, "spec", "replicas") or 0) > 0:
        raise Failure(f"{label} has a partition of {partition}, so a restart would replace no Pod. Lower it first.")


def restart(cluster: Cluster, target: Target, moment: str) -> Change:
    if not target.traits.is_rolled_out_on_request:
        return edit(cluster, target, lambda live: _stamp(live, moment))
    live = fetch(cluster, target)
    check(live)
    return deployment_configs.roll_out(cluster, target, live)


def _stamp(live: Json, moment: str) -> Edit | None:
    check(live)
    template = live["spec"]["template"]
    annotations = {**(dig(template, "metadata", "annotations") or {}), _RESTARTED_AT: moment}
    return Edit.between(
        live, {**live, "spec": {**live["spec"], "template": with_metadata(template, annotations=annotations)}}
    )
