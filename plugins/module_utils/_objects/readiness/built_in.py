"""The rules for kinds of Kubernetes and OpenShift that need more than a row of the table."""

from __future__ import annotations

import re

from ..._base.data import Json, dig
from .. import field_sets, pod_status
from ..redaction import without_program_output
from .conditions import condition, has, items, stated, why
from .verdict import READY, Verdict, failed, pending


def missed_deadline(body: Json | None) -> Json | None:
    """The condition that says that a Deployment's rollout is past its progress deadline."""
    progress = condition(body or {}, "Progressing")
    return progress if progress.get("reason") == "ProgressDeadlineExceeded" else None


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
            blocked = f" ({why(condition(body, 'ReplicaFailure'))})" if has(body, "ReplicaFailure") else ""
            return pending(f"{field} is {_count(body, field)} of {enough}{blocked}")
    extra = _count(body, total) - wanted
    return pending(f"{extra} old Pods are still there") if extra > 0 else READY


def deployment(body: Json) -> Verdict:
    wanted, progress = _replicas(body), condition(body, "Progressing")
    verdict = _counts(body, wanted, "replicas", updatedReplicas=wanted, availableReplicas=wanted)
    if verdict == READY or not missed_deadline(body):
        return verdict
    # The controller leaves the condition in place until the next rollout makes progress.
    writes = [one for one in field_sets.entries(body) if dig(one, "fieldsV1", "f:spec", "f:template")]
    is_earlier = any(str(one.get("time") or "") > str(progress.get("lastUpdateTime")) for one in writes)
    return pending(f"{verdict.message}, after an earlier {why(progress)}") if is_earlier else failed(why(progress))


def deployment_config(body: Json) -> Verdict:
    progress, latest = condition(body, "Progressing"), dig(body, "status", "latestVersion")
    # The condition names its ReplicationController, and outlives that rollout until the next one gets going.
    about = re.search(r'controller "[^"]*-([0-9]+)"', str(progress.get("message")))
    if about and isinstance(latest, int) and int(about[1]) < latest:
        return pending(f"its rollout {latest} has not started")
    if has(body, "Progressing", "False"):
        return failed(why(progress))
    if progress and progress.get("reason") != "NewReplicationControllerAvailable":
        return pending(f"its rollout is not finished ({why(progress)})")
    return deployment(body)


def route(body: Json) -> Verdict:
    host = dig(body, "spec", "host")
    routers = [one for one in items(body, "status", "ingress") if not host or one.get("host") == host]
    answers = [condition({"status": router}, "Admitted") for router in routers]
    if any(answer.get("status") == "True" for answer in answers):
        return READY
    if answers and all(answer.get("status") == "False" for answer in answers):
        return failed(f"the router refuses it: {why(answers[0])}")
    return pending("no router has admitted it")


def replica_set(body: Json) -> Verdict:
    wanted = _replicas(body)
    return _counts(body, wanted, "replicas", readyReplicas=wanted, availableReplicas=wanted)


def stateful_set(body: Json) -> Verdict:
    wanted, strategy = _replicas(body), dig(body, "spec", "updateStrategy")
    held_back = wanted if dig(strategy, "type") == "OnDelete" else dig(strategy, "rollingUpdate", "partition") or 0
    return _counts(body, wanted, "replicas", readyReplicas=wanted, updatedReplicas=wanted - held_back)


def daemon_set(body: Json) -> Verdict:
    wanted = _count(body, "desiredNumberScheduled")
    updated = 0 if dig(body, "spec", "updateStrategy", "type") == "OnDelete" else wanted
    return _counts(body, wanted, "currentNumberScheduled", updatedNumberScheduled=updated, numberAvailable=wanted)


def job(body: Json) -> Verdict:
    for name in ("Failed", "FailureTarget"):
        if has(body, name):
            return failed(why(condition(body, name)))
    if has(body, "Complete"):
        return READY
    if dig(body, "spec", "suspend"):
        return pending("it is suspended")
    counts = ", ".join(f"{_count(body, field)} {field}" for field in ("active", "succeeded", "failed"))
    return pending(f"it has not completed (Pods: {counts})")


def pod(body: Json) -> Verdict:
    phase = dig(body, "status", "phase")
    if phase == "Succeeded" or (phase == "Running" and has(body, "Ready")):
        return READY
    reasons = [why(body.get("status") or {})]
    if has(body, "PodScheduled", "False"):
        reasons.append(why(condition(body, "PodScheduled")))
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
    return f"container {status['name']}: {why(waiting or {}) or 'not ready'}{crash}"


def claim(body: Json) -> Verdict:
    phase = dig(body, "status", "phase")
    if phase == "Lost":
        return failed("its volume is lost")
    return READY if phase == "Bound" else pending("it is not bound to a volume")


def service(body: Json) -> Verdict:
    if dig(body, "spec", "type") == "LoadBalancer" and not dig(body, "status", "loadBalancer", "ingress"):
        return pending("its load balancer has no address")
    return READY


def crd(body: Json) -> Verdict:
    if has(body, "NamesAccepted", "False"):
        return failed(why(condition(body, "NamesAccepted")))
    if dig(body, "status", "acceptedNames") not in (None, dig(body, "spec", "names")):
        return pending("its names are not accepted yet")
    return READY if has(body, "Established") else pending(stated(body, "Established"))


def machine_set(body: Json) -> Verdict:
    wanted, ready = _replicas(body), _count(body, "readyReplicas")
    if dig(body, "status", "observedGeneration") is None:
        return pending("its controller has not seen it yet")
    return READY if ready == wanted == _count(body, "replicas") else pending(f"{ready} of {wanted} machines are ready")
