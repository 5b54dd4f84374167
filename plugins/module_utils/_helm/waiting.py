"""Wait for the objects of a release that helm has no work on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._base.data import Json
from .._base.errors import Failure
from .._objects.readiness.conditions import condition
from .._operations import wait
from .._operations.cluster import Target
from .._operations.shared_fields import Pair
from .._operations.wait import Patience
from .releases import Slot

_JUDGED_GROUPS = ("", "apps", "batch", "apiextensions.k8s.io")
_NEVER_WAITED_FOR = {
    *("ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
    *("NetworkPolicy", "Ingress", "CronJob", "PodDisruptionBudget", "HorizontalPodAutoscaler"),
}


@dataclass(frozen=True)
class Waits:
    """`patience` also serves hooks, which helm always waits for."""

    is_on: bool = False
    for_jobs: bool = False
    patience: Patience = field(default_factory=Patience)

    def cover(self, body: Json) -> bool:
        return self.is_on and body.get("kind") not in _NEVER_WAITED_FOR and (self.for_jobs or body.get("kind") != "Job")


def _helm_judges(slot: Slot, target: Target, live: Json | None) -> bool:
    """A second run must not fail on what the first did not wait for. Only Helm 4 reads a Ready condition."""
    return target.resource.group in _JUDGED_GROUPS or (bool(condition(live or {}, "Ready")) and slot.helm.is_4)


def wait_for(slot: Slot, pairs: Sequence[Pair], waits: Waits) -> Failure | None:
    if slot.cluster.check_mode:
        return None
    goals = [
        wait.until_ready(target, live)
        for target, live in pairs
        if waits.cover(target.body) and (live or not target.deletes_itself) and _helm_judges(slot, target, live)
    ]
    try:
        wait.reach(slot.cluster, goals, waits.patience)
    except Failure as error:
        return error.within(f"The release {slot.label} is not ready")
    return None
