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
from .changes import Change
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
    # `live` is None on the word of an earlier item's list, not of a read.
    is_unread: bool = False
    change: Change | None = None
    error: Failure | None = None
    # Why there was nothing to do.
    note: str | None = None
    goal: Goal | None = None

    @property
    def changed(self) -> bool:
        return bool(self.change and self.change.changed) or bool(self.error and self.error.uncertain)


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
        raise Failure(wait.report_missed(cluster, goals, _MOST_EXPLAINED))
    missed = [(item, item.goal) for item in items if item.goal and not item.goal.reached]
    for number, (item, goal) in enumerate(missed):
        item.error = Failure(wait.why_missed(cluster, goal, in_depth=number < _MOST_EXPLAINED))
