"""The guide and the examples as they are written, and the catalogs inside a module's payload."""

from __future__ import annotations

import json

import pytest
import yaml

from tests.support.cluster.manifests import crd, install_crds, manifest
from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import ADAPTERS, run_playbook, run_tasks, task
from tests.support.stand_ins.stand_in_node import StandInNodes

GUIDE = documented("docs/upgrades.md")


@pytest.mark.parametrize("through", ADAPTERS)
@pytest.mark.platform
def test_with_no_cluster(tmp_path, through):
    (tmp_path / "files").mkdir()
    boats = {"api_version": "example.com/v1", "resources": [{"resource": "boats", "kind": "Boat", "namespaced": True}]}
    (tmp_path / "files/saved.json").write_text(json.dumps({"format_version": 1, "apis": [boats]}))
    old = manifest("batch/v1beta1", "CronJob", "{{ 6 * 7 }}")
    (tmp_path / "old.yml").write_text(yaml.safe_dump_all([old, manifest("example.com/v1", "Boat", "b")]))
    (tmp_path / "templates/all/jobs").mkdir(parents=True)
    (tmp_path / "templates/all/jobs/old.yml.j2").write_text(yaml.safe_dump(old))
    given = {"kubernetes_version": 1.25, "src": "old.yml"}
    done = run_tasks(
        tmp_path,
        [
            task("kinds", "k8s_kind_info", {**given, "catalog": "saved.json"}),
            task("upgrade", "k8s_upgrade_info", {**given, "sources": "manifest"}, check_mode=True),
            task(
                "rendered", "k8s_upgrade_info", {"kubernetes_version": 1.25, "template": "all", "sources": "manifest"}
            ),
            task("shown", "ansible.builtin.debug", {"msg": "{{ upgrade.report }}"}),
        ],
        adapter=through,
    )
    assert [one["status"] for one in done.ok("kinds")["documents"]] == ["removed", "served"]
    assert [one["replacement"] for one in done.ok("upgrade")["findings"]] == ["batch/v1"]
    assert [one["name"] for one in done.ok("rendered")["findings"]] == ["42"]
    assert "{{ 6 * 7 }} (" in done.ok("shown")["msg"] and done.changed == []


@pytest.mark.once
def test_the_guides_tasks_and_the_examples(old, tmp_path):
    install_crds(old, crd("example.com", "Boat"))
    (tmp_path / "manifests").mkdir()
    (tmp_path / "manifests/boat.yml").write_text(yaml.safe_dump(manifest("example.com/v1", "Boat", "b")))
    tasks = [one for one in GUIDE if "hosts" not in one] + examples("k8s_upgrade_info")
    done = run_tasks(tmp_path, tasks, env={"KUBECONFIG": old.kubeconfig})
    assert (done.returncode, len(done.records)) == (0, len(tasks)), done.output


@pytest.mark.once
def test_the_gate_lets_maintenance_start_only_when_all_is_clear(old, tmp_path):
    def maintain():
        plays = [one for one in GUIDE if "hosts" in one]
        return run_playbook(tmp_path, plays, "-i", tmp_path / "hosts", env={"KUBECONFIG": old.kubeconfig})

    (tmp_path / "hosts").write_text("[workers]\nnode-1 ansible_connection=local\n")
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/upgrade.yml").write_text(
        "[{name: upgraded, ansible.builtin.debug: {msg: the node is upgraded}}]"
    )
    with StandInNodes(old, ["node-1"]):
        done = maintain()
        assert done.returncode == 0 and "the node is upgraded" in done.output, done.output
    spec = {"maxReplicas": 3, "scaleTargetRef": {"kind": "Deployment", "name": "web"}}
    path = "/apis/autoscaling/v2beta2/namespaces/default/horizontalpodautoscalers"
    old.request("POST", path, manifest("autoscaling/v2beta2", "HorizontalPodAutoscaler", "web", spec=spec))
    done = maintain()
    assert done.returncode != 0 and done.records[-1]["task"] == "Stop unless all is clear", done.output
    assert "Write autoscaling/v2" in done.output
