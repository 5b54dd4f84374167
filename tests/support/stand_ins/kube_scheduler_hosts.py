"""Control-plane hosts for the real kube-scheduler, with stand-ins for the kubelet and for systemd."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
import threading
from pathlib import Path

import urllib3
import yaml

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness import programs
from tests.support.stand_ins.stand_in_node import StandInNodes

NODES = ("node-1", "node-2", "node-3")
_SYSTEMCTL = """#!/bin/sh
cd "$(dirname "$0")/.." || exit
case "$1" in
  show) printf 'LoadState=loaded\\nActiveState=active\\nExecStart={ path=k ; argv[]=k %s ; pid=0 }\\n' "$(cat flags)" ;;
  reset-failed) rm -f start-limit-hit ;;
  restart)
    if [ -e start-limit-hit ]; then echo 'Start request repeated too quickly.' >&2; exit 1; fi
    if [ -p hang ]; then touch hanging; cat hang; exit 1; fi
    echo >> restarts ;;
esac
"""


class Nodes(StandInNodes):
    """Three nodes on which only a real scheduler places Pods."""

    def __init__(self, plane):
        super().__init__(plane, NODES, bind=False)


def for_no_node(name="default-scheduler"):
    """A profile that starts, is healthy, and binds no Pod."""
    terms = [{"matchExpressions": [{"key": "no-such-label", "operator": "Exists"}]}]
    affinity = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    return {
        "name": name,
        "overrides": {"pluginConfig": [{"name": "NodeAffinity", "args": {"addedAffinity": affinity}}]},
    }


def probe(port, path="/healthz"):
    with contextlib.suppress(urllib3.exceptions.HTTPError):
        pool = urllib3.HTTPSConnectionPool("127.0.0.1", port, cert_reqs="CERT_NONE", retries=False, timeout=30)
        urllib3.disable_warnings()
        with pool:
            return pool.request("GET", path).status == 200
    return False


def end(process):
    """As a kubelet or systemd does it, so that the scheduler gives up its Lease."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(20)
    programs.stop(process)


def kubeadm_manifest(folder, cluster_configuration):
    """The scheduler's manifest, from the real kubeadm's generator, which `kubeadm upgrade` uses too."""
    release = "kubernetes-1_29" if cluster_configuration["apiVersion"].endswith("v1beta3") else "kubernetes"
    folder = folder / f"kubeadm-{secrets.token_hex(4)}"
    folder.mkdir()
    init = {
        "apiVersion": cluster_configuration["apiVersion"],
        "kind": "InitConfiguration",
        # kubeadm refuses a loopback address. This one is only text, and kubeadm runs with no network at all.
        "localAPIEndpoint": {"advertiseAddress": "192.0.2.1"},
        "nodeRegistration": {"name": "control-plane", "criSocket": f"unix://{folder}/none.sock"},
    }
    (folder / "kubeadm.yaml").write_text(yaml.safe_dump_all([init, cluster_configuration]))
    command = ["unshare", "--map-root-user", "--net", programs.program(release, "kubeadm")]
    command += ["init", "phase", "control-plane", "scheduler", "--dry-run", f"--config={folder / 'kubeadm.yaml'}"]
    env = {**os.environ, "KUBEADM_INIT_DRYRUN_DIR": str(folder)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "unknown field" not in done.stderr, done.stderr
    return next(folder.rglob("kube-scheduler.yaml")).read_text()


class Host:
    """Keeps one scheduler running, and restarts it when `wanted` changes. Use as a context manager."""

    def __init__(self, plane, folder, release="kubernetes"):
        self.folder = folder
        self.binary = programs.program(release, "kube-scheduler")
        self.port = programs.free_port()
        self.config, self.log = folder / "scheduler-config.yaml", folder / "scheduler.log"
        self.starts = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._supervise)
        folder.mkdir()
        self.kubeconfig = self._write_kubeconfig(plane, "scheduler.conf", "system:kube-scheduler")
        self.admin_kubeconfig = self._write_kubeconfig(plane, "admin.conf", "host-admin", ["system:masters"])
        self.endpoint = {"url": f"https://127.0.0.1:{self.port}", "kubeconfig": str(self.admin_kubeconfig)}
        self.variables = {
            "ansible_connection": "local",
            "ansible_python_interpreter": str(programs.program("python-host", "python")),
            "kube_scheduler_config_path": str(self.config),
            "kube_scheduler_state_dir": str(folder / "state"),
            "kube_scheduler_endpoint": self.endpoint,
            "kube_scheduler_log_command": ["tail", "-n", "3", str(self.log)],
            "kube_scheduler_connection": {"kubeconfig": str(plane.kubeconfig)},
        }

    def __enter__(self):
        self._thread.start()
        try:
            programs.eventually(lambda: self.starts > 1 or probe(self.port), "the scheduler", timeout=120)
            assert self.starts == 1, self.log.read_text()
        except (TimeoutError, AssertionError):
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._thread.join()

    def wanted(self):
        """What identifies the process that should run, and its flags."""
        raise NotImplementedError

    def _write_kubeconfig(self, plane, name, user, groups=()):
        pair = [base64.b64encode(path.read_bytes()).decode() for path in plane.authority.issue(user, groups)]
        data = plane.kubeconfig_data({"client-certificate-data": pair[0], "client-key-data": pair[1]})
        (self.folder / name).write_text(yaml.safe_dump(data))
        return self.folder / name

    def _supervise(self):
        process, running = None, None
        while not self._stopped.wait(0.1):
            identity, flags = self.wanted()
            if identity != running or process.poll() is not None:
                if identity == running and self._stopped.wait(2):  # The pause after a crash.
                    break
                if process:
                    end(process)
                process, running = programs.start([self.binary, *flags], self.log), identity
                self.starts += 1
        if process:
            end(process)


