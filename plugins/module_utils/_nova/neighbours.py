"""What the other files that Nova reads say about the scheduler. Nothing outside its sections is kept."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import files
from .block import Document
from .errors import ConfigError
from .releases import OLD_NAMES, SECTIONS, Key


@dataclass(frozen=True)
class Assignment:
    text: str
    source: Path


@dataclass
class Neighbours:
    """The last assignment of each option before our block, after it, and in kolla-ansible's files for single hosts."""

    earlier: dict[Key, Assignment] = field(default_factory=dict)
    later: dict[Key, Assignment] = field(default_factory=dict)
    per_host: list[dict[Key, Assignment]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def read(self, path: Path) -> dict[Key, Assignment]:
        try:
            return assignments(files.read(path) or "", path)
        except OSError as error:
            self.warnings.append(f"{path} cannot be read ({error.strerror}), so its settings were not considered.")
            return {}


def unquoted(text: str) -> str:
    return text[1:-1] if text[:1] in ("'", '"') and text[0] == text[-1] else text


def assignments(text: str, source: Path) -> dict[Key, Assignment]:
    """Lenient, since an override of kolla-ansible is a template: a line that is no assignment is passed over."""
    found: dict[Key, Assignment] = {}
    section = ""
    open_key: Key | None = None
    for line in map(str.rstrip, text.lstrip("\ufeff").splitlines()):
        if open_key and line.startswith((" ", "\t")):
            found[open_key] = Assignment(f"{found[open_key].text}\n{line.lstrip()}", source)
            continue
        open_key = None
        if header := re.fullmatch(r"\[(.+)\]", line):
            section = header[1].lower()
        elif (pair := re.fullmatch(r"([\w-]+)\s*[=:]\s*(.*)", line)) and (section in SECTIONS or pair[1] in OLD_NAMES):
            open_key = ("DEFAULT" if section == "default" else section, pair[1])
            found[open_key] = Assignment(unquoted(pair[2]), source)
    return found


def usual_order(path: Path, kolla: bool) -> list[Path]:
    """Nova's or kolla-ansible's own order, in the tree that holds `path`."""
    if kolla:
        return [path.parent.parent / "global.conf", path.parent.parent / "nova.conf", path]
    is_program_file = path.name == "nova-scheduler.conf" and path.parent.suffix != ".d"
    root = path.parent if is_program_file else path.parent.parent
    order = [root / name for name in ("nova.conf", "nova-scheduler.conf", "nova.conf.d", "nova-scheduler.conf.d")]
    return order if path in order or path.parent in order else [*order[:2], path.parent]


def _expand(order: Sequence[Path], path: Path) -> list[Path]:
    expanded = []
    for entry in order:
        if entry == path.parent or entry.is_dir():
            inside = {found for found in entry.glob("*.conf") if not found.name.startswith(".")}
            expanded += sorted(inside | ({path} if entry == path.parent else set()))
        else:
            expanded.append(entry)
    return expanded


def survey(path: Path, document: Document, order: Sequence[Path], kolla: bool) -> Neighbours:
    sources = _expand(order, path)
    if path not in sources:
        raise ConfigError(f"Nova would not read {path}: neither it nor its folder is in read_order. Correct either.")
    position = len(sources) - 1 - sources[::-1].index(path)
    found = Neighbours()
    for source in sources[:position]:
        if source != path:
            found.earlier.update(found.read(source))
    found.earlier.update(assignments(document.before, path))
    found.later.update(assignments(document.after, path))
    for source in sources[position + 1 :]:
        found.later.update(found.read(source))
    if kolla:
        found.per_host = [found.read(source) for source in sorted(path.parent.glob("*/nova.conf"))]
    return found
