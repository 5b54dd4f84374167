"""Replace a workload's Pods, as `kubectl rollout restart` does."""

from __future__ import annotations

import datetime

from .._base.data import Json, dig, with_metadata
from .._base.errors import Failure
from .._discovery.catalog import Resource
from .._operations.edit import Edit

_KINDS = ("Deployment", "DaemonSet", "StatefulSet")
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


def stamp(live: Json, moment: str) -> Edit | None:
    check(live)
    template = live["spec"]["template"]
    annotations = {**(dig(template, "metadata", "annotations") or {}), _RESTARTED_AT: moment}
    return Edit.between(
        live, {**live, "spec": {**live["spec"], "template": with_metadata(template, annotations=annotations)}}
    )
