"""A loopback server that speaks HTTPS."""

from __future__ import annotations

import ssl

from tests.support.stand_ins.loopback import LoopbackServer


class TlsServer(LoopbackServer):
    def __init__(self, authority, name):
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*authority.issue(name))
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.url = self.url.replace("http:", "https:")
