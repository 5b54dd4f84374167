"""Turn a sandbox into a one-node kubeadm cluster."""

from __future__ import annotations

import json
import secrets

from tests.support.harness.programs import eventually, program
from tests.support.node import runtime
from tests.support.node.images import add_image
from tests.support.node.sandbox import ONE_ID

NAME, ADDRESS = "real-node", "10.88.0.1"
BUSYBOX = "localhost/busybox:1"
TOKENS = "/etc/kubernetes/pki/tokens.csv"
PATCHES = "/etc/kubeadm/patches"
_PAUSE = "registry.k8s.io/pause:3.10"
_CONTROL_PLANE = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"]

# Port 443 and the API's Service address on lo let Pods reach the API without kube-proxy.
_NETWORK = f"""
ip link set lo up; ip addr add 10.96.0.1/32 dev lo
ip link add cni0 type bridge; ip link set cni0 address 02:00:00:00:00:01
ip addr add {ADDRESS}/24 dev cni0; ip link set cni0 up
"""
_CONTAINERD = f"""version = 2
disabled_plugins = ["io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs", "io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{_PAUSE}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = {{bin_dir = "/opt/node/bin", conf_dir = "/etc/cni/net.d"}}
registry = {{config_path = "/etc/containerd/certs.d"}}
"""
# With one id there is no group 5 to own the terminals.
_ONE_ID_RUNC = """#!/bin/sh
for word; do [ "$last" = --bundle ] && sed -i 's/,"gid=5"//' "$word/config.json"; last=$word; done
exec /opt/node/runc "$@"
"""
# The loop stands in for systemd.
_KUBELET = f"""
until [ -s /var/lib/kubelet/config.yaml ]; do sleep 0.1; done
while :; do
  kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf --node-ip={ADDRESS}
  sleep 1
done
"""


def tools():
    """The node's programs, by their path on the node."""
    found = {name: program("node-runtime", name) for name in runtime.PROGRAMS}
    found.update({name: program("kubernetes", name) for name in [*_CONTROL_PLANE, "kubelet", "kubeadm"]})
    found.update(etcd=program("etcd", "etcd"), kubectl=program("clients", "kubectl"))
    return {f"/opt/node/{'' if ONE_ID and name == 'runc' else 'bin/'}{name}": path for name, path in found.items()}


def _named(arguments):
    return [{"name": name, "value": value} for name, value in arguments.items()]


def _kubeadm_config(version, etcd_version):
    init = {
        "apiVersion": "kubeadm.k8s.io/v1beta4",
        "kind": "InitConfiguration",
        "localAPIEndpoint": {"advertiseAddress": ADDRESS, "bindPort": 443},
        "nodeRegistration": {"name": NAME, "taints": [], "criSocket": "unix:///run/containerd/containerd.sock"},
        "patches": {"directory": PATCHES},
        "skipPhases": ["preflight", "addon", "show-join-command"],
    }
    controllers = {"flex-volume-plugin-dir": "/var/lib/volume-plugins", "leader-elect": "false"}
    cluster = {
        "apiVersion": "kubeadm.k8s.io/v1beta4",
        "kind": "ClusterConfiguration",
        "kubernetesVersion": version,
        "encryptionAlgorithm": "ECDSA-P256",
        "etcd": {"local": {"imageTag": etcd_version, "extraArgs": _named({"unsafe-no-fsync": "true"})}},
        "apiServer": {"certSANs": ["127.0.0.1", "localhost"], "extraArgs": _named({"token-auth-file": TOKENS})},
        "controllerManager": {"extraArgs": _named(controllers)},
    }
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "featureGates": {"KubeletInUserNamespace": True},
        "cgroupDriver": "cgroupfs",
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": ["none"],
        "failSwapOn": False,
        "makeIPTablesUtilChains": False,
        "oomScoreAdj": 0,
        "localStorageCapacityIsolation": False,
        "evictionHard": {"memory.available": "0%"},
        "imageGCHighThresholdPercent": 100,
        "volumePluginDir": "/var/lib/volume-plugins",
        "resolvConf": "/etc/resolv.conf",
    }
    return "\n---\n".join(map(json.dumps, [init, cluster, kubelet]))


def _files(tokens):
    bridge = {"type": "bridge", "bridge": "cni0", "isDefaultGateway": True}
    bridge["ipam"] = {"type": "host-local", "subnet": "10.88.0.0/24"}
    users = [f"{token},{user},{user}{',system:masters' * (user == 'admin')}" for user, token in tokens.items()]
    return {
        "/etc/passwd": "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
        "/etc/group": "root:x:0:\nnogroup:x:65534:\n",
        "/etc/hosts": f"127.0.0.1 localhost\n{ADDRESS} {NAME}\n",
        "/etc/resolv.conf": "nameserver 127.0.0.1\n",
        "/etc/machine-id": secrets.token_hex(16) + "\n",
        "/etc/containerd/config.toml": _CONTAINERD,
        **{
            f"/etc/containerd/certs.d/{registry}/hosts.toml": 'server = "http://127.0.0.1:5000"\n'
            for registry in ("_default", "docker.io", "registry.k8s.io", "localhost")
        },
        "/etc/cni/net.d/10-node.conflist": {"cniVersion": "1.0.0", "name": "node", "plugins": [bridge]},
        # conda-forge's etcd is 3.4, which has no /livez or /readyz.
        f"{PATCHES}/etcd+json.json": [
            {"op": "replace", "path": f"/spec/containers/0/{probe}Probe/httpGet/path", "value": "/health"}
            for probe in ("liveness", "readiness", "startup")
        ],
        TOKENS: "\n".join(users),
    }


def _add_images(sandbox, version, etcd_version):
    add_image(sandbox, _PAUSE, command=["sh", "-c", "trap exit TERM INT; sleep 2147483647 & wait"])
    add_image(sandbox, BUSYBOX, "localhost/busybox:2")
    for name, tag in {"etcd": etcd_version, **dict.fromkeys(_CONTROL_PLANE, version)}.items():
        path = tools()[f"/opt/node/bin/{name}"]
        add_image(sandbox, f"registry.k8s.io/{name}:{tag}", programs=[path], command=[name], busybox=False)


def boot(sandbox, tokens):
    version = sandbox.run("kubeadm", "version", "-o", "short").stdout.strip()
    etcd_version = sandbox.run("etcd", "--version").stdout.split()[2]
    sandbox.run("busybox", "sh", "-ec", _NETWORK)
    for path, content in _files(tokens).items():
        sandbox.write(path, content)
    sandbox.write("/etc/kubeadm/config.yaml", _kubeadm_config(version, etcd_version))
    if ONE_ID:
        sandbox.write("/opt/node/bin/runc", _ONE_ID_RUNC, 0o755)
    sandbox.spawn("containerd", "containerd")
    listening = ["test", "-S", "/run/containerd/containerd.sock"]
    eventually(lambda: sandbox.run(*listening, check=False).returncode == 0, "containerd")
    _add_images(sandbox, version, etcd_version)
    sandbox.spawn("kubelet", "sh", "-c", _KUBELET)
    # Without systemctl on its path, kubeadm leaves the kubelet to us.
    sandbox.run("kubeadm", "init", "--config=/etc/kubeadm/config.yaml", env={"PATH": "/opt/node/bin"})
