"""What was observed: the manifests, and the cluster's answers about them. These are facts, with no decision in them."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Optional

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import refusals
from .._client.client import USER_AGENT
from .._client.refusals import Rival
from .._discovery.catalog import CORE, Resource
from .._objects import kinds
from .._objects.kinds import GroupKind
from .._operations.changes import Change
from .._operations.cluster import Target
from .._operations.ownership import Inheritance, Owner
from .._operations.shared_fields import Sharing
from .applyset import CREATED_BY, Scope
from .settings import Settings

# Group, kind, namespace and name: the same for every version of one object.
Place = tuple[str, str, Optional[str], Optional[str]]
CLAIMS = Resource(CORE, "persistentvolumeclaims", kinds.CLAIM[1], namespaced=True)


def place_of(target: Target) -> Place:
    return (*target.kind, target.namespace, target.name)


@dataclass(frozen=True)
class Problem:
    """Why nothing may be written. `cause` is the same for all problems that differ only in their object."""

    text: str
    cause: str
    subject: str | None = None

    @classmethod
    def general(cls, text: str) -> Problem:
        return cls(text, text)


class Standing(enum.Enum):
    RESOLVED = enum.auto()
    # For the next three the target is only as the manifest spells it.
    UNUSABLE = enum.auto()
    IGNORED = enum.auto()
    # Something that this run writes is yet to serve its kind.
    DEFERRED = enum.auto()
    # A Job that has had its run, and is not sent.
    HAS_RUN = enum.auto()


@dataclass(frozen=True)
class Trial:
    """What the server said of a manifest. With neither `change` nor `refusal` it could not be asked."""

    # After a conflict, this is what force would do.
    change: Change | None = None
    refusal: Failure | None = None
    # After a refusal of an immutable field: that of the object as a new one.
    refusal_as_new: Failure | None = None
    # After a refusal of an immutable field: it is a Job of which no container runs.
    is_idle: bool = False
    # The dry run was in another namespace, since its own is yet to be made.
    was_elsewhere: bool = False
    # The run changes its CRD.
    has_new_schema: bool = False
    # What its schema finds, where the server has not accepted it.
    faults: tuple[str, ...] = ()
    # The fields that the manifest lacks and installers keep in place, and those installers.
    lingering: tuple[str, ...] = ()
    installers: tuple[str, ...] = ()

    @property
    def is_immutable(self) -> bool:
        return bool(self.refusal and not self.was_elsewhere and refusals.is_immutable(self.refusal))


@dataclass(frozen=True)
class Holding:
    """What a Namespace or CRD holds. The objects have only their metadata."""

    inside: tuple[Target, ...] = ()
    # What an earlier look found, and may have gone with the bundle's other objects since.
    earlier: tuple[Target, ...] = ()
    # The kinds that could not be listed.
    unseen: tuple[str, ...] = ()
    # The other bundles that use it.
    users: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dependent:
    """A claim that the garbage collector would delete once its `owner`, an owner reference, is gone."""

    claim: Target
    owner: Json


@dataclass(frozen=True, eq=False)
class Member:
    """One object: a manifest, or a leftover that the cluster has and the manifests do not."""

    target: Target
    origin: str = ""
    live: Json | None = None
    standing: Standing = Standing.RESOLVED
    # Why it is unusable or ignored, or that no manifest is known to bring its kind.
    remark: str = ""
    sharing: Sharing = field(default_factory=Sharing)
    # The cluster does not yet serve its kind as the manifests define it.
    awaits_crd: bool = False
    trial: Trial = field(default_factory=Trial)
    # The rest is looked at only for an object that may be deleted.
    holding: Holding = field(default_factory=Holding)
    # For a volume: the namespace and name of the claim that is bound to it.
    bound_claim: tuple[str, str] | None = None
    dependents: tuple[Dependent, ...] = ()
    are_claims_hidden: bool = False
    delete_trial: Trial = field(default_factory=Trial)

    @property
    def kind(self) -> GroupKind:
        return self.target.kind

    @property
    def nature(self) -> GroupKind:
        return kinds.nature(self.kind)

    @property
    def place(self) -> Place:
        return place_of(self.target)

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
    def is_predicted(self) -> bool:
        return any(one.change and one.change.is_predicted for one in (self.trial, self.delete_trial))

    def problem(self, cause: str) -> Problem:
        return Problem(f"{self.label}: {cause}", cause.replace(f'"{self.target.name}"', ""), self.target.label)

    def owner(self, settings: Settings) -> Owner:
        """The terms on which the bundle applies it."""
        bundle = settings.bundle

        def overrides(rival: Rival) -> bool:
            stops_an_autoscaler = self.sharing.scales_to_zero and rival.field == "spec.replicas" and bool(rival.below)
            # What our own modules did, such as a scale during an incident, must not block the release that ends it.
            return stops_an_autoscaler or rival.manager == USER_AGENT

        stored = (
            [("metadata", "annotations", CREATED_BY)] if dig(self.live, "metadata", "annotations", CREATED_BY) else []
        )
        return Owner(
            bundle.manager,
            settings.force_conflicts,
            inherits=lambda live: Inheritance.whole(bundle.adoptable_entries(live)),
            overrides=overrides,
            guard=bundle.check_not_foreign,
            left_alone=(*self.sharing.left_alone, *stored),
            is_strict=True,
        )


@dataclass(frozen=True)
class Recorded:
    """The bundle's record, as it was read."""

    exists: bool = False
    scope: Scope = field(default_factory=Scope)
    # The digest of each finished Job's spec, by namespace/name.
    jobs: Mapping[str, str] = field(default_factory=dict)
    # The run that last took the record and has not given it back. It may be dead.
    holder: str | None = None


class Question(enum.Enum):
    """What a plan cannot know until its own writes are done."""

    # What the deferred kinds are.
    KINDS = enum.auto()
    # What is left to prune. The wait may have been long, and an object may have been handed over meanwhile.
    LEFTOVERS = enum.auto()
    # What Namespaces and CRDs hold once the bundle's other objects have gone.
    CONTENTS = enum.auto()


@dataclass(frozen=True)
class Snapshot:
    # One for each manifest, in order.
    listed: tuple[Member, ...] = ()
    leftovers: tuple[Member, ...] = ()
    # The objects that have the bundle's label from someone else, and are in no manifest.
    lookalikes: tuple[Member, ...] = ()
    record: Recorded = field(default_factory=Recorded)
    # The Namespace of the record: None if there is none, and empty if the user may not read it.
    home: Json | None = field(default_factory=dict)
    # The recorded kinds whose objects cannot be looked at.
    unavailable: frozenset[GroupKind] = frozenset()
    # What is wrong with the documents that are no manifests.
    problems: tuple[Problem, ...] = ()
    # For a later look: what it answers, and the objects that this run has dealt with.
    answers: Question | None = None
    settled: frozenset[Place] = frozenset()

    @property
    def wanted(self) -> list[Member]:
        return [one for one in self.listed if one.standing not in (Standing.IGNORED, Standing.UNUSABLE)]
