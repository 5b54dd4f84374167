"""The helm_rollback module."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.options import WAIT_LOGS
from .._ansible.task import Module, Task
from .._base.data import Json
from .._helm.releases import Slot
from .._helm.rolling_back import Rollback, roll_back
from . import helm_options, helm_results
from .helm_options import switch

_SWITCHES = ("cleanup_on_fail", "force_conflicts", "wait", "wait_for_jobs")
OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.RELEASE,
    **WAIT_LOGS,
    **{name: switch() for name in (*_SWITCHES, "disable_hook", "recover")},
    "revision": {"type": "int"},
    "history_max": {"type": "int"},
    "timeout": {"type": "str"},
}


def run(task: Task) -> Outcome:
    options = task.options
    timeout, waits = helm_options.waits(task, options["timeout"])
    switches = {name.replace("_", "-"): options[name] for name in (*_SWITCHES, "history_max")}
    switches |= {"timeout": timeout, "no-hooks": options["disable_hook"]}
    # helm would go by the method of the earlier revision, and refuse to force one that Helm 3 made.
    switches["server-side"] = "true" if options["force_conflicts"] else None
    with helm_options.program(task) as helm:
        slot = Slot(task.cluster, options["release_namespace"], options["release_name"], lambda: helm)
        done = roll_back(slot, Rollback(options["revision"], options["recover"], waits, switches))
    return helm_results.outcome(task, done)


MODULE = Module("helm_rollback", OPTIONS, run)
