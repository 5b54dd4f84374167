"""Run a program."""

from __future__ import annotations

import codecs
import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Callable

from . import controller
from .errors import Failure


class CannotRun(Failure):
    """The program did not start. `reason` is the system's."""

    def __init__(self, program: str, reason: str) -> None:
        super().__init__(f"Cannot run {program}: {reason}.")
        self.reason = reason


class TookTooLong(Failure):
    """The program was ended at its time limit."""


@dataclass(frozen=True, repr=False)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        return self.stderr.decode(errors="replace").strip()


def run(
    command: Sequence[str],
    timeout: float | None = None,
    *,
    variables: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    may_daemonize: bool = False,
    pass_fds: Sequence[int] = (),
    on_stderr: Callable[[str], None] | None = None,
    on_start: Callable[[Callable[[], None]], None] | None = None,
    grace: float = 5,
) -> Finished:
    """`variables` are added to this process's environment.

    With `may_daemonize` both streams go to `stdout` through a file: a daemon would hold a pipe open, or die of it.
    `on_stderr` gets the program's stderr while it runs, from another thread. `on_start` gets a way to send it SIGTERM.
    A program that is cut short, by `timeout` or by Ansible's own, gets SIGTERM and `grace` seconds to end.
    """
    if controller.current().is_gone():
        raise CannotRun(command[0], "ansible-playbook has ended")
    relayed = bytearray()
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile()) if may_daemonize else None
        stderr = stack.enter_context(_relay(on_stderr, relayed)) if on_stderr else subprocess.PIPE
        try:
            process = subprocess.Popen(
                command,
                env={**os.environ, **(variables or {})},
                stdin=subprocess.PIPE,
                stdout=file or subprocess.PIPE,
                stderr=file or stderr,
                pass_fds=pass_fds,
            )
        except OSError as error:
            raise CannotRun(command[0], str(error.strerror)) from None
        except ValueError:
            raise CannotRun(command[0], "an argument or a variable holds a NUL character") from None
        with process:
            try:
                if on_start:
                    on_start(process.terminate)
                printed, complained = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                raise TookTooLong(f"{command[0]} did not end within {timeout:g} s.") from None
            finally:
                _end(process, grace)
        if file:
            file.seek(0)
        stdout = file.read() if file else printed
    return Finished(process.returncode, stdout, complained or bytes(relayed))


def _end(process: subprocess.Popen[bytes], grace: float) -> None:
    """Its pipes are read meanwhile, or it could block on its last words. A child of its own may hold them for longer."""
    deadline = time.monotonic() + grace
    try:
        process.terminate()
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=0.1)
    finally:
        process.kill()


@contextlib.contextmanager
def _relay(listener: Callable[[str], None], copy: bytearray) -> Iterator[int]:
    """A pipe's writing end. What comes through goes to `listener` at once: a prompt need not end its line."""
    reading, writing = os.pipe()

    def pass_on() -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with open(reading, "rb", buffering=0) as pipe:
            while data := pipe.read(2**16):
                copy.extend(data)
                listener(decoder.decode(data))

    thread = threading.Thread(target=pass_on, daemon=True)
    thread.start()
    try:
        yield writing
    finally:
        os.close(writing)
        thread.join(2)  # A browser that the program opened may hold the pipe for good.
