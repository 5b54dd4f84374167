"""Keep a context manager open in a background process, from one task to a later one.

The process holds a lock on the file with its id. So the id is used only while it is still that process's own.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import time
import traceback
from pathlib import Path
from typing import Callable, NoReturn

from .._base.errors import Failure

_READY = b"ready"
_SECONDS_TO_STOP = 60
Opener = Callable[[], "contextlib.AbstractContextManager[object]"]


def is_running(folder: Path) -> bool:
    try:
        with open(folder / "pid", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def start(folder: Path, opener: Opener, lifetime: float) -> None:
    """Returns once it is open. It closes by itself after `lifetime` seconds."""
    with open(folder / "pid", "xb", buffering=0) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            os.setsid()
            if os.fork():
                os._exit(0)
            os.close(reading)
            lock.write(b"%d" % os.getpid())
            _keep(folder, opener, lifetime, writing)
        os.close(writing)
        os.waitpid(child, 0)
    with open(reading, "rb") as pipe:
        said = pipe.read()
    if said != _READY:
        raise Failure(said.decode(errors="replace") or "The background process was ended while it started.")


def _keep(folder: Path, opener: Opener, lifetime: float, report: int) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Whoever started the task waits for its streams to close.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        log = os.open(folder / "background.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.dup2(log, 1)
        os.dup2(log, 2)
        with contextlib.ExitStack() as stack:
            with open(report, "wb") as pipe:
                try:
                    stack.enter_context(opener())
                except Exception as error:  # noqa: BLE001 - the starter reports it
                    pipe.write((error.message if isinstance(error, Failure) else traceback.format_exc()).encode())
                    raise KeyboardInterrupt from None
                pipe.write(_READY)
            time.sleep(lifetime)
    finally:
        os._exit(0)  # The rest of the task is the starter's to run.


def stop(folder: Path) -> None:
    deadline, is_told = time.monotonic() + _SECONDS_TO_STOP, False
    while is_running(folder):
        if not is_told and (pid := (folder / "pid").read_text()):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGTERM)
            is_told = True
        if time.monotonic() > deadline:
            raise Failure(
                f"The process whose id is in {folder / 'pid'} did not end in {_SECONDS_TO_STOP} s. End it yourself."
            )
        time.sleep(0.02)
