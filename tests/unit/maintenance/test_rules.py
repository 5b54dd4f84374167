"""Budgets of unavailable nodes, and the drain rules that need a state which a cluster does not stay in."""

from __future__ import annotations

import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance import drain_rules
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance.claims import Budget, Survey, Wish, choose
from ansible_collections.kindred.cluster.plugins.module_utils._maintenance.locks import Record, Ticket

pytestmark = pytest.mark.once
NOW = 100


def survey(names, cordoned=(), sick=(), held=None, expired=None, others=()):
    """A node's zone is the first letter of its name."""
    pool = {
        name: {
            "metadata": {"labels": {"zone": name[0]}},
            "spec": {"unschedulable": name in cordoned},
            "status": {"conditions": [{"type": "Ready", "status": "Unknown" if name in sick else "True"}]},
        }
        for name in names.split()
    }
    claims = {
        f"kindred-claim-{node}": Record((Ticket(holder, "exclusive", expires),))
        for holders, expires in ((held, NOW), (expired, NOW - 1))
        for node, holder in (holders or {}).items()
    }
    return Survey(NOW, claims, pool, frozenset(others))


def chosen(state, budget, *names, count=0, zone=None):
    choice = choose(Wish("me", Budget.parse(budget, zone), names, count), state)
    return choice.kept + choice.new


@pytest.mark.parametrize(
    ("given", "nodes", "limit"),
    [
        (2, 9, 2),
        ("2", 9, 2),
        (0, 9, 0),
        ("0%", 9, 0),
        ("25%", 11, 2),
        ("10%", 3, 1),
        ("29%", 100, 29),
        ("12.5 %", 16, 2),
    ],
)
def test_limits(given, nodes, limit):
    assert Budget.parse(given).limit(nodes) == limit


@pytest.mark.parametrize("given", [-1, 0.5, True, None, "", "101%", "%", "two", [1]])
def test_what_is_no_budget(given):
    with pytest.raises(Failure, match="Give a whole number"):
        Budget.parse(given)


def test_claimed_cordoned_and_unready_nodes_each_count_once():
    state = survey("a1 a2 a3 a4 a5", cordoned=["a1", "a2"], sick=["a3"], held={"a1": "other"})
    assert [chosen(state, budget, count=5) for budget in (3, 4, 9)] == [[], ["a4"], ["a4", "a5"]]


def test_each_zone_has_its_own_budget():
    state = survey("a1 a2 b1 b2 b3 b4 c1", sick=["a1"])
    assert chosen(state, "50%", count=9, zone="zone") == ["b1", "b2", "c1"]
    assert chosen(state, "50%", count=9, zone="unset") == chosen(state, "50%", count=9) == ["a2", "b1"]


def test_nodes_that_are_out_can_be_repaired_but_not_all_at_once():
    state = survey("a1 a2 a3 a4", cordoned=["a1", "a2", "a3"])
    assert chosen(state, 2, "a4", "a1", "a2", "a3") == ["a1", "a2"]


def test_a_count_goes_back_to_the_holders_own_nodes_first():
    state = survey("a1 a2 a3 a4", cordoned=["a2", "a3"], held={"a4": "me"}, expired={"a2": "other", "a3": "me"})
    assert chosen(state, 9, count=3) == ["a4", "a3", "a1"]


def test_a_claimed_node_that_was_deleted_still_counts():
    assert chosen(survey("a1", held={"b1": "other"}), 1, count=1, zone="zone") == []
    assert chosen(survey("a1", held={"b1": "me"}), 1, "b1") == ["b1"]


def test_a_node_outside_the_selection_does_not_count_but_stays_its_holders():
    state = survey("a1", held={"b1": "me"}, others=["b1"])
    assert (chosen(state, 1, "a1"), chosen(state, 1, "b1")) == (["a1"], ["b1"])


def test_random_clusters_get_exactly_the_room_that_is_left():
    names = [f"{zone}{number}" for zone in "abc" for number in range(5)]
    for seed in range(300):
        dice = random.Random(seed)
        cordoned, sick, held = (dice.sample(names, dice.randrange(4)) for _kind in range(3))
        limit, out = dice.randrange(5), {*cordoned, *sick, *held}
        got = chosen(survey(" ".join(names), cordoned, sick, dict.fromkeys(held, "x")), limit, count=99, zone="zone")
        assert not out & set(got)
        for zone in "abc":
            assert sum(name[0] == zone for name in got) == max(0, limit - sum(name[0] == zone for name in out))


def test_a_pod_whose_daemon_set_is_gone_needs_force():
    owner = {"kind": "DaemonSet", "name": "agent", "controller": True}
    pod = {"metadata": {"namespace": "ns", "name": "p", "ownerReferences": [owner]}}
    ignoring, forcing = (
        drain_rules.plan([pod], drain_rules.Permissions(**{allowed: True}), lambda namespace, name: False)
        for allowed in ("ignore_daemonsets", "force")
    )
    assert "DaemonSet was not found (set delete_options.force to override): ns/p" in ignoring.blocks[0]
    assert (forcing.blocks, forcing.going) == ([], [pod])
