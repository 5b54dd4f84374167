"""The k8s_drain module."""

from __future__ import annotations

from .._ansible import options, results
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, dig
from .._base.errors import Failure
from .._maintenance import nodes
from .._maintenance.drain import Drain, Manner
from .._maintenance.drain_rules import Permissions, label
from .._operations.changes import Change

_DELETE_OPTIONS: Json = {
    "force": {"type": "bool", "default": False},
    "ignore_daemonsets": {"type": "bool", "default": False},
    "delete_emptydir_data": {"type": "bool", "default": False},
    "disable_eviction": {"type": "bool", "default": False},
    "terminate_grace_period": {"type": "int"},
    "wait_timeout": {"type": "int"},
    "wait_sleep": {"type": "int", "default": 5},
}
OPTIONS = {
    **options.CLUSTER,
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["cordon", "drain", "uncordon"], "default": "drain"},
    "pod_selectors": options.text_list(aliases=["label_selectors"]),
    "delete_options": {"type": "dict", "default": {}, "options": _DELETE_OPTIONS},
}


def run(task: Task) -> Outcome:
    node, state = nodes.get_node(task.cluster, task.options["name"]), task.options["state"]
    if state == "drain":
        return _drain(task, node)
    change = nodes.set_cordon(task.cluster, node, state == "cordon")
    return Outcome(change.changed, _values(change), results.diff_of(change) if change.changed else None)


def _values(change: Change) -> Json:
    now = "unschedulable" if dig(change.after, "spec", "unschedulable") else "schedulable"
    return {
        "result": f"node {change.target.name} {'' if change.changed else 'already '}marked {now}.",
        "was_cordoned": bool(dig(change.before, "spec", "unschedulable")),
    }


def _prepare(task: Task) -> Drain:
    given = {name: spec.get("default") for name, spec in _DELETE_OPTIONS.items()}
    given.update(options.given(task.options["delete_options"]))
    if (given["wait_timeout"] or 0) < 0 or given["wait_sleep"] < 0:
        raise Failure("delete_options.wait_timeout and wait_sleep cannot be negative.")
    grace = given["terminate_grace_period"]
    grace = None if grace is None or grace < 0 else grace  # As in kubectl, a negative one means the Pod's own.
    allowed = Permissions(given["force"], given["ignore_daemonsets"], given["delete_emptydir_data"])
    manner = Manner(not given["disable_eviction"], grace, given["wait_timeout"], given["wait_sleep"])
    return Drain(task.cluster, task.options["name"], task.options["pod_selectors"] or (), allowed, manner)


def _drain(task: Task, node: Json) -> Outcome:
    name, drain = task.options["name"], _prepare(task)
    plan = drain.plan()
    change, failure = nodes.set_cordon(task.cluster, node, True), None
    try:
        if change.changed and not task.check_mode:
            plan = drain.plan()  # Until the cordon, the scheduler could still add Pods.
        for warning in plan.warnings:
            task.warn(warning)
        if task.check_mode:
            drain.rehearse(plan.going, task.warn)
        else:
            drain.run(plan.going)
    except Failure as error:
        if task.check_mode:
            raise
        failure = error
        failure.message += f"\nNode {name} stays cordoned. Drain it again, or undo that with state: uncordon."
    values = {**_values(change), "pods": drain.removed, "ignored_pods": [label(pod) for pod in plan.staying]}
    if task.check_mode:
        values["held_pods"] = drain.held
    diffs = [results.diff_of(change)] if change.changed else []
    if drain.removed:
        values["result"] += f" {len(drain.removed)} Pod(s) deleted from node."
        header = f"Pods on node {name}"
        gone = "".join(f"{pod}\n" for pod in drain.removed)
        diffs.append({"before_header": header, "after_header": header, "before": gone, "after": ""})
    return Outcome(bool(diffs or drain.held), values, diffs, failure)


MODULE = Module("k8s_drain", OPTIONS, run)
