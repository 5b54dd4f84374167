"""The set-ups kubeadm and deployment, with a real kubelet and real containers."""

from __future__ import annotations

import importlib
import json

import pytest
import yaml

from tests.support.harness.direct import call
from tests.support.harness.examples import examples, yaml_blocks
from tests.support.harness.programs import eventually
from tests.support.stand_ins.kube_scheduler_hosts import assert_warnings, for_no_node

pytestmark = pytest.mark.once
MANIFEST, CONFIG = "/etc/kubernetes/manifests/kube-scheduler.yaml", "/etc/kubernetes/kube-scheduler-config.yaml"
KUBEADM_CONFIG = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
CANNOT_START = {"clientConnection": {"kubeconfig": "/not/there"}}
KUBEADM_EXAMPLE, _SERVICE, DEPLOYMENT_EXAMPLE, MORE_EXAMPLE = yaml_blocks("roles/kube_scheduler/README.md")[:4]
# A node that is started without root has no other user.
AS_ROOT = {"securityContext": {"runAsUser": 0, "runAsNonRoot": False}}
RECORD_1 = """{"format": 1, "deployment": null, "created": [
  {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "left-over", "namespace": "%s"}}]}"""


def role(name, **variables):
    """Runs the role. The task `name` then has the failure's message, or kube_scheduler_result."""
    return {
        "block": [
            {"ansible.builtin.include_role": {"name": "kindred.cluster.kube_scheduler"}, "vars": variables},
            {"name": name, "ansible.builtin.debug": {"msg": "{{ kube_scheduler_result }}"}},
        ],
        "rescue": [{"name": name, "ansible.builtin.debug": {"msg": "{{ ansible_failed_result.msg }}"}}],
    }


@pytest.fixture
def module(real_node):
    def run(short_name, check_mode=False, **arguments):
        path = f"ansible_collections.kindred.cluster.plugins.module_utils._tasks.kube_scheduler_{short_name}"
        return call(
            importlib.import_module(path).MODULE, {"kubeconfig": str(real_node.kubeconfig), **arguments}, check_mode
        )

    return run


@pytest.fixture
def node(real_node, module):
    """The node, whose scheduler is put back afterwards."""
    manifest, data = real_node.read(MANIFEST), real_node.get(KUBEADM_CONFIG)["data"]
    yield real_node
    real_node.write(MANIFEST, manifest)
    real_node.request("PATCH", KUBEADM_CONFIG, {"data": data})
    mirror = f"/api/v1/namespaces/kube-system/pods/kube-scheduler-{real_node.name}"
    eventually(lambda: CONFIG not in json.dumps(real_node.get(mirror) or CONFIG), "the old static Pod", timeout=240)
    real_node.run("rm", "-rf", CONFIG, "/var/lib/kindred-cluster")
    assert not module("canary")["failed"]


@pytest.fixture
def space(real_node, module):
    name = real_node.new_namespace()
    yield name
    module("deployment", namespace=name, state="absent")
    real_node.request("DELETE", f"/api/v1/namespaces/{name}")


def names(node, path):
    return sorted(item["metadata"]["name"] for item in node.get(path)["items"])


def test_kubeadm(node):
    wanted = KUBEADM_EXAMPLE[0]["roles"][0]["vars"]
    kubelet = node.run("pidof", "kubelet").stdout.strip()
    manifest = node.read(MANIFEST)
    read = {"ansible.builtin.command": f"cat {MANIFEST}"}
    node.run("kill", "-STOP", kubelet)
    try:
        run = node.run_tasks(
            [
                *examples("kube_scheduler_host", "kube_scheduler_cluster_info", "kube_scheduler_kubeadm"),
                role("no namespace", **wanted, kube_scheduler_canary_namespace="missing"),
                role("flag", **wanted, kube_scheduler_config={"leaderElection": {"leaderElect": False}}),
                {"name": "untouched", "ansible.builtin.stat": {"path": "/var/lib/kindred-cluster"}},
                role("stalled", **wanted, kube_scheduler_timeout=1),
                {"name": "after the stall", **read},
                {"ansible.builtin.command": f"kill -CONT {kubelet}"},
                role("good", **wanted),
                {"name": "good manifest", **read},
                role("again", **wanted),
                role("bad", **wanted, kube_scheduler_config=CANNOT_START, kube_scheduler_timeout=15),
                *examples("kube_scheduler_canary"),
            ]
        )
    finally:
        node.run("kill", "-CONT", kubelet)
    assert run.returncode == 0, run.output
    assert_warnings(
        run,
        ["No Node offers 'nvidia.com/gpu'", f"Run the role on {node.name} too", "--leader-elect=true", "--kubeconfig="],
    )
    assert 'namespaces "missing" not found' in run["no namespace"]["msg"]
    assert "--leader-elect=true, which overrides the config's value" in run["flag"]["msg"]
    assert not run["untouched"]["stat"]["exists"]

    assert "The kubelet has not acted on the manifest" in run["stalled"]["msg"]
    assert "rolled back. The scheduler is healthy with its old files. It was never restarted." in run["stalled"]["msg"]
    assert run["after the stall"]["stdout"] == manifest.strip()

    assert run["good"]["msg"] == {"changed": ["localhost"], "proven": ["localhost"], "unproven": []}
    assert run["again"]["msg"]["changed"] == []
    assert "rolled back. The scheduler is healthy with its old files." in run["bad"]["msg"]
    assert "/not/there: no such file" in run["bad"]["msg"] or "has not acted" in run["bad"]["msg"]
    assert node.read(MANIFEST).strip() == run["good manifest"]["stdout"]
    recorded = yaml.safe_load(node.get(KUBEADM_CONFIG)["data"]["ClusterConfiguration"])["scheduler"]
    assert {"name": "config", "value": CONFIG} in recorded["extraArgs"]


