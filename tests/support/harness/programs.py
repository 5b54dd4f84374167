"""Where `make setup` puts things, and how the tests start and stop real programs."""

from __future__ import annotations

import ctypes
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / ".build"
SHARED = ROOT.parent / "shared"
# In front of a command. Even loopback is down.
WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net")
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def installed(path):
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run `make setup`")
    return path


def program(entry, name):
    """A program of an entry of tests/requirements/programs.toml."""
    return installed(BUILD / "programs" / entry / "bin" / name)


def judge(environment, name="python"):
    """A program of a virtual environment under .build/judges."""
    return installed(BUILD / "judges" / environment / "bin" / name)


def free_port():
    """A port left in TIME_WAIT: a server may bind it by number, but for a minute the kernel gives it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def _die_with_parent():
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def start(command, log, **popen_options):
    """Start a program that the kernel ends when the calling thread ends, however that comes about."""
    with open(log, "ab") as output:
        return subprocess.Popen(  # pylint: disable=subprocess-popen-preexec-fn
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            preexec_fn=_die_with_parent,
            **popen_options,
        )


def stop(process):
    process.kill()
    process.wait()


def eventually(probe, what, timeout=60):
    """Return the first true value of `probe()`."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if value := probe():
            return value
        time.sleep(0.05)
    raise TimeoutError(f"gave up waiting for {what}")
