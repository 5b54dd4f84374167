"""Stands in for the part of a kubelet that serves container logs to the API server."""

from __future__ import annotations

import urllib.parse

from tests.support.stand_ins.loopback_tls import TlsServer

_SECONDS_BETWEEN_LINES = 100


class StandInLogs(TlsServer):
    """A container's log is `logs[pod, container]`, or else three lines that name it. The newest line is from now."""

    def __init__(self, plane, node="node-1"):
        super().__init__(plane.authority, "kubelet")
        self.logs = {}
        endpoints = {"kubeletEndpoint": {"Port": urllib.parse.urlsplit(self.url).port}}
        plane.request("PATCH", f"/api/v1/nodes/{node}/status", {"status": {"daemonEndpoints": endpoints}})

    def handle(self, request):
        url = urllib.parse.urlsplit(request.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        pod, container = url.path.split("/")[-2:]
        run = "previous " if query.get("previous") == "true" else ""
        made_up = "".join(f"{run}{pod} {container} {number}\n" for number in (1, 2, 3)).encode()
        lines = self.logs.get((pod, container), made_up).splitlines(keepends=True)
        wanted = len(lines)
        if "sinceSeconds" in query:
            wanted = min(wanted, int(query["sinceSeconds"]) // _SECONDS_BETWEEN_LINES + 1)
        wanted = min(wanted, int(query.get("tailLines", wanted)))
        request.reply(200, b"".join(lines[len(lines) - wanted :]), {"Content-Type": "text/plain"})
