"""A one-node kubeadm cluster with a real kubelet, containerd and runc, wholly inside namespaces of its own."""

from __future__ import annotations

import contextlib
import json
import secrets
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness import playbook
from tests.support.harness.programs import BUILD, ROOT, eventually
from tests.support.node import images, kubeadm
from tests.support.node.sandbox import ENVIRONMENT, PATH, Sandbox

_PYTHON = Path(sys.executable).resolve()


def _checkout():
    """What a playbook on the node needs to see. The entries of .build may be links."""
    outside = [path.resolve() for path in (*BUILD.iterdir(), Path(sys.prefix), Path(sys.base_prefix))]
    return [ROOT, *(path for path in outside if not path.is_relative_to(ROOT))]


class RealNode(ControlPlane):
    """Use as a context manager. It has all that a ControlPlane has, reached through a relay on loopback.

    The node sees /usr, this checkout and the folders in `shares`, read-only and at their own paths. With `running`,
    the folder of a node that another process keeps open, that node is used and left running.
    """

    name = kubeadm.NAME
    address = kubeadm.ADDRESS

    def __init__(self, folder, shares=(), running=None):
        super().__init__(folder)
        self._shares = shares
        self._running = running
        self._exits = contextlib.ExitStack()
        self._sandbox = sandbox = Sandbox(running or folder)
        self.run, self.popen, self.spawn = sandbox.run, sandbox.popen, sandbox.spawn
        self.read, self.write = sandbox.read, sandbox.write

    def __enter__(self):
        with contextlib.ExitStack() as self._exits:
            if not self._running:
                self._exits.callback(self._sandbox.close)
                shares = {str(path): path for path in (*_checkout(), *self._shares)}
                self._sandbox.open(self.name, {**shares, **kubeadm.tools()})
            try:
                if not self._running:
                    kubeadm.boot(self._sandbox, self.tokens)
                self._connect()
                eventually(self._takes_pods, "the node to take Pods", timeout=240)
            except (AssertionError, TimeoutError) as error:
                logs = self.run("sh", "-c", "tail -n 20 /var/log/*.log", check=False).stdout
                raise RuntimeError(f"The real node did not start: {error}\n{logs}") from error
            self._exits = self._exits.pop_all()
        return self

    def __exit__(self, *exception):
        self._exits.close()

    def _connect(self):
        self.port = self.forward(443, self.address)
        self.url = f"https://127.0.0.1:{self.port}"
        self.tokens = {line.split(",")[1]: line.split(",")[0] for line in self.read(kubeadm.TOKENS).splitlines()}
        # Clients trust kubeadm's authority beside the one that signs for the tests' own servers.
        self.authority.path.write_text(self.read("/etc/kubernetes/pki/ca.crt") + self.authority.path.read_text())
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.tokens["admin"]})

    def _takes_pods(self):
        node = self.get(f"/api/v1/nodes/{self.name}")
        ready = any(each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"])
        return ready and not node["spec"].get("taints") and self._is_furnished("default")

    def _is_furnished(self, namespace):
        needs = ("serviceaccounts/default", "configmaps/kube-root-ca.crt")
        return all(self.get(f"/api/v1/namespaces/{namespace}/{need}") for need in needs)

    def new_namespace(self):
        """The name of a new namespace that is ready for Pods."""
        name = f"t-{secrets.token_hex(4)}"
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        eventually(lambda: self._is_furnished(name), f"the ServiceAccount of {name}")
        return name

    def forward(self, port, host="127.0.0.1"):
        """A port on this machine's loopback that leads to `host` and `port` as the node sees them."""
        with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
            command = [_PYTHON, "-I", Path(__file__).with_name("relay.py"), listener.fileno(), host, port]
            self._exits.enter_context(self.popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]))
            return listener.getsockname()[1]

    def add_image(self, *tags, **contents):
        """See `images.add_image`."""
        images.add_image(self._sandbox, *tags, **contents)

    def run_playbook(self, plays, *arguments, env=None, adapter=playbook.IN_PROCESS, timeout=600):
        """Run ansible-playbook on the node as its root, so that `localhost` is the node."""
        home = self.run("mktemp", "-d").stdout.strip()
        self.write(f"{home}/playbook.yml", json.dumps(plays, default=str))
        self.write(f"{home}/record", "")
        harness = Path(playbook.__file__).parent
        settings = {
            **{key: value for key, value in playbook.environment(home).items() if key.startswith("ANSIBLE_")},
            **ENVIRONMENT,
            "PATH": f"{playbook.BIN}:{PATH}",
            "ANSIBLE_CONFIG": harness / "ansible.cfg",
            "ANSIBLE_CALLBACK_PLUGINS": harness / "callbacks",
            "KINDRED_TEST_RECORD": f"{home}/record",
            "KINDRED_CLUSTER_IN_PROCESS": adapter == playbook.IN_PROCESS,
            **(env or {}),
        }
        command = ["ansible-playbook", "playbook.yml", *arguments]
        done = self.run(*command, env=settings, cwd=home, check=False, timeout=timeout, stderr=subprocess.STDOUT)
        records = [json.loads(line) for line in self.read(f"{home}/record").splitlines()]
        return playbook.Run(done.returncode, done.stdout, records)

    def run_tasks(self, tasks, *arguments, play=None, **options):
        plays = [{"hosts": "localhost", "gather_facts": False, "tasks": tasks, **(play or {})}]
        return self.run_playbook(plays, *arguments, **options)
