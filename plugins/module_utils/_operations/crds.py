"""See a change to a CustomResourceDefinition through, so that the next request finds its kind as it now is."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .._base import progress
from .._base.data import Json
from .._discovery import catalog
from .._discovery.catalog import Resource
from .._objects.manifests import is_crd
from .changes import Action, Change
from .cluster import Cluster, NoSuchKind
from .wait import Patience, until_gone, until_ready, wait_for, why_missed

_SECONDS_TO_BE_SERVED = 30
# The objects of the kind go first, and their finalizers can take any time: that is for `wait` to sit out.
_SECONDS_TO_GO = 5


def settle(cluster: Cluster, changes: Sequence[Change]) -> None:
    """Return once the kinds of the CRDs among `changes` resolve as they should. One that does not gets a warning."""
    written = [change for change in changes if change.after and is_crd(change.after)]
    deleted = [change for change in changes if change.action is Action.DELETED and is_crd(change.target.body)]
    if cluster.check_mode:
        for change in written:
            if change.changed and change.after:
                cluster.discovery.expect(change.after)
        return
    established = [until_ready(change.target, change.after, before=change.before) for change in written]
    wait_for(cluster, established, Patience(_SECONDS_TO_BE_SERVED, 0.2), fail_fast=False)
    for goal in established:
        if not goal.reached:
            cluster.warn(why_missed(cluster, goal, in_depth=False))
    gone = [until_gone(change.target, change.before or {}) for change in deleted]
    wait_for(cluster, gone, Patience(_SECONDS_TO_GO, 0.2))
    served = [goal.latest for goal, change in zip(established, written) if goal.reached and change.changed]
    withdrawn = [change.before for goal, change in zip(gone, deleted) if goal.reached]
    if served or withdrawn:
        _await_discovery(cluster, _resources(served), _resources(withdrawn))


def resolve_once_served(
    cluster: Cluster, kind: str, api_version: str | None, verbs: tuple[str, ...], seconds: float
) -> Resource:
    """As `cluster.resolve`, but a kind whose CRD is still to come is waited for."""
    deadline, pause = time.monotonic() + seconds, 0.1
    with progress.waiting(lambda: f"the cluster to serve the kind {kind}"):
        while True:
            try:
                with cluster.client.outages.outlasted_until(deadline if pause > 0.1 else None):
                    return cluster.resolve(kind, api_version, verbs)
            except NoSuchKind:
                if time.monotonic() >= deadline:
                    raise
            time.sleep(max(min(pause, deadline - time.monotonic()), 0))
            pause = min(2 * pause, 2.0)
            cluster.forget_kinds()


def _resources(crds: Sequence[Json | None]) -> set[tuple[object, ...]]:
    return {_identity(resource) for crd in crds for resource in catalog.from_crd(crd or {}).resources}


def _identity(resource: Resource) -> tuple[object, ...]:
    return resource.served_at, resource.plural, resource.kind, resource.namespaced, resource.short_names


def _await_discovery(cluster: Cluster, served: set[tuple[object, ...]], withdrawn: set[tuple[object, ...]]) -> None:
    """Discovery trails a CRD's status by a moment, and cannot be watched."""
    deadline, pause = time.monotonic() + _SECONDS_TO_BE_SERVED, 0.02
    while time.monotonic() < deadline:
        cluster.forget_kinds()
        listed = set(map(_identity, cluster.discovery.everything().resources))
        if served <= listed and not withdrawn & listed:
            return
        time.sleep(pause)
        pause = min(2 * pause, 1.0)
    cluster.warn(f"The cluster's discovery does not show the change to a CRD after {_SECONDS_TO_BE_SERVED} s.")
