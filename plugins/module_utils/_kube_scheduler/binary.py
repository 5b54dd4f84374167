"""Ask a real kube-scheduler what it thinks of a config. This runs on the managed host."""

from __future__ import annotations

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Mapping

from .findings import SchedulerError

_TIMEOUT_SECONDS = 120


def version(binary: str) -> str:
    found = re.search(r"v\d+\.\d+\S*", _run([binary, "--version"]).stdout)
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
        if done.returncode == 0 and os.path.exists(written):
            return None
    found = re.search(
        r'err="(.*)"$|^(panic: .*)|^Error: (.*)', done.stderr[done.stderr.find('"command failed"') + 1 :], re.M
    )
    if not found:
        return f"exit status {done.returncode}: {done.stderr.strip()[-500:]}"
    return (found[1] or found[2] or found[3]).replace('\\"', '"')


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        raise SchedulerError(f"Cannot run {command[0]}: {error.strerror}. Correct `binary` or leave it out.") from None
    except subprocess.TimeoutExpired:
        raise SchedulerError(f"{command[0]} gave no verdict in {_TIMEOUT_SECONDS} s. Is it kube-scheduler?") from None
