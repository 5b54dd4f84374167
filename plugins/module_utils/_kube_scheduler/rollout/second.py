"""Roll a second scheduler out, and back."""

from __future__ import annotations

import contextlib
import json
import time

from ..._base import progress
from ..._base.data import Json, dig
from ..._base.errors import Failure
from ..._objects.readiness import State
from ..._operations import explain, read, wait
from ..._operations.changes import Action, Change
from ..._operations.cluster import Cluster, Target
from ..._operations.strategies import ClientSideApply, Patch, Replace
from ..findings import SchedulerError
from . import lease, objects, records
from .canary import Canary
from .second_checks import lacks_prerequisites
from .second_objects import LABEL, SecondObjects, config_map_of

_RECORD_KEY = "rollout.json"
_LOOK_FOR_CRASHES_SECONDS, _RESTARTS_OF_A_CRASH_LOOP = 3, 2


class SecondScheduler:
    def __init__(self, cluster: Cluster, namespace: str, name: str, timeout: int) -> None:
        self.cluster, self.namespace, self.name, self.timeout = cluster, namespace, name, timeout
        self.deployment = objects.get(cluster, "apps/v1", "Deployment", namespace, name)
        if self.deployment and LABEL not in (dig(self.deployment, "metadata", "labels") or {}):
            raise SchedulerError(
                f"The Deployment {namespace}/{name} was not made by this role. Delete it, or give another name."
            )
        self.record_place = objects.named(cluster, "v1", "ConfigMap", namespace, f"{name}-rollout")
        stored = read.get_live(cluster, self.record_place)
        text = dig(stored, "data", _RECORD_KEY) or ""
        self.record = records.load(text, f"The {self.record_place.label}") if stored else None

    def predict(self, wanted: SecondObjects) -> list[Change]:
        targets = [objects.target(self.cluster, body) for body in wanted.all()]
        if lacks_prerequisites(self.cluster, wanted):
            return [Change(one, Action.CREATED, None, one.body) for one in targets]
        return self.cluster.each(lambda one: objects.put(self.cluster, one, ClientSideApply(), dry_run=True), targets)

    def is_due(self, predicted: list[Change]) -> bool:
        is_up = dig(self.deployment, "status", "availableReplicas")
        return any(change.changed for change in predicted) or self.record is not None or not is_up

    def begin(self, predicted: list[Change]) -> None:
        """After a killed run, its record of the old Deployment stays."""
        old = self.deployment and {
            "labels": self.deployment["metadata"]["labels"],
            "annotations": self.deployment["metadata"].get("annotations", {}),
            "spec": self.deployment["spec"],
        }
        record = self.record or {"format": records.FORMAT, "created": [], "deployment": old}
        created = [_reference(change.target) for change in predicted if change.action is Action.CREATED]
        record["created"] += [one for one in created if one not in record["created"]]
        body = {**self.record_place.body, "data": {_RECORD_KEY: json.dumps(record)}}
        objects.put(self.cluster, objects.target(self.cluster, body), Patch())
        self.record = record

    def roll_out(self, wanted: SecondObjects, canary: Canary | None) -> None:
        changes = [
            objects.put(self.cluster, objects.target(self.cluster, one), ClientSideApply()) for one in wanted.all()
        ]
        self._await_ready(changes[-1])
        election = wanted.election
        if election["leaderElect"]:
            # A scheduler without its Lease is healthy and schedules nothing. A holder is named HOSTNAME_UUID.
            names = {name for pod in self._pods() for name in _host_names(pod)}
            aim = lease.target(self.cluster, election["resourceNamespace"], election["resourceName"])
            lease.await_holder(self.cluster, aim, "a new Pod", lambda one: one.partition("_")[0] in names, self.timeout)
        if canary:
            canary.run(self.cluster, wanted.profiles)

    def finish(self, wanted: SecondObjects) -> None:
        # The config before this one stays, for `kubectl rollout undo`.
        kept = (wanted.config_map, config_map_of(dig(self.record, "deployment")))
        config_maps = objects.labelled(self.cluster, "v1", "ConfigMap", self.namespace, f"{LABEL}={self.name}")
        unused = [one for one in config_maps if one["metadata"]["name"] not in kept]
        objects.remove(self.cluster, [*unused, self.record_place.body])

    def roll_back(self, seconds: int) -> str:
        old, created = dig(self.record, "deployment"), dig(self.record, "created") or []
        if old:
            metadata = {"labels": old["labels"], "annotations": old["annotations"]}
            aim = objects.named(
                self.cluster, "apps/v1", "Deployment", self.namespace, self.name, metadata=metadata, spec=old["spec"]
            )
            objects.reach(
                self.cluster,
                [wait.until_ready(aim, objects.put(self.cluster, aim, Replace()).after, mends=True)],
                seconds,
            )
        objects.remove(self.cluster, [*reversed(created), self.record_place.body])
        return "The old Deployment is ready." if old else "What the rollout made is deleted."

    def last_words(self) -> list[str]:
        """The exit code and the end of the log of the newest Pod, which the rollback is about to delete."""
        lines = []
        with contextlib.suppress(Failure):
            for pod in sorted(self._pods(), key=lambda pod: pod["metadata"]["creationTimestamp"])[-1:]:
                name, ended = pod["metadata"]["name"], _ending(pod)
                if ended:
                    lines.append(f"Pod {name} ended with exit code {ended.get('exitCode')} ({ended.get('reason')}).")
                if log := "\n".join((ended.get("message") or self._log(name)).strip().splitlines()[-10:]):
                    lines += ["The log ends with:", log]
        return lines

    def _log(self, pod: str) -> str:
        path = self.cluster.resolve("Pod", "v1").path(self.namespace, pod, "log")
        query = {"container": "kube-scheduler", "tailLines": 10}
        reply = self.cluster.client.request("GET", path, query=query, accept="*/*", give_up=lambda error, tries: True)
        return reply.content.decode(errors="replace")

    def _pods(self) -> list[Json]:
        pods = objects.labelled(self.cluster, "v1", "Pod", self.namespace, f"{LABEL}={self.name}")
        return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]

    def _await_ready(self, written: Change) -> None:
        goal, deadline = wait.until_ready(written.target, written.after, mends=True), time.monotonic() + self.timeout
        earlier = {pod["metadata"]["uid"]: _restarts(pod) for pod in self._pods()}
        with progress.waiting(lambda: f"{written.target.label} to be ready: {goal.verdict.message}"):
            while goal.verdict.state is State.PENDING and time.monotonic() < deadline:
                wait.wait_for(self.cluster, [goal], wait.Patience(_LOOK_FOR_CRASHES_SECONDS, poll_seconds=1))
                # An old Pod that crashes may be what this rollout mends.
                new = [pod for pod in self._pods() if not earlier.get(pod["metadata"]["uid"])]
                if not goal.reached and any(_restarts(pod) >= _RESTARTS_OF_A_CRASH_LOOP for pod in new):
                    raise SchedulerError(f"The new Pod of {written.target.label} keeps crashing.")
        if not goal.reached:
            heading = f"{written.target.label} was not ready within {self.timeout} s: {goal.verdict.message}"
            raise SchedulerError(
                "\n  ".join([heading, *explain.circumstances(self.cluster, goal.latest or written.target.body).lines])
            )


def _reference(target: Target) -> Json:
    names = {"name": target.name, **({"namespace": target.namespace} if target.namespace else {})}
    return {"apiVersion": target.resource.api_version, "kind": target.resource.kind, "metadata": names}


def _host_names(pod: Json) -> list[str]:
    """A Pod's host name is cut at 63 characters. A Node's name may or may not have the host name's domain."""
    spec = pod["spec"]
    if spec.get("hostNetwork"):
        return [spec.get("nodeName", ""), spec.get("nodeName", "").partition(".")[0]]
    return [spec.get("hostname") or pod["metadata"]["name"][:63].rstrip("-.")]


def _status(pod: Json) -> Json:
    return next((one for one in dig(pod, "status", "containerStatuses") or [] if one["name"] == "kube-scheduler"), {})


def _restarts(pod: Json) -> int:
    return int(_status(pod).get("restartCount", 0))


def _ending(pod: Json) -> Json:
    return dig(_status(pod), "state", "terminated") or dig(_status(pod), "lastState", "terminated") or {}
