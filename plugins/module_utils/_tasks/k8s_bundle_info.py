"""The k8s_bundle_info module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._bundle import overview

OPTIONS = {**options.CLUSTER, "name": {"type": "str"}, "namespace": {"type": "str"}}


def run(task: Task) -> Outcome:
    return Outcome(values={"bundles": overview.bundles(task.cluster, task.options["namespace"], task.options["name"])})


MODULE = Module("k8s_bundle_info", OPTIONS, run)
