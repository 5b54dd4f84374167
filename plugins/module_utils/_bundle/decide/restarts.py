"""Roll a workload when a ConfigMap or Secret that its Pods use changes.

Such an object gets a random revision in the write that changes its content, and the Pod template gets a digest of the
revisions. So the digest says nothing of a value, and a run that is killed between the two writes is made up for.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import Json, dig, same, with_metadata
from ..._objects import references
from ..settings import Settings
from ..snapshot import Member, Place

REVISION = "kindred.cluster/config-revision"


def with_revisions(members: Sequence[Member], wanted: Sequence[Member], settings: Settings) -> list[Member]:
    """`members`, which are among `wanted`, with those annotations."""
    if not settings.restart_on_change:
        return list(members)
    used = {place for one in wanted for place in _config_of(one)}
    stamped = [_stamped(one, settings) if one.place in used else one for one in members]
    revisions = {one.place: _revision(one.target.body) for one in (*wanted, *stamped)}

    def rolling(member: Member) -> Member:
        known = [f"{place[1]}/{place[3]}={revisions[place]}" for place in _config_of(member) if revisions.get(place)]
        if not known:
            return member
        body, digest = member.target.body, hashlib.sha256(" ".join(known).encode()).hexdigest()[:16]
        return _with_body(
            member, {**body, "spec": {**body["spec"], "template": _annotated(body["spec"]["template"], digest)}}
        )

    return list(map(rolling, stamped))


def rolls_for(workload: Member, config: Member) -> bool:
    """Whether this run restarts the one for the other's sake, which must then be written first."""
    return _revision(config.target.body) not in (None, _revision(config.live)) and config.place in _config_of(workload)


def _config_of(member: Member) -> list[Place]:
    """A Pod that only pulls its image with a Secret need not start again."""
    spec = dig(references.pod_of(member.target.body), "spec") if member.target.traits.rolls else None
    parts = [dig(spec, key) for key in ("containers", "initContainers", "volumes")]
    named = {(str(kind), name) for kind, name in references.of(parts) if kind in ("ConfigMap", "Secret")}
    return [("", kind, member.target.namespace, name) for kind, name in sorted(named)]


def _stamped(member: Member, settings: Settings) -> Member:
    """An object that has not changed since the option was set has no revision, so that setting it rolls nothing."""
    live, after = member.live, member.owner(settings).forecast(member.target.body, member.live)
    is_as_it_was = live and all(same(live.get(key) or {}, after.get(key) or {}) for key in ("data", "binaryData"))
    revision = _revision(live) if is_as_it_was else settings.revision
    return _with_body(member, _annotated(member.target.body, revision)) if revision else member


def _revision(body: Json | None) -> str | None:
    return dig(body, "metadata", "annotations", REVISION) or None


def _annotated(body: Json, value: str) -> Json:
    annotations = dig(body, "metadata", "annotations") or {}
    is_sound = isinstance(body.get("metadata") or {}, dict) and isinstance(
        annotations, dict
    )  # Else the server says so.
    return with_metadata(body, annotations={**annotations, REVISION: value}) if is_sound else body


def _with_body(member: Member, body: Json) -> Member:
    return replace(member, target=replace(member.target, body=body))
