"""The base of the tests' small HTTP servers."""

from __future__ import annotations

import contextlib
import http.server
import json
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._dispatch
        raise AttributeError(name)

    def _dispatch(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.server.owner.handle(self)

    def handle(self):
        with contextlib.suppress(OSError):  # The client went away.
            super().handle()

    def reply(self, status, body=b"", headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in {
            # After a 304, a client would take it for the type of what it has cached.
            **({} if status == 304 else {"Content-Type": "application/json"}),
            "Content-Length": len(content),
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128


class LoopbackServer:
    """Use as a context manager. A subclass defines `handle(request)`, where `request` is a Handler."""

    def __init__(self):
        self._server = _Server(("127.0.0.1", 0), Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def handle(self, request):
        raise NotImplementedError
