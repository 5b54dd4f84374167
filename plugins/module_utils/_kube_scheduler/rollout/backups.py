"""The copies of a host's old files, and their record. This runs on the managed host."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import stat
from collections.abc import Sequence

from ..._base.files import PRIVATE, replacing
from ..credentials import read_file
from ..findings import Config
from . import records


class Backups:
    def __init__(self, folder: str) -> None:
        self._folder, self._path = folder, os.path.join(folder, "rollout.json")
        record = records.load(read_file(self._path), self._path) if os.path.exists(self._path) else None
        # The files of a rollout that is under way or was killed.
        self.files: list[Config] = record["files"] if record and not record["finished"] else []

    def copy_of(self, path: str) -> bytes | None:
        names = [file["backup"] for file in self.files if file["path"] == path and file["backup"]]
        return read_file(os.path.join(self._folder, names[0])) if names else None

    def keep(self, paths: Sequence[str]) -> None:
        """After a killed run the files may be half new, so its copies stay: they are the last good ones."""
        os.makedirs(self._folder, 0o700, exist_ok=True)
        kept = {file["path"] for file in self.files}
        self.files += [self._copy(path) for path in paths if path not in kept]
        self._store(finished=False)

    def restore(self, manifest: str) -> list[str]:
        """Put the old files back, and return the paths whose content that changed."""
        changed = []
        # The kubelet acts on the manifest at once, so it goes after the config and before any removal.
        for file in sorted(self.files, key=lambda file: (not file["backup"], file["path"] == manifest)):
            path, old = file["path"], self.copy_of(file["path"])
            if old != (read_file(path) if os.path.exists(path) else None):
                changed.append(path)
            if old is None:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)
            elif path in changed:
                with replacing(path, prepare=functools.partial(_set_attributes, file)) as stream:
                    stream.write(old)
        return changed

    def finish(self) -> None:
        if self.files:
            self._store(finished=True)

    def _copy(self, path: str) -> Config:
        if not os.path.exists(path):
            return {"path": path, "backup": None}
        name, status = f"{hashlib.sha256(path.encode()).hexdigest()[:8]}-{os.path.basename(path)}", os.stat(path)
        with replacing(os.path.join(self._folder, name), PRIVATE) as stream:
            stream.write(read_file(path))
        mode = f"{stat.S_IMODE(status.st_mode):04o}"
        return {"path": path, "backup": name, "mode": mode, "uid": status.st_uid, "gid": status.st_gid}

    def _store(self, finished: bool) -> None:
        record = {"format": records.FORMAT, "finished": finished, "files": self.files}
        with replacing(self._path, PRIVATE) as stream:
            stream.write(json.dumps(record, indent=4, sort_keys=True).encode() + b"\n")


def _set_attributes(file: Config, path: str) -> None:
    os.chown(path, file["uid"], file["gid"])
    os.chmod(path, int(file["mode"], 8))
