"""A bundle's record, which is also what keeps two runs apart.

The hold is on the record and not in a Lease, so that one conditional write takes the turn, proves that no other run
came between the plan and now, and lists the kinds that are about to be written.
"""

from __future__ import annotations

import contextlib
import datetime
import json
import os
import secrets
import threading
import time
from collections.abc import Iterator

from .._base import progress
from .._base.data import Json, dig, with_metadata
from .._base.errors import Failure
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError, Unreachable
from .._discovery.catalog import CORE, Resource
from .._operations.cluster import Cluster, Target
from .._operations.delete import delete
from .._operations.strategies import Request, Strategy
from .._operations.write import write
from .applyset import Bundle, Scope
from .snapshot import Recorded

CONFIG_MAPS = Resource(CORE, "configmaps", "ConfigMap", namespaced=True)
HELD_BY = "kindred.cluster/held-by"
HELD_UNTIL = "kindred.cluster/held-until"
# A key of the record's data. Its value is JSON: the digest of each finished Job's spec, by namespace/name.
_JOBS = "finished-jobs.v1"
# The longest that a killed run blocks the next.
HOLD_SECONDS = 15.0
_POLL_SECONDS = 0.5
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%z"


class _Overtaken(Failure):
    """Another run has written the record."""


class _Swap(Strategy):
    """Write the record only if it is as last `seen`, or `holder` has it."""

    def __init__(self, seen: Json | None, holder: str) -> None:
        self._version = dig(seen, "metadata", "resourceVersion")
        self._holder = holder

    def update(self, body: Json, live: Json) -> Request:
        version = live["metadata"]["resourceVersion"]
        if version != self._version and _holder_of(live) != self._holder:
            raise _Overtaken("")
        return Request("PATCH", with_metadata(body, resourceVersion=version), (MERGE_PATCH,))


def _holder_of(record: Json | None) -> str | None:
    return dig(record, "metadata", "annotations", HELD_BY) or None


def _jobs_of(record: Json | None) -> dict[str, str]:
    try:
        return dict(json.loads(dig(record, "data", _JOBS) or "{}"))
    except (TypeError, ValueError):
        raise Failure(
            f"The key {_JOBS} of the bundle's record is not a JSON mapping. Remove the key; the bundle's Jobs then run again."
        ) from None


