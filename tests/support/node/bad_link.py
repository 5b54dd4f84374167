"""Faults for `StreamProxy.tamper` that know where the frames of a stream begin."""

from __future__ import annotations

import threading
import time

import websocket

STDOUT, STATUS = b"\1", b"\3"


def _split(buffer):
    """Take the first frame from `buffer`, and return its first byte and its payload. None if it is not all there."""
    if len(buffer) < 2:
        return None
    start = {126: 4, 127: 10}.get(buffer[1], 2)
    end = start + (int.from_bytes(buffer[2:start]) if start > 2 else buffer[1])
    if len(buffer) < end:
        return None
    frame = buffer[0], bytes(buffer[start:end])
    del buffer[:end]
    return frame


class BadLink:
    """`choose()` gives each stream its fault, and the count of bytes from the container after which it strikes.

    "delay" pauses once, "cut" closes the connection, and "silence" passes nothing until `ended` is set. "drop" loses the
    rest of stdout and reports success, as the API server does when it translates a stream for a slow reader.
    """

    def __init__(self, choose):
        self._choose = choose
        self._stream = threading.local()
        self.struck = []
        self.ended = threading.Event()

    def __call__(self, direction, offset, data):
        stream = self._stream
        if direction == "in":
            return data
        passed = b""
        if offset == 0:
            head, gap, data = data.partition(b"\r\n\r\n")
            passed, stream.buffer, stream.has_struck = head + gap, bytearray(), False
            stream.fault, stream.left = self._choose()
        stream.buffer += data
        while frame := _split(stream.buffer):
            first, payload = frame
            if payload[:1] == STDOUT and stream.fault and len(payload) - 1 > stream.left:
                if not stream.has_struck:
                    self.struck.append(stream.fault)
                stream.has_struck = True
                if stream.fault == "cut":
                    return None
                if stream.fault == "silence":
                    self.ended.wait(30)
                    return None
                if stream.fault == "delay":
                    time.sleep(0.2)
                    stream.fault = None
                else:
                    payload = payload[: 1 + stream.left]
            if payload[:1] == STDOUT:
                stream.left -= len(payload) - 1
            if stream.has_struck and stream.fault == "drop" and payload[:1] == STATUS and payload[1:]:
                payload = STATUS + b'{"metadata":{},"status":"Success"}'
            passed += websocket.ABNF(first >> 7, 0, 0, 0, first & 15, 0, payload).format()
        return passed
