"""A real etcd and kube-apiserver on loopback, with the controller manager on request."""

from __future__ import annotations

import base64
import contextlib
import json
import secrets
import subprocess
from pathlib import Path

import urllib3

from tests.support.cluster.certificates import Authority
from tests.support.harness import programs

# `admin` may do all; the others start with no rights.
USERS = ("admin", "nobody", "limited")


class ApiFailure(Exception):
    def __init__(self, status, text):
        super().__init__(f"{status}: {text}")
        self.status = status


class ControlPlane:
    """Use as a context manager. `release` names an entry of tests/requirements/programs.toml."""

    def __init__(self, folder, release="kubernetes", controllers=False, api_server_flags=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.release = release
        self.authority = Authority(self.folder)
        self.port = programs.free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.tokens = {user: secrets.token_hex(16) for user in USERS}
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.tokens["admin"]})
        self._controllers = controllers
        self._api_server_flags = api_server_flags
        self._certificate, self._key = self.authority.issue("kube-apiserver", ["system:masters"])
        self._etcd_url = f"http://127.0.0.1:{programs.free_port()}"
        self._processes = {}
        self._http = urllib3.PoolManager(ca_certs=str(self.authority.path), retries=False, maxsize=8, timeout=60)

    def __enter__(self):
        try:
            self._start_etcd()
            self.start_api_server()
            if self._controllers:
                self._start_controller_manager()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for name in reversed(list(self._processes)):
            programs.stop(self._processes.pop(name))

    def kubeconfig_data(self, user, server=None, **context):
        """A kubeconfig whose one user has the fields of `user`."""
        authority = base64.b64encode(self.authority.path.read_bytes()).decode()
        cluster = {"server": server or self.url, "certificate-authority-data": authority}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", **context}}],
        }

    def write_kubeconfig(self, name, user, server=None, **context):
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(self.kubeconfig_data(user, server, **context)))
        return path

    def open(self, method, path, body=None, content_type=None, **options):
        """Send a request as the admin and return the raw response."""
        default_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.tokens['admin']}", "Content-Type": content_type or default_type}
        data = None if body is None else json.dumps(body)
        # The server may be closing an idle connection just as it is used again.
        with contextlib.suppress(urllib3.exceptions.ProtocolError):
            return self._http.request(method, self.url + path, body=data, headers=headers, **options)
        return self._http.request(method, self.url + path, body=data, headers=headers, **options)

    def request(self, method, path, body=None, content_type=None):
        response = self.open(method, path, body, content_type)
        if response.status >= 300:
            raise ApiFailure(response.status, response.data.decode())
        return json.loads(response.data)

    def get(self, path):
        """The object at `path`, or None."""
        try:
            return self.request("GET", path)
        except ApiFailure as failure:
            if failure.status == 404:
                return None
            raise

    def kubectl(self, *arguments, stdin=None, check=True):
        command = [programs.program("clients", "kubectl"), f"--kubeconfig={self.kubeconfig}"]
        command += [f"--cache-dir={self.folder / 'kubectl-cache'}", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        assert not check or done.returncode == 0, done.stderr
        return done

    def start_api_server(self):
        lines = [f"{token},{user},{user}" for user, token in self.tokens.items()]
        (self.folder / "tokens.csv").write_text("\n".join([lines[0] + ",system:masters", *lines[1:]]))
        self._start(
            self.release,
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.10.0.0/16",
            f"--cert-dir={self.folder}",
            f"--tls-cert-file={self._certificate}",
            f"--tls-private-key-file={self._key}",
            f"--client-ca-file={self.authority.path}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.url}",
            f"--service-account-key-file={self._key}",
            f"--service-account-signing-key-file={self._key}",
            "--kubelet-preferred-address-types=InternalIP",
            # Without a kubelet nothing would lift a new Node's not-ready taint.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            *self._api_server_flags,
        )
        programs.eventually(self._ready, "kube-apiserver", timeout=180)

    def stop_api_server(self):
        programs.stop(self._processes.pop("kube-apiserver"))

    def _ready(self):
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{name} exited:\n{(self.folder / f'{name}.log').read_text()[-2000:]}")
        try:
            return self.open("GET", "/readyz").status == 200 and self.get("/api/v1/namespaces/default")
        except urllib3.exceptions.HTTPError:
            return False

    def _start_etcd(self):
        peer_url = f"http://127.0.0.1:{programs.free_port()}"
        self._start(
            "etcd",
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        )

    def _start_controller_manager(self):
        self._start(
            self.release,
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            # The stand-in node sends no heartbeats.
            "--controllers=*,-nodelifecycle",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            f"--flex-volume-plugin-dir={self.folder / 'flex'}",
        )

    def _start(self, entry, name, *arguments):
        self._processes[name] = programs.start([programs.program(entry, name), *arguments], self.folder / f"{name}.log")
