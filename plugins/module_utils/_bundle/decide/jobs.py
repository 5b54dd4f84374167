"""Run a Job until it has succeeded once for each version of its spec. A hook that is a bare Pod counts as a Job."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping

from ..._base.data import Json, dig, same
from ..._objects import kinds, readiness
from ..._objects.manifests import is_going
from ..._objects.readiness import State, Verdict
from ..._operations.changes import Action, Change
from ..._operations.cluster import Target
from ..snapshot import Member, Snapshot, Standing
from . import markers


def runs_to_an_end(target: Target) -> bool:
    if target.kind == kinds.POD:
        return markers.is_a_hook(target.body) and dig(target.body, "spec", "restartPolicy") in ("Never", "OnFailure")
    return target.kind == kinds.JOB


def _is_remembered(target: Target) -> bool:
    """Whether the record notes that it has run. Any other Job runs again if someone deletes it."""
    return target.deletes_itself or (runs_to_an_end(target) and markers.wave(target.body) is not None)


def would_run_again(member: Member) -> bool:
    """Whether it has succeeded, and only its presence says so."""
    return outcome(member.live).state is State.READY and not _is_remembered(member.target)


def makes_way(member: Member) -> bool:
    """Whether it is replaced without `recreate`, since that interrupts nothing."""
    return runs_to_an_end(member.target) and (member.trial.is_idle or outcome(member.live).state is not State.PENDING)


def why_again(member: Member) -> str | None:
    """Why it must be made anew, though the server would take the update."""
    state = outcome(member.live).state if runs_to_an_end(member.target) else State.PENDING
    if state is State.FAILED:
        return "it failed, so it runs again"
    change = member.trial.change
    # A Pod's image can be changed, but one that has ended does not start again.
    if state is State.READY and member.kind == kinds.POD and change:
        return None if same(dig(change.before, "spec"), dig(change.after, "spec")) else "its spec has changed"
    return None


def has_succeeded(member: Member, snapshot: Snapshot) -> bool:
    """With any spec. A run that does not wait notes a Job when it starts, so one that is there speaks for itself."""
    if not _is_remembered(member.target):
        return False
    digest = _noted_digest(member, snapshot)
    is_noted = digest is not None and not (member.live and digest == _digest(member.target))
    return is_noted or outcome(member.live).state is State.READY


def outcome(job: Json | None) -> Verdict:
    """As readiness has it, but for a Job that is being deleted too, and for a Pod only once it has ended."""
    if job is None:
        return readiness.pending("it is gone")
    verdict = readiness.readiness({**job, "metadata": {"name": job["metadata"]["name"]}})
    is_running = verdict.state is State.READY and dig(job, "status", "phase") == "Running"
    return readiness.pending("it has not completed") if is_running else verdict


def _key(target: Target) -> str:
    return f"{target.namespace}/{target.name}" + "/pod" * (target.kind == kinds.POD)


def keys_of(members: Iterable[Member]) -> set[str]:
    return {_key(one.target) for one in members if _is_remembered(one.target)}


def _digest(target: Target) -> str:
    return hashlib.sha256(json.dumps(target.body.get("spec"), sort_keys=True).encode()).hexdigest()


def _noted_digest(member: Member, snapshot: Snapshot) -> str | None:
    """What a Job did in a namespace went with that namespace."""
    home = (kinds.NAMESPACE, member.target.namespace)
    is_new = any((one.nature, one.target.name) == home and not one.live for one in snapshot.wanted)
    return None if is_new else snapshot.record.jobs.get(_key(member.target))


def that_have_run(snapshot: Snapshot) -> list[Member]:
    """The Jobs that have run with their present spec, and are gone."""
    return [
        one
        for one in snapshot.wanted
        if _is_remembered(one.target)
        and (one.live is None or (is_going(one.live) and outcome(one.live).state is State.READY))
        and _noted_digest(one, snapshot) == _digest(one.target)
    ]


def on_record(snapshot: Snapshot) -> dict[str, str]:
    """The record's Jobs, and those that had their run before the bundle knew them."""
    spared = {_key(one.target): _digest(one.target) for one in snapshot.wanted if one.standing is Standing.HAS_RUN}
    return {**spared, **snapshot.record.jobs}


def any_unnoted(finished: Mapping[str, str], wanted: Iterable[Member]) -> bool:
    return any(
        finished.get(_key(one.target)) != _digest(one.target)
        for one in wanted
        if _is_remembered(one.target) and one.standing is not Standing.HAS_RUN
    )


def noted(finished: Mapping[str, str], changes: Iterable[Change], counts_a_start: bool) -> dict[str, str]:
    """`finished` after what the Jobs were last seen as. A new spec that fails leaves the old one on the record."""
    result = dict(finished)
    for change in changes:
        if _is_remembered(change.target) and change.after and change.action not in (Action.FAILED, Action.REVERTED):
            key, digest = _key(change.target), _digest(change.target)
            state = (change.verdict or outcome(change.after)).state
            is_unjudged = state is State.PENDING and not change.verdict
            if state is State.READY or (is_unjudged and counts_a_start):
                result[key] = digest
            elif result.get(key) == digest and (change.changed or not is_unjudged):
                del result[key]
    return result
