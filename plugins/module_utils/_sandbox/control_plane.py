"""A real etcd and kube-apiserver on loopback, with the controller manager on request."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import secrets
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable

from .._base.data import Json
from .._base.errors import Failure
from .._base.libraries import require
from . import processes
from .certificates import Authority

with contextlib.suppress(ImportError):  # ControlPlane reports a missing package.
    import urllib3

_SECONDS_TO_START = 180


class ApiFailure(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text}")
        self.status = status


class ControlPlane:
    """Use as a context manager. `find` gives the path of a program."""

    # The first may do all; the others start with no rights.
    users: Sequence[str] = ("admin",)

    def __init__(
        self,
        folder: Path,
        find: Callable[[str], object],
        controllers: bool = False,
        api_server_flags: Sequence[str] = (),
    ) -> None:
        require("urllib3")
        self.folder = folder
        self._find = find
        self.authority = Authority(self.folder)
        self.port = processes.free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.tokens = {user: secrets.token_hex(16) for user in self.users}
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.tokens["admin"]})
        self._controllers = controllers
        self._api_server_flags = api_server_flags
        self._certificate, self._key = self.authority.issue("kube-apiserver", ["system:masters"])
        self._etcd_url = f"https://127.0.0.1:{processes.free_port()}"
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._http = urllib3.PoolManager(ca_certs=str(self.authority.path), retries=False, maxsize=8, timeout=60)

    def __enter__(self) -> ControlPlane:
        try:
            self._start_etcd()
            self.start_api_server()
            if self._controllers:
                self._start_controller_manager()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for name in reversed(list(self._processes)):
            processes.stop(self._processes.pop(name))

    def kubeconfig_data(self, user: Json, server: str | None = None, **context: str) -> Json:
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

    def write_kubeconfig(self, name: str, user: Json, server: str | None = None, **context: str) -> Path:
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(self.kubeconfig_data(user, server, **context)))
        return path

    def open(self, method: str, path: str, body: Any = None, content_type: str | None = None, **options: Any) -> Any:
        """Send a request as the admin and return the raw response."""
        default_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.tokens['admin']}", "Content-Type": content_type or default_type}
        data = None if body is None else json.dumps(body)
        # The server may be closing an idle connection just as it is used again.
        with contextlib.suppress(urllib3.exceptions.ProtocolError):
            return self._http.request(method, self.url + path, body=data, headers=headers, **options)
        return self._http.request(method, self.url + path, body=data, headers=headers, **options)

    def request(self, method: str, path: str, body: Any = None, content_type: str | None = None) -> Any:
        response = self.open(method, path, body, content_type)
        if response.status >= 300:
            raise ApiFailure(response.status, response.data.decode())
        return json.loads(response.data)

    def get(self, path: str) -> Any:
        """The object at `path`, or None."""
        try:
            return self.request("GET", path)
        except ApiFailure as failure:
            if failure.status == 404:
                return None
            raise

    def start_api_server(self) -> None:
        lines = [f"{token},{user},{user}" for user, token in self.tokens.items()]
        (self.folder / "tokens.csv").write_text("\n".join([lines[0] + ",system:masters", *lines[1:]]))
        self._start(
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            f"--etcd-cafile={self.authority.path}",
            f"--etcd-certfile={self._certificate}",
            f"--etcd-keyfile={self._key}",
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
        deadline = time.monotonic() + _SECONDS_TO_START
        while not self._ready():
            if time.monotonic() > deadline:
                raise Failure(
                    f"kube-apiserver was not ready after {_SECONDS_TO_START} s:\n{self._log('kube-apiserver')}"
                )
            time.sleep(0.05)

    def _ready(self) -> bool:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise Failure(f"{name} exited:\n{self._log(name)}")
        try:
            return self.open("GET", "/readyz").status == 200 and bool(self.get("/api/v1/namespaces/default"))
        except urllib3.exceptions.HTTPError:
            return False

    def _start_etcd(self) -> None:
        tls = [f"cert-file={self._certificate}", f"key-file={self._key}", f"trusted-ca-file={self.authority.path}"]
        tls.append("client-cert-auth")
        peer_url = f"https://127.0.0.1:{processes.free_port()}"
        self._start(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
            # Other users of the machine can reach loopback too.
            *(f"--{side}{flag}" for side in ("", "peer-") for flag in tls),
        )

    def _start_controller_manager(self) -> None:
        self._start(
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

    def _start(self, name: str, *arguments: str) -> None:
        # etcd takes settings from these, and refuses one that is also a flag.
        variables = {key: value for key, value in os.environ.items() if not key.startswith("ETCD_")}
        command = [self._find(name), *arguments]
        self._processes[name] = processes.start(command, self.folder / f"{name}.log", env=variables)

    def _log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")[-2000:]
