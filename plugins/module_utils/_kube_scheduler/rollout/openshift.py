"""Set the profile of the scheduler that OpenShift 4 manages, and follow its operator."""

from __future__ import annotations

import json

from ..._base.data import Json, dig
from ..._base.wording import some
from ..._objects import readiness
from ..._operations import read, wait
from ..._operations.changes import Change
from ..._operations.cluster import Cluster, NoSuchKind
from ..._operations.strategies import Patch
from ..findings import SchedulerError
from . import objects, records

_ANNOTATION = "kindred.cluster/rollout"
_SCHEDULER = ("config.openshift.io/v1", "Scheduler", None, "cluster")
_OPERATOR = ("operator.openshift.io/v1", "KubeScheduler", None, "cluster")


class OpenShiftScheduler:
    def __init__(self, cluster: Cluster, profile: str) -> None:
        self._cluster, self._profile = cluster, profile
        try:
            scheduler, operator = objects.get(cluster, *_SCHEDULER), objects.get(cluster, *_OPERATOR)
        except NoSuchKind:
            scheduler = operator = None
        if not (scheduler and operator):
            raise SchedulerError(
                "The cluster has no Scheduler and KubeScheduler named 'cluster', so it is not OpenShift 4 with a "
                "control plane of its own. Correct the connection or the set-up."
            )
        stored, old = dig(scheduler, "metadata", "annotations", _ANNOTATION), dig(scheduler, "spec", "profile") or ""
        earlier = records.load(stored, f"The annotation {_ANNOTATION} of the Scheduler") if stored else None
        differs = (old or "LowNodeUtilization") != profile
        if differs and not earlier and not _is_settled(operator):
            raise SchedulerError(
                f"Not every control-plane node runs the scheduler's revision {_revision(operator)} yet. Run again "
                "when `oc get clusteroperator kube-scheduler` has stopped progressing."
            )
        self.is_due = differs or earlier is not None
        self._record: Json = {
            "format": records.FORMAT,
            "profile": earlier["profile"] if earlier else old,
            "revision": earlier["revision"] if earlier and not differs else _revision(operator),
        }

    def begin(self) -> Change:
        """One write, so that the profile never changes without its record."""
        return self._write(None if self._cluster.check_mode else self._record, profile=self._profile)

    def await_revision(self, seconds: int) -> None:
        self._await(self._record["revision"], seconds, may_fail=True)

    def roll_back(self, seconds: int) -> str:
        latest = _revision(read.get_live(self._cluster, objects.named(self._cluster, *_OPERATOR)))
        self._write(self._record, profile=self._record["profile"] or None)
        # An operator that made no revision of the new profile makes none of the old one either.
        self._await(latest if latest > self._record["revision"] else -1, seconds, may_fail=False)
        self.finish()
        return "Every node runs the old profile."

    def finish(self) -> None:
        self._write(None)

    def _write(self, record: Json | None, **spec: str | None) -> Change:
        metadata = {"annotations": {_ANNOTATION: record and json.dumps(record)}}
        aim = objects.named(self._cluster, *_SCHEDULER, metadata=metadata, spec=spec)
        return objects.put(self._cluster, aim, Patch(["merge"]))

    def _await(self, left_behind: int, seconds: int, may_fail: bool) -> None:
        def test(operator: Json | None) -> readiness.Verdict:
            revision = _revision(operator)
            if revision <= left_behind:
                return readiness.pending("the operator has made no new revision")
            behind = [node for node in _nodes(operator) if node.get("currentRevision") != revision]
            failed = [node for node in behind if node.get("lastFailedRevision") == revision]
            if failed and may_fail:
                errors = " ".join(error for node in failed for error in node.get("lastFailedRevisionErrors", []))
                return readiness.failed(f"Revision {revision} failed on {_names(failed)}: {errors}")
            return (
                readiness.READY
                if _is_settled(operator)
                else readiness.pending(f"{_names(behind)} lack revision {revision}")
            )

        goal = wait.Goal(objects.named(self._cluster, *_OPERATOR), "run a new revision on every node", test)
        objects.reach(self._cluster, [goal], seconds)


def _revision(operator: Json | None) -> int:
    return int(dig(operator, "status", "latestAvailableRevision") or 0)


def _nodes(operator: Json | None) -> list[Json]:
    return dig(operator, "status", "nodeStatuses") or []


def _names(nodes: list[Json]) -> str:
    return some([node["nodeName"] for node in nodes])


def _is_settled(operator: Json | None) -> bool:
    return {node.get("currentRevision", 0) for node in _nodes(operator)} == {_revision(operator)}
