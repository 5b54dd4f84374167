"""An HTTP proxy and a SOCKS 5 proxy. Whatever they are asked for, they lead to one port on loopback."""

from __future__ import annotations

import base64
import contextlib
import select
import socket
import socketserver

from tests.support.stand_ins.loopback import LoopbackServer


def _relay(connection, port):
    with socket.create_connection(("127.0.0.1", port)) as upstream, contextlib.suppress(OSError):
        other = {upstream: connection, connection: upstream}
        while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
            other[ready].sendall(data)


class Tunnel(LoopbackServer):
    """`asked` and `logins` have an entry for each connection."""

    def __init__(self, port):
        super().__init__()
        self.port, self.asked, self.logins = port, [], []

    def handle(self, request):
        self.asked.append(request.path)
        login = request.headers.get("Proxy-Authorization", "").removeprefix("Basic ")
        self.logins.append(base64.b64decode(login).decode())
        request.close_connection = True
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        _relay(request.connection, self.port)


class _SocksHandler(socketserver.StreamRequestHandler):
    def handle(self):
        owner, read = self.server.owner, self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        address_type = read(4)[3]
        address = read(read(1)[0]).decode() if address_type == 3 else read(4 if address_type == 1 else 16)
        read(2)
        owner.asked.append(address)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        _relay(self.connection, owner.port)


class Socks(LoopbackServer):
    """In `asked`, a name is text, and an address that the client resolved itself is bytes."""

    def __init__(self, port):
        super().__init__()
        self._server.RequestHandlerClass = _SocksHandler
        self.port, self.asked, self.url = port, [], self.url.replace("http:", "socks5:")
