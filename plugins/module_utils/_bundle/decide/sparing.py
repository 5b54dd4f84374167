"""Which of a bundle's unwanted objects go, which are kept, and which claims must outlive those that go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import PART_OF, dig
from ..._base.wording import some
from ..._objects import kinds
from ..._objects.manifests import is_going
from ..._operations.changes import Action
from ..plan import Step, remade_crds
from ..settings import Settings
from ..snapshot import CLAIMS, Member, Snapshot
from . import markers, strangers
from .markers import Occasion

_PERMANENT_NAMESPACES = ("default", "kube-public", "kube-system")


def is_permanent(member: Member) -> bool:
    return member.nature == kinds.NAMESPACE and member.target.name in _PERMANENT_NAMESPACES


def is_home(member: Member, settings: Settings) -> bool:
    """Whether it is the Namespace of the record."""
    return member.nature == kinds.NAMESPACE and member.target.name == settings.bundle.namespace


def occasion_of(settings: Settings) -> Occasion:
    return Occasion.REMOVAL if settings.is_removal else Occasion.PRUNE


def fates(snapshot: Snapshot, settings: Settings, wanted: Sequence[Step]) -> list[Step]:
    """A step for each leftover."""
    remade = remade_crds(wanted)
    steps = [
        Step(one, Action.DELETED, reason="it goes with its CRD") if one.crd_name in remade else _own_fate(one, settings)
        for one in snapshot.leftovers
    ]
    staying = [*snapshot.wanted, *(step.member for step in steps if step.action is Action.KEPT)]
    in_use = {(kinds.NAMESPACE, one.target.namespace) for one in staying} | {
        (kinds.CRD, one.crd_name) for one in staying
    }
    steps = [
        _holders_fate(step.member, snapshot, settings, (step.member.nature, step.member.target.name) in in_use)
        if step.deletes and step.member.target.traits.holds_objects
        else step
        for step in steps
    ]
    leaving = [step for step in steps if step.action is not Action.KEPT]
    held = held_volumes(leaving)
    return [
        Step(step.member, Action.KEPT, reason=f"the claim {held[step]} stays and is bound to it")
        if step in held
        else step
        for step in steps
    ]


def _own_fate(member: Member, settings: Settings) -> Step:
    if not (settings.prune or settings.is_removal):
        return Step(member, Action.KEPT)
    if is_going(member.live):
        return Step(member, Action.UNCHANGED)
    if is_permanent(member):
        reason = "Kubernetes does not allow it"
    elif marker := markers.keep_marker(member.live, occasion_of(settings)):
        reason = f"it is marked {marker}"
    elif settings.spares(member.target.resource):
        reason = "keep_kinds lists its kind"
    elif settings.protects(member.kind) and not settings.is_removal:
        reason = f"that would destroy what is inside. To allow it, list {member.nature[1]} in allow_destroy"
    else:
        return _deletion(member)
    return Step(member, Action.KEPT, reason=reason)


def _deletion(member: Member) -> Step:
    refusal = member.delete_trial.refusal
    return Step(member, Action.DELETED, problems=(member.problem(refusal.cause),) if refusal else ())


def _holders_fate(member: Member, snapshot: Snapshot, settings: Settings, is_in_use: bool) -> Step:
    holding, inside = member.holding, strangers.sort_out(member.holding, settings, occasion_of(settings))
    kept = Step(member, Action.KEPT, strangers=tuple(sorted({*inside.strangers, *inside.former_strangers})))
    users = f"the bundle {some(list(holding.users))} uses it"
    if not settings.is_removal and (is_in_use or is_home(member, settings)):
        return replace(kept, reason="the bundle still has objects or its record there")
    if is_in_use:
        return replace(kept, reason="objects that are kept would go with it")
    # The keep markers of these objects cannot be read.
    unavailable = snapshot.unavailable if settings.is_removal else frozenset()
    if unavailable and (member.nature == kinds.NAMESPACE or kinds.defined_by(member.live) in unavailable):
        return replace(kept, reason="the bundle's objects of unavailable kinds would go with it")
    if holding.users and not settings.is_removal:
        return replace(kept, reason=users)
    if inside.protected:
        return replace(kept, reason=f"objects that are to be kept would go with it: {some(list(inside.protected))}")
    if settings.protects(member.kind) and (inside.strangers or holding.unseen):
        held = (
            f"holds {some(list(inside.strangers))}" if inside.strangers else f"may hold {some(list(holding.unseen), 3)}"
        )
        remedy = f"To delete it with all that is inside, list {member.nature[1]} in allow_destroy"
        return replace(kept, reason=f"it {held}. {remedy}", is_occupied=True)
    step = replace(_deletion(member), strangers=kept.strangers)
    if holding.users:
        remedy = f"Remove that first, or release the {member.kind[1]} by removing its label {PART_OF}."
        return replace(step, problems=(member.problem(f"it cannot be deleted, since {users}. {remedy}"),))
    return step


def held_volumes(leaving: Sequence[Step]) -> dict[Step, str]:
    """The volumes among `leaving` whose claims stay, each with its claim as namespace/name."""
    places = {(step.member.nature, step.member.target.namespace, step.member.target.name) for step in leaving}
    return {
        step: "/".join(claim)
        for step in leaving
        if (claim := step.member.bound_claim)
        and not places & {(kinds.CLAIM, *claim), (kinds.NAMESPACE, None, claim[0])}
    }


def with_rescues(steps: Sequence[Step], settings: Settings) -> list[Step]:
    """`steps`, each of those that delete with the claims that must not go with it."""
    leaving = {step.member.uid for step in steps if step.deletes}
    are_all_kept = settings.protects(kinds.CLAIM) or settings.spares(CLAIMS)

    def rescuing(step: Step) -> Step:
        occasion = Occasion.RECREATION if step.action is Action.RECREATED else occasion_of(settings)
        rescues = tuple(
            one
            for one in step.member.dependents
            if one.claim.body["metadata"]["uid"] not in leaving
            and (are_all_kept or markers.keep_marker(one.claim.body, occasion))
        )
        policy = dig(step.member.live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
        return replace(step, rescues=rescues, may_orphan=are_all_kept and policy == "Delete")

    return [rescuing(step) if step.deletes else step for step in steps]


def lookalikes(snapshot: Snapshot) -> list[Step]:
    """Controllers copy the label onto what they make. On any other object it says that someone meant it to be a member."""
    return [
        Step(
            member,
            Action.KEPT,
            reason=f"the bundle's label on it was set by {some(strangers.managers_of(member.target)) or 'someone else'}, "
            "as after a restore. To have the bundle own it again, list it in the manifests for one run",
        )
        for member in snapshot.lookalikes
        if not (dig(member.live, "metadata", "ownerReferences") or strangers.is_a_controllers(member.target))
    ]
