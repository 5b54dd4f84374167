"""The host's side of kube_scheduler_info: it fetches, and the action interprets."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._kube_scheduler import endpoint
from .._kube_scheduler.options import INFO_OPTIONS, INFO_RULES


def run(task: HostTask) -> Outcome:
    return Outcome(values=endpoint.read(endpoint.Endpoint.of(task.options)))


MODULE = HostModule("kube_scheduler_info", INFO_OPTIONS, run, INFO_RULES)
