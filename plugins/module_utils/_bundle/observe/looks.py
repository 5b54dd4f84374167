"""Observe: read all that a plan needs into a snapshot. It writes nothing, and asks the rules only what to look at."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Callable

from ..._base import progress
from ..._base.data import dig
from ..._base.errors import Failure
from ..._base.wording import some
from ..._client import retries
from ..._discovery.catalog import Resource
from ..._objects import kinds
from ..._objects.manifests import Manifest, is_going
from ..._operations import read, shared_fields, wait
from ..._operations.changes import Change, ChangeSet
from ..._operations.cluster import Cluster
from ..._operations.delete import delete
from ..decide import hooks, jobs, plans, restarts
from ..plan import LookAgain
from ..settings import Settings
from ..snapshot import Member, Place, Problem, Question, Recorded, Snapshot, Standing, Trial
from . import claims, contents, intake, survey, trials


def observe(
    cluster: Cluster, settings: Settings, record: Recorded, manifests: Sequence[Manifest], problems: Sequence[str] = ()
) -> Snapshot:
    """`problems` are those of the documents that are not among `manifests`."""
    start = Snapshot(record=record, problems=tuple(map(Problem.general, problems)))
    while True:
        listed = intake.take_in(cluster, settings, manifests, may_defer=True)
        snapshot = _read(cluster, settings, replace(start, listed=tuple(listed)), listed)
        going = [one for one in snapshot.wanted if is_going(one.live)]
        if cluster.check_mode or not going:
            break
        try:
            wait.reach(cluster, [wait.until_gone(one.target, one.live or {}) for one in going], settings.patience)
        except Failure as failure:
            raise failure.within("An object that is being deleted must be gone before it is made again") from None
        cluster.forget_kinds()
    _check_keep_kinds(cluster, settings, snapshot)
    return _with_consequences(cluster, settings, _tried(cluster, settings, snapshot, snapshot.wanted))


def observe_again(
    cluster: Cluster, settings: Settings, earlier: Snapshot, look: LookAgain, settled: frozenset[Place]
) -> Snapshot:
    """`earlier`, with a fresh answer to one question."""
    snapshot = replace(earlier, answers=look.question, settled=settled)
    if look.question is Question.CONTENTS:
        return _with_holdings(cluster, settings, snapshot)
    cluster.forget_kinds()
    _await_kinds(cluster, settings, look.due)
    manifests = [Manifest(one.target.body, one.origin) for one in look.due]
    fresh = intake.take_in(cluster, settings, manifests, may_defer=False)
    snapshot = _read(cluster, settings, _updated(snapshot, look.due, fresh), fresh)
    places = {one.place for one in fresh}
    snapshot = _tried(cluster, settings, snapshot, [one for one in snapshot.wanted if one.place in places])
    return _with_consequences(cluster, settings, snapshot)


def observe_changes(cluster: Cluster, changes: ChangeSet) -> list[tuple[Change, Member]]:
    """Each change of a failed run, with its object as it is now."""
    touched = [change for change in changes if change.changed]
    members = cluster.each(lambda one: Member(one.target, live=read.get_live(cluster, one.target)), touched)
    new = [
        one for change, one in zip(touched, members) if one.live and one.uid != dig(change.before, "metadata", "uid")
    ]
    owners = [one for one in new if not one.target.traits.holds_objects]
    fuller = dict(zip(owners, claims.with_dependents(cluster, owners)))
    return [(change, fuller.get(member, member)) for change, member in zip(touched, members)]


def _updated(snapshot: Snapshot, old: Sequence[Member], new: Sequence[Member]) -> Snapshot:
    successors = dict(zip(old, new))
    listed, leftovers = (
        tuple(successors.get(one, one) for one in part) for part in (snapshot.listed, snapshot.leftovers)
    )
    return replace(snapshot, listed=listed, leftovers=leftovers)


def _resolved(members: Sequence[Member]) -> list[Member]:
    return [one for one in members if one.standing is Standing.RESOLVED]


def _read(cluster: Cluster, settings: Settings, snapshot: Snapshot, unread: Sequence[Member]) -> Snapshot:
    """With the bundle's objects as the cluster has them now, and the live objects of `unread`."""
    known = [one for one in snapshot.wanted if one.standing is not Standing.DEFERRED]
    found = survey.survey(cluster, settings.bundle, snapshot.record.scope, known)
    if found.refusals:
        raise next(iter(found.refusals.values()))
    gone = [one for one in snapshot.leftovers if one.place in snapshot.settled]
    snapshot = replace(
        _updated(snapshot, _resolved(unread), survey.with_live_objects(cluster, found, _resolved(unread))),
        leftovers=(*(one for one in found.without(known) if one.place not in snapshot.settled), *gone),
        lookalikes=tuple(found.lookalikes),
        unavailable=found.unavailable,
        home=found.home,
    )
    finished = _resolved([*jobs.that_have_run(snapshot), *hooks.done_at_install(snapshot)])
    return _updated(snapshot, finished, [replace(one, standing=Standing.HAS_RUN, live=None) for one in finished])


