"""Carry out a task's manifests: in stages, looking concurrently and writing in order, then waiting for all."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._base.data import Json
from .._base.errors import Failure
from .._client import refusals
from .._client.concurrency import map_concurrently
from .._client.errors import ApiError, Unreachable
from . import openshift_projects, openshift_tags, read, server_side, subresources
from .changes import Action, Change, unchanged
from .cluster import DELETE, PATCH, WRITE, Cluster, NoSuchKind, Target
from .delete import delete
from .prefetch import prefetch
from .sending import can_dry_run
from .server_side import ServerSideApply
from .strategies import Strategy
from .turns import Item, turn_of, wait_for_items
from .write import planned, write

if TYPE_CHECKING:
    from .wait import Patience


@dataclass(frozen=True)
class Intent:
    """`strategy` None deletes."""

    strategy: Strategy | None
    may_create: bool = True
    delete_options: Json | None = None
    patience: Patience | None = None
    continue_on_error: bool = False
    write_concurrency: int = 1


class Batch:
    def __init__(self, cluster: Cluster, items: Sequence[Item], intent: Intent) -> None:
        self._cluster = cluster
        self._items = [item for item in items if item.note is None]
        self._intent = intent
        # An error found while looking ahead counts only once its item's turn has come.
        self._held: dict[int, Failure] = {}
        # The kinds and names of the Namespaces and CRDs that the task changes.
        self._founded: set[tuple[str, str | None]] = set()

    def run(self) -> None:
        """Fill in the items. Raises the failure that stopped the work; the items then say how far it got."""
        stages = [[item for item in self._items if item.manifest.is_foundation == first] for first in (True, False)]
        for stage in stages if self._intent.strategy else reversed(stages):
            self._run_stage(stage)
            changes = [item.change for item in stage if item.change and item.manifest.is_foundation]
            self._founded |= {(one.target.resource.kind, one.target.name) for one in changes if one.changed}
            if changes:
                from . import crds

                crds.settle(self._cluster, changes)
        if self._intent.patience and not self._cluster.check_mode:
            self._wait(self._intent.patience)

    def _run_stage(self, stage: list[Item]) -> None:
        for item in stage:
            with self._holding(item):
                self._aim(item)
        aimed = [item for item in stage if item.target]
        targets = [item.target for item in aimed if item.target]
        repeats = collections.Counter(target.key for target in targets if target.name)
        known = prefetch(self._cluster, [one for one in targets if not one.traits.tag_field])

        def is_repeated(item: Item) -> bool:
            return item.target is not None and repeats[item.target.key] > 1

        self._cluster.each(
            lambda item: self._look(item, known, len(aimed) > 1), [one for one in aimed if not is_repeated(one)]
        )
        # An object that is given twice must see what its first mention wrote.
        in_order = self._intent.write_concurrency if max(repeats.values(), default=1) == 1 else 1
        to_write = [item for item in stage if item.change is None and item.note is None]
        map_concurrently(lambda item: self._take_turn(item, is_repeated(item)), to_write, in_order)

    @contextlib.contextmanager
    def _holding(self, item: Item) -> Iterator[None]:
        try:
            yield
        except Unreachable:
            raise
        except Failure as error:
            self._held[id(item)] = error

    def _aim(self, item: Item) -> None:
        intent = self._intent
        try:
            verbs = DELETE if not intent.strategy else WRITE if intent.may_create else PATCH
            target = self._cluster.target(item.manifest, verbs)
            is_passed_on = isinstance(intent.strategy, ServerSideApply) and not openshift_projects.is_project(target)
            item.target = server_side.past_the_view(self._cluster, target) if is_passed_on else target
        except NoSuchKind as miss:
            if intent.strategy and self._cluster.check_mode and miss.may_come:
                self._cluster.assume(f"The kind {item.manifest.api_version} {item.manifest.kind}")
                item.change = Change(Target.as_written(item.manifest), Action.CREATED, None, item.manifest.body)
                return
            if intent.strategy or not miss.truly_gone:
                raise
            item.note = f"{item.manifest.api_version or ''} {item.manifest.kind} is not served, so no such object exists.".strip()
            return
        if not intent.strategy and not item.target.resource.supports("get", "delete"):
            label, item.target = item.target.label, None
            raise Failure(f"{label} cannot be deleted: its resource does not support get and delete.")

    def _look(self, item: Item, known: dict[str, Json | None], among_many: bool) -> None:
        """Read the object, and settle the item if that needs no write."""
        target, strategy = item.target, self._intent.strategy
        if target is None:
            return
        with self._holding(item):
            item.live = known[target.path] if target.name and target.path in known else self._read(target)
            if self._cluster.check_mode:
                item.change = self._carry_out(item, target)
            elif not strategy and item.live is None:
                item.change = unchanged(target, None)
            elif (
                strategy
                and item.live
                and among_many
                and not (openshift_projects.is_project(target) or target.traits.tag_field)
            ):
                item.change = self._unchanged_by_dry_run(target, item.live, strategy)

    def _read(self, target: Target) -> Json | None:
        if target.traits.tag_field:
            return openshift_tags.look(self._cluster, target)
        return (openshift_projects.look if self._may_request(target) else read.get_live)(self._cluster, target)

    def _may_request(self, target: Target) -> bool:
        return bool(self._intent.strategy) and self._intent.may_create and openshift_projects.is_project(target)

    def _unchanged_by_dry_run(self, target: Target, live: Json, strategy: Strategy) -> Change | None:
        if strategy.subresource or (
            isinstance(strategy, ServerSideApply) and server_side.needs_takeover(target, live, strategy.owner)
        ):
            return None
        if planned(target, live, strategy) is None:
            return unchanged(target, live)
        with contextlib.suppress(ApiError):  # An earlier write may be what this one needs.
            if can_dry_run(self._cluster, target):
                trial = write(self._cluster, target, live, strategy, dry_run=True, may_create=False)
                return None if trial.changed or trial.after is None else trial
        return None

    def _take_turn(self, item: Item, read_again: bool) -> None:
        with turn_of(item, self._intent.continue_on_error):
            held = self._held.get(id(item))
            # An earlier write, such as a RoleBinding, may have lifted the server's refusal to read.
            if isinstance(held, ApiError) and held.status == 403 and item.target:
                read_again = True
            elif held:
                raise held
            if item.target:
                item.live = self._read(item.target) if read_again else item.live
                item.change = self._carry_out(item, item.target)

    def _carry_out(self, item: Item, target: Target) -> Change:
        cluster, intent = self._cluster, self._intent
        if not intent.strategy:
            return delete(cluster, target, item.live, intent.delete_options, dry_run=cluster.check_mode)
        if intent.strategy.subresource:
            return self._write_below(target, item.live, intent.strategy)
        if self._may_request(target) or (item.live and openshift_projects.is_project(target)):
            return openshift_projects.write_project(cluster, target, item.live, intent.strategy)
        try:
            if target.traits.tag_field:
                return openshift_tags.write_tag(cluster, target, item.live, intent.strategy, intent.may_create)
            if isinstance(intent.strategy, ServerSideApply) and (item.live or intent.may_create):
                return server_side.apply(cluster, target, item.live, intent.strategy.owner)
            return write(
                cluster, target, item.live, intent.strategy, dry_run=cluster.check_mode, may_create=intent.may_create
            )
        except ApiError as error:
            if not cluster.check_mode or not self._awaits_foundation(target, error):
                raise
        from .prediction import predict

        request = planned(target, item.live, intent.strategy)
        after = predict(cluster, target, request, item.live) if request else item.live
        return Change(target, Action.UPDATED if item.live else Action.CREATED, item.live, after)

    def _write_below(self, target: Target, live: Json | None, strategy: Strategy) -> Change:
        cluster = self._cluster
        subresources.check(target, str(strategy.subresource))
        if live and isinstance(strategy, subresources.Token):
            return strategy.issue(cluster, target, live)
        change = write(cluster, target, live, strategy, dry_run=cluster.check_mode, may_create=False)
        if change.after or not self._intent.may_create:
            return change
        if not cluster.check_mode:
            raise Failure(
                f"{target.label} does not exist, so it has no {strategy.subresource} to write. Create it first.",
                status=404,
                reason="Not Found",
            )
        cluster.assume(target.label)
        return Change(target, Action.CREATED, None, target.body)

    def _awaits_foundation(self, target: Target, error: ApiError) -> bool:
        """Whether a dry run failed only because check mode has not written a Namespace or CRD."""
        if refusals.lacks_the_namespace(error):
            if not self._founded & {(kind, target.namespace) for kind in ("Namespace", "Project", "ProjectRequest")}:
                self._cluster.assume(f"Namespace {target.namespace}")
            return True
        crd = ("CustomResourceDefinition", f"{target.resource.plural}.{target.resource.group}")
        return crd in self._founded and error.status in (404, 422, 500)

    def _wait(self, patience: Patience) -> None:
        from . import wait

        has_changed = any(item.changed for item in self._items)  # A ConfigMap can be what mends a Deployment.
        for item in self._items:
            change = item.change
            if change and self._intent.strategy and change.after and change.target.resource.supports("get"):
                item.goal = wait.until_ready(
                    change.target, change.after, patience.condition, has_changed, change.before
                )
            elif change and not self._intent.strategy and change.before:
                item.goal = wait.until_gone(change.target, change.before, change.is_gone)
        wait_for_items(self._cluster, self._items, patience, self._intent.continue_on_error)
