"""The kube_scheduler_openshift module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._kube_scheduler.options import CANARY_OPTIONS
from .._kube_scheduler.release import DEFAULT_PROFILE
from .._kube_scheduler.rollout.canary import Canary
from .._kube_scheduler.rollout.openshift import OpenShiftScheduler
from .._kube_scheduler.rollout.undoing import undone

OPTIONS = {
    **options.CLUSTER,
    "profile": {"type": "str", "required": True, "choices": ["LowNodeUtilization", "HighNodeUtilization", "NoScoring"]},
    "timeout": {"type": "int", "default": 1200},
    "canary": {"type": "dict", "options": CANARY_OPTIONS},
}


def run(task: Task) -> Outcome:
    given = task.options
    if given["timeout"] < 1:
        raise Failure("timeout must be at least 1.")
    scheduler = OpenShiftScheduler(task.cluster, given["profile"])
    if not scheduler.is_due:
        return Outcome()
    canary = None if given["canary"] is None else Canary(**given["canary"])
    if canary:
        canary.rehearse(task.cluster, [DEFAULT_PROFILE])
    before = (scheduler.begin().before or {}).get("spec", {}).get("profile", "")
    diff = {"before": {"profile": before}, "after": {"profile": given["profile"]}}
    if task.check_mode:
        return Outcome(True, diff=diff)
    try:
        scheduler.await_revision(given["timeout"])
        if canary:
            canary.run(task.cluster, [DEFAULT_PROFILE])
    except Failure as failure:
        return Outcome(True, failure=undone([failure.message], scheduler.roll_back, given["timeout"]))
    scheduler.finish()
    return Outcome(True, diff=diff)


MODULE = Module("kube_scheduler_openshift", OPTIONS, run)
