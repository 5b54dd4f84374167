"""The settings in effect: for each option, the assignment that wins and the value that Nova makes of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import releases, values
from .errors import ConfigError
from .ini import Assignment
from .neighbours import Reading
from .releases import AVAILABLE_FILTERS, ENABLED_FILTERS, FILTERS, OPTIONS, Key


@dataclass
class Setting:
    """`known` is false for a template, a reference to another option, or a value with a `problem`."""

    winners: list[Assignment]
    losers: list[Assignment] = field(default_factory=list)
    value: Any = None
    known: bool = False
    problem: str = ""

    @property
    def winner(self) -> Assignment:
        return self.winners[-1]


def _by_option(reading: Reading, release: int) -> dict[Key, list[Assignment]]:
    spelt = {(found.source, found.key) for found in reading.assignments}
    grouped: dict[Key, list[Assignment]] = {}
    for found in reading.assignments:
        key = releases.read_as(found.key, release)
        # Within one file, today's name wins over an old one.
        if key == found.key or key == AVAILABLE_FILTERS or (found.source, key) not in spelt:
            grouped.setdefault(key, []).append(found)
    return grouped


def _setting(key: Key, found: list[Assignment], release: int, kolla: bool) -> Setting:
    winners = found[-1:]
    if key == AVAILABLE_FILTERS:
        # Nova adds up every line of every file. kolla-ansible's merge keeps only the last file's lines.
        winners = [one for one in found if not kolla or one.source == found[-1].source]
    setting = Setting(winners, [one for one in found if one not in winners])
    texts = [values.literal(one.text) for one in winners]
    if None in texts or key not in releases.present(OPTIONS, release):
        return setting
    try:
        read = [values.as_nova_reads(str(text), OPTIONS[key], release) for text in texts]
    except ConfigError as error:
        setting.problem = str(error)
    else:
        setting.value, setting.known = list(dict.fromkeys(read)) if key == AVAILABLE_FILTERS else read[-1], True
    return setting


class Effective:
    def __init__(self, reading: Reading, release: int) -> None:
        self.reading, self.release = reading, release
        self.settings = {
            key: _setting(key, found, release, reading.kolla) for key, found in _by_option(reading, release).items()
        }
        self.defaults = {
            ENABLED_FILTERS: releases.default_filters(release),
            AVAILABLE_FILTERS: [releases.ALL_FILTERS],
            releases.WEIGHT_CLASSES: [releases.ALL_WEIGHERS],
        }

    def value(self, key: Key) -> Any:
        """None where it is not known."""
        return self.settings[key].value if key in self.settings else self.defaults.get(key)

    def winner(self, key: Key) -> Assignment | None:
        return self.settings[key].winner if key in self.settings else None

    def source(self, key: Key) -> str:
        return str(self.settings[key].winner.source) if key in self.settings else "default"

    @property
    def enabled_filters(self) -> list[str]:
        return self.value(ENABLED_FILTERS) or []

    @property
    def declared_filters(self) -> list[str]:
        return releases.out_of_tree(self.value(AVAILABLE_FILTERS) or [])

    def rebuild(self, declared: Mapping[str, bool | None] | None = None) -> dict[str, list[str]]:
        """`declared` tells whether out-of-tree filters run on a rebuild."""
        release = self.release
        own = {name: entry.runs_on_rebuild(release) for name, entry in releases.present(FILTERS, release).items()}
        flags = {**own, **dict.fromkeys(self.declared_filters), **(declared or {})}
        groups = {"run": True, "skipped": False, "unknown": None}
        return {
            group: [name for name in self.enabled_filters if flags.get(name) is flag] for group, flag in groups.items()
        }

    def differences(self, key: Key, ours: Assignment, others: list[Assignment]) -> Iterator[Assignment]:
        """Those of `others` that give the option another value than `ours` does."""
        wanted = _setting(key, [ours], self.release, self.reading.kolla)
        for other in others:
            theirs = _setting(key, [other], self.release, self.reading.kolla)
            if other.text != ours.text and not (wanted.known and theirs.known and wanted.value == theirs.value):
                yield other

    def overridden(self) -> dict[Key, Assignment]:
        """The options of our block to which a later line gives another value."""
        return {
            key: winner
            for key, setting in self.settings.items()
            for ours in setting.losers
            if ours.managed and not setting.winner.managed
            for winner in self.differences(key, ours, [setting.winner])
        }
