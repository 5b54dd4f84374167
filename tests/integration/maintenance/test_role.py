"""The role node_maintenance. Its hosts are local connections that bear the names of stand-in nodes."""

from __future__ import annotations

import json
import re
import sys
import threading
import time

import pytest

from tests.support.cluster.fault_proxy import answer, reset
from tests.support.cluster.fault_proxy import first as first_requests
from tests.support.cluster.maintenance import admin, eviction_budget, leases
from tests.support.harness.examples import documented
from tests.support.harness.playbook import run_playbook

ROLE = "kindred.cluster.node_maintenance"
WORK = {"name": "work", "ansible.builtin.debug": {"msg": "at work"}}


def look(name):
    return {
        "name": name,
        "kindred.cluster.k8s_info": {"kind": "Node", "label_selectors": "{{ node_maintenance_label_selectors }}"},
    }


def cordoned_at(run, name):
    """For each host, the nodes that were cordoned when it ran that `look`."""
    return {
        record["host"]: [
            one["metadata"]["name"] for one in record["result"]["resources"] if one["spec"].get("unschedulable")
        ]
        for record in run.records
        if record["task"] == name and "resources" in record["result"]
    }


def failures(run, name):
    return {one["host"]: one["result"]["msg"] for one in run.records if one["task"] == name and one["result"]["failed"]}


