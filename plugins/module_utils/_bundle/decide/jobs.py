"""Run a Job until it has succeeded once for each version of its spec."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping

from ..._base.data import Json
from ..._objects import kinds, readiness
from ..._objects.manifests import is_going
from ..._objects.readiness import State, Verdict
from ..._operations.changes import Action, Change
from ..._operations.cluster import Target
from ..settings import Settings
from ..snapshot import Member, Snapshot, Standing
from . import markers


def _is_remembered(target: Target) -> bool:
    """Whether the record notes that it has run. Any other Job runs again if someone deletes it."""
    return target.deletes_itself or (target.kind == kinds.JOB and markers.wave(target.body) is not None)


def would_run_again(member: Member) -> bool:
    """Whether it has succeeded, and only its presence says so."""
    return outcome(member.live).state is State.READY and not _is_remembered(member.target)


def makes_way(member: Member) -> bool:
    """Whether it is replaced without `recreate`."""
    return member.kind == kinds.JOB and outcome(member.live).state is not State.PENDING


def has_failed(member: Member) -> bool:
    return member.kind == kinds.JOB and outcome(member.live).state is State.FAILED


def outcome(job: Json | None) -> Verdict:
    """As readiness has it, but for a Job that is being deleted too."""
    if job is None:
        return readiness.pending("it is gone")
    return readiness.readiness({**job, "metadata": {"name": job["metadata"]["name"]}})


def _key(target: Target) -> str:
    return f"{target.namespace}/{target.name}"


def _digest(target: Target) -> str:
    return hashlib.sha256(json.dumps(target.body.get("spec"), sort_keys=True).encode()).hexdigest()


def that_have_run(snapshot: Snapshot) -> list[Member]:
    """The Jobs that have run with their present spec, and are gone."""
    # What a Job did in a namespace went with that namespace.
    new_namespaces = {one.target.name for one in snapshot.wanted if one.nature == kinds.NAMESPACE and not one.live}
    return [
        one
        for one in snapshot.wanted
        if one.standing is Standing.RESOLVED
        and _is_remembered(one.target)
        and (one.live is None or (is_going(one.live) and outcome(one.live).state is State.READY))
        and snapshot.record.jobs.get(_key(one.target)) == _digest(one.target)
        and one.target.namespace not in new_namespaces
    ]


def still_listed(finished: Mapping[str, str], wanted: Iterable[Member], settings: Settings) -> Mapping[str, str]:
    keys = {_key(one.target) for one in wanted if _is_remembered(one.target)}
    return {key: digest for key, digest in finished.items() if key in keys or not settings.prune}


def any_unnoted(finished: Mapping[str, str], wanted: Iterable[Member]) -> bool:
    return any(finished.get(_key(one.target)) != _digest(one.target) for one in wanted if _is_remembered(one.target))


def noted(finished: Mapping[str, str], changes: Iterable[Change], settings: Settings) -> dict[str, str]:
    """`finished` after what the Jobs were last seen as. A run that does not wait counts a started Job as run."""
    result = dict(finished)
    for change in changes:
        if _is_remembered(change.target) and change.after and change.action not in (Action.FAILED, Action.REVERTED):
            state = (change.verdict or outcome(change.after)).state
            if state is State.READY or (state is State.PENDING and not change.verdict and not settings.wait):
                result[_key(change.target)] = _digest(change.target)
            else:
                result.pop(_key(change.target), None)
    return result
