"""Whether an object is ready: generic checks, then a table by kind, then the Ready condition."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass
from typing import Callable, Union

from .._base.data import Json, dig, group_of
from . import field_sets, pod_status
from .redaction import without_program_output
from .wanted_fields import WantedField


class State(enum.Enum):
    READY = "ready"
    PENDING = "pending"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str = ""


@dataclass(frozen=True)
class WantedCondition:
    type: str
    status: str = "True"
    reason: str | None = None

    def __str__(self) -> str:
        return f"condition {self.type}={self.status}" + (f" with reason {self.reason}" if self.reason else "")


@dataclass(frozen=True)
class WantedFields:
    fields: tuple[WantedField, ...]
    condition: WantedCondition | None = None

    def __str__(self) -> str:
        return " and ".join(map(str, filter(None, [*self.fields, self.condition])))


Wanted = Union[WantedCondition, WantedFields]
READY = Verdict(State.READY)


def pending(message: str) -> Verdict:
    return Verdict(State.PENDING, message)


def failed(message: str) -> Verdict:
    return Verdict(State.FAILED, message)


def readiness(body: Json, wanted: Wanted | None = None) -> Verdict:
    """Whether `body` is ready or, given `wanted`, has that instead. FAILED means that waiting will not help."""
    if _behind(body, body.get("status")):
        return pending(f"its controller has not yet seen generation {body['metadata']['generation']}")
    if wanted is None:
        return pending("it is being deleted") if dig(body, "metadata", "deletionTimestamp") else _judge(body)
    verdict = _has(body, wanted)
    # A Job that is only about to fail still gets its last conditions, which may be what is wanted.
    is_ending = _is(body, "FailureTarget") and not _is(body, "Failed")
    if verdict.state is State.PENDING and not is_ending and _judge(body).state is State.FAILED:
        return _judge(body)
    return verdict


def _judge(body: Json) -> Verdict:
    for name, verdict in (("Stalled", failed), ("Reconciling", pending)):
        if _is(body, name):
            found = condition(body, name)
            return (pending if _behind(body, found) else verdict)(f"it is {name.lower()} ({_why(found)})")
    return _BY_KIND.get((group_of(body), str(body.get("kind"))), _ready_condition)(body)


def _has(body: Json, wanted: Wanted) -> Verdict:
    if isinstance(wanted, WantedCondition):
        return _has_condition(body, wanted)
    if unmet := [why for field in wanted.fields if (why := field.why_unmet(body))]:
        return pending("; ".join(unmet))
    return _has_condition(body, wanted.condition) if wanted.condition else READY


def condition(body: Json, name: str) -> Json:
    """The condition of this type, in any letter case."""
    conditions = dig(body, "status", "conditions")
    listed = conditions if isinstance(conditions, list) else []
    found = [one for one in listed if str(dig(one, "type")).lower() == name.lower()]
    return next((one for one in reversed(found) if one["type"] == name), found[-1]) if found else {}


def missed_deadline(body: Json | None) -> Json | None:
    """The condition that says that a Deployment's rollout is past its progress deadline."""
    progress = condition(body or {}, "Progressing")
    return progress if progress.get("reason") == "ProgressDeadlineExceeded" else None


def _is(body: Json, name: str, status: str = "True") -> bool:
    return str(condition(body, name).get("status")) == status


def _why(found: Json) -> str:
    return ": ".join(str(found[key]) for key in ("reason", "message") if found.get(key))


def _behind(body: Json, observer: Json | None) -> bool:
    generation, observed = dig(body, "metadata", "generation"), dig(observer, "observedGeneration")
    return isinstance(generation, int) and isinstance(observed, int) and observed < generation


