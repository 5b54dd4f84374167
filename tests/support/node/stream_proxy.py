"""A fault proxy that also passes WebSocket streams and CONNECT tunnels on to the real node."""

from __future__ import annotations

import contextlib
import select
import socket
import ssl
import urllib.parse

from tests.support.cluster.fault_proxy import FaultProxy, Seen


class StreamProxy(FaultProxy):
    """`rule` applies to streams too. `only_v4` hides protocol v5, so that the request goes the way of an older cluster:
    through the API server and the kubelet to containerd, which speaks only v4.

    `tamper(direction, offset, data)` returns what to pass on, or None to cut the stream. The direction is "in" or "out"
    of the container, and the offset counts the bytes of that direction in that stream.
    """

    def __init__(self, plane, tls=False):
        super().__init__(plane)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*plane.authority.issue("proxy"))
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
            self.url = self.url.replace("http:", "https:")
        self.only_v4 = False
        self.tamper = lambda direction, offset, data: data
        self.tunnels = []

    @property
    def streams(self):
        return [seen for seen in self.seen if seen.path.endswith("/exec")]

    def handle(self, request):
        if request.command == "CONNECT":
            self._tunnel(request)
        elif "Upgrade" in request.headers:
            url = urllib.parse.urlsplit(request.path)
            seen = Seen("GET", url.path, urllib.parse.parse_qs(url.query), dict(request.headers), b"")
            self.seen.append(seen)
            (self.rule(seen) or StreamProxy._stream)(self, request)
        else:
            super().handle(request)

    def _tunnel(self, request):
        self.tunnels.append((request.path, request.headers.get("Proxy-Authorization")))
        with socket.create_connection(("127.0.0.1", self._plane.port)) as server:
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self._relay(request, server)

    def _stream(self, request):
        lines = [request.requestline, *(f"{name}: {value}" for name, value in request.headers.items()), "", ""]
        head = "\r\n".join(lines).replace("v5.channel", "v0.channel" if self.only_v4 else "v5.channel")
        context = ssl.create_default_context(cafile=self._plane.authority.path)
        plain = socket.create_connection(("127.0.0.1", self._plane.port))
        with context.wrap_socket(plain, server_hostname="localhost") as server:
            server.sendall(head.encode("latin-1"))
            self._relay(request, server)

    def _relay(self, request, server):
        request.close_connection = True
        client = request.connection
        targets, names = {client: server, server: client}, {client: "in", server: "out"}
        offsets, waiting = dict.fromkeys(targets, 0), dict.fromkeys(targets, b"")
        for end in targets:
            end.setblocking(False)
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        blocked = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
        while True:
            readers, writers = (
                [one for one in targets if not waiting[one]],
                [targets[one] for one in targets if waiting[one]],
            )
            select.select(readers, writers, [], 1)
            for source, target in targets.items():
                with contextlib.suppress(*blocked):
                    if not waiting[source]:
                        data = source.recv(1 << 17)
                        waiting[source] = self.tamper(names[source], offsets[source], data) if data else None
                        offsets[source] += len(data)
                        if waiting[source] is None:
                            return
                    if waiting[source]:
                        waiting[source] = waiting[source][target.send(waiting[source]) :]
