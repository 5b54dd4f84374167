"""Bundles that are killed, that run at once, and whose server misbehaves."""

from __future__ import annotations

import itertools
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._bundle import record
from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from ansible_collections.kindred.cluster.plugins.module_utils._objects.manifests import as_stored
from tests.support.cluster import bundles
from tests.support.cluster.bundles import HELD_BY, HELD_UNTIL, KINDS, Driver, actions
from tests.support.cluster.fault_proxy import FaultProxy, after_the_server, answer, cut_off, first, hang, pass_on, reset
from tests.support.cluster.manifests import CRDS, config_map, crd, manifest, secret, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
RECORD = "kindred-bundle-app"
FAULTS = [
    answer(429, Retry_After="0"),
    answer(503, Retry_After="0"),
    answer(500),
    answer(502, b"<html>Bad gateway</html>", Content_Type="text/html"),
    reset,
    cut_off,
    after_the_server(reset),
    after_the_server(answer(504)),
]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries, "back_off", lambda tries: 0.002)


def fresh(plane, proxy):
    name = bundles.unique()
    plane.request("POST", "/api/v1/namespaces", bundles.namespace_named(name))
    return Driver(plane, name, connection=proxy.options)


def contents(bundle):
    """The ConfigMaps and Secrets of the namespace with their data, and the kinds on the record."""
    found = {
        item["metadata"]["name"]: item.get("data") or item["metadata"].get("annotations", {}).get(KINDS)
        for plural in ("configmaps", "secrets")
        for item in bundle.get("", plural)["items"]
    }
    found.pop("kube-root-ca.crt", None)
    return found


def was_killed(bundle, proxy, writes_allowed, *arguments, **options):
    """Run until so many writes are stored, and let nothing through after that.

    Reads change nothing, so a kill at any request leaves one of the states that this does.
    """
    stored = []

    def rule(seen):
        if len(stored) == writes_allowed:
            return answer(401)
        stored.extend([seen] if seen.is_write else [])
        return None

    proxy.rule = rule
    result = bundle.run(*arguments, **options)
    proxy.rule = lambda seen: None
    bundle.let_the_hold_run_out()
    assert not result["failed"] or "401" in result["msg"], result["msg"]
    return result["failed"]


@pytest.mark.parametrize("then", ["again", "absent"])
def test_a_first_install_killed_at_any_point(cluster, proxy, then):
    for point in itertools.count(1):
        name = bundles.unique()
        bundle, group = Driver(cluster, name, connection=proxy.options), f"{name}.example.com"
        widget = manifest(f"{group}/v1", "Widget", "one")
        definition = [widget, config_map("a"), crd(group, "Widget"), bundles.namespace_named(name)]
        killed = was_killed(bundle, proxy, point, definition)
        if then == "again":
            bundle.ok(definition)
            assert bundle.get("a") and bundle.get("one", "widgets", f"{group}/v1") and HELD_BY not in bundle.record
        bundle.ok(wait=False)
        assert not bundle.record and not bundle.get("a")
        for path in (f"/api/v1/namespaces/{name}", f"{CRDS}/widgets.{group}"):
            left = cluster.get(path)
            assert left is None or "deletionTimestamp" in left["metadata"], (point, path)
        if not killed:
            break
    assert point >= 6


@pytest.mark.parametrize("then", ["again", "back", "absent"])
def test_an_upgrade_killed_at_any_point(bare_plane, then):
    def frozen(value):
        return {**config_map("frozen", {"key": value}), "immutable": True}

    old, new = [frozen("1"), config_map("old")], [frozen("2"), secret("new", key="a"), config_map("found")]
    with FaultProxy(bare_plane) as proxy:
        for point in itertools.count(1):
            bundle = fresh(bare_plane, proxy)
            bundle.ok(old)
            found = config_map("found", {"key": "value", "goes": "1"})
            bare_plane.request("POST", bundle.path("") + "?fieldManager=kubectl-client-side-apply", found)
            killed = was_killed(bundle, proxy, point, new, recreate=True, concurrency=1)

            bundle.ok({"again": new, "back": old, "absent": None}[then], recreate=True)

            left = contents(bundle)
            if then != "again":  # Until it is adopted it is not the bundle's to delete.
                assert left.pop("found", found["data"]) == found["data"]
            expected = {
                "again": {"frozen": {"key": "2"}, "new": {"key": "YQ=="}, "found": {"key": "value"}},
                "back": {"frozen": {"key": "1"}, "old": {"key": "value"}},
                "absent": {},
            }
            assert left.pop(RECORD, None) == {"again": "ConfigMap,Secret", "back": "ConfigMap", "absent": None}[then]
            assert left == expected[then], point
            if not killed:
                break
    assert point >= 8


