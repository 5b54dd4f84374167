"""What became of each object of a task. `k8s`, the edits and bundles all report in these terms."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .cluster import Target

if TYPE_CHECKING:
    from .._objects.readiness import Verdict


class Action(enum.Enum):
    CREATED = "created"
    ADOPTED = "adopted"
    UPDATED = "updated"
    RECREATED = "recreated"
    DELETED = "deleted"
    REVERTED = "reverted"
    UNCHANGED = "unchanged"
    KEPT = "kept"
    IGNORED = "ignored"
    FAILED = "failed"
    SKIPPED = "skipped"

    @property
    def writes(self) -> bool:
        return self not in (Action.UNCHANGED, Action.KEPT, Action.IGNORED, Action.FAILED, Action.SKIPPED)


@dataclass(frozen=True)
class Change:
    """In check mode, what the write would do. `before` and `after` are None where there is no object."""

    target: Target
    action: Action
    before: Json | None
    after: Json | None
    # The server's answer to a delete: a Status, or the object while its finalizers run.
    receipt: Json | None = None
    error: Failure | None = None
    # It was written to, though its action does not say so.
    is_touched: bool = False
    # In check mode: the server could not be asked.
    is_predicted: bool = False
    # How a wait for it ended.
    verdict: Verdict | None = None

    @property
    def changed(self) -> bool:
        return self.action.writes or self.is_touched or bool(self.error and self.error.may_have_changed)

    @property
    def is_gone(self) -> bool:
        """A delete's answer says that nothing is left to wait for."""
        return (self.receipt or {}).get("kind") == "Status"


def unchanged(target: Target, live: Json | None) -> Change:
    return Change(target, Action.UNCHANGED, live, live)


@dataclass(frozen=True)
class ChangeSet:
    """`failure` is what stopped the work, if anything did."""

    changes: tuple[Change, ...] = ()
    failure: Failure | None = None

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    @property
    def changed(self) -> bool:
        return any(change.changed for change in self)

    @property
    def writes(self) -> list[Change]:
        return [change for change in self if change.action.writes]

    def listed(self) -> str:
        """The writes, for a message."""
        return some([f"{change.action.value} {change.target.label}" for change in self.writes])
