"""The control plane of k8s_sandbox, with the pinned programs, more users and kubectl."""

from __future__ import annotations

import subprocess
from pathlib import Path

from plugins.module_utils._sandbox import control_plane, processes
from plugins.module_utils._sandbox.control_plane import ApiFailure
from tests.support.harness import programs

__all__ = ["USERS", "ApiFailure", "ControlPlane"]
# `admin` may do all; the others start with no rights.
USERS = ("admin", "nobody", "limited")


class ControlPlane(control_plane.ControlPlane):
    """Use as a context manager. `release` names an entry of tests/requirements/programs.toml."""

    users = USERS

    def __init__(self, folder, release="kubernetes", controllers=False, api_server_flags=()):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.release = release
        super().__init__(Path(folder), self._program, controllers, api_server_flags)

    def _program(self, name):
        return programs.program("etcd" if name == "etcd" else self.release, name)

    def stop_api_server(self):
        processes.stop(self._processes.pop("kube-apiserver"))

    def kubectl(self, *arguments, stdin=None, check=True):
        command = [programs.program("clients", "kubectl"), f"--kubeconfig={self.kubeconfig}"]
        command += [f"--cache-dir={self.folder / 'kubectl-cache'}", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        assert not check or done.returncode == 0, done.stderr
        return done
