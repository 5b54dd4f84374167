"""The bundles of a cluster as they stand, for k8s_bundle_info."""

from __future__ import annotations

from .._base.data import Json
from .._client.errors import ApiError
from .._objects import kinds, readiness
from .._operations import drift, read, wait
from .._operations.cluster import Cluster
from . import applyset
from .applyset import Bundle
from .observe.survey import survey
from .record import CONFIG_MAPS, HELD_BY
from .report import drift_of, identity
from .snapshot import Member


def bundles(cluster: Cluster, namespace: str | None, name: str | None) -> list[Json]:
    selection = read.Selection(CONFIG_MAPS, namespace, (applyset.ID,))
    try:
        records = read.list_objects(cluster, selection)
    except ApiError as error:
        raise error.within("Cannot list the records of bundles") from None
    found = [(Bundle.of_record(record), record) for record in records]
    return [_described(cluster, bundle, record) for bundle, record in found if bundle and name in (None, bundle.name)]


def _described(cluster: Cluster, bundle: Bundle, record: Json) -> Json:
    found = survey(cluster, bundle, bundle.read_record(record))
    members = sorted(found.without([]), key=lambda one: tuple(map(str, one.place)))
    objects = cluster.each(lambda member: _object(cluster, member), members)
    unavailable = found.unavailable | found.refusals.keys()
    return {
        "name": bundle.name,
        "namespace": bundle.namespace,
        "ready": all(one["state"] == readiness.State.READY.value for one in objects) and not unavailable,
        "objects": objects,
        "drift": [
            one
            for member in members
            for one in drift_of(member.target, drift.by_hand(member.live or {}, bundle.manager))
        ],
        "held_by": record["metadata"]["annotations"].get(HELD_BY),
        "unavailable_kinds": sorted(map(kinds.spelt, unavailable)),
    }


def _object(cluster: Cluster, member: Member) -> Json:
    verdict = wait.verdict_on(cluster, member.target, member.live or {})
    state = {"state": verdict.state.value, "message": cluster.redactor.scrub(verdict.message)}
    return {"api_version": member.target.resource.api_version, **identity(member.target), **state}