class Record:
    """`scope` is as last read or written. `changed`: this run has made or removed the record, or altered what it lists."""

    def __init__(self, cluster: Cluster, bundle: Bundle) -> None:
        self.scope = Scope()
        self.changed = False
        # As last read. What a run puts here is stored with its next write of the record.
        self.jobs: dict[str, str] = {}
        self._cluster = cluster
        self._bundle = bundle
        self._target = Target.of(CONFIG_MAPS, bundle.record(Scope()))
        self._live: Json | None = None
        self._me = f"{os.uname().nodename}/{os.getpid()}/{secrets.token_hex(4)}"
        self._clock_offset = 0.0
        self._held = False
        self._renewed = 0.0
        self._writing = threading.Lock()
        self._stopped = threading.Event()

    @property
    def exists(self) -> bool:
        return self._live is not None

    @property
    def has_unsaved_jobs(self) -> bool:
        return self.jobs != _jobs_of(self._live)

    @property
    def holder(self) -> str | None:
        """The run that last took the record and has not given it back. It may be dead."""
        return _holder_of(self._live)

    @property
    def is_busy(self) -> bool:
        try:
            until = datetime.datetime.strptime(dig(self._live, "metadata", "annotations", HELD_UNTIL), _TIME_FORMAT)
        except (TypeError, ValueError):
            return False
        return bool(self.holder) and time.time() + self._clock_offset < until.timestamp()

    def read(self) -> None:
        try:
            reply = self._cluster.client.request("GET", self._target.path)
        except ApiError as error:
            if error.status != 404:
                raise error.within(f"Cannot read the bundle's record, {self._target.label}") from None
            self._live, self.scope, self.jobs = None, Scope(), {}
            return
        self._live, self.scope = reply.body, self._bundle.read_record(reply.body)
        self.jobs = _jobs_of(reply.body)
        self._set_clock(reply.server_time)

    def _set_clock(self, server_time: datetime.datetime | None) -> None:
        """Runs on different hosts share only the server's clock."""
        self._clock_offset = server_time.timestamp() - time.time() if server_time else 0.0

    def await_turn(self, deadline: float) -> Recorded:
        """Read the record, again and again while another run holds it. Check mode does not wait."""
        self.read()
        if self.is_busy and self._cluster.check_mode:
            self._cluster.warn(f"Another run ({self.holder}) is at work, so the plan may not hold.")
        with progress.waiting(lambda: f"another run ({self.holder}) to finish with the bundle {self._bundle}"):
            while self.is_busy and not self._cluster.check_mode:
                if time.monotonic() >= deadline:
                    raise Failure(
                        f"Another run ({self.holder}) is still at work on the bundle {self._bundle}. "
                        "Run the task again when it has ended, or raise lock_timeout."
                    )
                time.sleep(_POLL_SECONDS)
                with self._cluster.client.outages.outlasted_until(deadline):
                    self.read()
        return Recorded(self.exists, self.scope, dict(self.jobs), self.holder)

    def claim(self, more: Scope) -> bool:
        """Take the record and widen it by `more`. False if another run has written it since it was read."""
        if not self.exists:
            self._set_clock(self._cluster.client.request("GET", "/version").server_time)
        try:
            self._write(self.scope | more, hold=True)
        except _Overtaken:
            return False
        self._held = True
        threading.Thread(target=self._keep_alive, daemon=True).start()
        return True

    def save(self, more: Scope | None = None) -> None:
        """Store `jobs` in a record that this run holds, and add to its scope."""
        more = more or Scope()
        if self._held and (self.scope | more != self.scope or self.has_unsaved_jobs):
            with self._writing, self._still_held():
                self._write(self.scope | more, hold=True)

    def confirm(self) -> None:
        """Call before each write. A run that stalled for so long that another took over must write no more."""
        if self._held and time.time() - self._renewed > HOLD_SECONDS / 2:
            with self._still_held():
                self._renew(if_older=HOLD_SECONDS / 2)

    @contextlib.contextmanager
    def _still_held(self) -> Iterator[None]:
        try:
            yield
        except _Overtaken:
            raise Failure(
                f"This run lost its hold on the bundle {self._bundle}: another run took over, or the record was "
                "deleted. Run the task again."
            ) from None

    def rehearse(self, scope: Scope | None) -> None:
        """Note in `changed` whether `close` would change it."""
        self.changed = self.exists if scope is None else scope != self.scope or self.has_unsaved_jobs

    def close(self, scope: Scope | None) -> None:
        """Give the record back, saying that all of the bundle is within `scope`. None removes it."""
        self.confirm()
        self._stopped.set()
        if scope is not None:
            self._release(scope)
            return
        with self._writing:
            self.changed |= delete(self._cluster, self._target, self._live, dry_run=False).changed
            self._held = False

    def _release(self, scope: Scope) -> None:
        with self._writing:
            if self._held:
                self._held = False
                self.changed |= scope != self.scope
                # Also what a release whose reply was lost looks like.
                with contextlib.suppress(_Overtaken):
                    self._write(scope, hold=False)

    def abandon(self, cause: BaseException) -> None:
        """Give the record back as it stands, if the server can be expected to answer. Else the hold runs out."""
        self._stopped.set()
        if not isinstance(cause, Unreachable):
            with contextlib.suppress(Failure):
                self._release(self.scope)

    def _keep_alive(self) -> None:
        while not self._stopped.wait(HOLD_SECONDS / 5):
            with contextlib.suppress(Failure):  # `confirm` tries again, and reports.
                self._renew(if_older=0)

    def _renew(self, if_older: float) -> None:
        with self._writing:
            if not self._stopped.is_set() and time.time() - self._renewed >= if_older:
                self._write(self.scope, hold=True)

    def _write(self, scope: Scope, hold: bool) -> None:
        # The wall clock, since the monotonic one stands still while a laptop sleeps.
        started = time.time()
        until = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started + self._clock_offset + HOLD_SECONDS))
        body = self._bundle.record(scope)
        marks = {HELD_BY: self._me, HELD_UNTIL: until}
        body["metadata"]["annotations"].update(marks if hold else dict.fromkeys(marks))
        if self.has_unsaved_jobs:
            body["data"] = {_JOBS: json.dumps(self.jobs, sort_keys=True) if self.jobs else None}
        is_news = not self.exists or scope != self.scope or self.has_unsaved_jobs
        try:
            after = write(
                self._cluster,
                Target.of(CONFIG_MAPS, body),
                self._live,
                _Swap(self._live, self._me),
                dry_run=False,
                may_create=not self.exists,
            ).after
        except Failure as error:
            raise (error if is_news else error.settled()) from None
        if after is None:
            raise _Overtaken("")
        self._live, self.scope, self._renewed = after, scope, started
        self.changed |= is_news
