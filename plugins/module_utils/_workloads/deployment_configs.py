"""Start a DeploymentConfig's rollouts. Unlike a Deployment, it need not roll when its Pod template changes."""

from __future__ import annotations

import contextlib

from .._base.data import Json, dig
from .._base.errors import Failure
from .._operations.changes import Action, Change
from .._operations.cluster import Cluster, Target
from .._operations.edit import fetch


def latest_version(body: Json) -> int:
    return int(dig(body, "status", "latestVersion") or 0)


def _with_next_version(live: Json) -> Json:
    return {**live, "status": {**(live.get("status") or {}), "latestVersion": latest_version(live) + 1}}


def _ask(cluster: Cluster, target: Target, subresource: str, kind: str, repeatable: bool, **fields: object) -> Json:
    body = {"apiVersion": target.resource.api_version, "kind": kind, "name": target.name, **fields}
    path = target.resource.path(target.namespace, target.name, subresource)
    return cluster.client.request("POST", path, body, repeatable=repeatable).body


def roll_out(cluster: Cluster, target: Target, live: Json) -> Change:
    """With the images that it has now."""
    if cluster.check_mode:  # The subresource ignores dryRun.
        return Change(target, Action.UPDATED, live, _with_next_version(live), is_predicted=True)
    try:
        after = _ask(cluster, target, "instantiate", "DeploymentRequest", repeatable=False, latest=False, force=True)
    except Failure as error:
        with contextlib.suppress(Failure):
            if error.uncertain and latest_version(now := fetch(cluster, target)) > latest_version(live):
                return Change(target, Action.UPDATED, live, now)
        raise error.within(f"Failed to restart {target.label}") from None
    return Change(target, Action.UPDATED, live, after)


def rolled_back(cluster: Cluster, target: Target, live: Json, number: int, template: Json) -> Json:
    """The object to write. The subresource stores nothing; `template` is for a prediction where it may not be asked."""
    try:
        spec = {"revision": number, "includeTemplate": True}
        return _ask(cluster, target, "rollback", "DeploymentConfigRollback", repeatable=True, spec=spec)
    except Failure as error:
        if not cluster.predicts_instead_of(error):
            raise error.within(f"Failed to roll back {target.label}") from None
    return {**_with_next_version(live), "spec": {**live["spec"], "template": template}}


def has_automatic_triggers(body: Json | None) -> bool:
    return any(dig(one, "imageChangeParams", "automatic") for one in dig(body, "spec", "triggers") or [])
