"""Take and release a lock that a Lease stores. Every write is a compare-and-swap on the Lease's resourceVersion."""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Callable

from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import ApiError, Unreachable
from .._client.replies import Reply
from .._discovery.catalog import Resource
from .._operations.cluster import Cluster
from .._operations.observe import Observer
from .._operations.read import Selection
from . import locks
from .locks import Record, Ticket

# A waiter keeps renewing its place in the queue, so one that was killed holds the others up no longer than this.
PLACE_SECONDS = 15
_RENEW_PLACE_AFTER = 5
_TRIES_AGAINST_OTHER_WRITERS = 60
_TRIES_FOR_A_TIMELY_GRANT = 3
_SHORTEST_PAUSE, _POLL_SECONDS, _LONGEST_BACK_OFF = 0.2, 0.5, 2.0


class Refused(Failure):
    """Others have the lock."""

    def __init__(self, heading: str, record: Record, advice: str) -> None:
        super().__init__(f"{heading}: it is {record}. {advice}", holders=[one.as_json() for one in record.holders])
        self.record = record


@dataclass(frozen=True)
class Transition:
    """The live entries before a call and after it; in check mode, as they would be."""

    before: Record
    after: Record


def leases(cluster: Cluster) -> Resource:
    return cluster.resolve("leases.coordination.k8s.io", None, ("get", "create", "update"))


def server_time(cluster: Cluster, reply: Reply | None = None) -> int:
    date = (reply or cluster.client.request("GET", "/version")).server_time
    if date is None or date.tzinfo is None:
        raise Unreachable(
            f"{cluster.client.server} sent no usable Date header, and locks expire by the server's clock alone. "
            "Check any proxy in front of it."
        )
    return int(date.timestamp())


