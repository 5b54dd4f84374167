"""Who holds a lock and who waits for it, and how a Lease stores that. Times are whole seconds of the server's clock."""

from __future__ import annotations

import datetime
import functools
import json
from dataclasses import dataclass, replace

from .._base.data import Json, dig, with_metadata, without
from .._base.errors import Failure
from .._base.wording import some

EXCLUSIVE, SHARED = MODES = ("exclusive", "shared")
ANNOTATION = "kindred.cluster/lock"
FORMAT_VERSION = 1
LONGEST_TTL = 365 * 24 * 3600
_LONGEST_HOLDER = 253
_TIME = "%Y-%m-%dT%H:%M:%SZ"


def time_text(seconds: int) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).strftime(_TIME)


def check_holder(holder: str) -> None:
    if not holder.strip() or len(holder) > _LONGEST_HOLDER or not holder.isprintable():
        raise Failure(f"holder must be one line of 1 to {_LONGEST_HOLDER} characters that tells this run from others.")


def check_seconds(option: str, seconds: int, least: int) -> None:
    if not least <= seconds <= LONGEST_TTL:
        raise Failure(f"{option} must be from {least} to {LONGEST_TTL} seconds, not {seconds}.")


@dataclass(frozen=True)
class Ticket:
    """A hold on the lock, or a place in its queue. It lasts through the second `expires`."""

    holder: str
    mode: str
    expires: int

    def as_json(self) -> Json:
        return {"holder": self.holder, "mode": self.mode, "expires": time_text(self.expires)}

    def __str__(self) -> str:
        return f'"{self.holder}" ({self.mode}, expires {time_text(self.expires)})'


@dataclass(frozen=True)
class Record:
    holders: tuple[Ticket, ...] = ()
    waiting: tuple[Ticket, ...] = ()

    def at(self, now: int) -> Record:
        """Without what has expired."""
        return Record(*(tuple(one for one in part if one.expires >= now) for part in (self.holders, self.waiting)))

    def hold_of(self, holder: str) -> Ticket | None:
        return next((one for one in self.holders if one.holder == holder), None)

    def place_of(self, holder: str) -> Ticket | None:
        return next((one for one in self.waiting if one.holder == holder), None)

    def ahead_of(self, holder: str) -> tuple[Ticket, ...]:
        place = self.place_of(holder)
        return self.waiting[: self.waiting.index(place)] if place else self.waiting

    def admits(self, holder: str, mode: str) -> bool:
        """First come, first served. One who holds the lock goes past the queue, which may be waiting for it."""
        rivals = self.holders if self.hold_of(holder) else self.holders + self.ahead_of(holder)
        return all(one.holder == holder or one.mode == mode == SHARED for one in rivals)

    def granted(self, entry: Ticket) -> Record:
        return Record(_put(self.holders, entry), self.dequeued(entry.holder).waiting)

    def queued(self, entry: Ticket) -> Record:
        return replace(self, waiting=_put(self.waiting, entry))

    def dequeued(self, holder: str) -> Record:
        return replace(self, waiting=tuple(one for one in self.waiting if one.holder != holder))

    def released(self, holder: str) -> Record:
        return replace(self, holders=tuple(one for one in self.holders if one.holder != holder))

    def __str__(self) -> str:
        held = f"held by {some([str(one) for one in self.holders])}" if self.holders else "not held"
        queue = some([f'"{one.holder}" ({one.mode})' for one in self.waiting])
        return f"{held}, and awaited by {queue}" if queue else held


def _put(entries: tuple[Ticket, ...], new: Ticket) -> tuple[Ticket, ...]:
    replaced = tuple(new if one.holder == new.holder else one for one in entries)
    return replaced if new in replaced else (*entries, new)


def record_of(lease: Json | None) -> Record:
    text = dig(lease, "metadata", "annotations", ANNOTATION)
    label = f"Lease {dig(lease, 'metadata', 'namespace')}/{dig(lease, 'metadata', 'name')}"
    if text is None:
        if owner := dig(lease, "spec", "holderIdentity"):
            raise Failure(f'{label} is not a lock: another program uses it, as "{owner}". Choose another name.')
        return Record()
    try:
        stored = json.loads(text)
        if stored["version"] > FORMAT_VERSION:
            raise Failure(
                f"{label} is a lock of format version {stored['version']}, and this release reads only version "
                f"{FORMAT_VERSION}. Upgrade kindred.cluster."
            )
        return Record(tuple(map(_entry, stored["holders"])), tuple(map(_entry, stored["waiting"])))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Failure(
            f"The annotation {ANNOTATION} of {label} is damaged. Make sure that no run uses the lock, and delete the Lease."
        ) from None


def _entry(stored: Json) -> Ticket:
    if stored["mode"] not in MODES or not isinstance(stored["holder"], str):
        raise ValueError(stored)
    return Ticket(stored["holder"], stored["mode"], _seconds(stored["expires"]))


@functools.lru_cache(maxsize=256)  # A waiter reads the same times again with every change of the Lease.
def _seconds(text: str) -> int:
    return int(datetime.datetime.strptime(text, _TIME).replace(tzinfo=datetime.timezone.utc).timestamp())


def stored_in(lease: Json, record: Record, now: int) -> Json:
    """`lease` with `record`. Its spec repeats the holders for `kubectl get leases`, and is never read back."""
    stored = {
        "version": FORMAT_VERSION,
        "holders": [one.as_json() for one in record.holders],
        "waiting": [one.as_json() for one in record.waiting],
    }
    spec = without(lease.get("spec") or {}, "holderIdentity", "renewTime", "leaseDurationSeconds")
    if record.holders:
        spec["holderIdentity"] = some([one.holder for one in record.holders])
        spec["renewTime"] = time_text(now).replace("Z", ".000000Z")
        spec["leaseDurationSeconds"] = max(1, *(one.expires - now for one in record.holders))
    annotations = {**(dig(lease, "metadata", "annotations") or {}), ANNOTATION: json.dumps(stored)}
    return {**with_metadata(lease, annotations=annotations), "spec": spec}
