"""Look beside an object for what its own status does not say. No look here fails for want of a right."""

from __future__ import annotations

import functools
import math
import time

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._discovery.catalog import GroupVersion, Resource
from .._objects import kinds, pod_status, readiness, references
from .._objects.readiness import READY, Verdict
from .._objects.readiness.table import USUAL_CONDITIONS
from . import read, volume_claims, workload_pods
from .cluster import Cluster, Target

# Most waits are over before the first look at Pods, which keeps them free of it.
_FIRST_LOOK_SECONDS, _LONGEST_PAUSE_SECONDS = 3.0, 30.0
_SECONDS_BETWEEN_READS = 2.0
_SECONDS_FOR_AN_EVENT = 3.0
_VERSIONS = Resource(
    GroupVersion("operators.coreos.com", "v1alpha1"), "clusterserviceversions", "ClusterServiceVersion", namespaced=True
)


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
        try:
            found = read.get(self._cluster, _VERSIONS, target.namespace, name)
        except ApiError as error:
            if error.status != 403:
                raise
            self._cluster.warn(f"{target.label} has installed {name}. The user may not read whether that succeeded.")
            return READY
        self._remind(_SECONDS_BETWEEN_READS)
        verdict = readiness.readiness(found) if found else readiness.pending("it does not exist")
        return READY if verdict == READY else Verdict(verdict.state, f"ClusterServiceVersion {name}: {verdict.message}")

    def _readiness_column(self, target: Target, body: Json) -> Verdict:
        table = read.row_of(self._cluster, target)
        columns = [
            (number, column)
            for number, column in enumerate(table.get("columnDefinitions") or [])
            if str(column.get("name")).capitalize() in USUAL_CONDITIONS
        ]
        self._has_column = bool(columns)
        for number, column in columns:
            cell = next((row["cells"][number] for row in table.get("rows") or []), None)
            # A count of none is often left out of a status.
            is_unsaid = cell is None and (column.get("type") != "integer" or not body.get("status"))
            if is_unsaid or str(cell).lower() in ("false", "unknown"):
                return readiness.pending(f"its {column['name']} column is {'still empty' if is_unsaid else cell}")
        return READY
