"""Write what an object keeps under a path of its own: its status, a certificate request's approval, or a token."""

from __future__ import annotations

from typing import Any

from .._base.data import Json, dig, without
from .._base.errors import Failure
from .._objects import comparison
from .changes import Action, Change
from .cluster import Cluster, Target
from .strategies import Request, Strategy
from .write import worded

NAMES = ("approval", "status", "token")


def check(target: Target, subresource: str) -> None:
    if subresource not in target.resource.subresources:
        raise Failure(
            f"{target.label} has no {subresource} subresource. Leave subresource out to write the object itself."
        )
    if subresource != "token" and not isinstance(target.body.get("status"), dict):
        raise Failure(f"subresource: {subresource} writes a status, and the definition of {target.label} has none.")


class Status(Strategy):
    """Writes the status alone, in the manner of another strategy."""

    subresource = "status"

    def __init__(self, manner: Strategy) -> None:
        self.method, self.verb = manner.method, manner.verb
        self._manner = manner
        manner.subresource = self.subresource

    def update(self, body: Json, live: Json) -> Request | None:
        identity = {key: value for key, value in body["metadata"].items() if key in ("name", "namespace")}
        rest = (
            live
            if self.method == "replace"
            else {"apiVersion": body["apiVersion"], "kind": body["kind"], "metadata": identity}
        )
        return self._manner.update({**rest, "status": body["status"]}, live)


class Approval(Strategy):
    """A PUT, as kubectl sends: the right to approve is granted as `update`."""

    subresource = "approval"

    def update(self, body: Json, live: Json) -> Request | None:
        wanted = body["status"].get("conditions")
        if not wanted or not isinstance(wanted, list) or not all(dig(one, "type") for one in wanted):
            raise Failure("status.conditions must list a condition, such as {type: Approved, status: 'True'}.")
        conditions = {one["type"]: one for one in dig(live, "status", "conditions") or []}
        given = [{"status": "True", **_without_times(one)} for one in wanted]
        new = {one["type"]: one for one in given if not comparison.already_holds(conditions.get(one["type"]), one)}
        status = {**(live.get("status") or {}), "conditions": list({**conditions, **new}.values())}
        return Request("PUT", {**live, "status": status}) if new else None


def _without_times(condition: Json) -> Json:
    """The server sets them. A playbook that gives the present time would otherwise never come to rest."""
    return without(condition, "lastUpdateTime", "lastTransitionTime")


class Token(Strategy):
    method = "create"
    subresource = "token"

    def update(self, body: Json, live: Json) -> Request:
        spec: Any = body.get("spec") or {}
        return Request("POST", {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec})

    def issue(self, cluster: Cluster, target: Target, live: Json) -> Change:
        """Every run gets a new token. Check mode gets none."""
        after = self.update(target.body, live).body
        if not cluster.check_mode:
            path = target.resource.path(target.namespace, target.name, self.subresource)
            try:
                after = cluster.client.request("POST", path, after, repeatable=True).body
            except Failure as error:
                raise worded(error, target, "create a token for") from None
            cluster.redactor.learn(dig(after, "status", "token"))
        return Change(target, Action.CREATED, None, after)


def strategy_for(subresource: str, manner: Strategy) -> Strategy:
    if subresource == "status" and (manner.method != "apply" or manner.applies_as):
        return Status(manner)
    if manner.method == "apply":
        remedy = "Add server_side_apply, or leave apply out." if subresource == "status" else "Leave apply out."
        raise Failure(f"subresource: {subresource} cannot be written by this kind of apply. {remedy}")
    return Approval() if subresource == "approval" else Token()
