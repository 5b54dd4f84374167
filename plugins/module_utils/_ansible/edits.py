"""What the modules that edit existing objects share: which objects, one after another, and then one wait for all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import ApiError
from .._objects import hidden_fields, selectors
from .._objects.manifests import Manifest
from .._operations import read, wait
from .._operations.cluster import PATCH, Target
from .._operations.turns import Item, change_set, turn_of, wait_for_items
from .module import Outcome, describe
from .results import add_progress, diff_of
from .task import Task


def refuse_empty_name(task: Task) -> None:
    if task.options["name"] == "":
        raise Failure("name is empty. Give the object's name, or leave name out to select objects.")


def select(task: Task, manifest: Manifest, labels: Sequence[str] = (), fields: Sequence[str] = ()) -> list[Item]:
    """The object that `manifest` names; without a name, those of its kind and namespace that the selectors match."""
    cluster = task.cluster
    target = cluster.target(manifest, PATCH)
    if target.name:
        if labels or fields:
            raise Failure(f"{target.label} is chosen by both a name and selectors. Give only one of the two.")
        return [Item(manifest, target)]
    selectors.parse(labels)  # A blank selector selects all, and is more likely an empty variable than a wish.
    try:
        found = read.list_objects(cluster, read.Selection(target.resource, target.namespace, labels, fields))
    except ApiError as error:
        raise error.within(f"Failed to read {target.resource.plural}") from None
    if not found:
        task.warn(f"No {target.resource.kind} matches, so nothing is done.")
    return [Item(Manifest(body, ""), Target.of(target.resource, body)) for body in found]


class Edits:
    """Runs `act` on each item. It fills in the item's `change` or `note`, and its `goal` if there is to be a wait."""

    def __init__(self, task: Task, items: Sequence[Item], act: Callable[[Item, Target], None]) -> None:
        self._task = task
        self._items = items
        self._act = act
        self._tolerant = bool(task.options.get("continue_on_error"))
        self._hidden = hidden_fields.parse(task.options.get("hidden_fields"))
        self._failure: Failure | None = None

    def run(self, patience: wait.Patience | None) -> None:
        try:
            for item in self._items:
                with turn_of(item, self._tolerant):
                    if item.target:
                        self._act(item, item.target)
            if patience and not self._task.check_mode:
                wait_for_items(self._task.cluster, self._items, patience, self._tolerant)
        except Failure as error:
            self._failure = error
            add_progress(error, self._items, self._task.check_mode)

    def entry(self, item: Item, key: str = "result") -> Json:
        """What became of one item. The object goes under `key`; `item.live` stands in for the change's own."""
        latest = (item.goal and item.goal.latest) or item.live or (item.change and item.change.after) or {}
        entry: Json = {"changed": item.changed, key: hidden_fields.hide(latest, self._hidden)}
        if self._task.options.get("wait") or item.goal:
            entry["duration"] = item.goal.seconds if item.goal else 0
        if item.note:
            self._task.warn(item.note)
        if item.error and item.error is not self._failure:
            entry["error"] = describe(item.error, self._task)
            self._task.warn(f"continue_on_error ignored a failure. {item.error.message}")
        return entry

    def outcome(self, values: Json) -> Outcome:
        changes = change_set(self._items)
        diffs = [diff_of(change, self._hidden) for change in changes.writes]
        diff = diffs[0] if diffs and len(self._items) == 1 else diffs
        return Outcome(changes.changed, values, diff, self._failure)
