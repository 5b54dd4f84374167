"""Report on an object in its status, as its controller does."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._base.data import Json, same, without
from .._client.client import MERGE_PATCH
from .._objects.readiness.conditions import items
from .cluster import Cluster, Target
from .edit import fetch
from .strategies import Request, Strategy


@dataclass
class Report(Strategy):
    status: Json
    replaces: bool
    # Otherwise a list is left alone if it has every given item.
    replaces_lists: bool
    subresource = "status"

    def look(self, cluster: Cluster, target: Target) -> Json:
        return fetch(cluster, target)

    def update(self, body: Json, live: Json) -> Request | None:
        present = live.get("status") or {}
        if self.replaces:
            return None if same(present, self.status) else Request("PUT", {**live, "status": self.status})
        wanted, changes_conditions = self.status, False
        if isinstance(wanted.get("conditions"), list) and wanted["conditions"]:
            wanted = {**wanted, "conditions": _merged(items(present, "conditions"), wanted["conditions"])}
            changes_conditions = not same(present.get("conditions"), wanted["conditions"])
        if not changes_conditions and self._holds(present, wanted):
            return None
        return Request("PATCH", {"status": wanted}, (MERGE_PATCH,), conditional="conditions" in wanted)

    def _holds(self, live: Any, wanted: Any) -> bool:
        if isinstance(live, dict) and isinstance(wanted, dict):
            return all(self._holds(live.get(key), value) for key, value in wanted.items())
        if isinstance(live, list) and isinstance(wanted, list) and wanted and not self.replaces_lists:
            return all(item in live for item in wanted)
        return same(live, wanted)


def _merged(present: list[Json], given: list[Json]) -> list[Json]:
    """A condition takes the place of the one of its type, unless it has nothing new but a lastTransitionTime."""
    by_type = {one.get("type"): one for one in present}
    for one in given:
        old = by_type.get(one["type"], {})
        if any(old.get(key) != value for key, value in without(one, "lastTransitionTime").items()):
            by_type[one["type"]] = one
    return list(by_type.values())
