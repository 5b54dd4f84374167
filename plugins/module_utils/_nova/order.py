"""Which files the scheduler reads, and in what order."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .unit import CONFIG_DIR, CONFIG_FILE, Startup

DEFAULT_PATHS = {
    "config_dir": "/etc/nova/nova.conf.d/90-scheduler.conf",
    "kolla": "/etc/kolla/config/nova/nova-scheduler.conf",
}
GIVEN, FROM_UNIT, ASSUMED = "read_order", "service", "default"
_FILES, _FOLDERS = ("nova.conf", "nova-scheduler.conf"), ("nova.conf.d", "nova-scheduler.conf.d")


@dataclass(frozen=True)
class Target:
    layout: str
    path: str | None = None
    read_order: Sequence[str] | None = None

    @property
    def file(self) -> Path:
        return Path(os.path.abspath(self.path or DEFAULT_PATHS[self.layout]))

    @property
    def kolla(self) -> bool:
        return self.layout == "kolla"


@dataclass(frozen=True)
class ReadOrder:
    """`entries` are files and folders. Nova does not start without those that are `required`."""

    entries: list[Path]
    origin: str
    required: list[Path] = field(default_factory=list)
    doubt: str = ""

    def files(self, path: Path) -> list[Path]:
        """The entries with each folder's files in its place. `path` counts as there, and by any name."""
        real, folder = os.path.realpath(path), os.path.realpath(path.parent)
        found = []
        for entry in self.entries:
            is_ours = os.path.realpath(entry) == folder
            if is_ours or os.path.isdir(entry):
                try:
                    names = set(os.listdir(entry))
                except FileNotFoundError:
                    names = set()
                except OSError:
                    names = set()
                    found.append(entry)  # To be reported as unreadable.
                names |= {path.name} if is_ours else set()
                found += [entry / name for name in sorted(names) if name.endswith(".conf") and name[0] != "."]
            else:
                found.append(entry)
        return [path if os.path.realpath(file) == real else file for file in found]


def _tree(path: Path) -> Path:
    return path.parent if path.name in _FILES and path.parent.suffix != ".d" else path.parent.parent


def _assumed(target: Target) -> list[Path]:
    path = target.file
    if target.kolla:
        return [path.parent.parent / "global.conf", path.parent.parent / "nova.conf", path]
    order = [_tree(path) / name for name in (*_FILES, *_FOLDERS)]
    return order if path in order or path.parent in order else [*order[:2], path.parent]


def _from_unit(path: Path, startup: Startup) -> ReadOrder:
    """Each flag turns off the defaults of its own kind. The other defaults are read before any flag's files."""
    flags, tree = startup.flags or [], _tree(path)
    kinds = {kind for kind, _entry in flags}
    names = (*(() if CONFIG_FILE in kinds else _FILES), *(() if CONFIG_DIR in kinds else _FOLDERS))
    named = [entry for _kind, entry in flags]
    searched = [Path("/etc/nova"), Path("/etc"), *([startup.home, startup.home / ".nova"] if startup.home else [])]
    doubt = ""
    if path not in ReadOrder(named, FROM_UNIT).files(path) and tree.resolve() not in map(Path.resolve, searched):
        doubt = (
            f"The command line of {startup.unit} does not name {path} or its folder, and Nova does not look in {tree} "
            "by default. Check that the scheduler reads the file, and give the order as read_order."
        )
    return ReadOrder([*(tree / name for name in names), *named], FROM_UNIT, named, doubt)


def read_order(target: Target, startup: Startup) -> ReadOrder:
    path = target.file
    seen = None if target.kolla or startup.flags is None else _from_unit(path, startup)
    if not target.read_order:
        return seen or ReadOrder(_assumed(target), ASSUMED)
    given = ReadOrder([Path(os.path.abspath(entry)) for entry in target.read_order], GIVEN)
    if seen is None or _existing(seen, path) == _existing(given, path):
        return given
    doubt = (
        f"read_order was used, but the command line of {startup.unit} gives another order: "
        f"{', '.join(map(str, _existing(seen, path))) or 'no file'}. Correct read_order, or leave it out."
    )
    return ReadOrder(given.entries, GIVEN, doubt=doubt)


def _existing(order: ReadOrder, path: Path) -> list[Path]:
    return [file.resolve() for file in order.files(path) if file == path or os.path.exists(file)]
