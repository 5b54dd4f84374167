"""The nova_scheduler_info module."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._nova.info import inspect
from .._nova.order import Target
from .._nova.service import Service

OPTIONS = {
    "release": {"type": "raw", "required": True},
    "target_release": {"type": "raw"},
    "layout": {"type": "str", "choices": ["config_dir", "kolla"], "default": "config_dir"},
    "path": {"type": "path"},
    "read_order": {"type": "list", "elements": "path"},
    "service": {"type": "str"},
}


def run(task: HostTask) -> Outcome:
    given = task.options
    target = Target(given["layout"], given["path"], given["read_order"])
    return Outcome(values=inspect(given["release"], given["target_release"], target, Service(given["service"])))


MODULE = HostModule("nova_scheduler_info", OPTIONS, run)
