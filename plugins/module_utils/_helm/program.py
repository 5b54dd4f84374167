"""Run the helm program, and word its failures."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Callable

from .._base import programs
from .._base.data import Json
from .._base.errors import Failure
from .._base.files import fleeting_file
from .._objects.redaction import Redactor
from . import complaints

# The first with release labels and dry runs that reach the server.
OLDEST = (3, 13)
_FLAGS_SINCE = {
    "--reset-then-reuse-values": (3, 14),
    "--skip-schema-validation": (3, 16),
    "--take-ownership": (3, 17),
    "--force-conflicts": (4, 0),
    "--server-side": (4, 0),
}
# After SIGTERM, helm marks the revision as failed, and with `atomic` rolls it back and waits for that.
_SECONDS_TO_END = 300
# With HELM_DEBUG, helm prints the values and the manifest.
_VARIABLES = {"HELM_DEBUG": "false", "NO_COLOR": "1"}
_ASSIGNED = re.compile(r"^(--set(?:-json)?=(?:\\.|[^\\=])*=).*", re.DOTALL)


@dataclass(frozen=True, repr=False)
class Ran:
    """`command` is for reading: it has the files' own names, and no credential."""

    command: str = ""
    stdout: str = ""
    stderr: str = ""
    rc: int = 0

    @property
    def result(self) -> Json:
        streams = {"stdout": self.stdout, "stderr": self.stderr}
        # Ansible adds these only to the result of a module that ran in a process of its own.
        lines = {f"{name}_lines": text.splitlines() for name, text in streams.items()}
        return {"command": self.command, **streams, **lines, "rc": self.rc}


class HelmFailed(Failure):
    """helm ended with an error. `said` is its own text."""

    def __init__(self, ran: Ran) -> None:
        self.ran = ran
        self.said = complaints.gist(ran.stderr) or f"helm ended with exit code {ran.rc}"
        super().__init__(complaints.with_remedy(self.said), **ran.result)


class Helm(contextlib.ExitStack):
    """Use as a context manager: the files and folders that it hands out end with it."""

    def __init__(self, binary_path: str | None, redactor: Redactor) -> None:
        super().__init__()
        found = shutil.which(binary_path or "helm")
        if not found:
            where = f"binary_path {binary_path} is not a program" if binary_path else "There is no helm on the PATH"
            raise Failure(f"{where}. Install Helm {_dotted(OLDEST)} or newer on this host, or set binary_path to it.")
        self.path = os.path.abspath(found)
        self.redactor = redactor
        self.variables = dict(_VARIABLES)
        self._descriptors: list[int] = []
        self._shown: dict[str, str] = {}

    @functools.cached_property
    def version(self) -> tuple[int, int]:
        done = programs.run([self.path, "version", "--short"], 60, variables=self.variables)
        numbers = re.match(r"(?:Client: )?v?([0-9]+)\.([0-9]+)", done.output)
        if not numbers:
            raise Failure(f"{self.path} does not tell its version as helm does. Set binary_path to the helm program.")
        return int(numbers[1]), int(numbers[2])

    def require(self, version: tuple[int, int] = OLDEST, feature: str = "This module") -> None:
        if self.version < version:
            raise Failure(
                f"{feature} needs Helm {_dotted(version)} or newer, and {self.path} is {_dotted(self.version)}. "
                "Upgrade it, or set binary_path to a newer one."
            )

    @property
    def is_4(self) -> bool:
        return self.version >= (4, 0)

    def setting(self, name: str) -> str:
        """One of the values of `helm env`, such as the place of a file."""
        return self.run(["env", name], only_reads=True).stdout.rstrip("\n")

    def file(self, content: bytes, shown_as: str) -> str:
        """The path of a file that only helm can see. Commands and messages call it `shown_as`."""
        file, path = self.enter_context(fleeting_file(content))
        self._descriptors.append(file.fileno())
        self.show_as(path, shown_as)
        return path

    def folder(self) -> str:
        return self.enter_context(tempfile.TemporaryDirectory(prefix="kindred-helm-"))

    def show_as(self, path: str, name: str) -> None:
        self._shown[path] = name

    def command(self, arguments: Sequence[str]) -> str:
        shown = [_ASSIGNED.sub(r"\1(value)", self._readable(argument)) for argument in arguments]
        return str(self.redactor.scrub(shlex.join([self.path, *shown])))

    def run(
        self,
        arguments: Sequence[str],
        *,
        stdin: str = "",
        variables: Mapping[str, str] | None = None,
        only_reads: bool = False,
        on_start: Callable[[Callable[[], None]], None] | None = None,
    ) -> Ran:
        """Raises HelmFailed. A call that `only_reads` saves the version check, unless it fails."""
        if not only_reads:
            self.check_version(arguments)
        done = programs.run(
            [self.path, *arguments],
            variables={**self.variables, **(variables or {})},
            stdin=stdin.encode(),
            pass_fds=self._descriptors,
            on_start=on_start,
            grace=_SECONDS_TO_END,
        )
        stderr = self.redactor.scrub(complaints.discreet(self._readable(done.stderr.decode(errors="replace"))))
        ran = Ran(self.command(arguments), done.output, stderr, done.code)
        if done.code:
            self.check_version(arguments)
            raise HelmFailed(ran)
        return ran

    def check_version(self, arguments: Sequence[str]) -> None:
        self.require()
        given = {argument.partition("=")[0] for argument in arguments}
        for flag, since in _FLAGS_SINCE.items():
            if flag in given:
                self.require(since, flag[2:].replace("-", "_"))

    def _readable(self, text: str) -> str:
        for path, name in [pair for pair in self._shown.items() if pair[0] in text]:
            text = re.sub(f"{re.escape(path)}(?![0-9])", name.replace("\\", r"\\"), text)
        return text


def flags(wanted: Mapping[str, object]) -> list[str]:
    """Switches for the true values, and --name=value for texts and numbers: so no value is taken for a flag."""
    given = {name: value for name, value in wanted.items() if value is not False and value not in (None, "")}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


def _dotted(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]}"
