"""Run a program."""

from __future__ import annotations

import codecs
import contextlib
import os
import subprocess
import tempfile
import threading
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
    """The program was killed at its time limit."""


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
) -> Finished:
    """`variables` are added to this process's environment.

    With `may_daemonize` both streams go to `stdout` through a file: a daemon would hold a pipe open, or die of it.
    `on_stderr` gets the program's stderr while it runs, from another thread.
    """
    if controller.current().is_gone():
        raise CannotRun(command[0], "ansible-playbook has ended")
    relayed = bytearray()
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile()) if may_daemonize else None
        stderr = stack.enter_context(_relay(on_stderr, relayed)) if on_stderr else subprocess.PIPE
        try:
            done = subprocess.run(
                command,
                env={**os.environ, **(variables or {})},
                input=stdin,
                stdout=file or subprocess.PIPE,
                stderr=file or stderr,
                timeout=timeout,
                pass_fds=pass_fds,
                check=False,
            )
        except OSError as error:
            raise CannotRun(command[0], str(error.strerror)) from None
        except ValueError:
            raise CannotRun(command[0], "an argument or a variable holds a NUL character") from None
        except subprocess.TimeoutExpired:
            raise TookTooLong(f"{command[0]} did not end within {timeout:g} s.") from None
        if file:
            file.seek(0)
        stdout = file.read() if file else done.stdout
    return Finished(done.returncode, stdout, done.stderr or bytes(relayed))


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
