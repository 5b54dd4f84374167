"""The software_config_info module."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._software_config import info
from .._software_config.documents import printable

OPTIONS = {"root": {"type": "path", "default": "/"}, "show_values": {"type": "bool", "default": False}}


def run(task: HostTask) -> Outcome:
    return Outcome(values=printable(info.run(task.options["root"] or "", task.options["show_values"])))


MODULE = HostModule("software_config_info", OPTIONS, run)