def random_release(dice):
    """Settings in random waves, and a Deployment that uses some of them."""
    value = dice.choice("123")
    frozen = {**config_map("frozen", {"key": value}), "immutable": True}
    settings = dice.sample(
        [frozen, config_map("a", {"key": value, value: "x"}), secret("login", key=value)], dice.randint(1, 3)
    )
    web = bundles.using(workload("Deployment", "web", replicas=0, minReadySeconds=int(value)), secret="login")
    return [bundles.in_wave(one, dice.choice([-1, 0, 1])) if dice.random() < 0.6 else one for one in [*settings, web]]


def test_seeded_atomic_releases_that_fail_and_are_killed_at_any_step(cluster, proxy):
    def state():
        web = bundle.get("web", "deployments", "apps/v1")["spec"]
        login = (bundle.get("login", "secrets") or {}).get("metadata", {})
        revisions = [
            one.get("annotations", {}).get("kindred.cluster/config-revision")
            for one in (web["template"]["metadata"], login)
        ]
        return (
            {name: data for name, data in contents(bundle).items() if name != RECORD},
            web["minReadySeconds"],
            *revisions,
        )

    def stored(definition):
        data = {one["metadata"]["name"]: as_stored(one).get("data") for one in definition[:-1]}
        return data, definition[-1]["spec"]["minReadySeconds"]

    options, outcomes = (
        {"atomic": True, "restart_on_change": True, "recreate": True, "wait": False, "concurrency": 1},
        set(),
    )
    bundle, dice = fresh(cluster, proxy), random.Random(29)
    bundle.ok(
        [*random_release(dice), bundles.claim("data")],
        wait_for=[{"kind": "pvc", "wait_fields": [{"path": "spec"}]}],
        **options,
    )
    claim = bundle.get("data", "persistentvolumeclaims")["metadata"]["uid"]
    for step in range(int(os.environ.get("BUNDLE_SEEDS", "5")) * 6):
        before, wanted, allowed, seen_writes = state(), random_release(dice), dice.randrange(1, 14), []
        # The last wave's write is refused, and the run is cut off after so many writes, on its way there or back.
        proxy.rule = lambda seen, allowed=allowed, seen_writes=seen_writes: (
            answer(401)
            if len(seen_writes) >= allowed
            else answer(403)
            if seen.is_write and seen.path.endswith("/last")
            else seen_writes.append(seen)
            if seen.is_write
            else None
        )
        failed = bundle.fails([*wanted, bundles.in_wave(config_map("last"), 5)], **options)
        proxy.rule = lambda seen: None
        bundle.let_the_hold_run_out()
        outcomes.add("killed" if "401" in failed["msg"] else "put back")
        assert "401" in failed["msg"] or state() == before, (step, failed["msg"])

        wanted = dice.choice([wanted, random_release(dice)])
        bundle.ok(wanted, **options)

        after = state()
        assert after[:2] == stored(wanted) and not bundle.ok(wanted, **options)["changed"], step
        assert (after[2] == before[2]) == (after[3] == before[3]), (
            f"{step}: it rolls if and only if its Secret has a new revision"
        )
        assert after[0].get("login") == before[0].get("login") or after[3] != before[3], step
    assert bundle.get("data", "persistentvolumeclaims")["metadata"]["uid"] == claim and outcomes == {
        "killed",
        "put back",
    }


def test_a_removal_killed_at_any_point(bundle, proxy):
    for point in itertools.count(1):
        bundle.ok([config_map("a"), secret("b", key="a"), workload("Deployment", "web", replicas=0)], wait=False)
        killed = was_killed(bundle, proxy, point)
        assert bundle.ok()["changed"] == killed
        assert not contents(bundle) and not bundle.get("web", "deployments", "apps/v1")
        if not killed:
            break
    assert point == 5


