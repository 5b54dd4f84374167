"""The role in the cluster: a second scheduler, and OpenShift's Scheduler."""

from __future__ import annotations

import json

import pytest

from tests.support.harness.examples import yaml_blocks
from tests.support.harness.playbook import run_tasks
from tests.support.stand_ins.kube_scheduler_cluster import OpenShiftOperator, SchedulerPods
from tests.support.stand_ins.kube_scheduler_hosts import placement

NAMESPACE = "/api/v1/namespaces/scheduling"
DEPLOYMENT = "/apis/apps/v1/namespaces/scheduling/deployments/second-scheduler"
CANNOT_START = {"clientConnection": {"kubeconfig": "/not/there"}}
DEPLOYMENT_EXAMPLE, OPENSHIFT_EXAMPLE = yaml_blocks("roles/kube_scheduler/README.md")[2:]
RECORD_1 = """{"format": 1, "deployment": null, "created": [
  {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "left-over", "namespace": "scheduling"}}]}"""


def names(plane, path):
    return sorted(item["metadata"]["name"] for item in plane.get(path)["items"])


@pytest.mark.once
def test_a_second_scheduler(plane, roll_out, tmp_path):
    def second(*arguments, **variables):
        settings = {
            **DEPLOYMENT_EXAMPLE,
            "kube_scheduler_namespace": "scheduling",
            "kube_scheduler_canary": True,
            "kube_scheduler_endpoint": {
                "url": f"{{{{ lookup('file', '{pods.url_file}') }}}}",
                "token": plane.tokens["admin"],
            },
        }
        return roll_out(*arguments, **settings | variables)

    plane.request("POST", "/api/v1/namespaces", {"metadata": {"name": "scheduling"}})
    plane.request("POST", f"{NAMESPACE}/serviceaccounts", {"metadata": {"name": "left-over"}})
    record = {"metadata": {"name": "second-scheduler-rollout"}, "data": {"rollout.json": RECORD_1}}
    plane.request("POST", f"{NAMESPACE}/configmaps", record)
    with SchedulerPods(plane, "scheduling", tmp_path) as pods:
        failed = second(kube_scheduler_config=CANNOT_START, kube_scheduler_timeout=2)
        assert "What the rollout made is deleted." in failed.error("Fail with the cause")
        assert plane.get(DEPLOYMENT) is None
        assert names(plane, f"{NAMESPACE}/serviceaccounts") == ["default"]
        assert names(plane, f"{NAMESPACE}/configmaps") == ["kube-root-ca.crt"]

        made = second(kube_scheduler_profiles=[{"name": "packer", "preset": "spread"}])
        assert made.returncode == 0, made.output
        assert plane.tokens["admin"] not in made.output
        assert plane.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]["image"].endswith(":v1.34.3")
        assert placement(plane, "packer") == [2, 2, 2]

        changed = second()
        assert changed.returncode == 0, changed.output
        assert changed.ok("Wait until the scheduler is healthy")["leader"]
        assert placement(plane, "packer") == [6, 0, 0]
        assert "forbidden" not in (tmp_path / pods.started[-1] / "log").read_text()

        started, config_maps = list(pods.started), names(plane, f"{NAMESPACE}/configmaps")
        again = second()
        assert (again.returncode, again.changed, pods.started) == (0, [], started), again.output

        # No node admits this profile's Pods, which only a canary can show.
        nowhere = {
            "requiredDuringSchedulingIgnoredDuringExecution": {
                "nodeSelectorTerms": [{"matchExpressions": [{"key": "no", "operator": "Exists"}]}]
            }
        }
        overrides = {"pluginConfig": [{"name": "NodeAffinity", "args": {"addedAffinity": nowhere}}]}
        unbound = second(
            kube_scheduler_profiles=[{"name": "packer", "overrides": overrides}], kube_scheduler_canary_timeout=2
        )
        assert "Wait until the canary Pods are bound" in unbound.error("Fail with the cause")
        assert "The old Deployment is ready." in unbound.error("Fail with the cause")
        assert names(plane, f"{NAMESPACE}/configmaps") == config_maps
        assert names(plane, "/api/v1/namespaces/default/pods") == []
        assert placement(plane, "packer") == [6, 0, 0]


@pytest.mark.once
def test_openshift(plane, roll_out):
    def choose(profile, *arguments):
        settings = {"kube_scheduler_setup": "openshift", "kube_scheduler_timeout": 30}
        return roll_out(*arguments, kube_scheduler_openshift_profile=profile, **settings)

    with OpenShiftOperator(plane, broken=["NoScoring"]) as operator:
        assert choose("HighNodeUtilization", "--check").changed == ["Write the Scheduler"]
        assert choose("LowNodeUtilization").changed == []

        message = choose("NoScoring").error("Fail with the cause")
        assert "Revision 2 failed on master-0: installer: no room" in message
        assert "Every node runs the old profile." in message
        assert operator.revisions == ["LowNodeUtilization", "NoScoring", "LowNodeUtilization"]
        assert plane.get(operator.SCHEDULER)["spec"] == {"mastersSchedulable": False}

        # As a killed run of version 1 left it.
        annotations = {"kindred.cluster/rollout": '{"format": 1, "profile": "", "revision": 3}'}
        killed = {"metadata": {"annotations": annotations}, "spec": {"profile": "HighNodeUtilization"}}
        plane.request("PATCH", operator.SCHEDULER, killed)
        resumed = roll_out(**OPENSHIFT_EXAMPLE)
        assert resumed.returncode == 0, resumed.output
        assert [node["currentRevision"] for node in plane.get(operator.OPERATOR)["status"]["nodeStatuses"]] == [4] * 3
        assert "kindred.cluster/rollout" not in json.dumps(plane.get(operator.SCHEDULER)["metadata"].get("annotations"))


@pytest.mark.once
def test_variables_that_do_not_go_together(tmp_path):
    config = {"config": {"parallelism": 1}}
    cases = {
        "There is no config": {"setup": "service"},
        "kube_scheduler_src excludes": {"setup": "service", "src": "a.yaml", **config},
        "takes kube_scheduler_openshift_profile and no config": {"setup": "openshift", **config},
        "A kubelet runs every file": {"setup": "kubeadm", "state_dir": "/etc/kubernetes/manifests", **config},
        "must start with '/'": {"setup": "service", "config_path": "a.yaml", **config},
    }
    include = {"ansible.builtin.include_role": {"name": "kindred.cluster.kube_scheduler"}}
    # Should a guard fail, the role finds no cluster.
    nowhere = {"kube_scheduler_connection": {"kubeconfig": str(tmp_path / "none")}}
    tasks = [
        {
            "block": [{**include, "vars": nowhere | {f"kube_scheduler_{name}": value for name, value in case.items()}}],
            "rescue": [{"name": phrase, "ansible.builtin.debug": {"msg": "{{ ansible_failed_result.msg }}"}}],
        }
        for phrase, case in cases.items()
    ]
    run = run_tasks(tmp_path, tasks)
    assert [phrase for phrase in cases if phrase not in run[phrase]["msg"]] == []
