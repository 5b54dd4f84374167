"""Delete one object."""

from __future__ import annotations

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import refusals
from .changes import Action, Change, unchanged
from .cluster import Cluster, Target
from .read import settle_doubt
from .sending import can_dry_run


def delete(
    cluster: Cluster, target: Target, live: Json | None, options: Json | None = None, *, dry_run: bool
) -> Change:
    """Delete `live`, and never another object that has taken its name. `options` are the API's DeleteOptions."""
    options = options or {}
    if live is None or _already_going(live, options):
        return unchanged(target, live)
    cluster.redactor.learn_object(live)
    if dry_run and not can_dry_run(cluster, target):
        return Change(target, Action.DELETED, live, None, {})
    uid = live["metadata"].get("uid")
    body = {
        "apiVersion": "v1",
        "kind": "DeleteOptions",
        "propagationPolicy": "Background",
        **options,
        "preconditions": {**({"uid": uid} if uid else {}), **options.get("preconditions", {})},
        # Where a delete has a body, the server reads its options from there alone.
        **({"dryRun": ["All"]} if dry_run else {}),
    }
    try:
        query = {"dryRun": "All" if dry_run else None}
        receipt = cluster.client.request("DELETE", target.path, body, query=query, repeatable=True).body
    except Failure as error:
        if dry_run and cluster.predicts_instead_of(error):
            return Change(target, Action.DELETED, live, None, {}, is_predicted=True)
        replaced = refusals.was_replaced(error) and not dig(options, "preconditions", "uid")
        if not replaced and error.details.get("status") != 404:
            settle_doubt(cluster, target, live, error)
            raise error.within(f"Failed to delete object {target.label}") from None
        return Change(target, Action.DELETED, live, None, {}) if error.uncertain else unchanged(target, None)
    return Change(target, Action.DELETED, live, None, receipt)


def _already_going(live: Json, options: Json) -> bool:
    """A second delete does nothing, unless it shortens the grace period."""
    grace, wanted = live["metadata"].get("deletionGracePeriodSeconds") or 0, options.get("gracePeriodSeconds")
    return "deletionTimestamp" in live["metadata"] and (wanted is None or wanted >= grace)
