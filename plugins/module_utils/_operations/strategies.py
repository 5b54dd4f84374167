"""The ways to bring an object to what its manifest says. Each only builds requests; write.py sends them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable

from .._base.data import Json, dig, same, with_fallback, with_metadata, without
from .._client.client import JSON, MERGE_PATCH, STRATEGIC_PATCH
from .._objects import comparison, kinds, merging, strategic
from .._objects.manifests import as_stored, is_aggregated, last_applied
from .cluster import Cluster, Target
from .read import get_live


@dataclass(frozen=True)
class Request:
    method: str
    # A list is a JSON patch.
    body: Any
    # Tried in order, for as long as the server answers 415.
    content_types: tuple[str, ...] = (JSON,)
    query: Json = field(default_factory=dict)
    # The body for the later content types, where that differs.
    plain_body: Json | None = None
    # It is right only for the content that it was planned from.
    conditional: bool = False
    # Its outcome less the server's defaults, where that is not the body merged into the object.
    predict: Callable[[], Json] | None = None


class Strategy:
    # As a task's result names it, and as a failure's message does.
    method = "update"
    verb = "patch"
    subresource: str | None = None
    # The field manager, for a server-side apply.
    applies_as: str | None = None

    def creation(self, body: Json) -> Request:
        return Request("POST", body)

    def update(self, body: Json, live: Json) -> Request | None:
        """None where it is certain that nothing would change."""
        raise NotImplementedError

    def look(self, cluster: Cluster, target: Target) -> Json | None:
        return get_live(cluster, target)

    def has_landed(self, target: Target, before: Json, now: Json) -> bool | None:
        """Whether an update whose reply was lost was carried out. None where sending it again does no harm."""
        return None


class Patch(Strategy):
    def __init__(self, merge_types: list[str] | None = None) -> None:
        types = {"strategic-merge": STRATEGIC_PATCH, "merge": MERGE_PATCH}
        self._types = tuple(types[name] for name in merge_types or types)

    def update(self, body: Json, live: Json) -> Request | None:
        body = merging.choosing(body, live)
        if self._types[0] == MERGE_PATCH:
            return None if comparison.already_holds(live, as_stored(body)) else Request("PATCH", body, self._types)
        if strategic.changes_nothing(live, as_stored(body)):
            return None
        return Request("PATCH", strategic.unambiguous(body, live), self._types, plain_body=body)


def patch_to(live: Json, merged: Json, conditional: bool = False) -> Request | None:
    if same(merged, live):
        return None
    return Request("PATCH", merging.merge_patch_between(live, merged), (MERGE_PATCH,), conditional=conditional)


class Replace(Strategy):
    method = verb = "replace"

    def update(self, body: Json, live: Json) -> Request:
        traits = kinds.of(body)
        defaults = {key: value for key, value in traits.creation_defaults.items() if dig(live, "spec", key) is not None}
        if defaults and isinstance(body.get("spec"), dict):
            body = {**body, "spec": {**defaults, **body["spec"]}}
        for path in (*traits.assigned, *(("metadata", "annotations", key) for key in traits.controllers_annotations)):
            body = with_fallback(body, live, path)
        # Kubernetes' own finalizers guard data and load balancers, and are in nobody's manifest.
        guards = [
            one for one in dig(live, "metadata", "finalizers") or [] if one.partition("/")[0].endswith("kubernetes.io")
        ]
        if guards and "finalizers" not in body["metadata"]:
            body = with_metadata(body, finalizers=guards)
        return Request("PUT", {**body, "rules": live.get("rules")} if is_aggregated(body) else body)


class ClientSideApply(Strategy):
    method = verb = "apply"

    def creation(self, body: Json) -> Request:
        return Request("POST", merging.with_last_applied(body))

    def update(self, body: Json, live: Json) -> Request | None:
        last = without(last_applied(live), "rules") if is_aggregated(body) else last_applied(live)
        return patch_to(live, merging.three_way(live, merging.with_last_applied(body, live), last))


def set_managers(entries: list[Json]) -> Request:
    return Request("PATCH", {"metadata": {"managedFields": entries}}, (MERGE_PATCH,))


class Planned(Strategy):
    """An update that a function plans from the live object."""

    def __init__(self, plan: Callable[[Json], Request | None], verb: str = "patch") -> None:
        self._plan, self.verb = plan, verb

    def update(self, body: Json, live: Json) -> Request | None:
        return self._plan(live)


class CreateOnly(Strategy):
    """A POST, which the server refuses where another writer was first."""

    method = "create"

    def __init__(self, records_itself: bool = False, query: Json | None = None) -> None:
        self._query = query or {}
        self._records_itself = records_itself

    def creation(self, body: Json) -> Request:
        return Request("POST", merging.with_last_applied(body) if self._records_itself else body, query=self._query)

    def update(self, body: Json, live: Json) -> None:
        return None
