"""The host's side of kube_scheduler_host: it answers the requests of the action."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._kube_scheduler.options import HOST_OPTIONS
from .._kube_scheduler.rollout.host_side import HostSide


def run(task: HostTask) -> Outcome:
    return Outcome(values={"answer": HostSide(task.options).answer(**task.options["request"])})


MODULE = HostModule("kube_scheduler_host", HOST_OPTIONS, run)
