"""Claim nodes under the allocation lock, and release them. A claim is an exclusive lock named after its node."""

from __future__ import annotations

import contextlib
import random
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .._base import progress
from .._base.data import Json, dig
from .._base.errors import Failure
from .._objects import selectors
from .._operations import read
from .._operations.cluster import Cluster
from . import claims, locks
from .claims import Choice, Survey, Wish
from .lock import Lock, Refused, leases, server_time
from .locks import EXCLUSIVE, Record

_TRIES_WITHIN_LOCK_TTL = 3
_LONGEST_PAUSE = 5.0


@dataclass(frozen=True)
class Timing:
    """Seconds: of a claim, of the wait for a free node, and the same two for the allocation lock."""

    ttl: int
    wait_timeout: int
    lock_ttl: int
    lock_timeout: int


class Claims:
    """The claims of one namespace, as one task sees them. `changed` lists the nodes that it has taken or released."""

    def __init__(self, cluster: Cluster, namespace: str) -> None:
        self.changed: list[str] = []
        self.expires: dict[str, int] = {}
        self._cluster = cluster
        self._namespace = namespace
        self._allocation = Lock(cluster, namespace, claims.ALLOCATION_LOCK)

    def claim(self, wish: Wish, timing: Timing) -> Choice:
        """Claim what is free. It waits only while it has nothing, so two holders never wait for each other's nodes."""
        started = time.monotonic()
        choice = self._attempt(wish, timing)
        with progress.waiting(lambda: f"a free node. {' '.join(choice.obstacles)}"):
            while True:
                waited = time.monotonic() - started
                if choice.kept or choice.new or self._cluster.check_mode or waited >= timing.wait_timeout:
                    return choice
                pause = min(0.2 + waited / 5, _LONGEST_PAUSE) * random.uniform(0.5, 1.0)
                time.sleep(min(pause, timing.wait_timeout - waited))
                with self._cluster.client.outages.outlasted_until(started + timing.wait_timeout):
                    choice = self._attempt(wish, timing)

    def release(self, holder: str, names: Sequence[str], force: bool) -> None:
        """Release the named nodes, or without names all that `holder` has."""
        now, records = server_time(self._cluster), self._records()
        if not names:
            names = self._nodes_of([name for name, record in records.items() if record.hold_of(holder)])
        for node in names:
            live = records.get(claims.lock_name(node), Record()).at(now)
            if live.holders and not live.hold_of(holder) and not force:
                raise self._lock(node).not_yours(holder, live).within(f"Node {node}")
        for node in sorted(names):
            before = self._lock(node).release(holder, force).before
            if before.holders if force else before.hold_of(holder):
                self.changed.append(node)

    def _attempt(self, wish: Wish, timing: Timing) -> Choice:
        # A first look without the lock spares others a wait, and lets a holder renew while the lock is shared.
        choice = claims.choose(wish, self._survey(wish))
        self.expires.clear()
        if choice.new:
            try:
                return self._allocate(wish, timing)
            except Refused as busy:
                choice = replace(choice, new=[], obstacles=[f"The node allocation lock is {busy.record}."])
        return self._renewed(choice, wish.holder, timing.ttl)

    def _allocate(self, wish: Wish, timing: Timing) -> Choice:
        if self._allocation.look().hold_of(wish.holder):
            raise Failure(
                f'"{wish.holder}" holds the lock {self._allocation.label}, which this task must take for itself. '
                "Release it first."
            )
        for _try in range(_TRIES_WITHIN_LOCK_TTL):
            # A name of its own, since the hosts of one run may claim side by side as one holder.
            chooser = f"{wish.holder} (choosing nodes, {secrets.token_hex(4)})"
            try:
                self._allocation.acquire(chooser, EXCLUSIVE, timing.lock_ttl, timing.lock_timeout)
                choice = self._take(wish, timing.ttl)
                # Had the lock run out, another task could have spent the same budget unseen.
                if self._cluster.check_mode or self._allocation.release(chooser).before.hold_of(chooser):
                    return choice
            except Refused:
                raise
            except Failure as error:
                self._give_back(wish.holder)
                with contextlib.suppress(Failure):
                    self._allocation.release(chooser)
                raise error.settled() from None  # `changed` names each claim that may be left.
            self._give_back(wish.holder)
            if self.changed:
                break
        raise Failure(f"The lock {self._allocation.label} expired while nodes were being chosen. Raise lock_ttl.")

    def _take(self, wish: Wish, ttl: int) -> Choice:
        choice = self._renewed(claims.choose(wish, self._swept(self._survey(wish))), wish.holder, ttl)
        for node in sorted(choice.new):
            try:
                done = self._lock(node).acquire(wish.holder, EXCLUSIVE, ttl, 0)
            except Refused as refusal:
                choice.new.remove(node)
                choice.obstacles.append(f"{node} is {refusal.record}.")
            except Failure as error:
                self.changed += [node] if error.may_have_changed else []
                raise
            else:
                self.changed.append(node)
                self.expires[node] = done.after.holders[0].expires
        return choice

    def _renewed(self, choice: Choice, holder: str, ttl: int) -> Choice:
        for node in list(choice.kept):
            if hold := self._lock(node).renew(holder, ttl):
                self.expires[node] = hold.expires
            else:
                choice.kept.remove(node)
                choice.obstacles.append(f"The claim on {node} ended before it could be renewed.")
        return choice

    def _give_back(self, holder: str) -> None:
        self.expires.clear()
        for node in list(self.changed):
            with contextlib.suppress(Failure):
                self._lock(node).release(holder)
                self.changed.remove(node)

    def _survey(self, wish: Wish) -> Survey:
        wanted = selectors.parse(wish.selectors)
        # Claims before nodes: else a node that is cordoned and released between the two reads would count as neither.
        now, records = server_time(self._cluster), self._records()
        nodes = self._nodes()
        pool = {name: one for name, one in nodes.items() if selectors.matches(wanted, dig(one, "metadata", "labels"))}
        return Survey(now, records, pool, frozenset(nodes.keys() - pool.keys()))

    def _swept(self, survey: Survey) -> Survey:
        """Before an expired claim stops counting, make sure that no renewal of it can still arrive."""
        out = {claims.lock_name(node) for node, body in survey.pool.items() if claims.troubles(body)}
        swept = {
            name: Lock(self._cluster, self._namespace, name).sweep()
            for name, record in survey.claims.items()
            if record.holders and not record.at(survey.now).holders and name not in out
        }
        return replace(survey, claims={**survey.claims, **swept})

    def _nodes(self) -> dict[str, Json]:
        return self._list(read.Selection(self._cluster.resolve("Node", "v1", ("list",))))

    def _nodes_of(self, lock_names: list[str]) -> list[str]:
        known = {claims.lock_name(node): node for node in self._nodes()}
        return [known.get(name, name[len(claims.CLAIM_PREFIX) :]) for name in lock_names]

    def _records(self) -> dict[str, Record]:
        found = self._list(read.Selection(leases(self._cluster), self._namespace))
        return {name: locks.record_of(one) for name, one in found.items() if name.startswith(claims.CLAIM_PREFIX)}

    def _list(self, selection: read.Selection) -> dict[str, Json]:
        try:
            return {one["metadata"]["name"]: one for one in read.list_objects(self._cluster, selection)}
        except Failure as error:
            raise error.within(f"Failed to list {selection.resource.plural}") from None

    def _lock(self, node: str) -> Lock:
        return Lock(self._cluster, self._namespace, claims.lock_name(node))
