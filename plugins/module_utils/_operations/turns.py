"""Go through many objects: what a failure stops, and one wait for all."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import Unreachable
from .._objects.manifests import Manifest
from .changes import Action, Change, ChangeSet
from .cluster import Cluster, Target

if TYPE_CHECKING:
    from .wait import Goal, Patience

_MOST_EXPLAINED = 5


@dataclass
class Item:
    """One manifest, and what has become of it. With neither `change` nor `error` nor `note` it was not attempted."""

    manifest: Manifest
    target: Target | None = None
    live: Json | None = None
    change: Change | None = None
    error: Failure | None = None
    # Why there was nothing to do.
    note: str | None = None
    goal: Goal | None = None

    @property
    def changed(self) -> bool:
        return bool(self.change and self.change.changed) or bool(self.error and self.error.may_have_changed)


def change_set(items: Sequence[Item]) -> ChangeSet:
    failed = [
        Change(one.target, Action.FAILED, one.live, None, error=one.error) for one in items if one.target and one.error
    ]
    return ChangeSet((*(item.change for item in items if item.change), *failed))


@contextlib.contextmanager
def turn_of(item: Item, tolerant: bool) -> Iterator[None]:
    """A failure inside is the item's. It ends the run too, unless that is `tolerant` and the server can be reached."""
    try:
        yield
    except Failure as error:
        item.error = error
        if not tolerant or isinstance(error, Unreachable):
            raise


def wait_for_items(cluster: Cluster, items: Sequence[Item], patience: Patience, tolerant: bool) -> None:
    from . import wait

    goals = [item.goal for item in items if item.goal]
    wait.wait_for(cluster, goals, patience, fail_fast=not tolerant)
    if not tolerant and wait.missed(goals):
        raise Failure(wait.report_missed(cluster, goals, patience.log_lines, _MOST_EXPLAINED))
    missed = [(item, item.goal) for item in items if item.goal and not item.goal.reached]
    for number, (item, goal) in enumerate(missed):
        item.error = Failure(wait.why_missed(cluster, goal, number < _MOST_EXPLAINED, patience.log_lines))