def _has_condition(body: Json, wanted: WantedCondition) -> Verdict:
    found = condition(body, wanted.type)
    if not found:
        return pending(f"it has no {wanted.type} condition")
    if _behind(body, found):
        return pending(f"its {wanted.type} condition is about generation {found['observedGeneration']}, an older one")
    if str(found.get("status")) == wanted.status and wanted.reason in (None, found.get("reason")):
        return READY
    return pending(f"{wanted.type} is {found.get('status')}" + (f" ({_why(found)})" if _why(found) else ""))


def _needs(name: str) -> Callable[[Json], Verdict]:
    return lambda body: _has_condition(body, WantedCondition(name))


def _ready_condition(body: Json) -> Verdict:
    return _needs("Ready")(body) if condition(body, "Ready") else READY


def _count(body: Json, field: str) -> int:
    return int(dig(body, "status", field) or 0)


def _replicas(body: Json) -> int:
    wanted = dig(body, "spec", "replicas")
    return 1 if wanted is None else int(wanted)


def _counts(body: Json, wanted: int, total: str, **needed: int) -> Verdict:
    """Ready when each status field has reached what is `needed`, and no more than `wanted` Pods are left."""
    if dig(body, "status", "observedGeneration") is None:
        return pending("its controller has not seen it yet")
    for field, enough in needed.items():
        if _count(body, field) < enough:
            blocked = f" ({_why(condition(body, 'ReplicaFailure'))})" if _is(body, "ReplicaFailure") else ""
            return pending(f"{field} is {_count(body, field)} of {enough}{blocked}")
    extra = _count(body, total) - wanted
    return pending(f"{extra} old Pods are still there") if extra > 0 else READY


def _deployment(body: Json) -> Verdict:
    wanted, progress = _replicas(body), condition(body, "Progressing")
    verdict = _counts(body, wanted, "replicas", updatedReplicas=wanted, availableReplicas=wanted)
    if verdict == READY or not missed_deadline(body):
        return verdict
    # The controller leaves the condition in place until the next rollout makes progress.
    writes = [one for one in field_sets.entries(body) if dig(one, "fieldsV1", "f:spec", "f:template")]
    is_earlier = any(str(one.get("time") or "") > str(progress.get("lastUpdateTime")) for one in writes)
    return pending(f"{verdict.message}, after an earlier {_why(progress)}") if is_earlier else failed(_why(progress))


def _deployment_config(body: Json) -> Verdict:
    progress, latest = condition(body, "Progressing"), dig(body, "status", "latestVersion")
    # The condition names its ReplicationController, and outlives that rollout until the next one gets going.
    about = re.search(r'controller "[^"]*-([0-9]+)"', str(progress.get("message")))
    if about and isinstance(latest, int) and int(about[1]) < latest:
        return pending(f"its rollout {latest} has not started")
    if _is(body, "Progressing", "False"):
        return failed(_why(progress))
    if progress and progress.get("reason") != "NewReplicationControllerAvailable":
        return pending(f"its rollout is not finished ({_why(progress)})")
    return _deployment(body)


def _route(body: Json) -> Verdict:
    host = dig(body, "spec", "host")
    routers = [one for one in dig(body, "status", "ingress") or [] if not host or one.get("host") == host]
    answers = [condition({"status": router}, "Admitted") for router in routers]
    if any(answer.get("status") == "True" for answer in answers):
        return READY
    if answers and all(answer.get("status") == "False" for answer in answers):
        return failed(f"the router refuses it: {_why(answers[0])}")
    return pending("no router has admitted it")


def _replica_set(body: Json) -> Verdict:
    wanted = _replicas(body)
    return _counts(body, wanted, "replicas", readyReplicas=wanted, availableReplicas=wanted)


def _stateful_set(body: Json) -> Verdict:
    wanted, strategy = _replicas(body), dig(body, "spec", "updateStrategy")
    held_back = wanted if dig(strategy, "type") == "OnDelete" else dig(strategy, "rollingUpdate", "partition") or 0
    return _counts(body, wanted, "replicas", readyReplicas=wanted, updatedReplicas=wanted - held_back)


