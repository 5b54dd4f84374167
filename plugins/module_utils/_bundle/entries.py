"""A bundle's settings, and what becomes of each of its objects."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Optional

from .._base.data import Json, dig
from .._base.errors import Failure
from .._discovery.catalog import Resource
from .._objects.paths import Path
from .._operations.cluster import Target
from .._operations.wait import Patience
from .applyset import GroupKind
from .bundle_members import API_SERVICE, CONTAINERS, CRD, NAMESPACE, PROJECT, Stage, nature_of, stage_of

# Group, kind, namespace and name: the same for every version of one object.
Place = tuple[str, str, Optional[str], Optional[str]]


def is_named(resource: Resource, kind: str) -> bool:
    """Whether `kind`, as a user writes it, means the resource: a Kind, plural or short name, and perhaps `.GROUP`."""
    name, _dot, group = kind.lower().partition(".")
    if nature_of((resource.group, resource.kind)) == NAMESPACE and not group:
        return name in ("namespace", "namespaces", "ns", "project", "projects")
    return name in {*resource.full_names, *resource.short_names} and group in ("", resource.group)


@dataclass(frozen=True)
class IgnoreRule:
    """An item of ignore_fields."""

    kind: str
    name: str | None
    namespace: str | None
    paths: Sequence[Path]

    def covers(self, target: Target) -> bool:
        in_place = self.name in (None, target.name) and self.namespace in (None, target.namespace)
        return in_place and is_named(target.resource, self.kind)


@dataclass(frozen=True)
class Settings:
    prune: bool
    wait: bool
    patience: Patience
    force_conflicts: bool
    recreate: bool
    allow_destroy: Sequence[str]
    lock_timeout: float
    keep_kinds: Sequence[str] = ()
    ignore_fields: Sequence[IgnoreRule] = ()

    def protects(self, kind: GroupKind) -> bool:
        names = {NAMESPACE[1], PROJECT[1]} if nature_of(kind) == NAMESPACE else {kind[1]}
        return nature_of(kind) in CONTAINERS and names.isdisjoint(self.allow_destroy)

    def spares(self, resource: Resource) -> bool:
        return any(is_named(resource, kind) for kind in self.keep_kinds)


class Action(enum.Enum):
    CREATED = "created"
    ADOPTED = "adopted"
    UPDATED = "updated"
    RECREATED = "recreated"
    DELETED = "deleted"
    UNCHANGED = "unchanged"
    KEPT = "kept"
    IGNORED = "ignored"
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
    # Its plan is a guess, so it is sent even where the guess is that nothing changes.
    guessed: bool = False
    # An APIService of the bundle is yet to serve its kind, so the target is only as the manifest spells it.
    awaits_service: bool = False
    # The fields that keep their live values once the object exists.
    left_alone: list[Path] = field(default_factory=list)
    # Its manifest stops a workload that an autoscaler runs.
    scales_to_zero: bool = False
    # It is a Job that deleted itself, and how it ended is not known.
    ended_unseen: bool = False
    # Why it is kept, ignored or not run again.
    reason: str | None = None
    # What goes with it, or keeps it in place, that neither the bundle nor a controller made.
    strangers: list[str] = field(default_factory=list)

    @property
    def kind(self) -> GroupKind:
        return self.target.resource.group, self.target.resource.kind

    @property
    def nature(self) -> GroupKind:
        return nature_of(self.kind)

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
        return (self.planned in _WRITES or self.guessed) and not self.done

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


def is_served_by_a_service(entry: Entry) -> bool:
    """Whether it is an APIService that hands its group to a server in the cluster."""
    return entry.kind == API_SERVICE and bool(dig(entry.target.body, "spec", "service"))


def in_stages(entries: Sequence[Entry]) -> dict[Stage, list[Entry]]:
    """In the order of writing. An object in doubt comes after those that may lift the doubt."""
    definers = [one for one in entries if one.kind == CRD or is_served_by_a_service(one)]
    crd_groups = {str(entry.target.name).partition(".")[2] for entry in definers}
    stages: dict[Stage, list[Entry]] = {stage: [] for stage in Stage}
    for entry in entries:
        stage = stage_of(entry.kind, crd_groups)
        stages[max(stage, Stage.CUSTOM) if entry.doubt and stage > Stage.FOUNDATIONS else stage].append(entry)
    return stages
