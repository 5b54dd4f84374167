"""The software_config_layout module."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._base.errors import Failure
from .._software_config import layout
from .._software_config.documents import printable
from .._software_config.errors import Refusal
from .._software_config.wanted import read_wanted

OPTIONS = {
    "root": {"type": "path", "default": "/"},
    "init_data": {"type": "raw", "no_log": True},
    "local_data": {"type": "dict", "default": {}, "no_log": True},
    "allow_shadowing": {"type": "bool", "default": False},
    "backup_dir": {"type": "str", "default": "/var/backups/kindred-software-config"},
}


def run(task: HostTask) -> Outcome:
    given = task.options
    try:
        wanted = read_wanted(given["init_data"], given["local_data"], given["allow_shadowing"])
        repair = layout.run(given["root"] or "", wanted, given["backup_dir"] or "", task.check_mode)
    except Refusal as refusal:
        repair = layout.Repair(error=refusal.message)
    for warning in repair.warnings:
        task.warn(printable(warning))
    failure = Failure(printable(repair.error)) if repair.error else None
    return Outcome(bool(repair.steps), printable(repair.result(task.diff_mode)), failure=failure)


MODULE = HostModule("software_config_layout", OPTIONS, run)
