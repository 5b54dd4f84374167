"""k8s_lock on the real API server: its rules, its clock, and faults on the way."""

from __future__ import annotations

import email.utils
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import fault_proxy as faults
from tests.support.cluster.maintenance import (
    FAR,
    PAST,
    admin,
    entry,
    grant,
    leases,
    locker,
    plant,
    random_faults,
    stored,
)
from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import run_playbook, task
from tests.support.harness.programs import eventually


@pytest.fixture
def lock(cluster, namespace):
    return locker(admin(cluster), namespace)


@pytest.fixture
def proxied(proxy, namespace, no_pauses):
    return locker(proxy.options, namespace)


def test_life_of_a_lock_in_a_playbook(play, cluster, namespace, adapter):
    def step(name, holder, check_mode=False, **options):
        arguments = {"name": "lock", "namespace": namespace, "holder": holder, "wait_timeout": 0, **options}
        return task(name, "k8s_lock", arguments, check_mode=check_mode)

    steps = [
        step("predicted", "b", check_mode=True),
        step("taken", "a"),
        step("renewed", "a", ttl=5000),
        step("refused", "b"),
        step("not_yours", "b", state="released"),
        step("released", "a", state="released"),
    ]
    run = play(steps, "--diff", adapter=adapter)
    assert run.changed == ["predicted", "taken", "released"]
    assert run.ok("taken")["diff"]["after"] == {"holders": {"a": "exclusive"}}
    assert (run["taken"]["renewed"], run.ok("renewed")["renewed"]) == (False, True)
    assert run["renewed"]["expires"] > run["taken"]["expires"]
    assert f'held by "a" (exclusive, expires {run["renewed"]["expires"]})' in run.error("refused")
    assert run["refused"]["holders"] == run["renewed"]["holders"]
    assert "set force" in run.error("not_yours")
    assert stored(cluster, namespace, "lock") == []


@pytest.mark.once
def test_examples_run(cluster, tmp_path):
    plays = [{"hosts": "localhost", "tasks": examples("k8s_lock")}, *documented("docs/locks.md")]
    run = run_playbook(
        tmp_path, [{**one, "gather_facts": False} for one in plays], env={"KUBECONFIG": cluster.kubeconfig}
    )
    assert run.returncode == 0, run.output
    assert run.changed == ["Keep other runs away from the ingress", "Release it", "Take the lock", "Release the lock"]


@pytest.mark.once
class TestRules:
    def test_readers_share_and_keep_a_writer_out(self, lock, cluster, namespace):
        assert lock("a", mode="shared")["changed"] and lock("b", mode="shared")["changed"]
        assert re.search(r'"a" \(shared, expires .*"b" \(shared, expires', lock("w")["msg"])
        assert "release the lock first" in lock("a", wait_timeout=600)["msg"]
        assert lock("b", state="released")["changed"]
        again = lock("b", state="released")
        assert not again["failed"] and not again["changed"] and "had no share" in again["warnings"][0]
        assert lock("a")["changed"] and lock("b", mode="shared")["failed"]
        assert lock("a", mode="shared")["changed"] and lock("b", mode="shared")["changed"]
        assert lock("c", state="released", force=True, check_mode=True)["changed"]
        assert stored(cluster, namespace, "lock") == ["a", "b"]
        assert lock("c", state="released", force=True)["holders"] == []
        assert stored(cluster, namespace, "lock") == []

    def test_new_readers_wait_behind_a_writer(self, lock, cluster, namespace):
        lock("reader", mode="shared")
        with ThreadPoolExecutor() as pool:
            writer = pool.submit(lock, "writer", wait_timeout=60)
            eventually(lambda: stored(cluster, namespace, "lock", "waiting"), "the writer's place")
            late, renewal = lock("late", mode="shared"), lock("reader", mode="shared")
            lock("reader", state="released")
        assert late["failed"] and 'awaited by "writer"' in late["msg"]
        assert renewal["renewed"] and writer.result()["changed"]
        assert stored(cluster, namespace, "lock") == ["writer"]

    def test_a_waiter_that_gives_up_leaves_the_queue(self, lock, cluster, namespace):
        lock("a")
        refused = lock("b", wait_timeout=1)
        assert refused["failed"] and not refused["changed"]
        assert stored(cluster, namespace, "lock", "waiting") == []

    def test_get_and_update_on_one_lease_are_rights_enough(self, lock, cluster, namespace):
        grant(cluster, namespace, {"coordination.k8s.io/leases": ["get", "update"]}, resourceNames=["lock"])
        lock("a", ttl=1)
        assert lock("b", wait_timeout=60, api_key=cluster.tokens["limited"])["holders"][0]["holder"] == "b"

    def test_dead_holders_and_waiters_block_nobody(self, lock, cluster, namespace):
        plant(cluster, namespace, "lock", [entry("a", PAST)], [entry("dead", PAST)])
        result = lock("a")
        assert result["changed"] and not result["renewed"]

    def test_check_mode_and_idle_releases_write_nothing(self, proxied, proxy, cluster, namespace):
        plant(cluster, namespace, "held", [entry("a")])
        assert proxied("b", check_mode=True)["changed"]
        assert FAR in proxied("b", name="held", wait_timeout=600, check_mode=True)["msg"]
        assert not proxied("b", state="released")["changed"]
        assert not [seen for seen in proxy.seen if seen.is_write]

    def test_only_an_unused_lease_is_adopted(self, lock, cluster, namespace):
        cluster.request("POST", leases(namespace), {"metadata": {"name": "lock", "annotations": {"team": "x"}}})
        leader = {"metadata": {"name": "leader"}, "spec": {"holderIdentity": "scheduler-1"}}
        leader = cluster.request("POST", leases(namespace), leader)
        assert lock("a")["changed"]
        adopted = cluster.get(f"{leases(namespace)}/lock")
        assert (adopted["metadata"]["annotations"]["team"], adopted["spec"]["holderIdentity"]) == ("x", "a")
        for options in ({}, {"state": "released", "force": True}):
            assert "is not a lock" in lock("a", name="leader", **options)["msg"]
        assert cluster.get(f"{leases(namespace)}/leader") == leader

    def test_bad_input(self, lock):
        cases = [
            ({"holder": " "}, "holder must be"),
            ({"ttl": 0}, "ttl must be from 1"),
            ({"ttl": 10**12}, "ttl must be from 1"),
            ({"wait_timeout": -1}, "wait_timeout must be from 0"),
            ({"force": True}, "force goes only with"),
            ({"name": "../x"}, "cannot be a name"),
            ({"name": "Not A Name"}, "RFC 1123"),
            ({"namespace": ""}, "namespace is empty"),
            ({"namespace": "missing"}, 'namespaces "missing" not found'),
        ]
        for options, words in cases:
            result = lock(**{"holder": "a", **options})
            assert result["failed"] and not result["changed"] and words in result["msg"], result


