"""Read objects: one, a selection, or many known ones at the least cost."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import paging
from .._client.client import JSON
from .._client.errors import ApiError, TimedOut, Unreachable
from .._client.paths import escaped
from .._discovery.catalog import GroupVersion, Resource
from .cluster import Cluster, Target

PAGE_SIZE = 500
PODS = Resource(GroupVersion("", "v1"), "pods", "Pod", namespaced=True)
EVENTS = Resource(GroupVersion("", "v1"), "events", "Event", namespaced=True)
AS_TABLE = f"{JSON};as=Table;g=meta.k8s.io;v=v1"
_LIST_RESTARTS = 3
_AS_METADATA = f"{JSON};as=PartialObjectMetadata{{}};g=meta.k8s.io;v=v1,{JSON}"


@dataclass(frozen=True)
class Selection:
    """Objects of one resource. Without `namespace` it spans all namespaces."""

    resource: Resource
    namespace: str | None = None
    labels: Sequence[str] = ()
    fields: Sequence[str] = ()
    metadata_only: bool = False

    @classmethod
    def named(cls, resource: Resource, namespace: str | None, name: str) -> Selection:
        return cls(resource, namespace, fields=(f"metadata.name={escaped(name)}",))

    @property
    def path(self) -> str:
        return self.resource.path(self.namespace)

    @property
    def query(self) -> Json:
        return {"labelSelector": ",".join(self.labels), "fieldSelector": ",".join(self.fields)}


def get(
    cluster: Cluster, resource: Resource, namespace: str | None, name: str, metadata_only: bool = False
) -> Json | None:
    """The object, or None if there is none."""
    try:
        accept = _AS_METADATA.format("") if metadata_only else JSON
        found = cluster.client.request("GET", resource.path(namespace, name), accept=accept).body
    except ApiError as error:
        if error.status == 404:
            return None
        raise
    if "metadata" not in found:
        raise Unreachable(f"{cluster.client.server} did not answer with a Kubernetes object. Check the address.")
    return _typed(resource, found, metadata_only) if metadata_only else found


def get_live(cluster: Cluster, target: Target) -> Json | None:
    """The object that a write is aimed at."""
    if not target.name or not target.resource.supports("get"):
        return None
    try:
        return get(cluster, target.resource, target.namespace, target.name)
    except ApiError as error:
        raise error.within(f"Failed to retrieve requested object {target.label}") from None


def settle_doubt(cluster: Cluster, target: Target, before: Json | None, error: Failure) -> None:
    """After a failed write that may have been carried out, clear that doubt if the object is still as it was."""
    could_still_land = isinstance(error, TimedOut) or error.details.get("status") == 504
    if error.uncertain and not could_still_land and target.name and target.resource.supports("get"):
        with contextlib.suppress(Failure):
            versions = {dig(one, "metadata", "resourceVersion") for one in (before, get_live(cluster, target))}
            if len(versions) == 1:
                error.settled()


def list_objects(cluster: Cluster, selection: Selection) -> list[Json]:
    return list_with_version(cluster, selection)[0]


def list_with_version(cluster: Cluster, selection: Selection) -> tuple[list[Json], str]:
    """Every object of the selection, and the resourceVersion to watch from."""
    fetch = functools.partial(page_of, cluster, selection)

    def collect(size: int | None) -> tuple[list[Json], str]:
        found = list(paging.pages(fetch, size, resumes=False))
        return [item for page in found for item in page["items"]], dig(found[-1], "metadata", "resourceVersion") or ""

    for _restart in range(_LIST_RESTARTS):
        try:
            return collect(PAGE_SIZE)
        except ApiError as error:
            if error.status != 410:
                raise
    return collect(None)  # A list that keeps expiring is at last asked for in one piece.


def pages(cluster: Cluster, selection: Selection, size: int = PAGE_SIZE) -> Iterator[list[Json]]:
    """The objects, a page at a time. A list that expires goes on from where it was, in a newer state of the cluster."""
    return (page["items"] for page in paging.pages(functools.partial(page_of, cluster, selection), size))


def row_of(cluster: Cluster, target: Target) -> Json:
    """The object as kubectl's table shows it; empty if that cannot be read."""
    selection = Selection.named(target.resource, target.namespace, target.name or "")
    # The operator's proxy answers only a list with a table, and a user may have only the right to get.
    for path, query in ((selection.path, selection.query), (target.path, {})):
        with contextlib.suppress(ApiError):
            return cluster.client.request("GET", path, query={**query, "includeObject": "None"}, accept=AS_TABLE).body
    return {}


def list_if_allowed(cluster: Cluster, selection: Selection) -> list[Json] | None:
    try:
        return list_objects(cluster, selection)
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return None


def glance(cluster: Cluster, selection: Selection) -> list[Json] | None:
    """The first page, for a read that only helps: it is tried once, and any failure gives None."""
    query = {**selection.query, "limit": PAGE_SIZE}
    accept = _AS_METADATA.format("List") if selection.metadata_only else JSON
    try:
        reply = cluster.client.request("GET", selection.path, query=query, accept=accept, give_up=lambda *_: True)
    except Failure:
        return None
    return [_typed(selection.resource, item, selection.metadata_only) for item in reply.body.get("items") or []]


def page_of(cluster: Cluster, selection: Selection, limit: int | None, token: str | None = None) -> Json:
    query = {**selection.query, "limit": limit, "continue": token}
    accept = _AS_METADATA.format("List") if selection.metadata_only else JSON
    try:
        page = cluster.client.request("GET", selection.path, query=query, accept=accept).body
    except ApiError as error:
        if error.status == 405 and not selection.resource.supports("list"):
            error.message = why_unreadable(cluster, selection.resource, "list")
        raise
    if "items" not in page and Target.of(selection.resource, {}).traits.request_for:
        raise Failure(why_unreadable(cluster, selection.resource, "list"))
    if "items" not in page:
        raise Unreachable(f"{cluster.client.server} did not answer with a list of objects. Check the address.")
    page["items"] = [_typed(selection.resource, item, selection.metadata_only) for item in page["items"] or []]
    return page


def why_unreadable(cluster: Cluster, resource: Resource, verb: str) -> str:
    request_for = Target.of(resource, {}).traits.request_for
    # A request's list only tells whether the user may make one.
    verbs = ["create"] if request_for else resource.verbs
    supported = f"only {', '.join(verbs)}" if verbs else "no verbs"
    meant = [
        f" You probably mean kind: {one.plural}."
        for one in cluster.discovery.version(resource.served_at).resources
        if one != resource and one.kind == (request_for or resource.kind) and one.supports(verb)
    ]
    return f"The resource {resource.plural} does not support {verb}: it supports {supported}.{''.join(meant[:1])}"


def _typed(resource: Resource, item: Json, metadata_only: bool) -> Json:
    """The item with its apiVersion and kind, which neither a built-in kind's list nor bare metadata gives."""
    rest = {"metadata": item.get("metadata") or {}} if metadata_only else item
    return {"apiVersion": resource.api_version, "kind": resource.kind, **rest}
