"""k8s_drain on the real API server and controller manager, and beside kubectl and kubernetes.core."""

from __future__ import annotations

import itertools
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_drain
from tests.support.cluster import fault_proxy as faults
from tests.support.cluster import manifests
from tests.support.cluster.maintenance import eviction_budget, random_faults
from tests.support.harness import direct
from tests.support.harness.examples import adapted, examples
from tests.support.harness.playbook import task
from tests.support.harness.programs import eventually

ALL = {"force": True, "ignore_daemonsets": True, "delete_emptydir_data": True}
SCRATCH = [{"name": "scratch", "emptyDir": {}}]


@pytest.fixture
def drain(proxy, no_pauses):
    def call(node, check_mode=False, pod_selectors=None, **delete_options):
        options = {"name": node, "pod_selectors": pod_selectors, "delete_options": delete_options}
        return direct.call(k8s_drain.MODULE, {**proxy.options, **options}, check_mode)

    return call


def is_eviction(seen):
    return seen.path.endswith("/eviction")


def one_of_each(fleet, node):
    mirror = {"annotations": {"kubernetes.io/config.mirror": "hash"}}
    for app, more in {
        "web": {},
        "bare": {"managed": False},
        "cache": {"volumes": SCRATCH},
        "done": {"managed": False, "image": "completes", "volumes": SCRATCH},
        "mirror": {"managed": False, "metadata": mirror},
    }.items():
        fleet.pod(node, f"{app}-{node}", app=app, **more)


def test_drain_and_return_in_a_playbook(play, fleet, adapter):
    node, other = fleet.add(2)
    fleet.pod(node, "web")
    fleet.pod(other, "elsewhere")
    steps = [
        task("predicted", "k8s_drain", {"name": node}, check_mode=True),
        task("drained", "k8s_drain", {"name": node}),
        task("again", "k8s_drain", {"name": node}),
        task("back", "k8s_drain", {"name": node, "state": "uncordon"}),
    ]
    run = play(steps, "--diff", adapter=adapter)
    assert run.changed == ["predicted", "drained", "back"]
    assert run.ok("predicted")["pods"] == run.ok("drained")["pods"] == [f"{fleet.namespace}/web"]
    assert run["predicted"]["diff"] == run["drained"]["diff"]
    assert run["drained"]["diff"][0]["after"] == {"spec": {"unschedulable": True}}
    assert f"-{fleet.namespace}/web" in run.output
    assert [run[name]["was_cordoned"] for name in ("drained", "again", "back")] == [False, True, True]
    assert (fleet.apps_on(node), fleet.apps_on(other), fleet.cordoned()) == ([], ["web"], [])


