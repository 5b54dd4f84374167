"""The queue of a lock, and its stored format."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance import locks
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance.locks import Record, Ticket

pytestmark = pytest.mark.once
VERSION_1 = """{
  "version": 1,
  "holders": [{"holder": "upgrade-17", "mode": "shared", "expires": "2030-01-02T03:04:05Z"}],
  "waiting": [{"holder": "patch-4", "mode": "exclusive", "expires": "2030-01-02T03:00:15Z"}]
}"""


def lease(text):
    return {"metadata": {"namespace": "ns", "name": "x", "annotations": {"kindred.cluster/lock": text}}}


def test_version_1_is_read_and_written():
    record = locks.record_of(lease(VERSION_1))
    assert record == Record(
        (Ticket("upgrade-17", "shared", 1893553445),), (Ticket("patch-4", "exclusive", 1893553215),)
    )
    written = locks.stored_in({}, record, 1893553200)
    assert json.loads(written["metadata"]["annotations"]["kindred.cluster/lock"]) == json.loads(VERSION_1)
    assert written["spec"] == {
        "holderIdentity": "upgrade-17",
        "renewTime": "2030-01-02T03:00:00.000000Z",
        "leaseDurationSeconds": 245,
    }


def test_a_later_version_is_refused():
    with pytest.raises(Failure, match=r"format version 2.*Upgrade"):
        locks.record_of(lease('{"version": 2}'))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "null",
        '{"version": "1"}',
        '{"version": 1}',
        VERSION_1.replace("shared", "x"),
        VERSION_1.replace("Z", ""),
    ],
)
def test_a_damaged_record_is_never_taken_for_a_free_lock(text):
    with pytest.raises(Failure, match="Lease ns/x is damaged"):
        locks.record_of(lease(text))


def test_a_hold_lasts_through_its_last_second():
    record = Record((Ticket("a", "exclusive", 10),))
    assert (record.at(10), record.at(11)) == (record, Record())


def test_the_queue_is_served_in_order_and_readers_together():
    queue = {"r1": "shared", "r2": "shared", "w1": "exclusive", "r3": "shared", "w2": "exclusive"}
    record, turns = Record((), tuple(Ticket(name, mode, 1) for name, mode in queue.items())), []
    record = record.queued(Ticket("r1", "shared", 2))  # Renewing a place keeps it.
    while record.waiting:
        turns.append([one.holder for one in record.waiting if record.admits(one.holder, one.mode)])
        for name in turns[-1]:
            record = record.granted(Ticket(name, queue[name], 1)).released(name)
    assert turns == [["r1", "r2"], ["w1"], ["r3"], ["w2"]]