def dated(offset):
    """Pass the request on, and move the server's clock by `offset()` seconds; None drops the header."""

    def fault(proxy, request):
        response, shift = proxy.forward(request), offset()
        date = {} if shift is None else {"Date": email.utils.formatdate(time.time() + shift, usegmt=True)}
        request.reply(response.status, response.read(), {"Content-Type": response.headers["Content-Type"], **date})

    return fault


@pytest.mark.once
class TestClock:
    def test_expiry_follows_the_server(self, proxied, proxy):
        proxy.rule = lambda seen: dated(lambda: -7200)
        assert proxied("a", ttl=600)["changed"]
        assert proxied("b")["failed"], "by the host's clock the hold expired long ago"
        proxy.rule = lambda seen: dated(lambda: 7200)
        assert proxied("b", ttl=600)["changed"]
        proxy.rule = lambda seen: dated(lambda: 7900)
        assert proxied("c")["changed"], "by the host's clock the hold has two hours left"

    def test_no_date_no_lock(self, proxied, proxy):
        proxy.rule = lambda seen: dated(lambda: None)
        assert "no usable Date header" in proxied("a")["msg"]

    def test_a_grant_that_expired_on_the_way_is_no_success(self, proxied, proxy):
        proxy.rule = lambda seen: dated(lambda: 100 * len(proxy.seen))
        assert "ran out before the server's answer came" in proxied("a", ttl=10)["msg"]


@pytest.mark.once
class TestFaults:
    @pytest.mark.parametrize("exists", [False, True])
    def test_a_rival_between_read_and_write_keeps_the_lock(self, proxied, proxy, lock, cluster, namespace, exists):
        def rival_first(proxy, request):
            lock("rival")
            faults.pass_on(proxy, request)

        if exists:
            plant(cluster, namespace, "lock")
        proxy.rule = faults.first(1, lambda seen: seen.is_write, rival_first)
        assert 'held by "rival"' in proxied("a")["msg"]
        assert stored(cluster, namespace, "lock") == ["rival"]

    @pytest.mark.parametrize("force", [False, True])
    def test_a_release_whose_reply_is_lost_spares_the_next_holder(
        self, proxied, proxy, lock, cluster, namespace, force
    ):
        def next_holder(proxy, request):
            lock("next")
            faults.reset(proxy, request)

        lock("a")
        proxy.rule = faults.first(1, lambda seen: seen.is_write, faults.after_the_server(next_holder))
        result = proxied("a", state="released", force=force)
        assert result["changed"] and not result["failed"]
        assert stored(cluster, namespace, "lock") == ["next"]

    def test_many_conflicts_do_not_end_the_wait_early(self, proxied, proxy, monkeypatch):
        monkeypatch.setattr(random, "uniform", lambda low, high: 0)
        proxy.rule = faults.first(65, lambda seen: seen.is_write, faults.answer(409))
        assert proxied("a", wait_timeout=300)["changed"]

    def test_lasting_faults_end_in_one_message(self, proxied, proxy, monkeypatch):
        monkeypatch.setattr(random, "uniform", lambda low, high: 0)
        cases = [
            (faults.answer(409), "times in a row", False),
            (faults.answer(403), "injected 403", False),
            (faults.answer(500), "may or may not", True),
            (faults.hang, "did not answer within", True),
        ]
        for fault, words, changed in cases:
            proxy.rule = lambda seen, fault=fault: fault if seen.is_write else None
            result = proxied("a", request_timeout=2)
            assert result["failed"] and words in result["msg"] and result["changed"] == changed, result

    def test_random_schedules_end_right_or_fail_honestly(self, proxied, proxy, cluster, namespace):
        successes = 0
        for seed in range(40):
            name = f"lock-{seed}"
            proxy.rule = random_faults(seed)
            for state, wanted in (("acquired", ["a"]), ("released", [])):
                before = stored(cluster, namespace, name)
                result = proxied("a", name=name, state=state)
                after = stored(cluster, namespace, name)
                if result["failed"]:
                    assert result["changed"] or before == after, (seed, json.dumps(result))
                else:
                    assert (after, result["changed"]) == (wanted, before != after), (seed, json.dumps(result))
                    successes += 1
        assert successes > 60
