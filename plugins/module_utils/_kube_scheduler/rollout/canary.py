"""Prove that a scheduler's profiles bind Pods."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..._base.data import Json, dig
from ..._client import refusals
from ..._client.errors import ApiError
from ..._objects import readiness
from ..._operations import wait
from ..._operations.cluster import Cluster
from ..._operations.strategies import Patch
from ..findings import SchedulerError
from ..release import DEFAULT_PROFILE
from . import objects

_LABEL = "kindred.cluster/scheduler-canary"


@dataclass(frozen=True)
class Canary:
    """`scheduler` tells one scheduler's canaries from another's."""

    namespace: str
    image: str
    pod_spec: Json
    timeout: int
    scheduler: str = DEFAULT_PROFILE

    def rehearse(self, cluster: Cluster, profiles: Sequence[str]) -> None:
        """Fail now if the Pods would be refused, which would look like a failure of the new config."""
        try:
            for profile in profiles:
                objects.put(cluster, objects.target(cluster, self._pod(profile)), Patch(), dry_run=True)
        except ApiError as error:
            if refusals.refuses_dry_runs(error):
                return
            message = f"The canary Pod would be refused. {error.message}\nCorrect the canary's namespace or pod_spec."
            # In check mode an earlier task may not have made the namespace or its ServiceAccount yet.
            if not (
                cluster.check_mode and (refusals.lacks_the_namespace(error) or refusals.needs_another_object(error))
            ):
                raise SchedulerError(message) from None
            cluster.warn(message)

    def run(self, cluster: Cluster, profiles: Sequence[str]) -> dict[str, str]:
        """The node that each profile chose. The Pods are deleted again, also those of a killed run."""
        try:
            made = [objects.put(cluster, objects.target(cluster, self._pod(name)), Patch()) for name in profiles]
            goals = [wait.Goal(change.target, "be bound to a node", _is_bound) for change in made]
            objects.reach(cluster, goals, self.timeout)
            return {name: dig(goal.latest, "spec", "nodeName") for name, goal in zip(profiles, goals)}
        finally:
            pods = objects.labelled(cluster, "v1", "Pod", self.namespace, f"{_LABEL}={self.scheduler}")
            objects.remove(cluster, pods, gracePeriodSeconds=0)

    def _pod(self, profile: str) -> Json:
        security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        spec = {
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
            "terminationGracePeriodSeconds": 0,
            "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}],
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [{"name": "canary", "image": self.image, "securityContext": security}],
        }
        metadata = {
            "generateName": f"canary-{re.sub('[^a-z0-9]+', '-', profile.lower())[:40]}-",
            "namespace": self.namespace,
            "labels": {_LABEL: self.scheduler},
        }
        spec = {**spec, **self.pod_spec, "schedulerName": profile}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _is_bound(pod: Json | None) -> readiness.Verdict:
    if pod is None:
        return readiness.failed("it was deleted")
    if pod["spec"].get("nodeName"):
        return readiness.READY
    why = readiness.condition(pod, "PodScheduled").get("message")
    return readiness.pending(why or f"no scheduler has tried it. Does the leader serve {pod['spec']['schedulerName']}?")
