"""Start and remove the sandbox of one folder."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from .._base.data import Json
from .._base.errors import Failure
from .._base.libraries import require
from . import keeper
from .control_plane import ControlPlane
from .nodes import StandInNodes


def find_programs(with_controllers: bool) -> dict[str, str]:
    require("cryptography")
    require("urllib3")
    search = os.pathsep.join(filter(None, [os.environ.get("KUBEBUILDER_ASSETS"), os.environ.get("PATH")]))
    names = ["etcd", "kube-apiserver", *["kube-controller-manager"] * with_controllers]
    found = {name: os.path.abspath(path) for name in names if (path := shutil.which(name, path=search))}
    if missing := [name for name in names if name not in found]:
        raise Failure(
            f"The sandbox needs {' and '.join(missing)}. Put the programs on the PATH, or name their folder in "
            "KUBEBUILDER_ASSETS. conda-forge has them in the packages etcd and kubernetes-server."
        )
    return found


class Sandbox:
    def __init__(self, path: str) -> None:
        self.folder = Path(os.path.abspath(path), "kindred-sandbox")
        self.kubeconfig = self.folder / "admin.kubeconfig"
        self._settings = self.folder / "settings.json"
        self.exists = os.path.lexists(self.folder)
        if self.exists:
            found = self.folder.lstat()
            is_own = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
            if not is_own or (not self._settings.exists() and any(self.folder.iterdir())):
                raise Failure(f"{self.folder} is not a sandbox of this user. Move it away, or choose another path.")

    @property
    def running(self) -> Json | None:
        """The settings that it runs with."""
        return json.loads(self._settings.read_text()) if self.exists and keeper.is_running(self.folder) else None

    def start(self, settings: Json, programs: dict[str, str], lifetime: int) -> None:
        self.remove()
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        os.umask(0o077)
        self.folder.mkdir()
        self._settings.write_text(json.dumps(settings))
        try:
            keeper.start(self.folder, lambda: self._open(settings["nodes"], programs), lifetime)
        except Failure as failure:
            self.remove()
            raise failure.within("The sandbox did not start") from None

    def remove(self) -> None:
        if self.folder.exists():
            keeper.stop(self.folder)
            shutil.rmtree(self.folder)

    @contextlib.contextmanager
    def _open(self, nodes: int, programs: dict[str, str]) -> Iterator[None]:
        os.chdir(self.folder)
        with ControlPlane(self.folder, programs.__getitem__, controllers=nodes > 0) as plane:
            names = [f"node-{number + 1}" for number in range(nodes)]
            with StandInNodes(plane, names, completes_jobs=True) if names else contextlib.nullcontext():
                yield
