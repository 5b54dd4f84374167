"""The k8s_json_patch module."""

from __future__ import annotations

from .._ansible import edits, inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import ApiError
from .._objects import json_patch
from .._operations import wait
from .._operations.cluster import Target
from .._operations.edit import Edit, edit
from .._operations.turns import Item

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.WAIT,
    **options.HIDDEN_FIELDS,
    "kind": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "patch": {"type": "list", "elements": "dict", "required": True},
}


def run(task: Task) -> Outcome:
    patch, patience = task.options["patch"], options.patience(task)
    json_patch.check(patch)
    if not task.options["name"]:
        raise Failure("name is empty. Give the name of the object to patch.")
    seen: list[Json] = []

    def plan(live: Json) -> Edit | None:
        seen.append(live)
        return Edit(patch, lambda: json_patch.apply(patch, live)) if patch else None

    def act(item: Item, target: Target) -> None:
        values = [one.get("value") for one in patch if one["path"].startswith(("/data", "/stringData"))]
        task.redactor.learn_object({**target.body, "stringData": values, "data": values})
        try:
            item.change = edit(task.cluster, target, plan)
        except ApiError as error:
            error.details["error"] = error.status
            if error.status == 422 and seen:
                _name_the_operation(error, patch, seen[-1])
            raise
        item.goal = (
            wait.until_ready(target, item.change.after, patience.condition, before=item.change.before)
            if patience
            else None
        )

    items = edits.select(task, inputs.read_manifests(task)[0])
    work = edits.Edits(task, items, act)
    work.run(patience)
    return work.outcome(work.entry(items[0]))


def _name_the_operation(error: Failure, patch: list[Json], live: Json) -> None:
    """The server does not say which operation does not fit."""
    try:
        json_patch.apply(patch, live)
    except Failure as cause:
        error.message += f"\n{cause.message}"


MODULE = Module("k8s_json_patch", OPTIONS, run)
