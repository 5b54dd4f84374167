"""The k8s_taint module."""

from __future__ import annotations

import re
from typing import Any

from .._ansible import options, results
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, dig
from .._maintenance import nodes, taints

_TAINT = {
    "key": {"type": "str", "no_log": False},
    "value": {"type": "str"},
    "effect": {"type": "str", "choices": list(taints.EFFECTS)},
}
OPTIONS = {
    **options.CLUSTER,
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "taints": {"type": "list", "elements": "dict", "required": True, "options": _TAINT},
    "replace": {"type": "bool", "default": False},
}
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# The keys of these are data, and not field names.
_MAPS = ("labels", "annotations", "capacity", "allocatable", "fieldsV1")


def run(task: Task) -> Outcome:
    given = [options.given(taint) for taint in task.options["taints"]]
    adding = task.options["state"] == "present"
    taints.check(given, adding)

    def edit(spec: Json) -> Json:
        live = spec.get("taints") or []
        wanted = taints.added(live, given, task.options["replace"]) if adding else taints.removed(live, given)
        return {"taints": wanted or None}

    change = nodes.edit_spec(task.cluster, nodes.get_node(task.cluster, task.options["name"]), edit)
    after = change.after or {}
    values = {"result": _as_kubernetes_core(after) if adding else {}, "taints": dig(after, "spec", "taints") or []}
    return Outcome(change.changed, values, results.diff_of(change) if change.changed else None)


def _as_kubernetes_core(node: Json) -> Json:
    """Playbooks know this result in the Python client's spelling, with null for a taint's unset fields."""
    result: Json = _snake_case(node)
    spec = result.get("spec") or {}
    listed = [{"value": None, "time_added": None, **taint} for taint in spec.get("taints") or []]
    return {**result, "spec": {"unschedulable": None, **spec, "taints": listed or None}}


def _snake_case(value: Any) -> Any:
    if isinstance(value, list):
        return [_snake_case(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        _WORD_BOUNDARY.sub("_", key).lower(): item if key in _MAPS else _snake_case(item) for key, item in value.items()
    }


MODULE = Module("k8s_taint", OPTIONS, run)
