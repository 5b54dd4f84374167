"""What was decided: a step for each object, and the phases in which the steps are carried out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .._base.data import Json, dig
from .._base.errors import Failure
from .._objects.kinds import CRD, GroupKind
from .._operations.changes import Action, Change
from .applyset import Scope
from .snapshot import Dependent, Member, Place, Problem, Question


@dataclass(frozen=True, eq=False)
class Step:
    """What is to become of one object. `action` and `after` are a forecast."""

    member: Member
    action: Action
    after: Json | None = None
    # Why it is kept, ignored or not run again.
    reason: str | None = None
    problems: tuple[Problem, ...] = ()
    # The server has not confirmed the forecast, so it is sent even where that is "unchanged".
    is_guess: bool = False
    # A refusal of its dry run that the bundle's other writes may lift.
    doubt: Failure | None = None
    # What goes with it, or keeps it in place, that neither the bundle nor a controller made.
    strangers: tuple[str, ...] = ()
    # It is kept only until its strangers go or allow_destroy lists it.
    is_occupied: bool = False
    # It is kept, and loses the bundle's label.
    is_released: bool = False
    # The claims that must outlive it.
    rescues: tuple[Dependent, ...] = ()
    # Where those cannot be seen or patched, it is scaled to 0 and its delete leaves its dependents.
    may_orphan: bool = False
    # The change that it takes back.
    undoes: Change | None = None

    @property
    def place(self) -> Place:
        return self.member.place

    @property
    def needs_write(self) -> bool:
        return self.action.writes or self.is_guess

    @property
    def deletes(self) -> bool:
        is_replaced = self.undoes and self.member.live and self.member.uid != dig(self.after, "metadata", "uid")
        return self.action in (Action.DELETED, Action.RECREATED) or bool(is_replaced)

    @property
    def forecast(self) -> Change:
        return Change(self.member.target, self.action, self.member.live, self.after, is_touched=self.is_released)


Steps = tuple[Step, ...]


def remade_crds(steps: Iterable[Step]) -> set[str | None]:
    """Of the manifests' steps. The objects of these CRDs go with them."""
    return {step.member.target.name for step in steps if step.member.kind == CRD and step.deletes}


@dataclass(frozen=True)
class Phase:
    """Its steps are carried out concurrently."""

    steps: Steps


@dataclass(frozen=True)
class Write(Phase):
    """With `is_patient`, a webhook that does not answer is tried again."""

    is_patient: bool = False


class AwaitKinds(Phase):
    """Until the kinds of these CRDs are served."""


@dataclass(frozen=True)
class AwaitReady(Phase):
    """`awaited` names what later phases wait for. A webhook among `registrations` needs a moment more."""

    awaited: str | None = None
    registrations: Steps = ()


class Delete(Phase):
    """Each after the claims that it rescues are held."""


class AwaitGone(Phase):
    """Until their finalizers have run."""


class HoldClaims(Phase):
    """Keep the claims that these steps rescue from the garbage collector."""


class FreeClaims(Phase):
    """End that hold, once their owners are gone."""


class Release(Phase):
    """Take the bundle's label off objects that outlive it, so that another bundle can adopt them."""


class Restore(Phase):
    """Put objects back as they were. One that fails does not stop the others."""


@dataclass(frozen=True)
class LookAgain:
    """Observe and decide again. `due` are the deferred objects whose turn has come."""

    question: Question
    due: tuple[Member, ...] = ()


@dataclass(frozen=True)
class Schedule:
    phases: tuple[Phase, ...] = ()
    then: LookAgain | None = None


@dataclass(frozen=True)
class Plan:
    # The manifests' steps in their order, then the others.
    steps: Steps = ()
    schedule: Schedule = field(default_factory=Schedule)
    # With any, nothing is carried out.
    problems: tuple[Problem, ...] = ()
    warnings: tuple[str, ...] = ()
    # Before the record is taken, and after it is given back.
    prelude: tuple[Phase, ...] = ()
    epilogue: tuple[Phase, ...] = ()
    # What the record lists while the run writes; None if there is no need to take it.
    working_scope: Scope | None = None
    # What it lists afterwards; None removes it.
    final_scope: Scope | None = None
    finished_jobs: Mapping[str, str] = field(default_factory=dict)
    # Those of them that leave the record if the run succeeds. Until then the older manifests may come back.
    dropped_jobs: frozenset[str] = frozenset()
    # The kinds whose objects stay because they cannot be looked at.
    unavailable: frozenset[GroupKind] = frozenset()