@pytest.mark.once
class TestBesideOthers:
    def test_examples_run(self, play, fleet):
        (node,) = fleet.add(1)
        fleet.pod(node, "web")
        fleet.pod(node, "driver", app="csi-attacher")
        run = play(adapted(examples("k8s_drain"), {"node-1": node}))
        assert run.returncode == 0, run.output
        assert (fleet.apps_on(node), fleet.cordoned()) == (["csi-attacher"], [])

    def test_the_same_pods_go_and_block_as_with_kubectl(self, drain, fleet, cluster, proxy):
        (node,) = fleet.add(1)
        one_of_each(fleet, node)
        fleet.daemon_set()
        for count in range(4):
            for allowed in itertools.combinations(ALL, count):
                flags = [f"--{name.replace('_', '-')}" for name in allowed]
                theirs = cluster.kubectl("drain", node, "--dry-run=client", *flags, check=False)
                ours = drain(node, check_mode=True, **dict.fromkeys(allowed, True))
                assert ours["failed"] == bool(theirs.returncode), allowed
                if ours["failed"]:
                    blocks = re.findall(r"^(?:cannot delete )+(.*) \(use .*\): (.*)$", theirs.stderr, re.M)
                    assert len(blocks) == len(ours["msg"].splitlines()) - 1
                    for what, pods in blocks:
                        assert re.search(f"^cannot delete {what}.*: {pods}$", ours["msg"], re.M), ours["msg"]
                else:
                    assert ours["pods"] == sorted(re.findall(r"evicting pod (\S+)", theirs.stdout))
        assert not [seen for seen in proxy.seen if seen.is_write]

    def test_the_same_results_as_kubernetes_core(self, play, fleet):
        nodes = dict(zip(("kindred.cluster", "kubernetes.core"), fleet.add(2), strict=True))
        for node in nodes.values():
            one_of_each(fleet, node)
        fleet.daemon_set()
        patient = {**ALL, "wait_timeout": 60, "wait_sleep": 1}
        cases = {
            "blocked": {},
            "cordon": {"state": "cordon"},
            "selected": {"label_selectors": ["app=web"], "delete_options": {**patient, "disable_eviction": True}},
            "uncordon": {"state": "uncordon"},
            "rest": {"delete_options": {**patient, "terminate_grace_period": 1}},
            "again": {"delete_options": patient},
        }
        steps = [
            task(f"{case}_{index}", f"{collection}.k8s_drain", {"name": node, **options})
            for index, (collection, node) in enumerate(nodes.items())
            for case, options in cases.items()
        ]
        run = play(steps)
        for case in cases:
            ours, theirs = (
                (one["failed"], one["changed"], one.get("result", "").replace(node, "NODE"))
                for one, node in zip((run[f"{case}_0"], run[f"{case}_1"]), nodes.values(), strict=True)
            )
            assert ours == theirs, case
        phrases = re.findall(r"Pod deletion errors|cannot delete [^(:]*\w", run.error("blocked_1"))
        assert len(phrases) == 4 and all(phrase in run.error("blocked_0") for phrase in phrases)
        assert [fleet.apps_on(node) for node in nodes.values()] == [["agent", "mirror"]] * 2


