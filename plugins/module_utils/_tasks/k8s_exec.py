"""The k8s_exec module."""

from __future__ import annotations

import re
import shlex
import time
from typing import Any

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._client import streams
from .._pods.container import Container, Input, MissingProgram, Process
from . import pods

OPTIONS = {
    **pods.OPTIONS,
    "command": {"type": "raw", "required": True},
    "stdin": {"type": "raw"},
    "env": {"type": "dict"},
    "timeout": {"type": "float"},
}


def run(task: Task) -> Outcome:
    given = task.options
    pods.check(task)
    command, variables = _command(given["command"]), _variables(given["env"] or {})
    if given["timeout"] is not None and not given["timeout"] > 0:
        raise Failure("timeout must be greater than 0. Leave it out to wait for as long as the command takes.")
    if task.check_mode:
        return Outcome(values={"skipped": True, "msg": "The command is not run in check mode."})
    container, process = pods.container_of(task), Process()
    if given["timeout"]:
        container.deadline = time.monotonic() + given["timeout"]
    stdin = None if given["stdin"] is None else Input.of(pods.bytes_of(given["stdin"]))
    try:
        with progress.waiting(lambda: f"the command in {container.label}"):
            process = container.start(command, stdin, variables)
            process.finish()
    except Failure as failure:
        ran = failure.uncertain or isinstance(failure, streams.Expired)
        return Outcome(ran, _values(container, process), failure=_reworded(failure.settled(), ran, container, given))
    failed = Failure(f"The command in {container.label} ended with exit code {process.code}.") if process.code else None
    return Outcome(True, _values(container, process), failure=failed)


def _reworded(failure: Failure, ran: bool, container: Container, given: Json) -> Failure:
    if isinstance(failure, streams.NoSuchProtocol):
        return Failure(
            "Cannot close a command's stdin here, so the command was not run. stdin needs sh, head and cat in the "
            "container, or else Kubernetes 1.30. Use an image that has them."
        )
    if isinstance(failure, streams.Expired):
        return Failure(
            f"The command in {container.label} did not end within {given['timeout']:g} s. "
            "It may still be running: Kubernetes has no way to stop it."
        )
    if isinstance(failure, MissingProgram) and given["env"]:
        return MissingProgram(container, "sh", "env needs it.")
    if ran:
        failure.message += " The command may have run, or may still be running. It was not sent again."
    return failure


def _values(container: Container, process: Process) -> Json:
    values: Json = {"pod": container.pod, "container": container.name}
    for name, data in ("stdout", process.output), ("stderr", process.stderr):
        values[name] = data.decode(errors="replace")
        values[f"{name}_lines"] = values[name].splitlines()
    return values if process.code is None else {**values, "rc": process.code, "return_code": process.code}


def _command(given: Any) -> list[str]:
    if isinstance(given, list):
        words = [_text(word, f"Item {number} of command") for number, word in enumerate(given, 1)]
    else:
        try:
            words = shlex.split(_text(given, "command"))
        except ValueError as error:
            raise Failure(f"command cannot be split into words: {error}. Check its quotes, or give a list.") from None
    if not words or not words[0]:
        raise Failure("command is empty. Name the program to run.")
    return words


def _variables(given: Json) -> dict[str, str]:
    for name in given:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise Failure("A name in env is not valid. Use letters, digits and underscores, and no digit first.")
    return {name: _text(value, f"{name} in env") for name, value in given.items()}


def _text(value: Any, what: str) -> str:
    # YAML has already turned yes into true and 1.10 into 1.1, so what was typed is lost.
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise Failure(f"{what} must be text, but YAML made it a {type(value).__name__}. Put it in quotes.")
    if "\0" in str(value):
        raise Failure(f"{what} holds a NUL character, which no program can be given. Pass such data in stdin.")
    return str(value)


MODULE = Module("k8s_exec", OPTIONS, run)