def test_a_dead_runs_hold_runs_out_by_itself(bundle, proxy, monkeypatch):
    monkeypatch.setattr(record, "HOLD_SECONDS", 2)
    proxy.rule = lambda seen: answer(401) if sum(one.is_write for one in proxy.seen) > 1 else None
    bundle.fails([config_map("a")])
    proxy.rule = lambda seen: None
    assert HELD_BY in bundle.record

    assert actions(bundle.ok([config_map("a")], lock_timeout=60)) == {"ConfigMap/a": "created"}


class Gate:
    """A fault that holds a request back until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, *arguments):
        self.reached.set()
        self.opened.wait(120)
        pass_on(*arguments)


def writing(name):
    return lambda seen: seen.is_write and seen.path.endswith(f"/{name}")


def test_a_second_run_waits_for_the_first(bundle, cluster, proxy):
    gate, second = Gate(), Driver(cluster, bundle.namespace)
    proxy.rule = first(1, writing("b"), gate)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(bundle.ok, [config_map("a"), config_map("b")], concurrency=1, request_timeout=200)
        assert gate.reached.wait(60)
        until = bundle.record[HELD_UNTIL]
        programs.eventually(lambda: bundle.record[HELD_UNTIL] > until, "the hold to be renewed")
        for definition in ([secret("c", key="a")], None):
            assert "is still at work on the bundle" in second.fails(definition, lock_timeout=0)["msg"]
        assert "the plan may not hold" in second.ok([config_map("a")], check=True)["warnings"][0]
        patient = pool.submit(second.ok, [secret("c", key="a")])
        assert set(contents(bundle)) == {"a", RECORD}
        gate.opened.set()

    assert set(actions(slow.result()).values()) == {"created"}
    assert actions(patient.result()) == {"Secret/c": "created", "ConfigMap/a": "deleted", "ConfigMap/b": "deleted"}


@pytest.mark.parametrize("installed", [False, True])
def test_a_plan_that_another_run_overtakes_is_made_again(bundle, cluster, proxy, installed):
    def get_in_first(*arguments):
        Driver(cluster, bundle.namespace).ok([config_map("a", {"key": "theirs"}), secret("b", key="a")])
        pass_on(*arguments)

    if installed:
        bundle.ok([config_map("a")])
    proxy.rule = first(1, lambda seen: seen.is_write, get_in_first)

    result = bundle.ok([config_map("a"), config_map("c")])

    assert actions(result) == {"ConfigMap/a": "updated", "ConfigMap/c": "created", "Secret/b": "deleted"}


def test_a_run_that_stalled_does_not_prune_its_successors_objects(bundle, cluster, proxy, monkeypatch):
    bundle.ok([config_map("a"), config_map("b")])
    monkeypatch.setattr(record, "HOLD_SECONDS", 6)
    gate = Gate()
    # The first request of the look that comes just before the prune.
    hold_back = first(1, lambda seen: seen.path == "/api/v1" and bundle.get("c"), gate)
    proxy.rule = lambda seen: answer(403) if gate.reached.is_set() and not gate.opened.is_set() else hold_back(seen)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(bundle.fails, [config_map("a"), config_map("c")], request_timeout=200)
        assert gate.reached.wait(60)
        Driver(cluster, bundle.namespace).ok([config_map("b"), config_map("d")])
        gate.opened.set()

    assert "lost its hold" in stalled.result()["msg"]
    assert set(contents(bundle)) == {"b", "d", RECORD}


def test_runs_that_start_together_end_as_one_of_them_would_alone(cluster):
    name = bundles.unique()
    sets = [[bundles.namespace_named(name), *(config_map(f"{run}{n}") for n in range(4))] for run in "abc"]
    bundle = Driver(cluster, name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(bundle.ok, sets))

    assert set(contents(bundle)) - {RECORD} in [{f"{run}{n}" for n in range(4)} for run in "abc"]


def test_a_server_that_hangs_ends_in_one_plain_message(bundle, proxy):
    bundle.ok([config_map("old")])
    proxy.rule = lambda seen: hang if writing("new")(seen) else None

    result = bundle.fails([config_map("new")], request_timeout=6)

    assert "did not answer within 6 s" in result["msg"] and "may or may not" in result["msg"]
    assert actions(result) == {"ConfigMap/new": "failed", "ConfigMap/old": "skipped"} and result["changed"]


def test_a_login_page_is_not_an_empty_bundle(bundle, proxy):
    bundle.ok([config_map("a")])
    for matches in (lambda seen: seen.path == bundle.record_path, lambda seen: "labelSelector" in seen.query):
        proxy.rule = first(1, matches, answer(200, b"<html>Sign in</html>", Content_Type="text/html"))
        assert "HTML page" in bundle.fails()["msg"]
    assert set(contents(bundle)) == {"a", RECORD}


def test_a_wait_outlasts_broken_watches(bundle, cluster, proxy):
    faults = iter([answer(410), reset, cut_off])
    proxy.rule = lambda seen: next(faults, None) if seen.is_watch else None
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bundle.ok, [bundles.claim("data")])
        programs.eventually(lambda: sum(seen.is_watch for seen in proxy.seen) > 3, "a fourth watch")
        assert not waiting.done()
        # The volume controller would put a claim that has no volume back to Pending.
        volume = {**bundles.claim("data")["spec"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/none"}}
        volume["claimRef"] = {"namespace": bundle.namespace, "name": "data"}
        del volume["resources"]
        cluster.request(
            "POST", "/api/v1/persistentvolumes", manifest("v1", "PersistentVolume", bundle.namespace, spec=volume)
        )

    assert actions(waiting.result()) == {"PersistentVolumeClaim/data": "created"}


def random_schedule(generator):
    """Passing faults at some rate, and in one schedule of three a fault that sets in and lasts."""
    rate, count = generator.choice([0.1, 0.25, 0.4]), itertools.count()
    lasting, onset = generator.choice(FAULTS), generator.randrange(16) if generator.random() < 1 / 3 else 10**6

    def rule(seen):
        if next(count) >= onset:
            return lasting
        choices = FAULTS + [answer(409)] * (seen.method == "PATCH")
        return generator.choice(choices) if generator.random() < rate else None

    return rule


def test_200_random_fault_schedules(bare_plane):
    outcomes = []
    with FaultProxy(bare_plane) as proxy:
        bundle = fresh(bare_plane, proxy)
        for seed in range(200):
            generator = random.Random(seed)
            wanted = {
                name: {generator.choice("xy"): "YQ=="} for name in generator.sample("abS", generator.randrange(4))
            }
            definition = [
                manifest("v1", "Secret" if n == "S" else "ConfigMap", n.lower(), data=d) for n, d in wanted.items()
            ]
            before, proxy.rule = contents(bundle), random_schedule(generator)

            result = bundle.run(definition or None, concurrency=generator.choice([1, 4]), lock_timeout=0)

            bundle.let_the_hold_run_out()
            after = contents(bundle)
            check_honesty(result, before, after, f"seed {seed}: {result}")
            if not result["failed"]:
                kinds = ",".join(sorted({one["kind"] for one in definition}))
                assert after == {n.lower(): d for n, d in wanted.items()} | ({RECORD: kinds} if kinds else {}), seed
            outcomes.append(result["failed"])
    assert 20 < sum(outcomes) < 100


def check_honesty(result, before, after, context):
    in_doubt = "may or may not" in result.get("msg", "")
    assert result["changed"] == (before != after) or (in_doubt and result["changed"]), context
    for name in after.keys() - {RECORD}:
        assert ("Secret" if name == "s" else "ConfigMap") in after.get(RECORD, ""), f"an orphan, {context}"
    reported = {one["name"]: one["action"] for one in result["objects"]}
    for name in (before.keys() | after.keys() | reported.keys()) - {RECORD}:
        old, new = before.get(name), after.get(name)
        truth = "unchanged" if old == new else "created" if not old else "updated" if new else "deleted"
        excused = ["failed"] * (in_doubt or old == new) + ["skipped", None] * (old == new) if result["failed"] else []
        assert reported.get(name) in [truth, *excused], context
