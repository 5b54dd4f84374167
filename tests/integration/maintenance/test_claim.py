"""k8s_node_claim on the real API server. The arithmetic of budgets is in the unit tests."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_node_claim
from tests.support.cluster import fault_proxy as faults
from tests.support.cluster.maintenance import PAST, admin, entry, leases, locker, plant, random_faults, stored
from tests.support.harness import direct
from tests.support.harness.examples import examples
from tests.support.harness.playbook import task
from tests.support.harness.programs import eventually
from tests.support.stand_ins.stand_in_node import node_manifest

ALLOCATION = "kindred-node-allocation"


@pytest.fixture
def claim(proxy, fleet, no_pauses):
    def call(holder, check_mode=False, **options):
        scope = {"namespace": fleet.namespace} if options.get("state") else fleet.claim_options
        return direct.call(k8s_node_claim.MODULE, {**proxy.options, **scope, "holder": holder, **options}, check_mode)

    return call


@pytest.fixture
def lock(cluster, namespace):
    return locker(admin(cluster), namespace)


def test_life_of_a_claim_in_a_playbook(play, fleet, adapter):
    nodes = fleet.add(4)
    wish = {**fleet.claim_options, "max_unavailable": "50%", "count": 3}
    steps = [
        task("predicted", "k8s_node_claim", {**wish, "holder": "b"}, check_mode=True),
        task("taken", "k8s_node_claim", {**wish, "holder": "a"}),
        task("renewed", "k8s_node_claim", {**wish, "holder": "a", "count": 2, "ttl": 9000}),
        task("spent", "k8s_node_claim", {**wish, "holder": "b"}),
        task("released", "k8s_node_claim", {"namespace": fleet.namespace, "holder": "a", "state": "released"}),
    ]
    run = play(steps, "--diff", adapter=adapter)
    assert run.changed == ["predicted", "taken", "released"]
    assert [run.ok(name)["nodes"] for name in ("predicted", "taken", "renewed", "released")] == [nodes[:2]] * 4
    assert [run.ok(name)["status"] for name in ("taken", "renewed", "spent")] == ["partial", "claimed", "none_free"]
    assert run["renewed"]["expires"] > run["taken"]["expires"]
    assert run["taken"]["diff"]["after"] == {"nodes": nodes[:2]}
    assert run["spent"]["nodes"] == [] and list(run["spent"]["unavailable"]) == nodes[:2]
    assert run["spent"]["msg"].startswith("None free now. max_unavailable allows 2 of 4 nodes.")
    assert not any(map(fleet.claimants, nodes))


@pytest.mark.once
class TestClaims:
    def test_examples_run(self, play, fleet):
        (linux,) = fleet.add(1, **{"kubernetes.io/os": "linux"})
        run = play(examples("k8s_node_claim"))
        assert run.returncode == 0, run.output
        assert [record["result"]["nodes"] for record in run.records[1:]] == [[linux], [linux], ["node-1"], ["node-1"]]

    def test_an_expired_claim_counts_while_its_node_is_cordoned(self, claim, fleet, cluster):
        first, second = fleet.add(2)
        plant(cluster, fleet.namespace, f"kindred-claim-{first}", [entry("dead", PAST)])
        fleet.cordon(first)
        assert 'cordoned, the claim of "dead" has expired' in claim("b", count=1)["msg"]
        assert claim("b", nodes=[second])["status"] == "none_free"
        fleet.cordon(first, False)
        assert claim("b", nodes=[second])["nodes"] == [second]
        assert fleet.claimants(first) == []

    def test_a_shared_allocation_lock_stops_new_claims_but_not_old_ones(self, claim, lock, fleet):
        first, second = fleet.add(2)
        claim("a", nodes=[first])
        lock("rollout", name=ALLOCATION, mode="shared")
        blocked = claim("b", nodes=[second], max_unavailable=2, lock_timeout=0)
        assert blocked["status"] == "none_free" and 'held by "rollout" (shared' in blocked["msg"]
        assert claim("a", nodes=[first], lock_timeout=0)["status"] == "claimed"
        assert "Release it first" in claim("rollout", nodes=[second], max_unavailable=2)["msg"]
        assert claim("a", state="released")["nodes"] == [first]

    def test_it_waits_for_a_node_to_come_free(self, claim, fleet, proxy):
        first, second = fleet.add(2)
        fleet.set_ready(first, "Unknown")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(claim, "a", nodes=[second], wait_timeout=60)
            eventually(lambda: sum(seen.path == "/api/v1/nodes" for seen in proxy.seen) > 1, "a second look")
            assert fleet.claimants(second) == []
            fleet.set_ready(first, "True")
        assert waiting.result()["nodes"] == [second]

    def test_only_force_releases_the_claim_of_another(self, claim, fleet):
        first, second = fleet.add(2)
        claim("a", nodes=[first])
        claim("b", nodes=[second], max_unavailable=2)
        refused = claim("a", state="released", nodes=[first, second])
        assert refused["failed"] and not refused["changed"] and 'held by "b"' in refused["msg"]
        assert not claim("a", state="released", nodes=[])["changed"]
        assert claim("a", state="released", check_mode=True)["nodes"] == [first]
        assert (fleet.claimants(first), fleet.claimants(second)) == (["a"], ["b"])
        assert claim("a", state="released", nodes=[second], force=True)["nodes"] == [second]
        assert (fleet.claimants(first), fleet.claimants(second)) == (["a"], [])

    def test_the_longest_node_name(self, claim, fleet, cluster):
        name = fleet.namespace.ljust(253, "x")
        body = node_manifest(name, {"fleet": fleet.namespace, "kubernetes.io/hostname": "long"})
        cluster.request("POST", "/api/v1/nodes", body)
        try:
            assert claim("h" * 253, count=1)["nodes"] == claim("h" * 253, state="released")["nodes"] == [name]
        finally:
            cluster.request("DELETE", f"/api/v1/nodes/{name}")

    def test_bad_input_and_check_mode_write_nothing(self, claim, fleet, proxy):
        fleet.add(1)
        cases = [
            ({}, "Say what to claim"),
            ({"count": 0}, "Say what to claim"),
            ({"nodes": [""]}, "empty name"),
            ({"nodes": ["nosuch"]}, "Node nosuch not found"),
            ({"nodes": ["node-1"]}, "do not match node-1"),
            ({"count": 1, "label_selectors": ["no=such"]}, "No node matches"),
            ({"count": 1, "label_selectors": ["a b"]}, "is not a label selector"),
            ({"count": 1, "max_unavailable": "half"}, "Give a whole number"),
            ({"count": 1, "lock_ttl": 0}, "lock_ttl must be"),
            ({"state": "released", "count": 1}, "not count"),
            ({"state": "released", "force": True}, "force needs nodes"),
        ]
        for options, words in cases:
            result = claim("a", **options)
            assert result["failed"] and words in result["msg"], result
        assert claim("a", count=1, check_mode=True)["changed"]
        assert not [seen for seen in proxy.seen if seen.is_write]


@pytest.mark.once
class TestFaults:
    def test_a_chooser_that_lost_the_lock_gives_its_claim_back(self, claim, lock, fleet, proxy, cluster):
        first, second = fleet.add(2)

        def overtaken(proxy, request):
            lock("clock", name=ALLOCATION, state="released", force=True)
            options = {**admin(cluster), **fleet.claim_options, "holder": "quick", "nodes": [second]}
            direct.call(k8s_node_claim.MODULE, options)
            faults.pass_on(proxy, request)

        proxy.rule = faults.first(1, lambda seen: b"kindred-claim-" in seen.body, overtaken)
        result = claim("slow", nodes=[first])
        assert (result["status"], result["changed"]) == ("none_free", False)
        assert (fleet.claimants(first), fleet.claimants(second)) == ([], ["quick"])

    def test_a_renewal_that_lands_after_the_survey_still_counts(self, claim, fleet, proxy, cluster):
        first, second = fleet.add(2)
        name = f"kindred-claim-{first}"
        plant(cluster, fleet.namespace, name, [entry("late", PAST)])

        def renewed(proxy, request):
            cluster.request("DELETE", f"{leases(fleet.namespace)}/{name}")
            plant(cluster, fleet.namespace, name, [entry("late")])
            faults.pass_on(proxy, request)

        proxy.rule = faults.first(1, lambda seen: seen.is_write and seen.path.endswith(name), renewed)
        assert claim("a", nodes=[second])["status"] == "none_free"

    def test_a_failure_halfway_leaves_nothing_held(self, claim, fleet, proxy, cluster):
        first, second = fleet.add(2)
        proxy.rule = lambda seen: faults.answer(403) if second.encode() in seen.body else None
        result = claim("a", count=2, max_unavailable=2)
        assert result["failed"] and not result["changed"]
        assert fleet.claimants(first) == stored(cluster, fleet.namespace, ALLOCATION) == []

    def test_random_schedules_end_right_or_fail_honestly(self, claim, lock, fleet, proxy):
        nodes, successes = fleet.add(3), 0
        for seed in range(15):
            proxy.rule = random_faults(seed, 0.3)
            for options, wanted in (({"count": 2, "max_unavailable": 2}, nodes[:2]), ({"state": "released"}, [])):
                before = [node for node in nodes if fleet.claimants(node)]
                result = claim("a", **options)
                after = [node for node in nodes if fleet.claimants(node)]
                if result["failed"]:
                    assert result["changed"] or before == after, (seed, json.dumps(result))
                    lock("tidy", name=ALLOCATION, state="released", force=True)
                else:
                    assert (after, result["changed"]) == (wanted, before != after), (seed, json.dumps(result))
                    successes += 1
        assert successes > 20
