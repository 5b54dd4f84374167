"""Look beside an object for what its own status does not say."""

from __future__ import annotations

import functools
import math
import time

from .._base.data import Json, dig, group_of
from .._objects import kinds, pod_status, readiness, references
from .._objects.readiness import Verdict
from . import read, workload_pods
from .cluster import Cluster

# Most waits are over before the first look, which keeps them free of it.
_FIRST_LOOK_SECONDS, _LONGEST_PAUSE_SECONDS = 3.0, 30.0


class Lookout:
    """For objects of one kind. A watch on them does not show what happens beside them, so it is to look again at `due`."""

    def __init__(self, cluster: Cluster) -> None:
        self.due = math.inf
        self._cluster = cluster
        self._started = time.monotonic()
        self._is_looking = False
        self._pending_pods = functools.cache(self._read_pending_pods)

    def begin_round(self) -> None:
        """Call before all the objects are judged. One look serves all of them."""
        self._is_looking = time.monotonic() >= self.due
        if self._is_looking:
            self.due = math.inf
            self._pending_pods.cache_clear()

    def dead_end(self, body: Json) -> Verdict | None:
        if (group_of(body), body.get("kind")) == kinds.POD:
            why = pod_status.dead_end(body, body)
            return readiness.failed(why) if why else None
        if not (workload_pods.selector_of(body) and references.pod_of(body)) or dig(body, "spec", "replicas") == 0:
            return None
        now = time.monotonic()
        self.due = min(self.due, now + min(max(now - self._started, _FIRST_LOOK_SECONDS), _LONGEST_PAUSE_SECONDS))
        for pod in self._pending_pods(body["metadata"]["namespace"]) if self._is_looking else ():
            if pod_status.dead_end(body, pod):
                return readiness.failed(f"Pod {pod['metadata']['name']}: {readiness.readiness(pod).message}")
        return None

    def _read_pending_pods(self, namespace: str) -> list[Json]:
        return read.glance(self._cluster, read.Selection(read.PODS, namespace, fields=("status.phase=Pending",))) or []