def test_a_canary_that_pod_security_refuses(real_node, module, space):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    real_node.request("PATCH", f"/api/v1/namespaces/{space}", {"metadata": {"labels": labels}})

    def rehearse(**canary):
        return module("cluster_info", config={}, canary={"namespace": space, **canary})

    eventually(lambda: "violates PodSecurity" in rehearse(pod_spec={"hostPID": True}).get("msg", ""), "the refusal")
    assert not rehearse()["failed"]
    assert names(real_node, f"/api/v1/namespaces/{space}/pods") == []
    predicted = module("cluster_info", check_mode=True, config={}, canary={"namespace": "not-yet"})
    assert (predicted["failed"], len(predicted["warnings"])) == (False, 1)

    election = examples("kube_scheduler_lease")[0]["kindred.cluster.kube_scheduler_lease"] or {}
    assert module("lease", check_mode=True, **election)["previous_holder"].startswith(real_node.name)
    assert "There is no scheduler's Lease" in module("lease", name="missing")["msg"]


def test_a_second_scheduler(real_node, module, space):
    api, deployment = f"/api/v1/namespaces/{space}", f"/apis/apps/v1/namespaces/{space}/deployments/second-scheduler"
    removal, example = (
        one["kindred.cluster.kube_scheduler_deployment"] for one in examples("kube_scheduler_deployment")
    )

    def second(**arguments):
        return module("deployment", **{**example, "namespace": space, "pod_spec": AS_ROOT, **arguments})

    def made():
        kinds = (
            f"{api}/serviceaccounts",
            f"{api}/configmaps",
            f"/apis/coordination.k8s.io/v1/namespaces/{space}/leases",
        )
        rbac = [
            name
            for kind in ("clusterrolebindings", "rolebindings", "roles")
            for name in names(real_node, f"{RBAC}/{kind}")
        ]
        return [name for path in kinds for name in names(real_node, path)] + [name for name in rbac if space in name]

    bare = made()
    assert "The namespace missing does not exist, so nothing was written" in second(namespace="missing")["msg"]
    assert f"The Secret {space}/missing does not exist" in second(kubeconfig_secret="missing")["msg"]
    assert "has --config" in second(extra_args=["--config", "/other"])["msg"]
    assert len(second(check_mode=True)["diff"]) == 8
    assert (made(), second(**removal)["changed"]) == (bare, False)

    real_node.request("POST", f"{api}/serviceaccounts", {"metadata": {"name": "left-over"}})
    record = {"metadata": {"name": "second-scheduler-rollout"}, "data": {"rollout.json": RECORD_1 % space}}
    real_node.request("POST", f"{api}/configmaps", record)
    message = second(config=CANNOT_START)["msg"]
    for phrase in ("ended with exit code 1", "/not/there: no such file", "What the rollout made is deleted."):
        assert phrase in message
    assert (real_node.get(deployment), made()) == (None, bare)

    first = second()
    assert (first["failed"], first["changed"], second()["changed"]) == (False, True, False), first
    assert first["image"].endswith(":v1.34.3")
    assert "already serves the profile packer" in second(name="rival")["msg"]
    good = made()

    unbound = second(profiles=[for_no_node("packer")], canary={"timeout": 2})
    assert "No Node matches this" in unbound["warnings"][0]
    assert "to be bound to a node" in unbound["msg"] and "The old Deployment is ready." in unbound["msg"]
    assert made() == good
    assert module("canary", profiles=["packer"])["nodes"] == {"packer": real_node.name}

    # Through the role, with a kubeconfig, a mount, and a port on the node at which the live config is verified.
    kubeconfig = real_node.read("/etc/kubernetes/admin.conf")
    real_node.request(
        "POST", f"{api}/secrets", {"metadata": {"name": "access"}, "stringData": {"kubeconfig": kubeconfig}}
    )
    real_node.request("POST", f"{api}/secrets", {"metadata": {"name": "extender-tls"}, "stringData": {"a": "b"}})
    variables = {
        **DEPLOYMENT_EXAMPLE,
        **MORE_EXAMPLE,
        "kube_scheduler_namespace": space,
        "kube_scheduler_kubeconfig_secret": "access",
        "kube_scheduler_extra_args": ["--secure-port=10260"],
        "kube_scheduler_pod_spec": {**AS_ROOT, "hostNetwork": True},
        "kube_scheduler_endpoint": {"url": "https://127.0.0.1:10260", "kubeconfig": "/etc/kubernetes/admin.conf"},
    }
    read = {"name": "pods", "kindred.cluster.k8s_info": {"kind": "Deployment", "namespace": space}}
    absent = {"kube_scheduler_setup": "deployment", "kube_scheduler_namespace": space, "kube_scheduler_state": "absent"}
    run = real_node.run_tasks([role("more", **variables), read, role("removed", **absent)])
    assert "Fail with the cause" not in [one["task"] for one in run.records if one["result"]["failed"]], run.output
    live = [one["result"] for one in run.records if "drift" in one["result"]][-1]
    assert live["leader"] and live["config"]["clientConnection"]["kubeconfig"].endswith("-kubeconfig/kubeconfig")
    container = run["pods"]["resources"][0]["spec"]["template"]["spec"]["containers"][0]
    assert container["volumeMounts"][-1] == MORE_EXAMPLE["kube_scheduler_volume_mounts"][0]
    assert (real_node.get(deployment), made()) == (None, bare), run.output
