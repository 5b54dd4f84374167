"""What a write did to one object."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from .._base.data import Json
from .cluster import Target


class Action(enum.Enum):
    CREATED = "created"
    UPDATED = "updated"
    DELETED = "deleted"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Change:
    """In check mode, what the write would do. `before` and `after` are None where there is no object."""

    target: Target
    action: Action
    before: Json | None
    after: Json | None
    # The server's answer to a delete: a Status, or the object while its finalizers run.
    receipt: Json | None = None

    @property
    def changed(self) -> bool:
        return self.action is not Action.UNCHANGED


def unchanged(target: Target, live: Json | None) -> Change:
    return Change(target, Action.UNCHANGED, live, live)
