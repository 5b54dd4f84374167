"""Many processes at once, on the real API server."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_node_claim
from tests.support.cluster import fault_proxy as faults
from tests.support.cluster.maintenance import admin, leases, stored
from tests.support.harness import direct, programs
from tests.support.harness.playbook import BIN, environment, task

pytestmark = pytest.mark.once
ALLOCATION = "kindred-node-allocation"


def test_sixteen_processes_never_overlap_with_a_writer(cluster, namespace, tmp_path):
    log = tmp_path / "log"
    command = [
        sys.executable,
        "-m",
        "tests.support.cluster.lock_race",
        json.dumps(admin(cluster)),
        namespace,
        log,
        "16",
        "32",
    ]
    env = {**os.environ, "PYTHONPATH": str(programs.BUILD / "collections")}
    subprocess.run(command, cwd=programs.ROOT, env=env, timeout=900, check=True)
    inside, grants, most_readers = {}, 0, 0
    for line in log.read_text().splitlines():
        event, holder, mode = line.split()
        if event == "leave":
            del inside[holder]
            continue
        inside[holder] = mode
        assert len(inside) == 1 or "exclusive" not in inside.values(), inside
        grants, most_readers = grants + 1, max(most_readers, len(inside))
    assert grants == 512 and most_readers > 1
    assert stored(cluster, namespace, "race") == stored(cluster, namespace, "race", "waiting") == []


def test_claims_side_by_side_spend_the_budget_once(cluster, fleet):
    nodes = fleet.add(8)
    options = {**admin(cluster), **fleet.claim_options, "max_unavailable": 3, "holder": "one run, many hosts"}
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda node: direct.call(k8s_node_claim.MODULE, {**options, "nodes": [node]}), nodes))
    assert sorted(result["status"] for result in results) == ["claimed"] * 3 + ["none_free"] * 5
    assert [node for node in nodes if fleet.claimants(node)] == [node for one in results for node in one["nodes"]]


def history(cluster, path, since):
    """Every change after the version `since`, as (version, object)."""
    response = cluster.open("GET", f"{path}?watch=1&timeoutSeconds=1&resourceVersion={since}")
    bodies = [json.loads(line)["object"] for line in response.data.splitlines()]
    return [(int(body["metadata"]["resourceVersion"]), body) for body in bodies]


def test_six_runs_with_a_budget_of_two_never_have_three_nodes_out(cluster, fleet, play, tmp_path):
    nodes = fleet.add(6)
    since = cluster.get("/api/v1/nodes")["metadata"]["resourceVersion"]
    # No run ends its work before two have been at work together.
    meet = f"touch {tmp_path}/at-work-{{{{ node_maintenance_node }}}}; until [ $(ls {tmp_path}/at-work-* | wc -l) -ge 2 ]; do sleep 0.1; done"
    (tmp_path / "work.yml").write_text(json.dumps([{"ansible.builtin.raw": meet, "timeout": 300}]))

    def run(node):
        settings = {"node": node, "tasks": "work.yml", "max_unavailable": 2, **fleet.claim_options}
        variables = {f"node_maintenance_{name}": value for name, value in settings.items()}
        return play([{"ansible.builtin.include_role": {"name": "kindred.cluster.node_maintenance"}, "vars": variables}])

    with ThreadPoolExecutor(6) as pool:
        for done in pool.map(run, nodes):
            assert done.returncode == 0, done.output
    # One etcd numbers the changes of both kinds, so together they replay every state that the cluster was in.
    changes = history(cluster, "/api/v1/nodes", since) + history(cluster, leases(fleet.namespace), since)
    state, counts, drained = {}, [], set()
    for _version, body in sorted(changes, key=lambda change: change[0]):
        node = body["metadata"]["name"].removeprefix("kindred-claim-")
        if node in nodes:
            state[node, body["kind"]] = body["spec"].get("unschedulable") or body["spec"].get("holderIdentity")
            counts.append(len({name for (name, _kind), out in state.items() if out}))
            drained |= {node} if body["spec"].get("unschedulable") else set()
    assert (max(counts), counts[-1], drained) == (2, 0, set(nodes))


def test_a_run_killed_under_the_allocation_lock_blocks_nobody_past_its_ttl(cluster, fleet, proxy, tmp_path):
    fleet.add(2)
    options, stuck = {**fleet.claim_options, "count": 1}, threading.Event()

    def hang_at_the_claim(seen):
        if seen.is_write and b"kindred-claim-" in seen.body:
            stuck.set()
            return faults.hang
        return None

    proxy.rule = hang_at_the_claim
    claim = task("claim", "k8s_node_claim", {**proxy.options, **options, "holder": "doomed", "lock_ttl": 3})
    (tmp_path / "book.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [claim]}]))
    command = [BIN / "ansible-playbook", tmp_path / "book.yml"]
    doomed = programs.start(command, tmp_path / "log", env=environment(tmp_path))
    try:
        assert stuck.wait(120), (tmp_path / "log").read_text()
        # Ansible's worker has a session of its own, and would outlive its parent.
        for worker in Path(f"/proc/{doomed.pid}/task/{doomed.pid}/children").read_text().split():
            os.kill(int(worker), signal.SIGKILL)
    finally:
        programs.stop(doomed)
    lease = cluster.get(f"{leases(fleet.namespace)}/{ALLOCATION}")["spec"]
    assert lease["holderIdentity"].startswith("doomed") and lease["leaseDurationSeconds"] == 3
    result = direct.call(k8s_node_claim.MODULE, {**admin(cluster), **options, "holder": "next", "lock_timeout": 5})
    assert result["status"] == "claimed", result
    assert stored(cluster, fleet.namespace, ALLOCATION) == []
