"""A WebSocket with Kubernetes' numbered channels, as `exec` uses it."""

from __future__ import annotations

import base64
import contextlib
import http.client
import importlib.util
import io
import os
import selectors
import socket
import ssl
import time
import types
import urllib.parse
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

from .._base.errors import Failure, MissingLibrary
from . import replies, retries
from .client import Client
from .errors import ApiError, Interrupted, Unreachable

# Version 4 reaches the container runtime, so the exit code follows all output, and a pong proves the whole path.
# Only version 5 can close stdin. But the API server translates it, and reports success if it loses the node's end.
V5, V4 = "v5.channel.k8s.io", "v4.channel.k8s.io"
STDIN, STDOUT, STDERR, STATUS = range(4)
_CLOSE_STDIN = bytes([255, STDIN])
# With the channel's byte, 32 KiB. Masking a larger frame takes much longer per byte.
_FRAME_BYTES = 2**15 - 1
# A load balancer drops a connection that is idle, as it is during a silent command.
_PING_SECONDS = 5.0
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)

with contextlib.suppress(ImportError):  # `open_stream` reports a missing package.
    import websocket


class NoSuchProtocol(Failure):
    """The server does not speak the protocol, and has started nothing."""


class Expired(Failure):
    """The stream's deadline has passed."""


class Silent(Failure):
    """Nothing has come or gone for request_timeout, not even the answer to a ping."""


def require_libraries() -> None:
    for module, package in ("urllib3", "urllib3"), ("websocket", "websocket-client"):
        if not importlib.util.find_spec(module):
            raise MissingLibrary(package)


def open_stream(client: Client, path: str, query: Sequence[tuple[str, str]], protocol: str) -> Stream:
    """The request starts a command, so it is sent again only if it certainly did not. Else a failure is `uncertain`."""
    require_libraries()
    target = (
        f"{urllib.parse.urlsplit(client.server).path}{path}?{urllib.parse.urlencode(query, errors='surrogateescape')}"
    )
    tries = 0
    while True:
        tries += 1
        try:
            return client.authorized(lambda: _connect(client, target, protocol))
        except Failure as error:
            if error.uncertain or tries >= retries.allowed_tries(error, repeatable=False, has_answered=False):
                raise
            time.sleep(retries.pause(error, tries))


def _connect(client: Client, target: str, protocol: str) -> Stream:
    with client.worded():
        connection = client.transport.open_socket(client.connection.request_timeout)
    try:
        with client.worded():
            _upgrade(client, connection, target, protocol)
        return Stream(connection, protocol, client.connection.request_timeout)
    except Failure as error:
        connection.close()
        # The API server words its refusals as a Status. Any other 5xx may be a gateway that lost the reply.
        is_refusal = isinstance(error, ApiError) and error.body.get("kind") == "Status" and error.status != 504
        raise (error.in_doubt() if retries.may_have_acted(error) and not is_refusal else error) from None


