"""Apply an object server-side, as a dry run or for real, after the takeover that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._base.data import Json
from .._base.errors import Failure
from .._client import refusals
from .._client.client import APPLY_PATCH, MERGE_PATCH
from .._client.errors import ApiError
from .._client.refusals import Rival
from .._objects import comparison, image_triggers, merging, views
from .._objects.manifests import Manifest, without_server_fields
from .changes import Action, Change
from .cluster import PATCH, Cluster, Target
from .ownership import Conflict, Owner
from .strategies import CreateOnly, Request, Strategy, set_managers
from .write import worded, write

STRICT = {"fieldValidation": "Strict"}


class ServerSideApply(Strategy):
    """The apply itself. `try_out` and `carry_out` put the takeover before it."""

    method = verb = "apply"

    def __init__(self, owner: Owner) -> None:
        self.owner = owner
        self.applies_as = owner.manager

    def creation(self, body: Json) -> Request:
        # A guarded creation is never forced, so that it conflicts with one that races with it.
        return self._request(self.owner.to_send(body, None), self.owner.force and not self.owner.guard)

    def update(self, body: Json, live: Json) -> Request | None:
        owner = self.owner
        if owner.guard:
            owner.guard(live)
        sent = owner.to_send(body, live)
        if not self.subresource and comparison.already_applied(live, sent, owner.manager):
            return None
        return replace(self._request(sent, owner.force), predict=lambda: owner.forecast(body, live))

    def _request(self, body: Json, force: bool) -> Request:
        return Request("PATCH", body, (APPLY_PATCH,), {**_query(self.owner), "force": "true" if force else None})


class _TakeOver(Strategy):
    verb = "take over"

    def __init__(self, owner: Owner) -> None:
        self._owner = owner

    def update(self, body: Json, live: Json) -> Request | None:
        if self._owner.guard:
            self._owner.guard(live)
        managers = self._owner.takeover(body, live)
        return set_managers([managers.own, *managers.others]) if managers.is_due else None


class _AsIfTakenOver(Strategy):
    """A dry run cannot build on another, so this patches in the forecast, and the server adds its defaults."""

    verb = "apply"

    def __init__(self, owner: Owner) -> None:
        self._owner = owner

    def update(self, body: Json, live: Json) -> Request:
        patch = merging.merge_patch_between(live, self._owner.forecast(body, live))
        return Request("PATCH", patch, (MERGE_PATCH,), STRICT if self._owner.is_strict else {})


def _query(owner: Owner) -> Json:
    return {"fieldManager": owner.manager, **(STRICT if owner.is_strict else {})}


def past_the_view(cluster: Cluster, target: Target) -> Target:
    """The object as the kind that keeps its field managers."""
    kind = target.traits.view_of
    return cluster.target(Manifest(views.as_kind(target.body, kind), ""), PATCH) if kind else target


def needs_takeover(target: Target, live: Json | None, owner: Owner) -> bool:
    return bool(live and owner.takeover(without_server_fields(target.body), live).is_due)


def apply(cluster: Cluster, target: Target, live: Json | None, owner: Owner) -> Change:
    """A takeover is a write of its own, so a dry run finds a fault before it."""
    if cluster.check_mode or needs_takeover(target, live, owner):
        trial = try_out(cluster, target, live, owner)
        if cluster.check_mode:
            return trial
    return carry_out(cluster, target, live, owner)


def try_out(cluster: Cluster, target: Target, live: Json | None, owner: Owner) -> Change:
    change = _dry_run(cluster, target, live, owner)
    if change.is_predicted and live and change.after:
        _refuse(target, owner, owner.foreseen_rivals(target.body, live, change.after))
    return change


def _dry_run(cluster: Cluster, target: Target, live: Json | None, owner: Owner) -> Change:
    if live is None and _must_post(cluster, owner):
        return _post(cluster, target, owner, dry_run=True)
    if not (live and needs_takeover(target, live, owner)):
        return _send(cluster, target, live, owner, dry_run=True)
    _refuse(target, owner, owner.takeover(target.body, live).rivals)
    ending = owner.takeover(target.body, live).predecessors
    past_them = replace(owner, overrides=lambda one: owner.overrides(one) or (one.manager in ending and not one.below))
    try:
        _send(cluster, target, live, past_them, dry_run=True, retries_by_force=False)
    except ApiError as error:
        # The fields that are to go are still there in this dry run, and may clash with new ones.
        if error.status not in (409, 422):
            raise
    return replace(as_if_taken_over(cluster, target, live, owner), action=Action.UPDATED)


def as_if_taken_over(cluster: Cluster, target: Target, live: Json, owner: Owner) -> Change:
    return write(cluster, target, live, _AsIfTakenOver(owner), dry_run=True)


def carry_out(cluster: Cluster, target: Target, live: Json | None, owner: Owner) -> Change:
    steps: list[Change] = []
    try:
        if live is None and _must_post(cluster, owner):
            steps.append(_post(cluster, target, owner, dry_run=False))
            live = steps[-1].after
        if live and needs_takeover(target, live, owner):
            _refuse(target, owner, owner.takeover(target.body, live).rivals)
            steps.append(write(cluster, target, live, _TakeOver(owner), dry_run=False, may_create=False))
            live = steps[-1].after
        last = _send(cluster, target, live, owner, dry_run=False)
    except Failure as error:
        raise (error.after_a_write() if any(step.changed for step in steps) else error) from None
    first = next((step for step in steps if step.changed), last)
    return last if last.action is Action.CREATED else replace(first, after=last.after)


def _must_post(cluster: Cluster, owner: Owner) -> bool:
    """An operator's proxy gives an owner only to what is POSTed."""
    return cluster.client.is_behind_an_operator and owner.serves_an_operator


def _post(cluster: Cluster, target: Target, owner: Owner, dry_run: bool) -> Change:
    stored = replace(target, body=owner.to_send(target.body, None))
    return write(cluster, stored, None, CreateOnly(query=_query(owner)), dry_run=dry_run)


def _yields(rival: Rival, target: Target, owner: Owner) -> bool:
    return owner.overrides(rival) or image_triggers.is_their_work(rival.manager, rival.field, target.body)


def _refuse(target: Target, owner: Owner, rivals: Sequence[Rival]) -> None:
    """For the conflicts that the server does not report itself."""
    if standing := [one for one in rivals if not (owner.force or _yields(one, target, owner))]:
        message = f"{'; '.join(map(str, standing))}. Set force_conflicts to take such a field."
        raise worded(Conflict(message, standing, status=409, reason="Conflict"), target, "apply")


def _send(
    cluster: Cluster, target: Target, live: Json | None, owner: Owner, dry_run: bool, retries_by_force: bool = True
) -> Change:
    try:
        return write(cluster, target, live, ServerSideApply(owner), dry_run=dry_run)
    except ApiError as error:
        rivals = refusals.rivals(error)
        if standing := [one for one in rivals if not _yields(one, target, owner)]:
            raise Conflict(error.message, standing, **error.details).following(error) from None
        if not (rivals and retries_by_force):
            raise
    return write(cluster, target, live, ServerSideApply(replace(owner, force=True)), dry_run=dry_run)
