"""Run commands in one container of a Pod."""

from __future__ import annotations

import contextlib
import json
import math
import re
import secrets
import shlex
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import refusals, streams
from .._client.client import Client
from .._client.errors import ApiError
from .._client.paths import segment
from . import anatomy

MAX_OUTPUT_BYTES = 64 * 2**20
# The API has no field for variables, and a command is part of the URL, which audit logs keep. So what may be secret
# goes as a first line on stdin. A shell reads no further than that line.
_RUN_FIRST_LINE = "_kindred_nl='\n'; IFS= read -r _kindred && eval \"$_kindred\""
_NEEDS_HEAD = "command -v head >/dev/null || { echo 'There is no program head.' >&2; exit 127; }"
# The ASCII record separator, which output rarely ends in.
_MARK_START = b"\036"
_KILLED = 128
# How runc and crun say that the program is not there.
_NO_PROGRAM = re.compile(r"executable file (`.*` )?not found|exec: .*no such file or directory")


class MissingProgram(Failure):
    def __init__(self, container: Container, program: str, remedy: str) -> None:
        super().__init__(f'There is no program "{program}" in {container.label}. {remedy}')


class Broken(Failure):
    """What came from the container is incomplete or damaged. A read can be tried again."""


@dataclass(frozen=True)
class Input:
    """Bytes for stdin, in pieces. `chunks` is not touched before the command has started."""

    chunks: Iterable[bytes]
    size: int

    @classmethod
    def of(cls, data: bytes) -> Input:
        return cls([data], len(data))


@dataclass
class Process:
    """A command that has been started. `code` is set once its output has been read to the end."""

    stdout: Generator[bytes, None, None] = field(init=False)
    stderr: bytearray = field(default_factory=bytearray)
    code: int | None = None
    output: bytearray = field(default_factory=bytearray)

    def finish(self) -> Process:
        """Wait for the end, with the rest of stdout in `output`."""
        with contextlib.closing(self.stdout):
            for chunk in self.stdout:
                _append(self.output, chunk, "stdout")
        return self

    @property
    def complaint(self) -> str:
        return " ".join(self.stderr[-1000:].decode(errors="replace").split()) or f"exit code {self.code}"


