"""Find what a Namespace or CRD holds, from the objects' metadata alone, and which other bundles use it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import Json
from ..._client.errors import ApiError
from ..._discovery import catalog
from ..._objects import kinds
from ..._operations import read
from ..._operations.cluster import Cluster, Target
from ..._operations.read import Selection
from .. import applyset
from ..applyset import Bundle
from ..record import CONFIG_MAPS
from ..snapshot import Holding, Member


def look_into(cluster: Cluster, bundle: Bundle, holders: Sequence[Member]) -> list[Member]:
    """Each of `holders` with its holding."""
    if not holders:
        return []
    namespaces = [str(one.target.name) for one in holders if one.nature == kinds.NAMESPACE and not one.holding.inside]
    records = _records(cluster, namespaces)

    def holding(holder: Member) -> Holding:
        selections, unseen = _selections(cluster, holder)
        lists = list(zip(selections, cluster.each(lambda selection: _list(cluster, selection), selections)))
        unseen += [kinds.spelt((one.resource.group, one.resource.kind)) for one, items in lists if items is None]
        inside = tuple(Target.of(one.resource, item) for one, items in lists for item in items or [])
        if holder.kind == kinds.CRD:
            users = {applyset.owner_of(one.body) for one in inside}
        else:
            using = [one for one in records if holder.target.name in applyset.recorded_scope(one).namespaces]
            users = {*map(applyset.bundle_of_record, using), *holder.holding.users}
        others = sorted(filter(None, users - {str(bundle)}))
        return Holding(inside, holder.holding.inside, tuple(sorted(unseen)), tuple(others))

    with cluster.client.listing_everything():
        return [replace(holder, holding=holding(holder)) for holder in holders]


def _selections(cluster: Cluster, holder: Member) -> tuple[list[Selection], list[str]]:
    """One list for each kind that the holder can hold, and what cannot be listed at all."""
    if holder.kind == kinds.CRD:
        served = catalog.from_crd(holder.live or {}).resources
        return [Selection(one, metadata_only=True) for one in served[:1]], [] if served else [str(holder.target.name)]
    known = cluster.discovery.everything()
    resources = {
        (one.group, one.plural): one
        for one in sorted(known.resources, key=lambda one: known.rank(one.served_at), reverse=True)
        if one.namespaced and one.supports("list", "delete") and one.kind != "Event"
    }
    selections = [Selection(one, holder.target.name, metadata_only=True) for one in resources.values()]
    return selections, list(map(str, known.unavailable))


def _list(cluster: Cluster, selection: Selection) -> list[Json] | None:
    try:
        return read.list_objects(cluster, selection)
    except ApiError as error:
        if error.status == 401:
            raise
        # A 5xx is mostly a conversion webhook or an aggregated server that is down.
        return [] if error.status == 404 else None


def _records(cluster: Cluster, namespaces: list[str]) -> list[Json]:
    """The records of all bundles, or where that is not allowed, those in `namespaces`."""

    def within(namespace: str | None) -> list[Json] | None:
        return read.list_if_allowed(cluster, Selection(CONFIG_MAPS, namespace, (applyset.ID,)))

    everywhere = within(None) if namespaces else []
    if everywhere is not None:
        return everywhere
    return [record for found in cluster.each(within, namespaces) for record in found or []]