class ServiceHost(Host):
    """The scheduler is a service. `path` leads to a systemctl that restarts it."""

    def __init__(self, plane, folder, release="kubernetes", config=None):
        super().__init__(plane, folder, release)
        header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
        settings = {**header, "clientConnection": {"kubeconfig": str(self.kubeconfig)}, **(config or {})}
        self.config.write_text(json.dumps(settings))
        self.flags = [f"--config={self.config}", "--bind-address=127.0.0.1", f"--secure-port={self.port}"]
        self.flags += [f"--{purpose}-kubeconfig={self.kubeconfig}" for purpose in ("authentication", "authorization")]
        (folder / "flags").write_text(" ".join(self.flags))
        (folder / "restarts").touch()
        (folder / "bin").mkdir()
        (folder / "bin/systemctl").write_text(_SYSTEMCTL)
        (folder / "bin/systemctl").chmod(0o755)
        self.variables |= {"kube_scheduler_setup": "service", "path": f"{folder / 'bin'}:/usr/bin:/bin"}

    def wanted(self):
        return (self.folder / "restarts").read_text(), self.flags


class KubeadmHost(Host):
    """The scheduler is a static Pod, whose manifest kubeadm wrote. Its flags reach only files that are mounted."""

    def __init__(self, plane, folder, api_version="v1beta4"):
        is_old = api_version == "v1beta3"
        super().__init__(plane, folder, "kubernetes-1_29" if is_old else "kubernetes")
        port = {"secure-port": str(self.port)} if is_old else [{"name": "secure-port", "value": str(self.port)}]
        self.cluster_configuration = {
            "apiVersion": f"kubeadm.k8s.io/{api_version}",
            "kind": "ClusterConfiguration",
            "kubernetesVersion": "v1.29.4" if is_old else "v1.34.3",
            "scheduler": {"extraArgs": port},
        }
        self.manifest = folder / "manifests/kube-scheduler.yaml"
        self.manifest.parent.mkdir()
        regenerate_manifest(folder, self.cluster_configuration)
        data = {"ClusterConfiguration": yaml.safe_dump(self.cluster_configuration)}
        config_maps = "/api/v1/namespaces/kube-system/configmaps"
        plane.open("DELETE", f"{config_maps}/kubeadm-config")
        plane.request("POST", config_maps, {"metadata": {"name": "kubeadm-config"}, "data": data})
        self.variables |= {"kube_scheduler_setup": "kubeadm", "kube_scheduler_manifest_path": str(self.manifest)}
        self._parsed = (None, None)

    def wanted(self):
        text = self.manifest.read_text()
        if text != self._parsed[0]:
            self._parsed = (text, self._from_pod(yaml.safe_load(text)))
        return self._parsed[1]

    def _from_pod(self, pod):
        container = pod["spec"]["containers"][0]
        volumes = {volume["name"]: volume["hostPath"]["path"] for volume in pod["spec"]["volumes"]}
        mounts = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
        flags = []
        for flag in container["command"][1:]:
            name, value = flag.split("=", 1)
            flags.append(f"{name}={mounts.get(value, self.folder / 'not-mounted')}" if value[:1] == "/" else flag)
        return pod, flags