class Container:
    """Without `name`, the container that kubectl would choose. `deadline` is by time.monotonic."""

    def __init__(self, client: Client, namespace: str, pod: str, name: str | None, body: Json | None = None) -> None:
        self._client = client
        self._path = f"/api/v1/namespaces/{segment(namespace, 'namespace')}/pods/{segment(pod, 'Pod name')}"
        self.namespace, self.pod = namespace, pod
        self.deadline = math.inf
        # Without the right to read the Pod, the server takes its only container.
        body = None if name else body or self._read_pod()
        self.name = anatomy.default_container(body) if body else name

    @property
    def label(self) -> str:
        return (f"container {self.name} of " if self.name else "") + f"Pod {self.namespace}/{self.pod}"

    def start(self, command: Sequence[str], stdin: Input | None, variables: Mapping[str, str]) -> Process:
        """Raises NoSuchProtocol, with nothing started, if neither the image nor the server can end `stdin`."""
        if stdin and not variables and not self._can_feed_scripts():
            return self._start(command, stdin.chunks, streams.V5)
        if not stdin and not variables:
            return self._start(command, None)
        exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in variables.items())
        return self.shell(f'{exports}exec "$@"', stdin, arguments=command)

    def shell(
        self, script: str, stdin: Input | None = None, program: str = "sh", arguments: Sequence[str] = ()
    ) -> Process:
        """Start a script of any length. One that arrives incomplete does not run, and incomplete output is Broken."""
        word = f"kindred-{secrets.token_hex(8)}"
        mark, end = _MARK_START + word.encode(), f"code=$?; printf '\\{_MARK_START[0]:03o}{word}'; exit $code"
        if stdin and stdin.size:
            # `head` ends the input. containerd can hold back the exit code for as long as some of it is left unread.
            draining = f"(\n{script}\n); code=$?; cat >/dev/null 2>&1; exit $code"
            line = _one_line(f"({_NEEDS_HEAD}) && head -c {stdin.size} | {{ {draining}; }}; {end}")
            command = [program, "-c", _RUN_FIRST_LINE, program, *arguments]
            return self._start(command, chain([line], stdin.chunks), mark=mark)
        # A shell reads a script much faster than `read` reads a line, and parses all of the brackets first.
        whole = f"(\n{script}\n) </dev/null; {end}\n".encode(errors="surrogateescape")
        return self._start([program, "-s", "--", *arguments], [whole], mark=mark)

    def _can_feed_scripts(self) -> bool:
        try:
            return self.shell("command -v head && command -v cat").finish().code == 0
        except MissingProgram:
            return False

    def _start(
        self, command: Sequence[str], stdin: Iterable[bytes] | None, protocol: str = streams.V4, mark: bytes = b""
    ) -> Process:
        query = [("stdout", "true"), ("stderr", "true"), *(("command", word) for word in command)]
        query += [("container", self.name)] if self.name else []
        query += [] if stdin is None else [("stdin", "true")]
        if time.monotonic() > self.deadline:
            raise streams.Expired("The time is up.")
        try:
            stream = streams.open_stream(self._client, f"{self._path}/exec", query, protocol)
        except ApiError as error:
            if not error.uncertain:
                raise self._refusal(error) from None
            # The kubelet refuses a container that is not running with a bare 500.
            raise (self._not_running() if error.status == 500 else None) or error from None
        process = Process()
        process.stdout = self._follow(process, stream.exchange(stdin, self.deadline), command[0], mark)
        return process

    def _follow(
        self, process: Process, messages: Generator[tuple[int, bytes], None, None], program: str, mark: bytes
    ) -> Generator[bytes, None, None]:
        """`mark` is what the shell prints last. It is taken out of the output."""
        status = held = b""
        try:
            for channel, data in messages:
                if channel == streams.STDOUT:
                    if mark:
                        data, held, mark = _without(mark, held + data)
                    if data:
                        yield data
                elif channel == streams.STDERR:
                    _append(process.stderr, data, "stderr")
                elif channel == streams.STATUS:
                    status += data
        except streams.Silent:
            raise Failure(
                f"The connection to {self.label} was silent for {self._client.connection.request_timeout:g} s. "
                "Check the network and the node. If the command leaves its input unread for so long, raise request_timeout."
            ).in_doubt() from None
        finally:
            messages.close()
        code = self._exit_code(status, program)
        if mark and code <= _KILLED:
            raise Broken(f"The end of the output from {self.label} was lost on the way.").in_doubt()
        process.code = code

    def _exit_code(self, text: bytes, program: str) -> int:
        try:
            status = json.loads(text)
        except ValueError:
            cut = f"The connection to {self.label} was cut before the command's exit code came."
            raise Broken(cut).in_doubt() from None
        if dig(status, "status") == "Success":
            return 0
        for cause in dig(status, "details", "causes") or []:
            if cause.get("reason") == "ExitCode":
                return int(cause["message"])
        said = str(dig(status, "message"))
        if _NO_PROGRAM.search(said):
            raise MissingProgram(self, program, "Check its name, or use an image that has it.")
        if "unable to start container process" in said:
            reason = said.removesuffix(": unknown").rpartition(": ")[2]
            raise Failure(f'Cannot run "{program}" in {self.label}: {reason}.')
        if "unable to upgrade connection" in said:
            raise self._not_running() or Failure(f"Cannot run a command in {self.label}: {said}")
        raise Failure(f"The command in {self.label} ended without an exit code: {said}").in_doubt()

    def _refusal(self, error: ApiError) -> Failure:
        if error.status == 403 and refusals.lacks_a_right(error):
            error.message += ". Running a command needs the verbs get and create on pods/exec."
        elif refusals.needs_a_container(error):
            error.message += ". Set container."
        elif error.status not in (401, 403) and (reason := self._not_running()):
            return reason
        return error.within(f"Cannot run a command in {self.label}")

    def _not_running(self) -> Failure | None:
        pod = self._read_pod()
        if not pod or not self.name:
            return None
        names = anatomy.container_names(pod)
        if self.name not in names:
            return Failure(
                f'Pod {self.namespace}/{self.pod} has no container "{self.name}". It has: {", ".join(names)}.'
            )
        reason = anatomy.why_not_running(pod, self.name)
        return Failure(f"The {self.label} is not running: {reason}.") if reason else None

    def _read_pod(self) -> Json | None:
        try:
            return self._client.get(self._path)
        except ApiError as error:
            if error.status == 404:
                raise Failure(f'There is no Pod "{self.pod}" in namespace {self.namespace}.', **error.details) from None
            if error.status == 403:
                return None
            raise error.within(f"Failed to read Pod {self.namespace}/{self.pod}") from None


def _one_line(script: str) -> bytes:
    """A line that runs `script` when a shell evaluates it."""
    quoted = "'" + script.replace("'", "'\\''").replace("\n", "'\"$_kindred_nl\"'") + "'"
    return f"eval {quoted}\n".encode(errors="surrogateescape")


def _without(mark: bytes, data: bytes) -> tuple[bytes, bytes, bytes]:
    """The output in `data`, an end of it that may be the start of `mark`, and the mark if it is still to come."""
    before, found, after = data.partition(mark)
    if found:
        return before + after, b"", b""
    start = data.rfind(_MARK_START, -len(mark))
    return (data[:start], data[start:], mark) if start >= 0 and mark.startswith(data[start:]) else (data, b"", mark)


def _append(output: bytearray, data: bytes, name: str) -> None:
    output += data
    if len(output) > MAX_OUTPUT_BYTES:
        del output[2**12 :]  # Ansible prints the result of a failed task.
        raise Failure(
            f"The command printed more than {MAX_OUTPUT_BYTES // 2**20} MiB on {name}. "
            "Send the output to a file in the container, and fetch that with k8s_cp."
        ).in_doubt()
