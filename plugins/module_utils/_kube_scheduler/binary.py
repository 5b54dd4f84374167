"""Ask a real kube-scheduler what it thinks of a config. This runs on the managed host."""

from __future__ import annotations

import os
import re
import socket
import tempfile
from collections.abc import Mapping

from .._base import programs
from .findings import Config, SchedulerError

_TIMEOUT_SECONDS = 120


def verdict(binary: str, content: str, feature_gates: Mapping[str, bool]) -> Config:
    return {"version": version(binary), "refusal": refusal(binary, content, feature_gates)}


def version(binary: str) -> str:
    found = re.search(r"v\d+\.\d+\S*", _run([binary, "--version"]).output)
    if not found:
        raise SchedulerError(f"{binary} --version printed no version. Give the path of kube-scheduler in `binary`.")
    return found[0]


def refusal(binary: str, content: str, feature_gates: Mapping[str, bool]) -> str | None:
    """Why the binary refuses `content`, which must name no kubeconfig, or None."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Held but not listening: the binary wants an API server's address.
        given, written = os.path.join(folder, "given.yaml"), os.path.join(folder, "written.yaml")
        with open(given, "w", encoding="utf-8") as file:
            file.write(content)
        command = [binary, f"--config={given}", f"--write-config-to={written}", "--secure-port=0"]
        command.append(f"--master=https://127.0.0.1:{closed.getsockname()[1]}")
        command += [f"--feature-gates={gate}={str(state).lower()}" for gate, state in feature_gates.items()]
        done = _run(command)
        if done.code == 0 and os.path.exists(written):
            return None
    said = done.complaint
    found = re.search(r'err="(.*)"$|^(panic: .*)|^Error: (.*)', said[said.find('"command failed"') + 1 :], re.M)
    if not found:
        return f"exit status {done.code}: {said[-500:]}"
    return (found[1] or found[2] or found[3]).replace('\\"', '"')


def _run(command: list[str]) -> programs.Finished:
    try:
        return programs.run(command, _TIMEOUT_SECONDS)
    except programs.CannotRun as error:
        raise SchedulerError(f"{error} Correct `binary` or leave it out.") from None
    except programs.TookTooLong:
        raise SchedulerError(f"{command[0]} gave no verdict in {_TIMEOUT_SECONDS} s. Is it kube-scheduler?") from None
