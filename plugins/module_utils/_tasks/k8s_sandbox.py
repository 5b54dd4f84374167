"""The k8s_sandbox module."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._base.errors import Failure
from .._sandbox.sandbox import Sandbox, find_programs

OPTIONS = {
    "path": {"type": "path", "required": True},
    "state": {"type": "str", "choices": ["absent", "present"], "default": "present"},
    "nodes": {"type": "int", "default": 0},
    "lifetime": {"type": "int", "default": 14400},
}
_RANGES = {"nodes": (0, 100), "lifetime": (1, 86400)}


def run(task: HostTask) -> Outcome:
    given = task.options
    if not given["path"]:
        raise Failure("path is empty. Name a folder for the sandbox.")
    for name, (least, most) in _RANGES.items():
        if given[name] is None or not least <= given[name] <= most:
            raise Failure(f"{name} must be from {least} to {most}.")
    try:
        sandbox = Sandbox(given["path"])
        return _remove(task, sandbox) if given["state"] == "absent" else _start(task, sandbox)
    except OSError as error:
        raise Failure(f"Cannot use {error.filename or given['path']}: {error.strerror}. Choose another path.") from None


def _start(task: HostTask, sandbox: Sandbox) -> Outcome:
    wanted, running = {"nodes": task.options["nodes"]}, sandbox.running
    values = {"kubeconfig": str(sandbox.kubeconfig)}
    if running == wanted:
        return Outcome(False, values)
    if running:
        raise Failure(f"The sandbox already runs with nodes: {running['nodes']}. Remove it first, with state: absent.")
    programs = find_programs(with_controllers=wanted["nodes"] > 0)
    if not task.check_mode:
        sandbox.start(wanted, programs, task.options["lifetime"])
    return Outcome(True, values, {"before": {}, "after": wanted})


def _remove(task: HostTask, sandbox: Sandbox) -> Outcome:
    diff = {"before": sandbox.running or {}, "after": {}} if sandbox.exists else None
    if not task.check_mode:
        sandbox.remove()
    return Outcome(sandbox.exists, diff=diff)


MODULE = HostModule("k8s_sandbox", OPTIONS, run)
