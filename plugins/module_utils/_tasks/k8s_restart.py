"""The k8s_restart module."""

from __future__ import annotations

from .._ansible import edits, inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import dig
from .._base.errors import Failure
from .._operations import wait
from .._operations.cluster import PATCH, Target
from .._operations.turns import Item
from .._workloads import restart

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.WAIT,
    "kind": {"type": "str", "required": True},
    "label_selectors": options.text_list(default=[]),
}


def run(task: Task) -> Outcome:
    given, patience, moment = task.options, options.patience(task), restart.now()
    if not given["name"] and not given["label_selectors"]:
        raise Failure("Say what to restart: give name or label_selectors.")
    edits.refuse_empty_name(task)
    restart.check_kind(task.cluster.resolve(given["kind"], given["api_version"], PATCH))
    items = edits.select(task, inputs.read_manifests(task)[0], given["label_selectors"])
    for item in items if not given["name"] else ():
        restart.check(item.manifest.body)

    def act(item: Item, target: Target) -> None:
        item.change = restart.restart(task.cluster, target, moment)
        if held_back := dig(item.change.after, "spec", "updateStrategy", "rollingUpdate", "partition"):
            task.warn(
                f"{target.label} has a partition of {held_back}, so its Pods below that number are not restarted."
            )
        item.goal = wait.until_ready(target, item.change.after, patience.condition) if patience else None

    work = edits.Edits(task, items, act)
    work.run(patience)
    return work.outcome({"restarted": [work.entry(item) for item in items if item.change], "restarted_at": moment})


MODULE = Module("k8s_restart", OPTIONS, run)