@pytest.mark.once
class TestDrain:
    def test_a_budget_blocks_and_then_allows(self, drain, fleet, cluster, proxy):
        (node,) = fleet.add(1)
        body = manifests.workload("StatefulSet", "db", replicas=1)
        body["spec"]["template"]["spec"]["nodeName"] = node
        cluster.request("POST", f"/apis/apps/v1/namespaces/{fleet.namespace}/statefulsets", body)
        fleet.pod(node, "web")
        eviction_budget(cluster, fleet.namespace, "quorum", "db", minAvailable=1)

        blocked = drain(node, wait_timeout=1)
        assert blocked["failed"] and blocked["changed"] and blocked["pods"] == [f"{fleet.namespace}/web"]
        assert f"Pods {fleet.namespace}/db-0: Cannot evict pod as it would violate" in blocked["msg"]
        assert "budget quorum needs 1" in blocked["msg"] and "stays cordoned" in blocked["msg"]
        assert "db" in fleet.apps_on(node) and fleet.cordoned() == [node]

        eventually(lambda: fleet.apps_on(node) == ["db"], "the other Pod to go")
        old = fleet.pods_on(node)[0]["metadata"]["uid"]
        elsewhere = {
            "updateStrategy": {"type": "OnDelete", "rollingUpdate": None},
            "template": {"spec": {"nodeName": "node-1"}},
        }
        cluster.request("PATCH", f"/apis/apps/v1/namespaces/{fleet.namespace}/statefulsets/db", {"spec": elsewhere})
        proxy.seen.clear()
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(drain, node, wait_timeout=60, wait_sleep=0)
            eventually(lambda: sum(map(is_eviction, proxy.seen)) > 1, "a second try")
            fleet.pod("node-1", "second-replica", app="db")
        assert not waiting.result()["failed"] and waiting.result()["pods"] == [f"{fleet.namespace}/db-0"]
        assert old not in [pod["metadata"]["uid"] for pod in fleet.pods_on(node)]

    def test_two_budgets_fail_at_once_and_deleting_passes_over_them(self, drain, fleet, cluster, proxy):
        (node,) = fleet.add(1)
        fleet.pod(node, "web")
        for name in ("one", "two"):
            eviction_budget(cluster, fleet.namespace, name, "web", minAvailable=1)
        message = drain(node)["msg"]
        assert f"{fleet.namespace}/one, {fleet.namespace}/two" in message and "may or may not" not in message
        assert sum(map(is_eviction, proxy.seen)) == 1
        assert not drain(node, disable_eviction=True)["failed"] and fleet.apps_on(node) == []

    def test_evictions_run_side_by_side(self, drain, fleet, proxy):
        (node,) = fleet.add(1)
        for number in range(4):
            fleet.pod(node, f"web-{number}")
        together = threading.Barrier(4)

        def meet(proxy, request):
            together.wait(30)
            faults.pass_on(proxy, request)

        proxy.rule = lambda seen: meet if is_eviction(seen) else None
        assert len(drain(node, terminate_grace_period=7)["pods"]) == 4
        sent = [json.loads(seen.body) for seen in proxy.seen if is_eviction(seen)]
        assert {(one["apiVersion"], one["deleteOptions"]["gracePeriodSeconds"]) for one in sent} == {("policy/v1", 7)}

    def test_check_mode_names_the_budget_that_holds_a_pod(self, drain, fleet, cluster, proxy):
        (node,) = fleet.add(1)
        fleet.pod(node, "web")
        fleet.pod(node, "db", app="db")
        eviction_budget(cluster, fleet.namespace, "quorum", "db", minAvailable=1)
        web, db = f"{fleet.namespace}/web", f"{fleet.namespace}/db"
        predicted = drain(node, check_mode=True)
        assert (predicted["pods"], predicted["held_pods"]) == ([web], [db]) and predicted["changed"]
        assert db in predicted["warnings"][0] and "budget quorum needs 1" in predicted["warnings"][0]
        assert drain(node, check_mode=True, disable_eviction=True)["pods"] == [db, web]
        eviction_budget(cluster, fleet.namespace, "second", "db", minAvailable=1)
        doomed = drain(node, check_mode=True)["msg"]
        assert f"{fleet.namespace}/second" in doomed and "stays cordoned" not in doomed
        proxy.rule = lambda seen: faults.answer(403) if is_eviction(seen) else None
        forbidden = drain(node, check_mode=True)
        assert forbidden["pods"] == [db, web] and "Cannot tell" in forbidden["warnings"][0]
        assert not any("deletionTimestamp" in pod["metadata"] for pod in fleet.pods_on(node)) and not fleet.cordoned()
        assert fleet.apps_on(node) == ["db", "web"]

    @pytest.mark.parametrize("arrivals", [1, 9])
    def test_pods_that_come_in_spite_of_the_cordon(self, drain, fleet, proxy, arrivals):
        (node,) = fleet.add(1)
        fleet.pod(node, "web")
        numbers = itertools.count()

        def arrive(proxy, request):
            fleet.pod(node, f"late-{next(numbers)}")
            faults.pass_on(proxy, request)

        proxy.rule = faults.first(arrivals, is_eviction, arrive)
        result = drain(node)
        assert result["failed"] == bool(fleet.apps_on(node)) == (arrivals > 1)
        assert f"{fleet.namespace}/late-0" in result["pods"]
        assert arrivals == 1 or "pod_selectors" in result["msg"]

    def test_a_pod_that_does_not_go_is_named(self, drain, fleet):
        (node,) = fleet.add(1)
        fleet.pod(node, "stuck", metadata={"finalizers": ["example.com/hold"]})
        first, second = drain(node, wait_timeout=1), drain(node, wait_timeout=1)
        assert "stuck is not gone: its finalizers hold it: example.com/hold" in first["msg"]
        assert (first["changed"], second["failed"], second["changed"]) == (True, True, False)

    def test_kubernetes_core_does_not_wait_unless_told_to(self, play, fleet):
        (node,) = fleet.add(1)
        fleet.pod(node, "stuck", metadata={"finalizers": ["example.com/hold"]})
        play([task("theirs", "kubernetes.core.k8s_drain", {"name": node})]).ok("theirs")
        assert fleet.apps_on(node) == ["web"]

    def test_a_pod_that_arrives_before_the_cordon_is_judged_too(self, drain, fleet, proxy):
        (node,) = fleet.add(1)

        def arrive(proxy, request):
            fleet.pod(node, "late", managed=False)
            faults.pass_on(proxy, request)

        proxy.rule = faults.first(1, lambda seen: seen.is_write, arrive)
        result = drain(node)
        assert result["failed"] and result["changed"] and f"{fleet.namespace}/late" in result["msg"]

    def test_a_successor_of_the_same_name_is_spared(self, drain, fleet, proxy, cluster):
        node, other = fleet.add(2)
        fleet.pod(node, "db-0")

        def replace(proxy, request):
            cluster.request("DELETE", f"{fleet.pods_path}/db-0", {"gracePeriodSeconds": 0})
            fleet.pod(other, "db-0")
            faults.pass_on(proxy, request)

        proxy.rule = faults.first(1, is_eviction, replace)
        result = drain(node, wait_timeout=30)
        assert not result["failed"] and result["pods"] == []
        assert "deletionTimestamp" not in fleet.pods_on(other)[0]["metadata"]

    def test_bad_input_changes_nothing(self, drain, fleet):
        (node,) = fleet.add(1)
        assert "Node nosuch not found." in drain("nosuch")["msg"]
        assert "cannot be a name" in drain("")["msg"]
        assert "cannot be negative" in drain(node, wait_timeout=-1)["msg"]
        assert "Failed to look at the Pods" in drain(node, pod_selectors=["a b"])["msg"]
        assert fleet.cordoned() == []

    def test_random_faults_end_right_or_fail_honestly(self, drain, fleet, proxy, monkeypatch):
        monkeypatch.setattr(retries, "back_off", lambda tries: 0.01)
        successes = 0
        for seed, node in enumerate(fleet.add(10)):
            fleet.pod(node, f"web-{seed}")
            proxy.rule = random_faults(seed, 0.3)
            result = drain(node, wait_timeout=60, disable_eviction=seed % 3 == 0)
            if result["failed"]:
                assert result["changed"] or node not in fleet.cordoned(), (seed, result)
            else:
                assert (result["changed"], result["was_cordoned"], fleet.apps_on(node)) == (True, False, []), seed
                assert result["pods"] == [f"{fleet.namespace}/web-{seed}"], seed
                successes += 1
        assert successes > 6


