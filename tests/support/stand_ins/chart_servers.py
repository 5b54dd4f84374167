"""A chart repository and an OCI registry on loopback, each with an optional password."""

from __future__ import annotations

import base64
from pathlib import Path

import urllib3

from tests.support.harness import programs
from tests.support.stand_ins.loopback import LoopbackServer
from tests.support.stand_ins.loopback_tls import TlsServer

USER, PASSWORD = "reader", "pa's \"s:w@rd$(id)"


class _Guarded(LoopbackServer):
    def __init__(self, folder, passwords=(), **more):
        super().__init__(**more)
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.passwords = list(passwords)

    def handle(self, request):
        accepted = [f"Basic {base64.b64encode(f'{USER}:{one}'.encode()).decode()}" for one in self.passwords]
        if accepted and request.headers.get("Authorization") not in accepted:
            body = b"" if request.command == "HEAD" else {"errors": [{"code": "UNAUTHORIZED"}]}
            request.reply(401, body, {"WWW-Authenticate": 'Basic realm="charts"'})
        else:
            self.serve(request)

    def serve(self, request):
        raise NotImplementedError


class ChartRepository(_Guarded):
    """The files of a folder, which helm packs and indexes."""

    def publish(self, helm, chart):
        archive = helm.package(chart, self.folder)
        helm("repo", "index", self.folder)
        return archive

    def serve(self, request):
        path = self.folder / request.path.rpartition("/")[2]
        if path.is_file():
            request.reply(200, path.read_bytes(), {"Content-Type": "application/octet-stream"})
        else:
            request.reply(404)


class SecureRepository(ChartRepository, TlsServer):
    """Takes `authority` and `name` too."""


class Registry(_Guarded):
    """The registry of go-containerregistry, which has no logins, behind a server that asks for one."""

    def __enter__(self):
        self.host = self.url.removeprefix("http://")
        self._behind = f"127.0.0.1:{programs.free_port()}"
        command = [programs.program("crane", "crane"), "registry", "serve", "--address", self._behind]
        self._process = programs.start(command, self.folder / "registry.log")
        self._http = urllib3.PoolManager(retries=False)
        programs.eventually(self._is_up, "the registry")
        return super().__enter__()

    def __exit__(self, *exception):
        programs.stop(self._process)
        super().__exit__(*exception)

    def _is_up(self):
        try:
            return self._http.request("GET", f"http://{self._behind}/v2/").status == 200
        except urllib3.exceptions.HTTPError:
            return False

    def publish(self, helm, chart):
        helm("push", helm.package(chart, self.folder), f"oci://{self._behind}/charts", "--plain-http")
        return f"oci://{self.host}/charts/{Path(chart).name}"

    def serve(self, request):
        reply = self._http.request(request.command, f"http://{self._behind}{request.path}")
        kept = ("Content-Type", "Content-Length", "Docker-Content-Digest")
        request.reply(reply.status, reply.data, {name: reply.headers[name] for name in kept if name in reply.headers})
