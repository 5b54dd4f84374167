"""Write objects of a release as helm itself would."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._base.data import Json, same
from .._base.errors import Failure
from .._client import refusals
from .._client.errors import ApiError
from .._objects import field_sets, kinds, merging
from .._operations import crds, server_side, wait
from .._operations.changes import Action, Change, ChangeSet
from .._operations.cluster import Cluster, Target
from .._operations.ownership import Inheritance, Owner
from .._operations.strategies import Planned, Request, Strategy, patch_to, set_managers
from .._operations.wait import Patience
from .._operations.write import write

# Under helm's own name, so that its next upgrade meets no conflict and can remove what was written here.
HELM = Owner("helm", force=True, inherits=lambda _live: Inheritance([], {}), serves_an_operator=False)


class _ClientSide(Strategy):
    """Helm 3 lets an unknown field or a doubled item of a list pass, which a server-side apply refuses."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._query = {"fieldManager": owner.manager, "fieldValidation": "Ignore"}

    def creation(self, body: Json) -> Request:
        return Request("POST", body, query=self._query)

    def update(self, body: Json, live: Json) -> Request | None:
        request = patch_to(live, merging.three_way(live, self._owner.to_send(body, live), {}))
        return request and replace(request, query=self._query)


def put(cluster: Cluster, target: Target, live: Json | None, owner: Owner, dry_run: bool) -> Change:
    try:
        return (server_side.try_out if dry_run else server_side.carry_out)(cluster, target, live, owner)
    except ApiError as error:
        if not refusals.blames_the_request(error):
            raise
    return write(cluster, target, live, _ClientSide(owner), dry_run=dry_run)


def carry_out(cluster: Cluster, planned: Sequence[tuple[Change, Owner]], patience: Patience) -> ChangeSet:
    """Make the planned changes, stage by stage. A stage with a failure is the last."""

    def make(item: tuple[Change, Owner]) -> Change:
        change, owner = item
        if not change.action.writes:
            return change
        live = None if change.action is Action.CREATED else change.before
        if cluster.check_mode:
            return replace(change, before=live)
        try:
            if change.before and not live:
                wait.reach(cluster, [wait.until_gone(change.target, change.before)], patience)
            return put(cluster, change.target, live, owner, dry_run=False)
        except Failure as error:
            return Change(change.target, Action.FAILED, live, live, error=error)

    def stage(item: tuple[Change, Owner]) -> kinds.Stage:
        return item[0].target.traits.stage

    changes: list[Change] = []
    for _stage, members in itertools.groupby(sorted(planned, key=stage), stage):
        done = cluster.each(make, members)
        changes += done
        if failure := next((one.error for one in done if one.action is Action.FAILED), None):
            return ChangeSet(tuple(changes), failure)
        crds.settle(cluster, [one for one in done if one.action.writes])
    return ChangeSet(tuple(changes))


def disown(cluster: Cluster, planned: Sequence[Change]) -> None:
    """Take the edited fields from their managers, or helm's apply would conflict with them. No value changes.

    Forcing helm's conflicts would also overwrite what a repair leaves alone, such as a Secret that was filled in.
    """

    def without_claims(after: Json, live: Json) -> Request | None:
        entries = field_sets.entries(live)
        rest = [
            one
            if one.get("manager") == HELM.manager
            else {**one, "fieldsV1": _alike(one.get("fieldsV1") or {}, live, after)}
            for one in entries
        ]
        return set_managers(rest) if rest != entries else None

    for one in planned:
        if one.action is Action.UPDATED:
            strategy = Planned(functools.partial(without_claims, one.after or {}), "take over")
            write(cluster, one.target, one.before, strategy, dry_run=False, may_create=False)


def _alike(fields: Json, before: Any, after: Any) -> Json:
    """`fields` without those that the two objects have with different values."""
    rest = {}
    for step, inner in fields.items():
        old, new = field_sets.place(step, before), field_sets.place(step, after)
        if old is None or new is None or same(before[old], after[new]):
            rest[step] = inner
        elif below := _alike(inner, before[old], after[new]):
            rest[step] = below
    return rest
