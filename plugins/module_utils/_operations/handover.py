"""Go from a client-side apply to a server-side one, which would otherwise meet the earlier writes as a rival's."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import LAST_APPLIED, Json, dig, with_metadata
from .._client import refusals
from .._client.client import USER_AGENT
from .._client.errors import ApiError
from .._objects import field_sets, merging, paths
from .._objects.manifests import as_stored, last_applied
from .changes import Action, Change
from .cluster import Cluster, Target
from .strategies import Request, ServerSideApply, Strategy, patch_to
from .write import write

# The second is the kubernetes package's, under which kubernetes.core wrote for the same playbook.
_OWN_MANAGERS = (USER_AGENT, "OpenAPI-Generator")


def is_due(live: Json | None, strategy: Strategy) -> bool:
    return isinstance(strategy, ServerSideApply) and not strategy.subresource and bool(_earlier_entries(live))


def _earlier_entries(live: Json | None) -> list[Json]:
    own = [
        entry
        for entry in field_sets.entries(live)
        if entry.get("manager") in _OWN_MANAGERS and entry.get("operation") == "Update" and not entry.get("subresource")
    ]
    has_applied = dig(field_sets.of(own), "f:metadata", "f:annotations", f"f:{LAST_APPLIED}") is not None
    return own if has_applied else []


def hand_over_and_apply(cluster: Cluster, target: Target, live: Json | None, strategy: ServerSideApply) -> Change:
    try:
        write(cluster, target, live, strategy, dry_run=True)
    except ApiError as error:
        # The fields that are to go are still there in this dry run, and may clash with new ones.
        if any(manager not in _OWN_MANAGERS or below for _field, manager, below in refusals.rivals(error)):
            raise
    # A dry run cannot build on another, so the forecast is patched in. It also finds a fault before anything is written.
    change = write(cluster, target, live, _Forecast(), dry_run=True)
    if not cluster.check_mode:
        handed = write(cluster, target, live, _HandOver(strategy.manager), dry_run=False, may_create=False)
        change = write(cluster, target, handed.after, strategy, dry_run=False)
    return replace(change, action=Action.UPDATED, before=live)


class _Forecast(Strategy):
    verb = "apply"

    def update(self, body: Json, live: Json) -> Request | None:
        merged = merging.three_way(live, body, last_applied(live))
        return patch_to(live, paths.remove(merged, [("metadata", "annotations", LAST_APPLIED)], keep_emptied=True))


class _HandOver(Strategy):
    """What was last applied becomes the manager's. What other tasks patched in becomes nobody's, and so stays."""

    verb = "apply"

    def __init__(self, manager: str) -> None:
        self._manager = manager

    def update(self, body: Json, live: Json) -> Request | None:
        earlier, own = _earlier_entries(live), field_sets.applied_by(live, self._manager)
        if not earlier:
            return None
        applied = field_sets.covering(
            field_sets.of(earlier), merging.with_last_applied(as_stored(with_metadata(last_applied(live))))
        )
        fields = field_sets.of([*own, {"fieldsV1": applied}])
        entry = {**earlier[-1], "manager": self._manager, "operation": "Apply", "fieldsV1": fields}
        others = [one for one in field_sets.entries(live) if one not in earlier + own]
        return patch_to(live, with_metadata(live, managedFields=[entry, *others]))
