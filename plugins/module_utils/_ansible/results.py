"""Turn the items of a batch into a task's outcome, in the shapes that playbooks know."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.data import Json, without
from .._base.errors import Failure
from .._objects import comparison, hidden_fields
from .._objects.paths import Path
from .._operations.batch import Batch, Intent
from .._operations.changes import Action, Change
from .._operations.turns import Item, change_set
from .module import Outcome, describe
from .task import Task


def diff_of(change: Change, hidden: list[Path] | None = None) -> Json:
    return comparison.diff(change.target.label, change.before, change.after, hidden or [])


def run_batch(task: Task, items: Sequence[Item], intent: Intent, as_one_list: bool = False) -> Outcome:
    """Carry out `items`. `as_one_list` gives the result of a delete by selectors: a list of the server's answers."""
    hidden = hidden_fields.parse(task.options.get("hidden_fields"))
    failure = None
    try:
        if any(item.note is None for item in items):
            Batch(task.cluster, items, intent).run()
    except Failure as error:
        failure = error
    entries = [_entry(task, item, intent, hidden, failure) for item in items]
    diffs = [entry["diff"] for entry in entries if "diff" in entry]
    if as_one_list and not any(item.error for item in items):
        values: Json = {"method": "delete", "result": [entry["result"] for entry in entries] or {}}
        values.update(
            {"duration": max(entry.get("duration", 0) for entry in entries)} if intent.patience and entries else {}
        )
    else:
        values = without(entries[0], "warnings") if len(entries) == 1 else {"result": {"results": entries}}
    if any(item.change and item.change.is_predicted for item in items):
        values["predicted"] = True
    if failure:
        add_progress(failure, items, task.check_mode)
        values.pop("error", None)
        values.pop("skipped", None)
    return Outcome(change_set(items).changed, values, diffs[0] if diffs and len(items) == 1 else diffs, failure)


def _entry(task: Task, item: Item, intent: Intent, hidden: list[Path], failure: Failure | None) -> Json:
    entry: Json = {"changed": item.changed, "result": {}}
    if item.note:
        entry.update(msg=item.note, **({} if intent.strategy else {"method": "delete"}))
    if item.error:
        entry["error"] = describe(item.error, task)
        if item.error is not failure:
            task.warn(f"continue_on_error ignored a failure. {item.error.message}")
    change = item.change
    if change is None:
        return entry if item.note or item.error else {**entry, "skipped": True}
    if not intent.strategy:
        entry.update(method="delete", result=hidden_fields.hide(change.receipt or {}, hidden))
    elif change.after is None:
        warning = (
            f"resource 'kind={change.target.resource.kind},name={change.target.name}' was not found but will not be "
            "created as 'state' parameter has been set to 'patched'"
        )
        task.warn(warning)
        entry["warnings"] = [warning]
    else:
        creates = change.action is Action.CREATED and intent.strategy.method != "apply"
        latest = (item.goal and item.goal.latest) or change.after
        entry.update(method="create" if creates else intent.strategy.method, result=hidden_fields.hide(latest, hidden))
        if not change.changed and "deletionTimestamp" in change.after["metadata"]:
            task.warn(f"{change.target.label} is being deleted, and will not be there for long.")
    if item.goal:
        entry["duration"] = item.goal.seconds
    if task.diff_mode and change.changed:
        entry["diff"] = diff_of(change, hidden)
    return entry


def add_progress(failure: Failure, items: Sequence[Item], check_mode: bool) -> None:
    if done := change_set(items).listed():
        failure.message += f"\n{'Would be done' if check_mode else 'Done'} before the failure: {done}."
