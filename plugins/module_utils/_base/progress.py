"""Say now and then what a long wait is for."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Callable

_FIRST_AFTER_SECONDS, _THEN_EVERY_SECONDS = 10.0, 20.0
# A process runs one task at a time. A module has nobody to tell: its output comes only at its end.
_listeners: list[Callable[[str], None]] = []


@contextlib.contextmanager
def reported_to(listener: Callable[[str], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


@contextlib.contextmanager
def waiting(describe: Callable[[], str]) -> Iterator[None]:
    """Around a wait. `describe` completes "Waiting for ...", and is called from another thread."""
    if not _listeners:
        yield
        return
    tell, ended, started = _listeners[-1], threading.Event(), time.monotonic()

    def report() -> None:
        pause = _FIRST_AFTER_SECONDS
        while not ended.wait(pause):
            tell(f"Waiting for {describe()} ({time.monotonic() - started:.0f} s so far)")
            pause = _THEN_EVERY_SECONDS

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
