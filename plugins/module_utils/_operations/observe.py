"""Follow a selection of objects as it changes: by watching, and by polling only where that is not allowed."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Optional

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import retries
from .._client.client import Watch
from .._client.errors import ApiError
from . import read
from .cluster import Cluster
from .read import Selection

Key = tuple[Optional[str], str]

# A watch is renewed this often, which also bounds how long a connection that died in silence goes unnoticed.
_WATCH_SECONDS = 30
_LONGEST_PAUSE = 1.0
_NOT_ALLOWED = (403, 405)
_EVENTS = ("ADDED", "MODIFIED", "DELETED", "BOOKMARK")


class Observer:
    """`objects` is the selection as last seen. `names` says which to get one by one where listing is not allowed."""

    def __init__(
        self, cluster: Cluster, selection: Selection, deadline: float, poll_seconds: float, names: Sequence[str] = ()
    ) -> None:
        self.objects: dict[Key, Json] = {}
        # On the monotonic clock: `changes` yields None by then, even if nothing has changed.
        self.remind_at = math.inf
        self._cluster = cluster
        self._selection = selection
        self._deadline = deadline
        self._poll_seconds = max(poll_seconds, 0.2)
        self._names = names
        self._can_list = selection.resource.supports("list") or not names
        self._can_watch = selection.resource.supports("watch")
        self._version: str | None = None
        self._watch: Watch | None = None
        self._stopped = threading.Event()

    def stop(self) -> None:
        """End `changes` from another thread."""
        self._stopped.set()
        if watch := self._watch:
            watch.interrupt()

    def changes(self) -> Iterator[Key | None]:
        """Yield after each change until the deadline: the object's key, or None when all of them were read anew.

        It looks at least once. A server that is down is tried until the deadline, and only then is its error raised.
        """
        faults = 0
        while not self._stopped.is_set():
            started, fault = time.monotonic(), None
            try:
                if self._version is None:
                    self._read()
                    yield None
                if self._can_watch and self._left() > 0:
                    yield from self._follow()
                    if self._version is not None and time.monotonic() >= self.remind_at:
                        yield None
            except Failure as error:
                if not retries.is_passing(error):
                    raise
                fault = error
            if self._left() <= 0:
                if fault:
                    raise fault
                return
            faults = faults + 1 if time.monotonic() - started < _LONGEST_PAUSE else 0
            pause = min(retries.back_off(faults), _LONGEST_PAUSE) if faults else 0
            if faults and not fault and self._version is None:  # A watch that is none leaves only polling.
                pause = min(retries.back_off(faults), self._poll_seconds)
            if not self._can_watch:
                self._version, pause = None, self._poll_seconds
            if isinstance(fault, ApiError) and fault.retry_after is not None:
                pause = max(pause, retries.pause(fault, faults))
            self._stopped.wait(min(pause, self._left()))

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _read(self) -> None:
        selection = self._selection
        if self._can_list:
            try:
                items, self._version = read.list_with_version(self._cluster, selection)
            except ApiError as error:
                if error.status == 404:  # The kind went with its CRD, and its objects with it.
                    items, self._version, self._can_watch = [], "", False
                elif error.status not in _NOT_ALLOWED or not self._names:
                    raise
                else:
                    self._can_list = False
        if not self._can_list:
            found = [read.get(self._cluster, selection.resource, selection.namespace, name) for name in self._names]
            items, self._version, self._can_watch = list(filter(None, found)), "", False
        self.objects = {_key(item): item for item in items}

    def _follow(self) -> Iterator[Key]:
        query = {**self._selection.query, "resourceVersion": self._version}
        try:
            self._watch = self._cluster.client.watch(self._selection.path, query, min(self._left(), _WATCH_SECONDS))
        except ApiError as error:
            self._version = None
            if error.status not in (404, 410, *_NOT_ALLOWED):
                raise
            self._can_watch = error.status not in _NOT_ALLOWED
            return
        alarm, reminder = self._set_alarm(self._watch), self.remind_at
        # Only an event shows that this is a watch. A proxy may answer with anything, and then a read must follow.
        self._version = None
        try:
            for event in self._watch:
                if event.get("type") not in _EVENTS or not dig(
                    event, "object", "metadata"
                ):  # Mostly an expired version.
                    self._version = None
                    self._stopped.wait(min(dig(event, "object", "details", "retryAfterSeconds") or 0, self._left()))
                    return
                self._version = dig(event, "object", "metadata", "resourceVersion")
                if event["type"] != "BOOKMARK":
                    yield self._record(event["type"], event["object"])
                if self.remind_at != reminder:
                    alarm.cancel()
                    alarm, reminder = self._set_alarm(self._watch), self.remind_at
        finally:
            alarm.cancel()

    def _set_alarm(self, watch: Watch) -> threading.Timer:
        seconds = 0 if self._stopped.is_set() else min(self._deadline, self.remind_at) - time.monotonic()
        alarm = threading.Timer(seconds, watch.interrupt)
        alarm.daemon = True
        alarm.start()
        return alarm

    def _record(self, event_type: str, body: Json) -> Key:
        if event_type == "DELETED":
            self.objects.pop(_key(body), None)
        else:
            self.objects[_key(body)] = body
        return _key(body)


def _key(body: Json) -> Key:
    return body["metadata"].get("namespace"), body["metadata"]["name"]
