"""Runs inside the node: relay.py DESCRIPTOR HOST PORT passes each connection of an inherited listener to HOST:PORT."""

from __future__ import annotations

import contextlib
import socket
import sys
import threading


def pump(source, target):
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 18):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def relay(client, address):
    with client, contextlib.suppress(OSError), socket.create_connection(address) as server:
        upstream = threading.Thread(target=pump, args=(client, server), daemon=True)
        upstream.start()
        pump(server, client)
        upstream.join(5)


def serve(listener, address):
    while True:
        threading.Thread(target=relay, args=(listener.accept()[0], address), daemon=True).start()


if __name__ == "__main__":
    arguments = socket.socket(fileno=int(sys.argv[1])), (sys.argv[2], int(sys.argv[3]))
    threading.Thread(target=serve, args=arguments, daemon=True).start()
    sys.stdin.read()
