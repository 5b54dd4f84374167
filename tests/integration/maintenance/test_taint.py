"""k8s_taint on the real API server, and beside kubernetes.core."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_taint
from tests.support.cluster import fault_proxy as faults
from tests.support.harness import direct
from tests.support.harness.examples import adapted, examples
from tests.support.harness.playbook import task


def taint(key, effect="NoSchedule", **more):
    return {"key": key, "effect": effect, **more}


@pytest.fixture
def call(proxy, no_pauses):
    return lambda node, *taints, **options: direct.call(
        k8s_taint.MODULE, {**proxy.options, "name": node, "taints": list(taints), **options}
    )


def test_taints_in_a_playbook(play, fleet, adapter):
    (node,) = fleet.add(1)
    options = {"name": node, "taints": [taint("tier", value=1)]}
    steps = [
        task("predicted", "k8s_taint", options, check_mode=True),
        task("added", "k8s_taint", options),
        task("again", "k8s_taint", options),
        task("removed", "k8s_taint", {**options, "state": "absent"}),
    ]
    run = play(steps, "--diff", adapter=adapter)
    assert run.changed == ["predicted", "added", "removed"]
    assert run["predicted"]["taints"] == run.ok("again")["taints"] == [taint("tier", value="1")]
    assert run["added"]["diff"]["after"] == {"spec": {"taints": [taint("tier", value="1")]}}
    assert "taints" not in fleet.spec(node)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


@pytest.mark.once
class TestTaints:
    def test_examples_run(self, play, fleet):
        (node,) = fleet.add(1)
        run = play(adapted(examples("k8s_taint"), {"node-1": node}))
        keys = [[one["key"] for one in record["result"]["taints"]] for record in run.records]
        assert keys == [["dedicated"], ["retiring"], []]

    def test_the_same_results_as_kubernetes_core(self, play, fleet):
        nodes = dict(zip(("kindred.cluster", "kubernetes.core"), fleet.add(2), strict=True))
        cases = [
            {"taints": [taint("a", value="1"), taint("a", "NoExecute"), taint("b"), taint("c")]},
            {"taints": [taint("a", value="9"), {"key": "b"}, {"key": "unknown"}], "state": "absent"},
            {"taints": [taint("c", value="2")]},
            {"taints": [taint("c", value="2")]},
            {"taints": [taint("unknown")], "state": "absent"},
            {"taints": [taint("d")], "replace": True},
        ]
        steps = [
            task(f"t{number}_{index}", f"{collection}.k8s_taint", {"name": node, **options})
            for index, (collection, node) in enumerate(nodes.items())
            for number, options in enumerate(cases)
        ]
        run = play(steps)
        for number in range(len(cases)):
            ours, theirs = run.ok(f"t{number}_0"), run.ok(f"t{number}_1")
            assert (ours["changed"], ours["result"].keys()) == (theirs["changed"], theirs["result"].keys()), number
            if ours["result"]:
                assert ours["result"]["spec"].items() <= theirs["result"]["spec"].items(), number
                assert without_nulls(ours["result"]["status"]) == without_nulls(theirs["result"]["status"])
        assert [fleet.spec(node) for node in nodes.values()] == [{"taints": [taint("d")]}] * 2

    def test_replace_removes_the_others_when_nothing_is_new(self, call, fleet):
        (node,) = fleet.add(1)
        call(node, taint("a"), taint("b"))
        assert call(node, taint("a"), replace=True)["taints"] == [taint("a")]
        assert call(node, replace=True)["changed"] and fleet.spec(node) == {}

    def test_other_writers_and_lost_replies_lose_nothing(self, call, fleet, proxy, cluster):
        (node,) = fleet.add(1)
        theirs = taint("theirs", "NoExecute", timeAdded="2020-01-02T03:04:05Z")

        def other_writer(proxy, request):
            cluster.request("PATCH", f"/api/v1/nodes/{node}", {"spec": {"taints": [theirs]}})
            faults.pass_on(proxy, request)

        script = iter([other_writer, faults.after_the_server(faults.reset)])
        proxy.rule = lambda seen: next(script, None) if seen.is_write else None
        assert call(node, taint("ours"))["changed"]
        assert not call(node, taint("theirs", "NoExecute", value=""))["changed"]
        assert fleet.spec(node)["taints"] == [theirs, taint("ours")]

    def test_bad_input_changes_nothing(self, call, fleet):
        (node,) = fleet.add(1)
        assert "needs an effect" in call(node, taint("fine"), {"key": "a"})["msg"]
        assert "needs a key" in call(node, {"effect": "NoSchedule"}, state="absent")["msg"]
        assert "two values" in call(node, taint("a", value="1"), taint("a", value="2"))["msg"]
        assert "Invalid value" in call(node, taint("not a key"))["msg"]
        assert "Node nosuch not found" in call("nosuch", taint("a"))["msg"]
        assert fleet.spec(node) == {}
