"""Start programs that do not outlive their starter."""

from __future__ import annotations

import ctypes
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def free_port() -> int:
    """A port left in TIME_WAIT: a server may bind it by number, but for a minute the kernel gives it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])


def _die_with_parent() -> None:
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def start(command: Iterable[object], log: Path, **popen_options: Any) -> subprocess.Popen[bytes]:
    """Start a program that Linux ends when the calling thread ends, however that comes about."""
    with open(log, "ab") as output:
        return subprocess.Popen(  # pylint: disable=subprocess-popen-preexec-fn
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            preexec_fn=_die_with_parent,
            **popen_options,
        )


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
