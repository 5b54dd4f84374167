"""Run a program."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
) -> Finished:
    """`variables` are added to this process's environment.

    With `may_daemonize` both streams go to `stdout` through a file: a daemon would hold a pipe open, or die of it.
    """
    with tempfile.TemporaryFile() if may_daemonize else contextlib.nullcontext() as file:
        try:
            done = subprocess.run(
                command,
                env={**os.environ, **(variables or {})},
                input=stdin,
                stdout=file or subprocess.PIPE,
                stderr=file or subprocess.PIPE,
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
        return Finished(done.returncode, file.read() if file else done.stdout, done.stderr or b"")
