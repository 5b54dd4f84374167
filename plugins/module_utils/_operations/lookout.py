"""Look beside an object for what its own status does not say. No look here fails for want of a right."""

from __future__ import annotations

import functools
import itertools
import math
import time

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._discovery.catalog import GroupVersion, Resource
from .._objects import kinds, pod_status, readiness, references
from .._objects.readiness import READY, Verdict, usual
from . import read, volume_claims, workload_pods
from .cluster import Cluster, Target

# Most waits are over before the first look at Pods, which keeps them free of it.
_FIRST_LOOK_SECONDS, _LONGEST_PAUSE_SECONDS = 3.0, 30.0
_SECONDS_BETWEEN_READS = 2.0
_SECONDS_FOR_AN_EVENT = 3.0
_VERSIONS = Resource(
    GroupVersion("operators.coreos.com", "v1alpha1"), "clusterserviceversions", "ClusterServiceVersion", namespaced=True
)
_DEPLOYMENTS = Resource(GroupVersion("apps", "v1"), "deployments", "Deployment", namespaced=True)


class Lookout:
    """For objects of one kind. A watch on them does not show what happens beside them, so it is to look again at `due`."""

    def __init__(self, cluster: Cluster, timeout: float) -> None:
        self.due = math.inf
        self._cluster = cluster
        self._timeout = timeout
        self._started = time.monotonic()
        self._is_looking = False
        self._pending_pods = functools.cache(self._read_pending_pods)
        self._has_column = True

    def begin_round(self) -> None:
        """Call before all the objects are judged. One look serves all of them."""
        self._is_looking = time.monotonic() >= self.due
        if self._is_looking:
            self.due = math.inf
            self._pending_pods.cache_clear()

    def confirm(self, target: Target, body: Json) -> Verdict:
        """For an object that is only presumed ready."""
        if target.kind == kinds.SUBSCRIPTION:
            return self._installed_version(target, body)
        is_custom = not kinds.is_built_in(target.resource.group) and "status" in target.resource.subresources
        return self._readiness_column(target, body) if is_custom and self._has_column else READY

    def own_reconcile(self, body: Json) -> Verdict | None:
        """The custom resource that an operator runs this role for cannot get ready before the role ends."""
        owner = self._cluster.client.owner
        return READY if owner and owner["uid"] == dig(body, "metadata", "uid") else None

    def idle_claim(self, target: Target, body: Json) -> Verdict | None:
        waits = target.kind == kinds.CLAIM and volume_claims.waits_for_a_pod(self._cluster, body)
        return READY if waits or (waits is None and self._has_waited(_SECONDS_FOR_AN_EVENT)) else None

    def dead_end(self, target: Target, body: Json) -> Verdict | None:
        if target.kind == kinds.POD:
            why = pod_status.dead_end(body, body)
            return readiness.failed(why) if why else None
        if not (workload_pods.selector_of(body) and references.pod_of(body)) or dig(body, "spec", "replicas") == 0:
            return None
        self._remind(min(max(time.monotonic() - self._started, _FIRST_LOOK_SECONDS), _LONGEST_PAUSE_SECONDS))
        for pod in self._pending_pods(target.namespace) if self._is_looking else ():
            if pod_status.dead_end(body, pod):
                return readiness.failed(f"Pod {pod['metadata']['name']}: {readiness.readiness(pod).message}")
        return None

    def _remind(self, seconds: float) -> None:
        self.due = min(self.due, time.monotonic() + seconds)

    def _has_waited(self, seconds: float) -> bool:
        left = self._started + min(seconds, self._timeout / 2) - time.monotonic()
        if left > 0:
            self._remind(left)
        return left <= 0

    def _read_pending_pods(self, namespace: str | None) -> list[Json]:
        return read.glance(self._cluster, read.Selection(read.PODS, namespace, fields=("status.phase=Pending",))) or []

    def _installed_version(self, target: Target, body: Json) -> Verdict:
        name = body["status"]["installedCSV"]
        self._remind(_SECONDS_BETWEEN_READS)
        try:
            found = read.get(self._cluster, _VERSIONS, target.namespace, name)
        except ApiError as error:
            if error.status != 403:
                raise
            return self._deployments_of(target, name)
        return _about(f"ClusterServiceVersion {name}", found)

    def _deployments_of(self, target: Target, version: str) -> Verdict:
        """A Subscription does not say how its version fares, but that succeeds when its Deployments are available."""
        labels = (f"olm.owner={version}",)
        found = read.list_if_allowed(self._cluster, read.Selection(_DEPLOYMENTS, target.namespace, labels))
        if found is None:
            self._cluster.warn(
                f"{target.label} has installed {version}, which may not be running. "
                "To wait for that, the user must get ClusterServiceVersions or list Deployments."
            )
            return READY
        verdicts = [_about(f"Deployment {one['metadata']['name']}", one) for one in found]
        missing = readiness.pending(f"{version} has no Deployment, and the user may not read its ClusterServiceVersion")
        return next((one for one in verdicts or [missing] if one != READY), READY)

    def _readiness_column(self, target: Target, body: Json) -> Verdict:
        table = read.row_of(self._cluster, target)
        cells: list[object] = next((row["cells"] for row in table.get("rows") or []), [])
        columns = [
            (column, cell)
            for column, cell in itertools.zip_longest(table.get("columnDefinitions") or [], cells)
            if column["name"].capitalize() in usual.CONDITIONS or column["name"].lower() in usual.SUMMARIES
        ]
        self._has_column = bool(columns)
        said = next(filter(None, (usual.against_column(column, cell, body) for column, cell in columns)), None)
        return readiness.pending(said) if said else READY


def _about(label: str, body: Json | None) -> Verdict:
    verdict = readiness.readiness(body) if body else readiness.pending("it does not exist")
    return READY if verdict == READY else Verdict(verdict.state, f"{label}: {verdict.message}")
