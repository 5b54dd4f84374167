"""Ask the server what each manifest would do. Its strict dry run is the judge; schemas stand in where it cannot be yet."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import LAST_APPLIED, Json, with_metadata
from ..._base.errors import Failure
from ..._client import refusals, retries
from ..._client.errors import ApiError, Unreachable
from ..._objects import field_sets, kinds
from ..._objects.differences import changed_paths
from ..._objects.manifests import Manifest, is_going
from ..._operations import server_side
from ..._operations.changes import Change
from ..._operations.cluster import Cluster, Target
from ..._operations.ownership import Conflict
from ..._operations.validate import Validator
from ..applyset import INSTALLERS
from ..settings import Settings
from ..snapshot import Member, Trial
from . import replacements

_ALWAYS_THERE = "default"
# What the installers write about themselves, and no manifest has.
_BOOKKEEPING = (LAST_APPLIED, "meta.helm.sh/", "app.kubernetes.io/managed-by")


def try_all(cluster: Cluster, settings: Settings, members: Sequence[Member]) -> list[Member]:
    """Each member with its trial. Namespaces and CRDs come first, since the others' trials depend on theirs."""
    holders = [one for one in members if one.target.traits.holds_objects]
    tried = dict(zip(holders, cluster.each(lambda one: _try(cluster, settings, one, None, None), holders)))
    changing = {
        (one.nature, one.target.name): one for one in tried.values() if not one.trial.change or one.trial.change.changed
    }

    def try_inside(member: Member) -> Member:
        namespace, crd = (
            changing.get((kinds.NAMESPACE, member.target.namespace)),
            changing.get((kinds.CRD, member.crd_name)),
        )
        return _try(cluster, settings, member, namespace, crd)

    others = [one for one in members if one not in tried]
    tried.update(zip(others, cluster.each(try_inside, others)))
    validator = Validator(cluster, [Manifest(one.target.body, "") for one in holders])

    def validated(member: Member) -> Member:
        if not _is_unproven(member):
            return member
        faults = validator.faults(member.target.body, member.target.resource)
        return replace(member, trial=replace(member.trial, faults=tuple(faults)))

    return [validated(tried[one]) for one in members]


def _is_unproven(member: Member) -> bool:
    trial = member.trial
    if trial.refusal:
        return isinstance(trial.refusal, ApiError) and not (member.live and trial.is_immutable)
    return (
        trial.has_new_schema
        or bool(trial.change and trial.change.is_predicted)
        or not (trial.change or trial.was_elsewhere)
    )


def _try(cluster: Cluster, settings: Settings, member: Member, namespace: Member | None, crd: Member | None) -> Member:
    """`namespace` and `crd` are the member's own, where the run changes them."""
    in_new_namespace = bool(namespace and not namespace.live)
    cluster.redactor.learn_object(member.live)
    try:
        settings.bundle.check_not_foreign(member.live or {})
    except Failure as failure:
        return replace(member, trial=Trial(refusal=failure))
    if is_going(member.live) or in_new_namespace or (crd and not crd.live):
        member = replace(member, live=None)  # If there is one, it is being deleted.
    if member.awaits_crd or (crd and (not crd.live or crd.trial.is_immutable)):
        return replace(member, awaits_crd=True)
    if in_new_namespace:
        # A namespace's own LimitRange can make a Pod invalid.
        trial = Trial() if crd or member.kind == kinds.POD else _try_elsewhere(cluster, settings, member)
    else:
        trial = _try_in_place(cluster, settings, member)
    live = trial.change.before if trial.change else member.live
    return replace(member, live=live, trial=replace(trial, has_new_schema=bool(crd)))


def _try_in_place(cluster: Cluster, settings: Settings, member: Member) -> Trial:
    try:
        change = server_side.try_out(cluster, member.target, member.live, member.owner(settings))
    except Conflict as conflict:
        return Trial(_by_force(cluster, settings, member), conflict)
    except Failure as refusal:
        trial = Trial(refusal=about_the_object(refusal))
        if member.live and trial.is_immutable:
            try:
                replacements.check_new_object(cluster, member)
            except Failure as as_new:
                return replace(trial, refusal_as_new=about_the_object(as_new))
            return replace(trial, is_idle=replacements.is_idle(cluster, member))
        return trial
    return _with_lingering_fields(cluster, settings, member, Trial(change))


def _by_force(cluster: Cluster, settings: Settings, member: Member) -> Change | None:
    with contextlib.suppress(ApiError, Conflict):
        return server_side.try_out(cluster, member.target, member.live, replace(member.owner(settings), force=True))
    return None


def _try_elsewhere(cluster: Cluster, settings: Settings, member: Member) -> Trial:
    """What is invalid in one namespace is invalid in all."""
    moved = Target.of(member.target.resource, with_metadata(member.target.body, namespace=_ALWAYS_THERE))
    try:
        try:
            if server_side.try_out(cluster, moved, None, member.owner(settings)).is_predicted:
                return Trial()
        except Failure as error:
            if error.details.get("status") not in (409, 422):
                raise
            replacements.try_as_new(cluster, moved)  # An object of the same name there may be the cause.
    except Failure as refusal:
        return Trial(refusal=about_the_object(refusal), was_elsewhere=True)
    return Trial(was_elsewhere=True)


def about_the_object(error: Failure) -> Failure:
    """`error`, unless it says something of the server or the login instead: that ends the run."""
    is_of_the_server = isinstance(error, ApiError) and (
        error.status in (401, 409) or (retries.is_passing(error) and not refusals.webhook_is_down(error))
    )
    if is_of_the_server or isinstance(error, Unreachable):
        raise error
    return error


def _with_lingering_fields(cluster: Cluster, settings: Settings, member: Member, trial: Trial) -> Trial:
    """An installer's fields stay when the manifest drops them. It also holds defaults, so the server is asked."""
    bundle, target, live = settings.bundle, member.target, member.live
    adopted = bundle.adoptable_entries(live)
    staying = {one["manager"] for one in field_sets.entries(live) if one not in adopted and not one.get("subresource")}
    installers = tuple(sorted(staying & set(INSTALLERS)))
    if not (live and installers):
        return trial
    greedy = replace(settings, bundle=replace(bundle, adopt_from=[*bundle.adopt_from, *installers]))
    owners = member.owner(settings), member.owner(greedy)
    if _telling(*(owner.forecast(target.body, live) for owner in owners)):
        with contextlib.suppress(ApiError):
            outcomes = [server_side.as_if_taken_over(cluster, target, live, owner).after for owner in owners]
            return replace(trial, lingering=_telling(*outcomes), installers=installers)
    return trial


def _telling(before: Json | None, after: Json | None) -> tuple[str, ...]:
    paths = changed_paths(before or {}, after or {})
    return tuple(path for path in paths if not any(key in path for key in _BOOKKEEPING))