def _upgrade(client: Client, connection: Any, target: str, protocol: str) -> None:
    """Make the handshake. websocket-client's own would lose the text of a refusal."""
    headers = [
        ("Host", urllib.parse.urlsplit(client.server).netloc.encode("idna").decode()),
        ("Connection", "Upgrade"),
        ("Upgrade", "websocket"),
        ("Sec-WebSocket-Version", "13"),
        ("Sec-WebSocket-Key", base64.b64encode(os.urandom(16)).decode()),
        ("Sec-WebSocket-Protocol", protocol),
        *client.headers(),
    ]
    lines = [f"GET {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers), "", ""]
    connection.sendall("\r\n".join(lines).encode("latin-1"))
    # Unbuffered, because the first frames follow the headers at once.
    with connection.makefile("rb", buffering=0) as raw:
        reader: Any = types.SimpleNamespace(makefile=lambda _mode: raw)
        with http.client.HTTPResponse(reader) as response:
            try:
                response.begin()
                response.fp = io.BufferedReader(raw)
                content = b"" if response.status == 101 else response.read(2**16)
            except http.client.HTTPException:
                raise Interrupted(f"The connection to {client.server} broke before its reply came.", True) from None
    if response.status == 101 and response.headers.get("Sec-WebSocket-Protocol") == protocol:
        return
    # This is how the container runtime's WebSocket library turns a protocol down.
    if response.status == 403 and not content and protocol == V5:
        raise NoSuchProtocol(f"{client.server} does not speak {protocol}.")
    replies.interpret(client.server, response.status, response.headers, content, wants_json=False)
    failure = Unreachable(
        f"{client.server} did not open a Kubernetes stream (HTTP {response.status}). "
        "Check that every proxy or gateway in front of it passes WebSocket connections on."
    )
    raise failure.in_doubt() if response.status == 101 else failure


class Stream:
    """Sends and receives in one thread, so neither direction can block the other and TLS has a single user."""

    def __init__(self, connection: Any, protocol: str, patience: float) -> None:
        self._protocol = protocol
        self._patience = patience
        # Whether bytes have come, or input has gone, since the last wait.
        self._has_moved = True
        self._give_up_at = 0.0
        self._is_pinging = False
        self._connection = connection
        self._frames = websocket.frame_buffer(self._receive, skip_utf8_validation=True)
        self._unsent = memoryview(b"")
        self._outgoing: Iterator[bytes] = iter(())
        self._pong: bytes | None = None
        self._channel = STDOUT

    def exchange(self, stdin: Iterable[bytes] | None, deadline: float) -> Generator[tuple[int, bytes], None, None]:
        """Send `stdin`, and yield channel and data until the connection ends. `deadline` is by time.monotonic."""
        self._outgoing = self._framed(stdin) if stdin is not None else iter(())
        with contextlib.closing(self._connection), selectors.DefaultSelector() as selector:
            self._connection.settimeout(0)
            selector.register(self._connection, selectors.EVENT_READ)
            while time.monotonic() < deadline:
                has_more = self._send()
                try:
                    frame = self._frames.recv_frame()
                except _WOULD_BLOCK:
                    self._wait(selector, has_more, deadline)
                    continue
                except (OSError, websocket.WebSocketException):
                    return
                if frame.opcode == websocket.ABNF.OPCODE_CLOSE:
                    return
                if data := self._payload(frame):
                    yield self._channel, data
        raise Expired("The time is up.")

    def _wait(self, selector: selectors.BaseSelector, has_more: bool, deadline: float) -> None:
        now = time.monotonic()
        if self._has_moved:
            self._has_moved, self._give_up_at = False, now + self._patience
        elif now >= self._give_up_at:
            raise Silent(f"The stream was silent for {self._patience:g} s.")
        selector.modify(self._connection, selectors.EVENT_READ | (selectors.EVENT_WRITE * has_more))
        seconds = min(_PING_SECONDS, self._patience / 3, deadline - now, self._give_up_at - now)
        if not selector.select(seconds) and not has_more:
            self._unsent, self._is_pinging = memoryview(_frame(b"", websocket.ABNF.OPCODE_PING)), True

    def _payload(self, frame: Any) -> bytes:
        data: bytes = frame.data
        if frame.opcode == websocket.ABNF.OPCODE_PING:
            self._pong = _frame(data, websocket.ABNF.OPCODE_PONG)
        elif frame.opcode == websocket.ABNF.OPCODE_BINARY and data:
            self._channel = data[0]
            return data[1:]
        return data if frame.opcode == websocket.ABNF.OPCODE_CONT else b""

    def _framed(self, stdin: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in stdin:
            for start in range(0, len(chunk), _FRAME_BYTES):
                yield _frame(bytes([STDIN]) + chunk[start : start + _FRAME_BYTES], websocket.ABNF.OPCODE_BINARY)
        if self._protocol == V5:
            yield _frame(_CLOSE_STDIN, websocket.ABNF.OPCODE_BINARY)

    def _send(self) -> bool:
        """Send what the connection takes now. Returns whether there may be more."""
        if not self._unsent:
            self._unsent, self._pong = memoryview(self._pong or next(self._outgoing, b"")), None
            self._is_pinging = False
        if not self._unsent:
            return False
        try:
            sent = self._write(self._unsent)
            self._unsent = self._unsent[sent:]
            self._has_moved |= sent > 0 and not self._is_pinging
        except _WOULD_BLOCK:
            pass
        except OSError:  # A command may end without reading its input. Its exit code can still be there to read.
            self._unsent, self._outgoing = memoryview(b""), iter(())
        return True

    def _write(self, data: memoryview) -> int:
        if isinstance(self._connection, socket.socket):
            return self._connection.send(data)
        # TLS inside an HTTPS proxy's TLS cannot resume a write. So it gets one record, once there is room.
        with selectors.DefaultSelector() as selector:
            selector.register(self._connection, selectors.EVENT_WRITE)
            if not selector.select(0):
                return 0
        self._connection.settimeout(60)
        try:
            return int(self._connection.send(data[: 2**14]))
        finally:
            self._connection.settimeout(0)

    def _receive(self, size: int) -> bytes:
        data: bytes = self._connection.recv(size)
        if not data:
            raise ConnectionResetError
        self._has_moved = True
        return data


def _frame(data: bytes, opcode: int) -> bytes:
    return bytes(websocket.ABNF.create_frame(data, opcode).format())