class Lock:
    def __init__(self, cluster: Cluster, namespace: str, name: str) -> None:
        self.label = f"{namespace}/{name}"
        self._cluster = cluster
        self._resource = leases(cluster)
        self._resource.path(namespace, name)  # Refuses a name that would lead to another URL.
        self._namespace = namespace
        self._name = name
        # Of the call under way: the record as first read, and whether a write of the holders may have gone through.
        self._first: Record | None = None
        self._may_have_changed = False
        self._deadline = 0.0

    def look(self) -> Record:
        lease, now = self._read()
        return locks.record_of(lease).at(now)

    def acquire(self, holder: str, mode: str, ttl: int, timeout: float) -> Transition:
        """Take or renew the lock, queueing for up to `timeout` seconds. Raises Refused."""

        seen = Record()

        def step(record: Record, now: int) -> Record:
            nonlocal seen
            seen = record
            if self._first and not record.hold_of(holder):
                self._first = self._first.released(holder)  # If it expired on the way, what follows is no renewal.
            if record.admits(holder, mode):
                return record.granted(Ticket(holder, mode, now + ttl))
            # Two readers that both waited to become the writer would wait for each other.
            if record.hold_of(holder) or time.monotonic() >= self._deadline:
                return record.dequeued(holder)
            place = record.place_of(holder)
            if place and place.mode == mode and place.expires - now > PLACE_SECONDS - _RENEW_PLACE_AFTER:
                return record
            return record.queued(Ticket(holder, mode, now + PLACE_SECONDS))

        waiting = progress.waiting(lambda: f"the lock {self.label}, which is {seen}")
        with self._call("acquire", 0 if self._cluster.check_mode else timeout), waiting:
            record = self._wait_for_turn(holder, step, ttl)
        hold = record.hold_of(holder)
        if hold and hold.mode == mode:
            return Transition(self._first or Record(), record)
        advice = "Try again later, or raise wait_timeout."
        if hold:
            advice = "A shared holder cannot wait to become the exclusive one: release the lock first."
        raise Refused(f'Cannot acquire the lock {self.label} for "{holder}" ({mode})', record, advice)

    def renew(self, holder: str, ttl: int) -> Ticket | None:
        """Extend a hold that has not expired. Unlike `acquire`, it never takes a lock that is free."""

        def step(record: Record, now: int) -> Record:
            hold = record.hold_of(holder)
            return record.granted(replace(hold, expires=now + ttl)) if hold else record

        with self._call("renew"):
            record, now = self._swap(step)
        return record.at(now).hold_of(holder)

    def release(self, holder: str, force: bool = False) -> Transition:
        """Give up `holder`'s hold if it has one; with `force`, everyone's."""

        def step(record: Record, now: int) -> Record:
            # After a lost reply the lock may have gone to a new holder, whom nobody asked to remove.
            unwanted = {one.holder for one in (self._first or record).holders} if force else {holder}
            return replace(record, holders=tuple(one for one in record.holders if one.holder not in unwanted))

        with self._call("release"):
            after = self._swap(step, tidy=True)[0]
        return Transition(self._first or Record(), after)

    def sweep(self) -> Record:
        """Remove what has expired, so that a renewal which is still on its way cannot bring it back."""
        with self._call("clear"):
            return self._swap(lambda record, now: record, tidy=True)[0]

    def not_yours(self, holder: str, record: Record) -> Refused:
        advice = "If that holder is gone for good, set force."
        return Refused(f'"{holder}" cannot release the lock {self.label}', record, advice)

    @contextlib.contextmanager
    def _call(self, verb: str, timeout: float | None = None) -> Iterator[None]:
        self._first, self._may_have_changed = None, False
        seconds = self._cluster.client.connection.request_timeout if timeout is None else timeout
        self._deadline = time.monotonic() + seconds
        try:
            yield
        except Failure as error:
            known = error.after_a_write() if self._may_have_changed else error.settled()
            raise known.within(f"Failed to {verb} the lock {self.label}") from None

    def _wait_for_turn(self, holder: str, step: Callable[[Record, int], Record], ttl: int) -> Record:
        late_grants, waiting_until = 0, None
        while True:
            with self._cluster.client.outages.outlasted_until(waiting_until):
                record, now = self._swap(step)
            hold = record.hold_of(holder)
            if hold and hold.expires < now:
                late_grants += 1
                if late_grants == _TRIES_FOR_A_TIMELY_GRANT:
                    raise Failure(f"its ttl of {ttl} s ran out before the server's answer came. Raise the ttl.")
                continue
            if hold or self._cluster.check_mode or not record.place_of(holder):
                return record
            waiting_until = self._deadline
            self._pause(holder, record, now)

    def _pause(self, holder: str, record: Record, now: int) -> None:
        """Until it may be `holder`'s turn, something may have expired, or its place needs renewing."""
        first_expiry = min(one.expires for one in record.holders + record.waiting)
        seconds = min(max(first_expiry - now, _SHORTEST_PAUSE), _RENEW_PLACE_AFTER)
        until = min(time.monotonic() + seconds, self._deadline)
        selection = Selection.named(self._resource, self._namespace, self._name)
        observer = Observer(self._cluster, selection, until, _POLL_SECONDS, [self._name])
        try:
            for _change in observer.changes():
                seen = locks.record_of(observer.objects.get((self._namespace, self._name))).at(now)
                place = seen.place_of(holder)
                if place is None or seen.admits(holder, place.mode):
                    return
        except Failure:  # The watch only saves time. A fault that lasts shows in the next read.
            time.sleep(_POLL_SECONDS)

    def _swap(self, step: Callable[[Record, int], Record], tidy: bool = False) -> tuple[Record, int]:
        """Store what `step` makes of the live entries, starting over if another writer came between."""
        tries = 0
        # A slow client can lose to quick ones many times running, so the count alone does not end the tries.
        while tries < _TRIES_AGAINST_OTHER_WRITERS or time.monotonic() < self._deadline:
            tries, started = tries + 1, time.monotonic()
            lease, now = self._read()
            stored = locks.record_of(lease)
            live = stored.at(now)
            self._first = self._first or live
            wanted = step(live, now)
            if wanted == (stored if tidy else live) or self._cluster.check_mode:
                return wanted, now
            try:
                reply = self._write(lease, wanted, now)
            except Failure as error:
                self._may_have_changed |= error.uncertain and wanted.holders != live.holders
                if not (isinstance(error, ApiError) and (error.status == 409 or (error.status == 404 and lease))):
                    raise
                # Counted in round trips, which is how long a rival needs. Those who only queue give way.
                trips = min(tries, 4) if wanted.holders != live.holders else 4 * 2 ** min(tries, 4)
                time.sleep(random.uniform(0, min(trips * (time.monotonic() - started), _LONGEST_BACK_OFF)))
            else:
                self._may_have_changed |= wanted.holders != live.holders
                return wanted, server_time(self._cluster, reply)
        raise Failure(f"other writers changed its Lease {tries} times in a row. Try again.")

    def _read(self) -> tuple[Json | None, int]:
        try:
            reply = self._cluster.client.request("GET", self._resource.path(self._namespace, self._name))
        except ApiError as error:
            if error.status != 404:
                raise
            return None, server_time(self._cluster)
        if not reply.body.get("metadata", {}).get("resourceVersion"):
            raise Unreachable(f"{self._cluster.client.server} did not answer with a Lease. Check the address.")
        return reply.body, server_time(self._cluster, reply)

    def _write(self, lease: Json | None, record: Record, now: int) -> Reply:
        """Safe to repeat: if the first try went through, the second meets a conflict."""
        metadata = {"name": self._name, "labels": {"app.kubernetes.io/managed-by": "kindred.cluster"}}
        new = {"apiVersion": self._resource.api_version, "kind": self._resource.kind, "metadata": metadata}
        path = self._resource.path(self._namespace, self._name if lease else None)
        body = locks.stored_in(lease or new, record, now)
        return self._cluster.client.request("PUT" if lease else "POST", path, body, repeatable=True)
