"""Tell an install from an upgrade, since Helm's hooks differ between them. A bundle may hold several charts."""

from __future__ import annotations

import functools

from ..._base.data import dig
from ..._objects import readiness, references
from ..snapshot import Member, Snapshot
from . import jobs, markers

_RELEASE_LABELS = ("app.kubernetes.io/instance", "release")


def waves_asked(snapshot: Snapshot) -> dict[Member, markers.Wave | None]:
    is_installed = functools.cache(lambda release: _is_installed(snapshot, release))
    return {
        one: markers.wave(
            one.target.body, is_upgrade=bool(markers.helm_hooks(one.target.body)) and is_installed(_release_of(one))
        )
        for one in snapshot.wanted
    }


def done_at_install(snapshot: Snapshot) -> list[Member]:
    """The Jobs that are only for an install, and have had it. One that seeds a database must not run with each image."""

    def has_had_it(job: Member) -> bool:
        workloads = _workloads(snapshot, _release_of(job))
        by_helm = any(dig(one.live, "metadata", "annotations", "meta.helm.sh/release-name") for one in workloads)
        return jobs.has_succeeded(job, snapshot) or (by_helm and not job.live)

    return [
        one
        for one in snapshot.wanted
        if jobs.runs_to_an_end(one.target) and markers.is_only_for_an_install(one.target.body) and has_had_it(one)
    ]


def _release_of(member: Member) -> str | None:
    labels = (dig(member.target.body, "metadata", "labels", key) for key in _RELEASE_LABELS)
    return next(map(str, filter(None, labels)), None)


def _workloads(snapshot: Snapshot, release: str | None) -> list[Member]:
    """Those of the release, or all where no label tells."""
    every = [
        one for one in snapshot.wanted if references.pod_of(one.target.body) and not jobs.runs_to_an_end(one.target)
    ]
    return [one for one in every if release and _release_of(one) == release] or every


def _is_installed(snapshot: Snapshot, release: str | None) -> bool:
    """An install that failed is still an install: its migration must not come before the write that mends its database."""
    workloads = _workloads(snapshot, release)
    present = [one.live for one in workloads if one.live]
    if workloads and not present:
        return False
    got_through = any(
        jobs.has_succeeded(one, snapshot) and "pre-install" not in hooks
        for one in snapshot.wanted
        if (hooks := markers.helm_hooks(one.target.body)) and _release_of(one) == release
    )
    # Some charts give their Jobs a new name with each version.
    had_others = bool(snapshot.record.jobs.keys() - jobs.keys_of(snapshot.wanted))
    is_up = bool(present) and all(readiness.readiness(one) == readiness.READY for one in present)
    return got_through or had_others or is_up