def _tried(cluster: Cluster, settings: Settings, snapshot: Snapshot, members: Sequence[Member]) -> Snapshot:
    members, force = _resolved(members), settings.force_conflicts
    pairs = [(one.target, one.live) for one in members]
    leaving = {one.uid for one in snapshot.leftovers if settings.prune}
    autoscalers = shared_fields.read_autoscalers(cluster, pairs, force)
    shares = shared_fields.share(pairs, settings.ignore_fields, autoscalers, force, leaving)
    prepared = [replace(one, sharing=sharing) for one, sharing in zip(members, shares)]
    return _updated(
        snapshot,
        members,
        trials.try_all(cluster, settings, restarts.with_revisions(prepared, snapshot.wanted, settings)),
    )


def _doomed(snapshot: Snapshot, settings: Settings) -> list[Member]:
    """The objects that are to be deleted or recreated, as far as the snapshot tells."""
    steps = plans.steps_of(snapshot, settings)
    return [step.member for step in steps if step.deletes and step.place not in snapshot.settled]


def _with_holdings(cluster: Cluster, settings: Settings, snapshot: Snapshot) -> Snapshot:
    holders = [one for one in _doomed(snapshot, settings) if one.target.traits.holds_objects]
    return _updated(snapshot, holders, contents.look_into(cluster, settings.bundle, holders))


def _with_consequences(cluster: Cluster, settings: Settings, snapshot: Snapshot) -> Snapshot:
    """With what each delete would do to other objects. One answer can spare an object the later questions."""
    if not _doomed(snapshot, settings):
        return snapshot

    def for_each_doomed(look: Callable[[Member], Member]) -> Snapshot:
        doomed = _doomed(snapshot, settings)
        return _updated(snapshot, doomed, cluster.each(look, doomed))

    snapshot = _with_holdings(cluster, settings, snapshot)
    snapshot = for_each_doomed(lambda one: claims.with_bound_claim(cluster, one))
    doomed = _doomed(snapshot, settings)
    if not (cluster.check_mode or settings.is_removal or snapshot.answers is Question.LEFTOVERS):
        # The prune gets a look of its own.
        doomed = [one for one in doomed if one.trial.change or one.trial.refusal]
    snapshot = _updated(snapshot, doomed, claims.with_dependents(cluster, doomed))
    if cluster.check_mode:
        leftovers = set(snapshot.leftovers)
        return for_each_doomed(lambda one: _with_delete_tried(cluster, one) if one in leftovers else one)
    return snapshot


def _with_delete_tried(cluster: Cluster, member: Member) -> Member:
    try:
        trial = Trial(delete(cluster, member.target, member.live, dry_run=True))
    except Failure as refusal:
        trial = Trial(refusal=trials.about_the_object(refusal))
    return replace(member, delete_trial=trial)


def _await_kinds(cluster: Cluster, settings: Settings, members: Sequence[Member]) -> None:
    deadline, awaited = time.monotonic() + settings.patience.timeout, {one.target.resource for one in members}

    def is_served(spelt: Resource) -> bool:
        return any(
            shared_fields.is_named(one, spelt.kind) for one in cluster.discovery.version(spelt.served_at).resources
        )

    with progress.waiting(lambda: f"the cluster to serve {some(sorted(one.kind for one in awaited))}"):
        while time.monotonic() < deadline and not all(map(is_served, awaited)):
            time.sleep(retries.back_off(3))
            cluster.forget_kinds()


def _check_keep_kinds(cluster: Cluster, settings: Settings, snapshot: Snapshot) -> None:
    """A misspelt kind would spare nothing."""
    members = [one.target.resource for one in (*snapshot.leftovers, *snapshot.wanted)]
    for kind in settings.keep_kinds if snapshot.leftovers else ():
        if not any(shared_fields.is_named(one, kind) for one in members) and not any(
            shared_fields.is_named(one, kind) for one in cluster.discovery.everything().resources
        ):
            try:
                resource = cluster.resolve(kind)
            except Failure as failure:
                raise failure.within("Nothing was deleted, since keep_kinds lists an unknown kind") from None
            raise Failure(
                f"Nothing was deleted. In keep_kinds, write {kind} as {kinds.spelt((resource.group, resource.kind))}."
            )
