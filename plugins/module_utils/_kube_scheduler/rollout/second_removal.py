"""Remove a second scheduler, with all that was made for it."""

from __future__ import annotations

import contextlib

from ..._base.data import Json
from ..._client.errors import ApiError
from ..._operations import read, wait
from ..._operations.changes import Change
from . import lease, objects
from .second import SecondScheduler
from .second_checks import profiles_of
from .second_objects import LABEL, RBAC, rbac_prefix


def remove(scheduler: SecondScheduler) -> list[Change]:
    cluster, selector = scheduler.cluster, f"{LABEL}={scheduler.name}"
    # The label does not say which namespace's scheduler a role is for. Its name does.
    rbac = [
        body
        for kind in ("ClusterRoleBinding", "RoleBinding", "Role")
        for body in objects.labelled(cluster, RBAC, kind, None, selector)
        if body["metadata"]["name"].startswith(rbac_prefix(scheduler.namespace, scheduler.name))
    ]
    own = [
        body
        for kind in ("ConfigMap", "ServiceAccount")
        for body in objects.labelled(cluster, "v1", kind, scheduler.namespace, selector)
    ]
    changes = []
    if scheduler.deployment:
        _warn_of_users(scheduler, scheduler.deployment)
        # A Pod that still ran would make its Lease again.
        changes = objects.remove(cluster, [scheduler.deployment], propagationPolicy="Foreground")
        if not cluster.check_mode:
            objects.reach(cluster, [wait.until_gone(changes[0].target, scheduler.deployment)], scheduler.timeout)
    changes += objects.remove(cluster, [*_leases(scheduler, rbac), scheduler.record_place.body, *own, *rbac])
    return [change for change in changes if change.changed]


def _leases(scheduler: SecondScheduler, rbac: list[Json]) -> list[Json]:
    """Those that its roles name, unless another program holds one now."""
    found = [
        read.get_live(scheduler.cluster, lease.target(scheduler.cluster, role["metadata"]["namespace"], name))
        for role in rbac
        for rule in role.get("rules") or []
        for name in rule.get("resourceNames", [])
    ]
    return [
        one
        for one in found
        if one and (not lease.holder_of(one) or lease.holder_of(one).startswith(f"{scheduler.name}-"))
    ]


def _warn_of_users(scheduler: SecondScheduler, deployment: Json) -> None:
    cluster = scheduler.cluster
    with contextlib.suppress(ApiError):
        for profile in profiles_of(cluster, deployment):
            fields = [f"spec.schedulerName={profile}"]
            if pods := read.list_objects(
                cluster, read.Selection(cluster.resolve("Pod", "v1"), fields=fields, metadata_only=True)
            ):
                cluster.warn(
                    f"The profile {profile} is still in use (Pods: {len(pods)}). Those that run are not affected, but "
                    "new ones will stay Pending. Change their workloads' schedulerName."
                )
