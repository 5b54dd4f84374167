"""The software_config_info module."""

from __future__ import annotations

from dataclasses import asdict

from .._ansible.module import HostModule, HostTask, Outcome
from .._base.data import Json
from .._software_config import hooks, info
from .._software_config.documents import printable
from .._software_config.errors import Refusal
from .._software_config.tree import Tree

OPTIONS = {
    "root": {"type": "path", "default": "/"},
    "show_values": {"type": "bool", "default": False},
    "hook_timeout": {"type": "float"},
}


def _wait_for_hooks(task: HostTask, root: str, timeout: float) -> Json:
    if not timeout >= 0:
        raise Refusal(f"hook_timeout is {timeout:g}. Give 0 or more seconds.")
    limit = 0 if task.check_mode else timeout
    activity = hooks.wait(Tree(root), limit)
    if activity.runs_this_task:
        task.warn(
            printable(f"This task runs inside {activity}, so it cannot wait for it, and a restart would kill it.")
        )
    elif activity.running and not task.check_mode:
        task.warn(
            printable(
                f"After {limit:g} s, {activity} has not ended. Do not restart the agent: the deployment would be "
                "killed and never run again. The agent reads changed local data at its next poll."
            )
        )
    return asdict(activity)


def run(task: HostTask) -> Outcome:
    root, timeout = task.options["root"] or "", task.options["hook_timeout"]
    activity = None if timeout is None else _wait_for_hooks(task, root, timeout)
    return Outcome(values=printable({**info.run(root, task.options["show_values"]), "hook": activity}))


MODULE = HostModule("software_config_info", OPTIONS, run)