def _daemon_set(body: Json) -> Verdict:
    wanted = _count(body, "desiredNumberScheduled")
    updated = 0 if dig(body, "spec", "updateStrategy", "type") == "OnDelete" else wanted
    return _counts(body, wanted, "currentNumberScheduled", updatedNumberScheduled=updated, numberAvailable=wanted)


def _job(body: Json) -> Verdict:
    for name in ("Failed", "FailureTarget"):
        if _is(body, name):
            return failed(_why(condition(body, name)))
    if _is(body, "Complete"):
        return READY
    if dig(body, "spec", "suspend"):
        return pending("it is suspended")
    counts = ", ".join(f"{_count(body, field)} {field}" for field in ("active", "succeeded", "failed"))
    return pending(f"it has not completed (Pods: {counts})")


def _pod(body: Json) -> Verdict:
    phase = dig(body, "status", "phase")
    if phase == "Succeeded" or (phase == "Running" and _is(body, "Ready")):
        return READY
    reasons = [_why(body.get("status") or {})]
    if _is(body, "PodScheduled", "False"):
        reasons.append(_why(condition(body, "PodScheduled")))
    reasons += map(_container_trouble, pod_status.unready_containers(body))
    message = "; ".join(filter(None, reasons)) or f"it is {phase or 'Pending'}"
    return failed(message) if phase == "Failed" else pending(message)


def _container_trouble(status: Json) -> str:
    ended, waiting = dig(status, "state", "terminated"), dig(status, "state", "waiting")
    if ended:  # Its termination message is the program's own output, which may hold secrets.
        return f"container {status['name']} exited with {ended.get('exitCode')} ({ended.get('reason')})"
    if dig(waiting, "message"):
        waiting = {**waiting, "message": without_program_output(waiting.get("reason"), waiting["message"])}
    last = dig(status, "lastState", "terminated")
    crash = f"; it last exited with {last.get('exitCode')} ({last.get('reason')})" if last else ""
    return f"container {status['name']}: {_why(waiting or {}) or 'not ready'}{crash}"


def _claim(body: Json) -> Verdict:
    phase = dig(body, "status", "phase")
    if phase == "Lost":
        return failed("its volume is lost")
    return READY if phase == "Bound" else pending("it is not bound to a volume")


def _service(body: Json) -> Verdict:
    if dig(body, "spec", "type") == "LoadBalancer" and not dig(body, "status", "loadBalancer", "ingress"):
        return pending("its load balancer has no address")
    return READY


def _crd(body: Json) -> Verdict:
    if _is(body, "NamesAccepted", "False"):
        return failed(_why(condition(body, "NamesAccepted")))
    if dig(body, "status", "acceptedNames") not in (None, dig(body, "spec", "names")):
        return pending("its names are not accepted yet")
    return _needs("Established")(body)


def _cluster_operator(body: Json) -> Verdict:
    if _is(body, "Degraded"):
        return pending(f"it is degraded ({_why(condition(body, 'Degraded'))})")
    return _needs("Available")(body)


_BY_KIND: dict[tuple[str, str], Callable[[Json], Verdict]] = {
    **{(group, "Deployment"): _deployment for group in ("apps", "extensions")},
    **{(group, "DaemonSet"): _daemon_set for group in ("apps", "extensions")},
    **{(group, "ReplicaSet"): _replica_set for group in ("apps", "extensions")},
    **{(group, "DeploymentConfig"): _deployment_config for group in ("apps.openshift.io", "")},
    **{(group, "Route"): _route for group in ("route.openshift.io", "")},
    ("apps", "StatefulSet"): _stateful_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    ("", "PersistentVolumeClaim"): _claim,
    ("", "ReplicationController"): _replica_set,
    ("", "Service"): _service,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _crd,
    ("apiregistration.k8s.io", "APIService"): _needs("Available"),
    ("config.openshift.io", "ClusterOperator"): _cluster_operator,
}
