"""What a rollout does on the managed host, with the standard library alone. host_steps.py decides, on the controller."""

from __future__ import annotations

import base64
import contextlib
import glob
import os
import re
import time
from typing import Any

from ..._base import programs
from ..._base.errors import Failure
from ..._base.files import PRIVATE, replacing
from .. import endpoint
from ..credentials import read_file
from ..findings import Config, SchedulerError
from ..reading import reading
from .backups import Backups

KUBEADM_KUBECONFIG = "/etc/kubernetes/scheduler.conf"
_POD_LOGS = "/var/log/pods/kube-system_kube-scheduler-*/kube-scheduler/*.log"
_COMMAND_SECONDS, _PAUSE_SECONDS = 30, 0.5


class HostSide:
    """Each public method answers one request of the action."""

    def __init__(self, options: Config) -> None:
        self._options = options
        self._is_service = options["setup"] == "service"
        self._backups = Backups(options["state_dir"])

    def answer(self, name: str, **arguments: Any) -> Config:
        requests = (self.inspect, self.write, self.wait, self.restore, self.finish)
        try:
            answer: Config = {one.__name__: one for one in requests}[name](**arguments)
        except OSError as error:
            raise SchedulerError(
                f"Cannot change {error.filename}: {error.strerror}. Use become, or make room."
            ) from None
        return answer

    def inspect(self) -> Config:
        path = self._options["config_path"]
        if os.path.isdir(path):
            raise SchedulerError(f"{path} is a folder. Give the path of the config file.")
        files = {
            "config": read_file(path) if os.path.exists(path) else None,
            "last_good_config": self._backups.copy_of(path),
            "manifest": None if self._is_service else read_file(self._options["manifest_path"]),
        }
        return {
            "files": {name: data and base64.b64encode(data).decode() for name, data in files.items()},
            "unfinished": bool(self._backups.files),
            "command": self._unit_command() if self._is_service else [],
            "has_kubeadm_kubeconfig": os.path.exists(KUBEADM_KUBECONFIG),
            # One that is down may be what the new config mends. One that refuses us could never be verified.
            "scheduler": self._read(endpoint.Unreachable),
        }

    def write(self, config: str | None, manifest: str | None) -> Config:
        contents = {self._options["config_path"]: config}
        if not self._is_service:
            contents[self._options["manifest_path"]] = manifest
        self._backups.keep(list(contents))
        os.makedirs(os.path.dirname(self._options["config_path"]), exist_ok=True)
        for path, content in contents.items():
            if content is not None:
                with replacing(path, PRIVATE if "keyData:" in content else 0o644) as stream:
                    stream.write(content.encode())
        self._allow_a_start()
        return {}

    def wait(self, replaced: float | None, seconds: float) -> Config:
        """For a healthy process other than the one that started at `replaced`."""
        deadline = time.monotonic() + seconds
        while True:
            scheduler = self._read(Failure)
            is_there = scheduler["healthy"] and scheduler["started_at"] != replaced
            if is_there or time.monotonic() >= deadline:
                return {"scheduler": scheduler, "is_there": is_there}
            time.sleep(_PAUSE_SECONDS)

    def restore(self) -> Config:
        if not self._backups.files:
            return {"unfinished": False}
        seen = {"unfinished": True, "scheduler": self._read(Failure), "log": self._log()}
        restored = self._backups.restore(self._options["manifest_path"])
        self._allow_a_start()
        return {**seen, "restored": restored}

    def finish(self) -> Config:
        self._backups.finish()
        return {"unfinished": bool(self._backups.files)}

    def _read(self, tolerated: type[Failure]) -> Config:
        given = self._options["endpoint"]
        if not any(given[name] for name in ("kubeconfig", "token", "client_cert")):
            given = {**given, "kubeconfig": "/etc/kubernetes/admin.conf"}
        try:
            answers = endpoint.read(endpoint.Endpoint.of(given))
            return {**reading(answers, None, None), "evaluations": None, "answers": answers}
        except tolerated as failure:
            return {"healthy": False, "started_at": None, "why": failure.message}

    def _unit_command(self) -> list[str]:
        """Empty without systemd. Variables in the unit stay unexpanded."""
        shown = _output(["systemctl", "show", "--property=ExecStart", "--", self._options["service"]])
        found = re.search(r"argv\[\]=(.*?) ; ", shown)
        return found[1].split() if found else []

    def _allow_a_start(self) -> None:
        """systemd refuses to start a unit that has crashed too often."""
        if self._is_service:
            _output(["systemctl", "reset-failed", "--", self._options["service"]])

    def _log(self) -> str:
        if self._options["log_command"]:
            return _output(self._options["log_command"])
        if self._is_service:
            return _output(["journalctl", f"--unit={self._options['service']}", "--lines=20", "--no-pager"])
        with contextlib.suppress(OSError, ValueError):  # The kubelet may have removed them.
            return _output(["tail", "-n", "10", max(glob.glob(_POD_LOGS), key=os.path.getmtime)])
        return ""


def _output(command: list[str]) -> str:
    """Of a command that the rollout can do without."""
    with contextlib.suppress(Failure):
        return programs.run(command, _COMMAND_SECONDS).output.strip()
    return ""
