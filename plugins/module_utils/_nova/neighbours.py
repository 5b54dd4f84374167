"""What the files that Nova reads say about the scheduler."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from . import files, ini
from .block import Document
from .ini import Assignment, SyntaxFault
from .order import ReadOrder


@dataclass
class Reading:
    """The assignments in Nova's order, and what came up on the way. With `is_partial`, some may be missing or wrong."""

    kolla: bool
    assignments: list[Assignment] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)
    faults: list[SyntaxFault] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)
    missing: list[Path] = field(default_factory=list)
    is_partial: bool = False

    def add(self, text: str, source: Path) -> None:
        parsed = ini.parse(text, source)
        self.assignments += parsed.assignments
        if self.kolla:
            self.is_partial |= "{%" in text
        else:
            self.faults += parsed.faults

    def add_file(self, source: Path) -> None:
        try:
            text = files.read(source)
        except OSError as error:
            self.unreadable[source] = str(error.strerror)
            self.is_partial = True
            return
        if text is not None:
            self.sources.append(source)
            self.add(text, source)


def _start(order: ReadOrder, kolla: bool, made: tuple[Path, ...] = ()) -> Reading:
    reading = Reading(kolla)
    for entry in order.required:
        try:
            entry.stat()
        except FileNotFoundError:
            reading.missing += [] if entry in made else [entry]
        except OSError:
            pass  # Reading it will say why.
    return reading


def as_found(path: Path, order: ReadOrder, kolla: bool) -> Reading:
    reading = _start(order, kolla)
    for source in order.files(path):
        reading.add_file(source)
    return reading


def with_block(path: Path, document: Document, block: str, order: ReadOrder, kolla: bool) -> Reading:
    """The files as they will be once `block` is written. With no block, these are the settings that are not ours."""
    text = document.with_block(block)
    reading = _start(order, kolla, (path, path.parent) if text else ())
    if not text and path in order.required and path not in reading.missing and not os.path.islink(path):
        reading.missing.append(path)  # An emptied file is removed.
    for source in order.files(path):
        if source == path:
            reading.add(text, path)
        else:
            reading.add_file(source)
    return reading


def per_host(path: Path) -> list[Reading]:
    """kolla-ansible's overrides for single hosts, which are merged after the one in `path`."""
    readings = []
    for source in sorted(path.parent.glob("*/nova.conf")):
        readings.append(Reading(kolla=True))
        readings[-1].add_file(source)
    return readings