@pytest.fixture
def maintain(cluster, fleet, tmp_path):
    def run(hosts, tasks, *arguments, play=None, env=None, **settings):
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        hosts = hosts if isinstance(hosts, dict) else {host: {} for host in hosts}
        (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": local}}))
        # The role has a file of this name too.
        (tmp_path / "main.yml").write_text(json.dumps(tasks))
        settings = {"tasks": "main.yml", "claim_timeout": 120, **fleet.claim_options, **settings}
        variables = {f"node_maintenance_{name}": value for name, value in settings.items() if value is not None}
        plays = [{"hosts": "all", "gather_facts": False, "vars": variables, "roles": [ROLE], **(play or {})}]
        env = {"KUBECONFIG": cluster.kubeconfig} if env is None else env
        return run_playbook(tmp_path, plays, "-i", tmp_path / "hosts.json", *arguments, env=env)

    return run


@pytest.mark.platform
def test_hosts_take_turns_without_serial(maintain, fleet):
    first, second, third = nodes = fleet.add(3)
    fleet.pod(second, "web")
    fleet.daemon_set()
    tasks = [look("during"), {**WORK, "changed_when": True, "notify": "restart"}]
    run = maintain(nodes, tasks, play={"handlers": [look("restart")]})
    assert run.returncode == 0 and "WARNING]: Ignoring DaemonSet" in run.output, run.output
    # ansible-core 2.16 says this of its own task that checks a role's arguments.
    assert run.output.count("DEPRECATION") == run.output.count("Using a mapping for `action`")
    assert (
        cordoned_at(run, "during") == cordoned_at(run, "restart") == {node: [node] for node in (first, second, third)}
    )
    assert sorted(run.changed) == ["Drain the node", "work", "work", "work"]
    assert fleet.apps_on(second) == ["agent"] and not fleet.cordoned() and not any(map(fleet.claimants, nodes))


@pytest.mark.once
def test_tasks_that_take_the_api_server_down_for_a_while(maintain, fleet, proxy):
    outage = first_requests(8, lambda seen: any(one.path.endswith("/reboot") for one in proxy.seen[:-1]), reset)
    proxy.rule = outage
    reboot = {"kindred.cluster.k8s_info": {**proxy.options, "kind": "Namespace", "name": "reboot"}}
    run = maintain(fleet.add(1), [reboot], connection=proxy.options)
    assert run.returncode == 0, run.output
    assert outage(proxy.seen[-1]) is None and not fleet.cordoned()


def test_failures_leave_nodes_cordoned_and_say_what_to_do(maintain, fleet, cluster):
    broken, guarded, sick, bad_handler, sound, starved = nodes = fleet.add(6)
    fleet.pod(guarded, "web")
    eviction_budget(cluster, fleet.namespace, "quorum", "web", minAvailable=1)
    fleet.set_ready(sick, "False")
    fail = {"ansible.builtin.fail": {"msg": "no"}}
    tasks = [
        {"name": "flash the firmware", **fail, "when": f"inventory_hostname == '{broken}'"},
        {**WORK, "changed_when": f"inventory_hostname == '{bad_handler}'", "notify": "restart"},
    ]
    hosts = {node: {"node_maintenance_max_unavailable": 2 if node == starved else 6} for node in nodes}
    fleet.cordon(sound)
    settings = {"delete_options": {"wait_timeout": 1}, "ready_timeout": 1, "claim_timeout": 1}
    run = maintain(hosts, tasks, play={"handlers": [{"name": "restart", **fail}]}, **settings)
    advice = failures(run, "Say what is left to do")
    assert {host: re.search('failed at "(.*?)"', text)[1] for host, text in advice.items()} == {
        broken: "flash the firmware",
        guarded: "Drain the node",
        sick: "Wait until the node is ready",
        bad_handler: "restart",
    }, run.output
    assert "stays cordoned" in advice[broken] and f"kubectl uncordon {broken}" in advice[broken]
    assert "None free now" in failures(run, "Give up without a claim")[starved]
    assert fleet.cordoned() == nodes[:5], "the run did not cordon the sound node, so it may not uncordon it"
    assert not any(map(fleet.claimants, nodes))


@pytest.mark.once
class TestRole:
    def test_it_checks_before_it_touches(self, maintain, fleet):
        missing, bare = fleet.add(2)
        fleet.pod(bare, "bare", managed=False)
        hosts = {host: {"node_maintenance_tasks": "main.yml"} for host in (bare, "unknown")}
        run = maintain({**hosts, missing: {"node_maintenance_tasks": "nosuch.yml"}}, [WORK], play={"vars": {}})
        for words in ("nosuch.yml, which is not a file", "declare no controller", "Node unknown not found"):
            assert words in run.output
        misspelt = maintain([missing], [{"ansible.builtin.dbeug": {}}])
        assert "dbeug" in misspelt.output and not fleet.cordoned()
        assert all(one.returncode and "Claim the node" not in one.output for one in (run, misspelt))

    def test_a_node_whose_kubelet_has_stopped_stays_cordoned(self, maintain, fleet, cluster):
        stopped, running = nodes = fleet.add(2)
        path, done = leases("kube-node-lease"), threading.Event()
        for node in nodes:
            cluster.request(
                "POST", path, {"metadata": {"name": node}, "spec": {"renewTime": "2001-01-01T00:00:00.000000Z"}}
            )

        def beat():
            while not done.wait(0.5):
                cluster.request("PATCH", f"{path}/{running}", {"spec": {"renewTime": time.strftime("%FT%T.000000Z")}})

        threading.Thread(target=beat, daemon=True).start()
        try:
            run = maintain(nodes, [WORK], ready_timeout=5, max_unavailable=2)
        finally:
            done.set()
        assert fleet.cordoned() == [stopped], run.output
        assert "heartbeat" in failures(run, "Say what is left to do")[stopped]

    def test_a_user_who_may_not_read_heartbeats(self, maintain, fleet, proxy):
        proxy.rule = lambda seen: answer(403) if "kube-node-lease" in seen.path else None
        run = maintain(fleet.add(1), [WORK], connection=proxy.options)
        assert run.returncode == 0 and not fleet.cordoned(), run.output

    def test_check_mode_writes_nothing_and_logs_no_token(self, maintain, fleet, proxy):
        nodes = fleet.add(2)
        fleet.pod(nodes[0], "web")
        run = maintain(nodes, [WORK], "--check", "--diff", "-vvv", env={}, connection=proxy.options)
        assert run.returncode == 0 and f"-{fleet.namespace}/web" in run.output, run.output
        assert [one["host"] for one in run.records if one["result"].get("msg") == "at work"] in (nodes, nodes[::-1])
        assert proxy.options["api_key"] not in run.output
        assert proxy.seen and not [seen for seen in proxy.seen if seen.is_write]

    def test_the_free_strategy_and_the_plays_own_module_defaults(self, maintain, fleet, cluster):
        nodes = fleet.add(3)
        play = {"strategy": "free", "module_defaults": {"group/kindred.cluster.k8s": admin(cluster)}}
        run = maintain(nodes, [look("during")], play=play, env={})
        assert run.returncode == 0, run.output
        assert cordoned_at(run, "during") == {node: [node] for node in nodes}

    def test_a_node_that_another_run_took_over_is_not_uncordoned(self, maintain, fleet):
        (node,) = fleet.add(1)
        claim = {"holder": "other", "nodes": [node], "namespace": fleet.namespace}
        steps = [{**claim, "state": "released", "force": True}, claim]
        run = maintain([node], [{"kindred.cluster.k8s_node_claim": step} for step in steps])
        advice = run.error("Say what is left to do")
        assert 'failed at "Renew the claim"' in advice and '"other" has the node now' in advice
        assert (fleet.cordoned(), fleet.claimants(node)) == ([node], ["other"])

    def test_the_readme_example_runs(self, fleet, cluster, tmp_path):
        (node,) = fleet.add(1)
        (play,) = documented("roles/node_maintenance/README.md")
        (tmp_path / "tasks").mkdir()
        (tmp_path / "tasks/upgrade.yml").write_text(json.dumps([WORK]))
        (tmp_path / "hosts.ini").write_text(f"[workers]\n{node} ansible_connection=local")
        plays, env = [{**play, "gather_facts": False}], {"KUBECONFIG": cluster.kubeconfig}
        run = run_playbook(tmp_path, plays, "-i", tmp_path / "hosts.ini", env=env)
        assert run.returncode == 0 and run["work"]["msg"] == "at work", run.output
