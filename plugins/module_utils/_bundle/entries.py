"""A bundle's settings, and what becomes of each of its objects."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Optional

from .._base.data import Json, dig
from .._base.errors import Failure
from .._operations.cluster import Target
from .._operations.wait import Patience
from .applyset import GroupKind
from .bundle_members import CONTAINERS, CRD, Stage, stage_of

# Group, kind, namespace and name: the same for every version of one object.
Place = tuple[str, str, Optional[str], Optional[str]]


@dataclass(frozen=True)
class Settings:
    prune: bool
    wait: bool
    patience: Patience
    force_conflicts: bool
    recreate: bool
    allow_destroy: Sequence[str]
    lock_timeout: float

    def protects(self, kind: GroupKind) -> bool:
        return kind in CONTAINERS and kind[1] not in self.allow_destroy


class Action(enum.Enum):
    CREATED = "created"
    ADOPTED = "adopted"
    UPDATED = "updated"
    RECREATED = "recreated"
    DELETED = "deleted"
    UNCHANGED = "unchanged"
    KEPT = "kept"
    FAILED = "failed"
    SKIPPED = "skipped"


_WRITES = (Action.CREATED, Action.ADOPTED, Action.UPDATED, Action.RECREATED, Action.DELETED)


@dataclass(eq=False)
class Entry:
    """One object. `planned` and `after` are a forecast until it is `done`."""

    target: Target
    origin: str = ""
    live: Json | None = None
    after: Json | None = None
    planned: Action = Action.SKIPPED
    done: bool = False
    # Why it cannot be written, found before any write.
    problems: list[str] = field(default_factory=list)
    error: Failure | None = None
    # A first step of its write was carried out, whatever became of the rest.
    touched: bool = False
    # The cluster does not yet serve its kind as the manifests define it.
    awaits_crd: bool = False
    # A refusal of its dry run that the bundle's other writes may lift.
    doubt: Failure | None = None

    @property
    def kind(self) -> GroupKind:
        return self.target.resource.group, self.target.resource.kind

    @property
    def place(self) -> Place:
        return (*self.kind, self.target.namespace, self.target.name)

    @property
    def uid(self) -> object:
        """Some aggregated servers give their objects none."""
        return dig(self.live, "metadata", "uid") or self.place

    @property
    def crd_name(self) -> str:
        return f"{self.target.resource.plural}.{self.target.resource.group}"

    @property
    def label(self) -> str:
        return f"{self.target.label} ({self.origin})" if self.origin else self.target.label

    @property
    def needs_write(self) -> bool:
        return self.planned in _WRITES and not self.done

    @property
    def action(self) -> Action:
        if self.problems or self.error:
            return Action.FAILED
        return Action.SKIPPED if self.needs_write else self.planned

    @property
    def changed(self) -> bool:
        return self.action in _WRITES or self.touched or bool(self.error and self.error.uncertain)

    @contextlib.contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Failure as error:
            self.error = error
            raise


def is_going(live: Json | None) -> bool:
    return bool(dig(live, "metadata", "deletionTimestamp"))


def in_stages(entries: Sequence[Entry]) -> dict[Stage, list[Entry]]:
    """In the order of writing. An object in doubt comes after those that may lift the doubt."""
    crd_groups = {str(entry.target.name).partition(".")[2] for entry in entries if entry.kind == CRD}
    stages: dict[Stage, list[Entry]] = {stage: [] for stage in Stage}
    for entry in entries:
        stage = stage_of(entry.kind, crd_groups)
        stages[max(stage, Stage.CUSTOM) if entry.doubt and stage > Stage.FOUNDATIONS else stage].append(entry)
    return stages
