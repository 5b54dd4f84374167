"""The k8s_scale module."""

from __future__ import annotations

from .._ansible import edits, inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._operations.cluster import Target
from .._operations.turns import Item
from .._operations.wait import Patience
from .._workloads import scale

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.DEFINITION,
    "replicas": {"type": "int", "required": True},
    "current_replicas": {"type": "int"},
    "resource_version": {"type": "str"},
    "label_selectors": options.text_list(default=[]),
    "continue_on_error": {"type": "bool", "default": False},
    "wait": {"type": "bool", "default": True},
    "wait_sleep": {"type": "int", "default": 5},
    "wait_timeout": {"type": "int", "default": 20},
    **options.WAIT_LOGS,
}


def run(task: Task) -> Outcome:
    given = task.options
    size = scale.Size(given["replicas"], given["current_replicas"], given["resource_version"])
    if size.replicas < 0:
        raise Failure("replicas must be 0 or more.")
    edits.refuse_empty_name(task)
    wanted = inputs.read_manifests(task)
    if inputs.has_documents(task) and not given["label_selectors"]:
        for manifest in wanted:
            if not manifest.name:
                raise Failure(f"{manifest.label} has no name. Give it one, or give label_selectors.")
    items = [item for manifest in wanted for item in edits.select(task, manifest, given["label_selectors"])]

    def act(item: Item, target: Target) -> None:
        try:
            item.change = scale.scale(task.cluster, target, size)
        except scale.Needless as unmet:
            item.note = unmet.message
            return
        item.live = scale.scaled_object(task.cluster, item.change)
        if given["wait"] and not scale.is_job(target):
            item.goal = scale.until_scaled(task.cluster, target, size.replicas)

    work = edits.Edits(task, items, act)
    work.run(
        Patience(given["wait_timeout"], given["wait_sleep"], log_lines=given["wait_log_lines"])
        if given["wait"]
        else None
    )
    entries = [work.entry(item) | ({"warning": item.note} if item.note else {}) for item in items]
    return work.outcome({"results": entries} if len(entries) > 1 else entries[0] if entries else {"result": {}})


MODULE = Module("k8s_scale", OPTIONS, run)
