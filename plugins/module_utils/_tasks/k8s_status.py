"""The k8s_status module."""

from __future__ import annotations

from dataclasses import replace

from .._ansible import edits, inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, dig
from .._base.errors import Failure
from .._operations.cluster import Target
from .._operations.status import Report
from .._operations.turns import Item
from .._operations.write import write

# Not suboptions, since Ansible reserves the name `message`.
_CONDITION_FIELDS = (
    "type",
    "status",
    "reason",
    "message",
    "lastHeartbeatTime",
    "lastTransitionTime",
    "observedGeneration",
)
OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    "kind": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "status": {"type": "dict"},
    "conditions": {"type": "list", "elements": "dict"},
    "replace": {"type": "bool", "default": False, "aliases": ["force"]},
    "replace_lists": {"type": "bool", "default": False},
}


def run(task: Task) -> Outcome:
    given = task.options
    report = Report(_status(given), given["replace"], given["replace_lists"])
    if not given["name"]:
        raise Failure("name is empty. Give the name of the object whose status is to be set.")

    def act(item: Item, target: Target) -> None:
        if "status" not in target.resource.subresources:
            raise Failure(
                f"{target.label} has no status subresource. Add one to its CRD, or write its status with k8s."
            )
        bare, cluster = replace(target, body={**target.body, "metadata": {}}), task.cluster
        item.change = write(cluster, bare, report.look(cluster, target), report, dry_run=task.check_mode)

    items = edits.select(task, inputs.read_manifests(task)[0])
    work = edits.Edits(task, items, act)
    work.run(None)
    return work.outcome(work.entry(items[0]))


def _status(given: Json) -> Json:
    status: Json = given["status"] or {}
    own = status.get("conditions")
    if own and given["conditions"]:
        raise Failure("Conditions are given both in conditions and in status. Give them in one place.")
    if isinstance(own, list) and not all(isinstance(dig(one, "type"), str) for one in own):
        raise Failure("Each item of status.conditions needs a type, such as Ready.")
    return {**status, "conditions": list(map(_condition, given["conditions"]))} if given["conditions"] else status


def _condition(given: Json) -> Json:
    condition: Json = {key: str(value) for key, value in given.items() if value is not None}
    if unknown := [key for key in condition if key not in _CONDITION_FIELDS]:
        raise Failure(f"A condition has no field {unknown[0]}. Its fields are {', '.join(_CONDITION_FIELDS)}.")
    if not condition.get("type") or condition.get("status") not in ("True", "False", "Unknown"):
        raise Failure("Each of conditions needs a type, and a status of True, False or Unknown.")
    if "observedGeneration" in condition:
        if not condition["observedGeneration"].isdecimal():
            raise Failure(
                "A condition's observedGeneration must be a whole number. Give the object's metadata.generation."
            )
        condition["observedGeneration"] = int(condition["observedGeneration"])
    return condition


MODULE = Module("k8s_status", OPTIONS, run)
