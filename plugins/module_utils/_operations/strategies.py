"""The ways to bring an object to what its manifest says. Each only builds requests; write.py sends them."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from .._base.data import Json, group_of, same
from .._client.client import APPLY_PATCH, JSON, MERGE_PATCH, STRATEGIC_PATCH
from .._objects import comparison, merging
from .._objects.groups import is_built_in
from .._objects.manifests import as_stored, last_applied


@dataclass(frozen=True)
class Request:
    method: str
    body: Json
    # Tried in order, for as long as the server answers 415.
    content_types: tuple[str, ...] = (JSON,)
    query: Json = field(default_factory=dict)


class Strategy:
    # As a task's result names it, and as a failure's message does.
    method = "update"
    verb = "patch"

    def creation(self, body: Json) -> Request:
        return Request("POST", body)

    def update(self, body: Json, live: Json) -> Request | None:
        """None where it is certain that nothing would change."""
        raise NotImplementedError


class Patch(Strategy):
    def __init__(self, merge_types: list[str] | None = None) -> None:
        types = {"strategic-merge": STRATEGIC_PATCH, "merge": MERGE_PATCH}
        self._types = tuple(types[name] for name in merge_types or types)

    def update(self, body: Json, live: Json) -> Request | None:
        if comparison.already_holds(live, as_stored(body)):
            return None
        if self._types[0] == STRATEGIC_PATCH and _confuses_the_server(body, live):
            return _patch_to(live, merging.three_way(live, body, {}))
        return Request("PATCH", body, self._types)


def _confuses_the_server(body: Json, live: Json) -> bool:
    """Its strategic merge tells ports apart by number alone. Directives such as $patch only it can follow."""
    text = json.dumps(body)
    if '"ports":' not in text or not is_built_in(group_of(body)) or re.search(r'"\$[^"]*":', text):
        return False
    return merging.repeats_a_port([body.get("spec"), live.get("spec")])


def _patch_to(live: Json, merged: Json) -> Request | None:
    return None if same(merged, live) else Request("PATCH", merging.merge_patch_between(live, merged), (MERGE_PATCH,))


class Replace(Strategy):
    method = verb = "replace"

    def update(self, body: Json, live: Json) -> Request:
        return Request("PUT", body)


class ClientSideApply(Strategy):
    method = verb = "apply"

    def creation(self, body: Json) -> Request:
        return Request("POST", merging.with_last_applied(body))

    def update(self, body: Json, live: Json) -> Request | None:
        merged = merging.three_way(live, merging.with_last_applied(body, live), last_applied(live))
        return _patch_to(live, merged)


class ServerSideApply(Strategy):
    method = verb = "apply"

    def __init__(self, field_manager: str, force_conflicts: bool = False) -> None:
        self._manager = field_manager
        self._query = {"fieldManager": field_manager, "force": "true" if force_conflicts else None}

    def creation(self, body: Json) -> Request:
        return Request("PATCH", body, (APPLY_PATCH,), self._query)

    def update(self, body: Json, live: Json) -> Request | None:
        return None if comparison.already_applied(live, body, self._manager) else self.creation(body)
