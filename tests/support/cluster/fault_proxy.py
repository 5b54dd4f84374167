"""A proxy in front of the real API server that records requests and breaks the ones that a test picks.

Set `proxy.rule` to a function from a Seen to None (pass it on) or to a fault: one of the functions below.
"""

from __future__ import annotations

import socket
import struct
import threading
import urllib.parse
from dataclasses import dataclass

import urllib3

from tests.support.stand_ins.loopback import LoopbackServer

_PER_HOP = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding")


@dataclass(frozen=True)
class Seen:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def is_watch(self):
        return "watch" in self.query

    @property
    def is_write(self):
        return self.method != "GET" and "dryRun" not in self.query

    @property
    def is_discovery(self):
        steps = self.path.strip("/").split("/")
        return steps[0] in ("api", "apis", "oapi") and len(steps) <= (3 if steps[0] == "apis" else 2)


class FaultProxy(LoopbackServer):
    def __init__(self, plane):
        super().__init__()
        self.seen = []
        self.rule = lambda seen: None
        self._plane = plane
        self._lock = threading.Lock()
        self._upstream = urllib3.PoolManager(ca_certs=str(plane.authority.path), retries=False, maxsize=32)

    @property
    def options(self):
        """The connection options of a task that goes through the proxy as the admin."""
        return {"host": self.url, "api_key": self._plane.tokens["admin"]}

    def handle(self, request):
        url = urllib.parse.urlsplit(request.path)
        seen = Seen(
            request.command, url.path, dict(urllib.parse.parse_qsl(url.query)), dict(request.headers), request.body
        )
        with self._lock:
            self.seen.append(seen)
            fault = self.rule(seen)
        try:
            (fault or pass_on)(self, request)
        except urllib3.exceptions.HTTPError:
            reset(self, request)

    def forward(self, request):
        """Send the request to the real server, and return its unread response."""
        headers = urllib3.HTTPHeaderDict([pair for pair in request.headers.items() if pair[0].lower() not in _PER_HOP])
        url = self._plane.url + request.path
        return self._upstream.request(
            request.command, url, body=request.body or None, headers=headers, preload_content=False, redirect=False
        )


def _headers(response):
    return {name: value for name, value in response.headers.items() if name.lower() not in _PER_HOP}


def pass_on(proxy, request):
    response = proxy.forward(request)
    if "watch=" not in request.path or response.status != 200:
        request.reply(response.status, response.read(), _headers(response))
        return
    request.close_connection = True
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n")
    with response:
        for chunk in response.stream(None):
            request.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
    request.wfile.write(b"0\r\n\r\n")


def answer(status, body=None, **headers):
    """Answer without asking the server. Write a header's dashes as underscores."""
    content = {"kind": "Status", "code": status, "message": f"injected {status}"} if body is None else body
    return lambda proxy, request: request.reply(
        status, content, {name.replace("_", "-"): value for name, value in headers.items()}
    )


def reset(proxy, request):
    """Break the connection without asking the server."""
    request.close_connection = True
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def after_the_server(fault):
    """Let the server carry the request out, then lose its reply to `fault`."""

    def lose_reply(proxy, request):
        with proxy.forward(request):
            fault(proxy, request)

    return lose_reply


def cut_off(proxy, request):
    """Let the server carry the request out, and pass on half of its reply."""
    with proxy.forward(request) as response:
        content = b'{"type":"MODIFIED","object":{}}' if "watch=" in request.path else response.read()
    request.reply(response.status, content[: len(content) // 2], {**_headers(response), "Content-Length": len(content)})
    request.close_connection = True


def hang(proxy, request):
    """Accept the request and never answer."""
    proxy.closed.wait(300)
    request.close_connection = True


def first(count, matches, fault):
    """A rule that breaks the first `count` requests for which `matches` is true."""
    left = iter(range(count))
    return lambda seen: fault if matches(seen) and next(left, None) is not None else None