@pytest.mark.once
def test_a_daemon_set_of_another_group_and_the_warning_of_a_forced_drain(cluster, fleet, namespace, drain):
    """A CRD stands in for OpenKruise's DaemonSet."""
    group = f"{namespace}.kruise.example.com"
    manifests.install_crds(cluster, manifests.crd(group, "DaemonSet"))
    path = f"/apis/{group}/v1/namespaces/{namespace}/daemonsets"
    owner = cluster.request("POST", path, manifests.manifest(f"{group}/v1", "DaemonSet", "agent"))
    reference = {"apiVersion": f"{group}/v1", "kind": "DaemonSet", "name": "agent", "controller": True}
    (node,) = fleet.add(1)
    fleet.pod(
        node, "agent", managed=False, metadata={"ownerReferences": [{**reference, "uid": owner["metadata"]["uid"]}]}
    )
    fleet.pod(node, "bare", managed=False)
    result = drain(node, **ALL)
    cluster.request("DELETE", f"{manifests.CRDS}/daemonsets.{group}")
    assert (result["pods"], result["ignored_pods"]) == ([f"{namespace}/bare"], [f"{namespace}/agent"])
    phrase = "Deleting Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet"
    assert any(f"{phrase}: {namespace}/bare." in warning for warning in result["warnings"])