def regenerate_manifest(folder, cluster_configuration):
    """What `kubeadm upgrade` does to the manifest, with `folder` for /etc/kubernetes."""
    (folder / "new-manifest").write_text(
        kubeadm_manifest(folder, cluster_configuration).replace("/etc/kubernetes", str(folder))
    )
    (folder / "new-manifest").replace(folder / "manifests/kube-scheduler.yaml")


def placement(plane, profile, replicas=6):
    """How many Pods of one ReplicaSet `profile` puts on each node, most first. The Pods are then deleted."""
    name = f"placed-{secrets.token_hex(4)}"
    container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"schedulerName": profile, "containers": [container]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    replica_sets = "/apis/apps/v1/namespaces/default/replicasets"
    plane.request("POST", replica_sets, {"metadata": {"name": name}, "spec": spec})

    def nodes():
        pods = plane.get(f"/api/v1/namespaces/default/pods?labelSelector=app%3D{name}")["items"]
        return [pod["spec"].get("nodeName") for pod in pods]

    try:
        programs.eventually(lambda: len([*filter(None, nodes())]) == replicas, f"{profile} to bind", timeout=120)
        return sorted((nodes().count(node) for node in NODES), reverse=True)
    finally:
        plane.request("DELETE", f"{replica_sets}/{name}")
        programs.eventually(lambda: not nodes(), "the Pods to go", timeout=120)


@contextlib.contextmanager
def kubeadm_cluster(folder):
    """For molecule: a cluster with one kubeadm host, whose variables are in FOLDER/host.json."""
    with (
        ControlPlane(folder, controllers=True) as plane,
        Nodes(plane),
        KubeadmHost(plane, folder / "host") as host,
    ):
        variables = {name: value for name, value in host.variables.items() if name.startswith("kube_scheduler_")}
        Path(folder, "host.json").write_text(json.dumps(variables))
        yield


def role_play(plane, folder, hosts, variables):
    """The plays that run the role on `hosts`, or on localhost, and the argument that names their inventory."""
    inventory = {"all": {"hosts": {host.folder.name: host.variables for host in hosts}}}
    (folder / "inventory.json").write_text(json.dumps(inventory))
    play = {
        "hosts": "all" if hosts else "localhost",
        "gather_facts": False,
        "vars": variables,
        # Hosts have kube_scheduler_connection instead, so that both ways to name the cluster are used.
        "module_defaults": {} if hosts else {"group/kindred.cluster.k8s": {"kubeconfig": str(plane.kubeconfig)}},
        "environment": {"PATH": "{{ path | default('/usr/bin:/bin') }}"},
        "pre_tasks": [{"ansible.builtin.set_fact": {"service_mgr": "systemd", "cacheable": True}}],
        "roles": ["kindred.cluster.kube_scheduler"],
        "post_tasks": [{"name": "result", "ansible.builtin.debug": {"msg": "{{ kube_scheduler_result }}"}}],
    }
    return [play], f"--inventory={folder / 'inventory.json'}"


def assert_warnings(run, phrases):
    """The run gave a warning with each of `phrases`, and no other."""
    shown = re.findall(r"\[(?:DEPRECATION )?WARNING\].*", run.output)
    shown = [line for line in shown if "mapping for `action`" not in line]  # 2.16 says so of its own argument check.
    assert [phrase for phrase in phrases if not any(phrase in line for line in shown)] == [], run.output
    assert [line for line in shown if not any(phrase in line for phrase in phrases)] == [], run.output


def lock_holders(plane):
    """The holders and modes of the node allocation lock, then of the rollout's lock."""
    leases = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
    records = [
        json.loads(plane.get(f"{leases}/kindred-{name}")["metadata"]["annotations"]["kindred.cluster/lock"])
        for name in ("node-allocation", "kube-scheduler")
    ]
    return [[(hold["holder"], hold["mode"]) for hold in record["holders"]] for record in records]


if __name__ == "__main__":
    regenerate_manifest(Path(sys.argv[1]), yaml.safe_load(sys.stdin))
