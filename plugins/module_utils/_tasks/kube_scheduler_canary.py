"""The kube_scheduler_canary module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._kube_scheduler.options import CANARY_OPTIONS
from .._kube_scheduler.rollout.canary import Canary

OPTIONS = {**options.CLUSTER, **CANARY_OPTIONS, "profiles": options.text_list(default=["default-scheduler"])}


def run(task: Task) -> Outcome:
    canary = Canary(**{name: task.options[name] for name in CANARY_OPTIONS})
    if task.check_mode:
        canary.rehearse(task.cluster, task.options["profiles"])
        return Outcome(values={"nodes": {}})
    return Outcome(values={"nodes": canary.run(task.cluster, task.options["profiles"])})


MODULE = Module("kube_scheduler_canary", OPTIONS, run)
