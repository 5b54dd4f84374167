# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Read files under a root as a process that is chrooted there would see them."""

from __future__ import annotations

import errno
import os
import posixpath
import stat
from dataclasses import dataclass, field
from enum import Enum
from pathlib import PurePosixPath
from typing import Any

from .documents import parse
from .errors import InvalidJson, Refusal
from .names import is_within

_MOST_LINKS = 40


class Kind(Enum):
    """The values complete a sentence that starts with the path."""

    MISSING = "is missing"
    FILE = "is a file"
    DIRECTORY = "is a directory"
    DANGLING = "is a symlink that leads nowhere"
    SPECIAL = "is not a regular file"
    UNREADABLE = "cannot be read"


@dataclass(frozen=True, repr=False)
class PathState:
    path: str
    kind: Kind
    mode: int = 0
    owner: int = 0
    is_link: bool = False
    content: bytes = b""
    document: Any = None
    json_error: str | None = None
    children: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def exists(self) -> bool:
        return self.kind is not Kind.MISSING

    @property
    def problem(self) -> str | None:
        """Why this is no JSON file."""
        return self.json_error if self.kind is Kind.FILE else self.kind.value

    @property
    def is_world_writable(self) -> bool:
        return bool(self.mode & stat.S_IWOTH)

    @property
    def is_private(self) -> bool:
        return not self.mode & (stat.S_IRWXG | stat.S_IRWXO)


@dataclass
class _Walk:
    """Where a path leads, and the links and directories that decided it."""

    end: str = "/"
    passed: list[str] = field(default_factory=list)
    leaves_root: bool = False


class Tree:
    """Every path that goes in or comes out is absolute and lies inside the root, except those of `real` and `reached`."""

    def __init__(self, root: str) -> None:
        if not os.path.isabs(root) or not os.path.isdir(root):
            raise Refusal(f"The root {root!r} is not the absolute path of a directory. Give / or a mounted image.")
        self._given_root = os.path.normpath(root)
        self.root = os.path.realpath(root)

    def real(self, path: str) -> str:
        return os.path.join(self.root, path.lstrip("/"))

    def inside(self, path: str) -> str:
        """An agent that ran outside the root recorded paths that start with it."""
        for root in (self.root, self._given_root):
            if root != "/" and is_within(path, root):
                return path[len(root) :]
        return path

    def resolve(self, path: str) -> str | None:
        """Follow symlinks without leaving the root. None for a loop."""
        walk = self._walk(path)
        return walk.end if walk else None

    def reached(self, path: str) -> str:
        """`real`, with the links followed here: the system would take an absolute one out of the root."""
        end = self.resolve(path)
        if end is None:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        return self.real(end)

    def _walk(self, path: str) -> _Walk | None:
        walk, pending, links = _Walk(), path.split("/"), 0
        while pending:
            name = pending.pop(0)
            walk.leaves_root |= name == ".." and walk.end == "/" and self.root != "/"
            walk.passed.append(walk.end)
            candidate = posixpath.normpath(posixpath.join(walk.end, name))
            if not os.path.islink(self.real(candidate)):
                walk.end = candidate
                continue
            links += 1
            if links > _MOST_LINKS:
                return None
            walk.passed.append(candidate)
            target = os.readlink(self.real(candidate))
            pending[:0] = target.split("/")
            if target.startswith("/"):
                walk.end = "/"
        return walk

    def read(self, path: str) -> PathState:
        folder, target = self.resolve(posixpath.dirname(path)), self.resolve(path)
        is_link = folder is not None and os.path.islink(self.real(posixpath.join(folder, posixpath.basename(path))))
        absent = PathState(path, Kind.DANGLING if is_link else Kind.MISSING, is_link=is_link)
        try:
            return absent if target is None else _read(path, self.real(target), is_link)
        except (FileNotFoundError, NotADirectoryError):
            return absent
        except OSError:
            return PathState(path, Kind.UNREADABLE, is_link=is_link)

    def obstacle(self, path: str) -> str | None:
        """What stands in the way of changing `path`, with the remedy."""
        folder = "/"
        for part in (*map(str, reversed(PurePosixPath(path).parents)), path):
            real = self.real(posixpath.join(folder, posixpath.basename(part)))
            if os.path.islink(real):
                if cause := self._distrust(part):
                    return f"{part} is a symlink {cause}"
            elif part != path and os.path.exists(real) and not os.path.isdir(real):
                return f"{part} is not a directory. Move it away."
            folder = self.resolve(part) or folder
        return None

    def _distrust(self, link: str) -> str | None:
        """Why no change is made through this link. Whoever could redirect it could have root write anywhere."""
        walk, remedy = self._walk(link), "Put the real file or directory there."
        if walk and walk.leaves_root:
            return f"that leads out of the root. {remedy}"
        if walk is None or not os.path.isdir(self.real(walk.end)):
            return f"that does not lead to a directory, and no change is made through one. {remedy}"
        for part in dict.fromkeys(walk.passed):
            if not _only_root_can_change(self.real(part)):
                return (
                    f"that others than root can redirect, since they own or may write to {part}. "
                    "Give that to root alone, or put the real directory in the link's place."
                )
        return None


def _only_root_can_change(real: str) -> bool:
    """The task's own user counts as root: it gains nothing by misleading itself."""
    try:
        status = os.lstat(real)
    except OSError:
        return False
    is_shared = not stat.S_ISLNK(status.st_mode) and status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid in (0, os.geteuid()) and not is_shared


def _read(path: str, real: str, is_link: bool) -> PathState:
    status = os.stat(real)
    facts = (stat.S_IMODE(status.st_mode), status.st_uid, is_link)
    if stat.S_ISDIR(status.st_mode):
        return PathState(path, Kind.DIRECTORY, *facts, children=tuple(sorted(os.listdir(real), key=os.fsencode)))
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would never return.
        return PathState(path, Kind.SPECIAL, *facts)
    with open(real, "rb") as file:
        content = file.read()
    try:
        return PathState(path, Kind.FILE, *facts, content=content, document=parse(content))
    except InvalidJson as error:
        return PathState(path, Kind.FILE, *facts, content=content, json_error=str(error))
