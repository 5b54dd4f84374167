"""OpenShift's Scheduler, and the role's refusals of its variables."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import kube_scheduler_openshift
from tests.support.harness.direct import call
from tests.support.harness.examples import examples, yaml_blocks
from tests.support.harness.playbook import run_tasks
from tests.support.stand_ins.kube_scheduler_cluster import OpenShiftOperator

pytestmark = pytest.mark.once
OPENSHIFT_EXAMPLE = yaml_blocks("roles/kube_scheduler/README.md")[-1]


def test_openshift(plane, roll_out):
    def choose(profile, check_mode=False, **more):
        arguments = {"kubeconfig": str(plane.kubeconfig), "profile": profile, **more}
        return call(kube_scheduler_openshift.MODULE, arguments, check_mode)

    assert "so it is not OpenShift 4" in choose("NoScoring")["msg"]
    with OpenShiftOperator(plane, broken=["NoScoring"]) as operator:
        example = examples("kube_scheduler_openshift")[0]["kindred.cluster.kube_scheduler_openshift"]
        assert choose(**example, check_mode=True)["diff"]["after"] == {"profile": "HighNodeUtilization"}
        assert not choose("LowNodeUtilization")["changed"]
        assert "canary Pod would be refused" in choose("NoScoring", canary={"namespace": "missing"})["msg"]

        message = choose("NoScoring")["msg"]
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


def test_variables_that_do_not_go_together(tmp_path):
    config = {"config": {"parallelism": 1}}
    cases = {
        "takes kube_scheduler_openshift_profile and no config": {"setup": "openshift", **config},
        "can be removed": {"setup": "kubeadm", "state": "absent", **config},
        "Set kube_scheduler_canary too": {"setup": "kubeadm", "hand_over": True, **config},
        "A kubelet runs every file": {"setup": "kubeadm", "state_dir": "/etc/kubernetes/manifests", **config},
        "must start with '/'": {"setup": "service", "config_path": "a.yaml", **config},
        "There is no config": {"setup": "service"},
        "src excludes": {"setup": "service", "src": "a.yaml", **config},
    }
    (tmp_path / "a.yaml").write_text("{}")
    include = {"ansible.builtin.include_role": {"name": "kindred.cluster.kube_scheduler"}}
    # Should a guard fail, the role finds no cluster and no scheduler.
    none = {"kubeconfig": str(tmp_path / "none")}
    nowhere = {"lock": False, "connection": none, "endpoint": none, "state_dir": str(tmp_path / "state")}
    tasks = [
        {
            "block": [{**include, "vars": {f"kube_scheduler_{name}": one for name, one in (nowhere | case).items()}}],
            "rescue": [{"name": phrase, "ansible.builtin.debug": {"msg": "{{ ansible_failed_result | string }}"}}],
        }
        for phrase, case in cases.items()
    ]
    run = run_tasks(tmp_path, tasks)
    assert [phrase for phrase in cases if phrase not in run[phrase]["msg"].replace("\\", "")] == []
