"""The kube_scheduler_lease module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._kube_scheduler.rollout import lease

OPTIONS = {
    **options.CLUSTER,
    "name": {"type": "str", "default": "kube-scheduler"},
    "namespace": {"type": "str", "default": "kube-system"},
    "timeout": {"type": "int", "default": 180},
}


def run(task: Task) -> Outcome:
    given = task.options
    before, after = lease.force_election(task.cluster, given["namespace"], given["name"], given["timeout"])
    diff = {"before": {"holder": before}, "after": {"holder": after or "(the next to be elected)"}}
    return Outcome(bool(before), {"previous_holder": before, "holder": after}, diff)


MODULE = Module("kube_scheduler_lease", OPTIONS, run)
