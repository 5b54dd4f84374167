"""Whether an object is ready: generic checks, then a table by kind, then the Ready condition."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass
from typing import Callable

from .._base.data import Json, dig, group_of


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


READY = Verdict(State.READY)


def pending(message: str) -> Verdict:
    return Verdict(State.PENDING, message)


def failed(message: str) -> Verdict:
    return Verdict(State.FAILED, message)


def readiness(body: Json, wanted: WantedCondition | None = None) -> Verdict:
    """Whether `body` is ready or, given `wanted`, has that condition. FAILED means that waiting will not help."""
    if _behind(body, body.get("status")):
        return pending(f"its controller has not yet seen generation {body['metadata']['generation']}")
    judge = _BY_KIND.get((group_of(body), str(body.get("kind"))), _ready_condition)
    if wanted is None:
        return pending("it is being deleted") if dig(body, "metadata", "deletionTimestamp") else judge(body)
    verdict = _has_condition(body, wanted)
    if verdict.state is State.PENDING and judge(body).state is State.FAILED:
        return judge(body)
    return verdict


def condition(body: Json, name: str) -> Json:
    conditions = dig(body, "status", "conditions")
    found = [one for one in conditions if dig(one, "type") == name] if isinstance(conditions, list) else []
    return found[-1] if found else {}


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
    if verdict != READY and progress.get("reason") == "ProgressDeadlineExceeded":
        return failed(_why(progress))
    return verdict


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
    for field in ("initContainerStatuses", "containerStatuses"):
        reasons += [_container_trouble(one) for one in dig(body, "status", field) or [] if not one.get("ready")]
    message = "; ".join([f"it is {phase or 'Pending'}", *filter(None, reasons)])
    return failed(message) if phase == "Failed" else pending(message)


def _container_trouble(status: Json) -> str:
    ended, waiting = dig(status, "state", "terminated"), dig(status, "state", "waiting")
    if ended:  # Its termination message is the program's own output, which may hold secrets.
        return f"container {status['name']} exited with {ended.get('exitCode')} ({ended.get('reason')})"
    return f"container {status['name']}: {_why(waiting or {}) or 'not ready'}"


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
    return _needs("Established")(body)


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
}
