"""Check what the user asks of the scheduler against a Nova release, and spell it as the lines of a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.wording import nearest
from . import releases, values
from .errors import ConfigError, did_you_mean
from .releases import (
    AVAILABLE_FILTERS,
    CLASS_PATH,
    ENABLED_FILTERS,
    FILTERS,
    OPTIONS,
    WEIGHERS,
    WEIGHT_CLASSES,
    Key,
    class_name,
    label,
)


@dataclass(frozen=True)
class Request:
    release: object
    enabled_filters: Sequence[str] | None = None
    custom_filters: Sequence[Mapping[str, Any]] | None = None
    weighers: Sequence[str] | None = None
    multipliers: Mapping[str, Any] | None = None
    options: Mapping[str, Any] | None = None
    custom_options: Mapping[str, Any] | None = None
    add_filters: Sequence[str] | None = None
    remove_filters: Sequence[str] | None = None


@dataclass(frozen=True)
class Inherited:
    """The filters that Nova's other files enable and declare. `doubt` says why the enabled ones are not certain."""

    enabled: Sequence[str] = ()
    available: Sequence[str] = ()
    doubt: str = ""


@dataclass
class Settings:
    """Checked settings. `custom_filters` tells whether each declared filter runs on a rebuild, if that is known."""

    release: int
    values: dict[Key, Any] = field(default_factory=dict)
    lines: dict[Key, list[str]] = field(default_factory=dict)
    custom_filters: dict[str, bool | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    edits_inherited_filters: bool = False


def option_problem(key: Key, release: int) -> str:
    """Why a release does not read this option; nothing if it does."""
    if key in OPTIONS:
        return OPTIONS[key].absence(label(key), release)
    if key[1] in releases.OLD_NAMES:
        return f"{label(key)} is an old name. Use {label(releases.OLD_NAMES[key[1]])}."
    known = {name: section for section, name in releases.present(OPTIONS, release)}
    if former := [one for one in OPTIONS if one[1] == key[1] and key[1] not in known]:
        return OPTIONS[former[0]].absence(label(key), release)
    if key[1] in known:
        return f"{label(key)} is in the wrong section. Move it to [{known[key[1]]}]."
    meant = "".join(nearest(key[1], known, cutoff=0.6))
    hint = f"Did you mean {label((known[meant], meant))}?" if meant else "An out-of-tree one goes in custom_options."
    return f"Nova {release} has no option {label(key)}. {hint}"


def _filter_problem(name: str, settings: Settings) -> str:
    if name in settings.custom_filters:
        return ""
    if name in FILTERS:
        return FILTERS[name].absence(name, settings.release)
    if "." in name:
        return f"Nova enables a filter by its class name alone: write {class_name(name)}, not {name}."
    hint = did_you_mean(name, [*releases.present(FILTERS, settings.release), *settings.custom_filters])
    return f"Nova {settings.release} has no filter {name}.{hint} Declare an out-of-tree filter in custom_filters."


def weigher_problem(name: str, release: int) -> str:
    short = class_name(name)
    if name == releases.ALL_WEIGHERS:
        return ""
    if "." in name and not name.startswith("nova.scheduler.weights."):
        return "" if CLASS_PATH.fullmatch(name) else f"The weigher {name!r} is not a path like package.module.Class."
    if short not in WEIGHERS:
        hint = did_you_mean(short, [*releases.present(WEIGHERS, release), releases.ALL_WEIGHERS])
        return f"Nova {release} has no weigher {name}.{hint} Give an out-of-tree weigher as package.module.Class."
    if name not in (short, releases.weigher_class(short)):
        return f"Nova has no weigher {name}. Did you mean {releases.weigher_class(short)}?"
    return WEIGHERS[short].absence(short, release)


class _Checker:
    """Collects every problem, so that one run names them all."""

    def __init__(self, release: int, inherited: Inherited) -> None:
        self.inherited = inherited
        self.settings = Settings(release)
        self.problems: list[str] = []
        self.available: list[str] = []

    def note(self, problem: str) -> bool:
        if problem:
            self.problems.append(problem)
        return bool(problem)

    def set(self, key: Key, value: object, custom: bool = False) -> None:
        release = self.settings.release
        if value is None or self.note(self._custom_problem(key) if custom else option_problem(key, release)):
            return
        if key in self.settings.values:
            self.note(f"{label(key)} is given twice. Keep one.")
            return
        try:
            self.settings.values[key] = values.untyped(value) if custom else values.typed(value, OPTIONS[key], release)
        except ConfigError as error:
            self.note(f"{label(key)} {error}")
        if not custom and release >= OPTIONS[key].deprecated:
            self.settings.warnings.append(f"Nova {release} deprecates {label(key)}.")

    def _custom_problem(self, key: Key) -> str:
        if key in releases.present(OPTIONS, self.settings.release):
            return f"{label(key)} is Nova's own. Move it from custom_options to options."
        return "" if re.fullmatch(r"[A-Za-z_]\w*", key[1], re.ASCII) else f"{key[1]!r} is not the name of an option."

    def set_sections(self, sections: Mapping[str, Any] | None, custom: bool = False) -> None:
        for section, options in (sections or {}).items():
            if section not in releases.SECTIONS:
                homes = [home for home, name in OPTIONS if name == section]
                hint = f" Put it under {homes[0]}." if homes else did_you_mean(section, releases.SECTIONS)
                self.note(f"{section} is not one of the sections {', '.join(releases.SECTIONS)}.{hint}")
            elif isinstance(options, Mapping):
                for name, value in options.items():
                    self.set((section, name), value, custom)
            elif options is not None:
                self.note(f"The section {section} is a mapping of option names to values.")

    def set_multipliers(self, multipliers: Mapping[str, Any] | None) -> None:
        keys = {name: weigher.multiplier for name, weigher in WEIGHERS.items()}
        stems = {key[1].removesuffix("weight_multiplier").rstrip("_") or key[0]: key for key in keys.values()}
        keys.update(stems)
        for name, value in (multipliers or {}).items():
            if name in keys:
                self.set(keys[name], value)
            else:
                hint = did_you_mean(name.removesuffix("_weight_multiplier"), keys)
                self.note(f"There is no multiplier {name}.{hint or ' They are ' + ', '.join(stems) + '.'}")

    def declare_filters(self, declared: Sequence[Mapping[str, Any]]) -> None:
        settings = self.settings
        paths = settings.values.get(AVAILABLE_FILTERS, [releases.ALL_FILTERS] if declared else [])
        flags = {entry["class_path"]: bool(entry.get("run_on_rebuild")) for entry in declared}
        if paths == [] and AVAILABLE_FILTERS in settings.values and not flags:
            self.note(f"{label(AVAILABLE_FILTERS)} is empty. Leave it out to have all of Nova's filters.")
        paths = list(dict.fromkeys([*paths, *flags]))
        for path in paths:
            name = class_name(path)
            if not CLASS_PATH.fullmatch(path):
                self.note(f"The filter {path!r} is not a path like package.module.Class.")
            elif path.startswith(releases.FILTER_PACKAGE) and path not in flags:
                self.note("" if path == releases.ALL_FILTERS else _filter_problem(name, settings))
            elif name in settings.custom_filters:
                self.note(f"Two declared filters are named {name}, and Nova tells them apart by name. Keep one.")
            else:
                settings.custom_filters[name] = flags.get(path)
        if paths:
            settings.values[AVAILABLE_FILTERS] = paths

    def inherit_filters(self, kolla: bool) -> None:
        """Nova adds up the available_filters of all files. kolla-ansible's merge puts ours in the place of theirs."""
        if not (kolla and AVAILABLE_FILTERS in self.settings.values):
            self.available += self.inherited.available
        self.available += self.settings.values.get(AVAILABLE_FILTERS, [])
        for name in releases.out_of_tree(self.available):
            self.settings.custom_filters.setdefault(name, None)

    def check_filters(self, names: Sequence[str]) -> None:
        is_open = releases.is_open_ended(self.available)
        is_limited = AVAILABLE_FILTERS in self.settings.values and releases.ALL_FILTERS not in self.available
        for name, count in Counter(names).items():
            may_be_declared = is_open and name.isidentifier() and name not in FILTERS
            if not may_be_declared and self.note(_filter_problem(name, self.settings)):
                continue
            if count > 1:
                self.note(f"{name} is enabled {count} times. Keep one.")
            if is_limited and not is_open and name not in map(class_name, self.available):
                self.note(f"{name} is not in {label(AVAILABLE_FILTERS)}. Add {releases.ALL_FILTERS} there.")

    def enable_filters(self, add: Sequence[str], remove: Sequence[str]) -> None:
        settings = self.settings
        given = settings.values.get(ENABLED_FILTERS)
        start = list(self.inherited.enabled if given is None else given)
        self.check_filters([name for name in given or () if name not in remove])
        self.check_filters([name for name in dict.fromkeys(add) if name not in start])
        self._check_removals(add, remove, start)
        names = [name for name in dict.fromkeys([*start, *add]) if name not in remove]
        if given is None and (add or remove) and self.inherited.doubt:
            self.note(
                f"The filters to add to or remove from are not known: {self.inherited.doubt}. "
                "Mend that, or give the whole list as enabled_filters."
            )
        elif given is not None or set(names) != set(start):
            settings.edits_inherited_filters = given is None
            settings.values[ENABLED_FILTERS] = names
            if not names:
                self.note(
                    "The list of enabled filters is empty, so any host would pass. To mean that, use AllHostsFilter."
                )

    def _check_removals(self, add: Sequence[str], remove: Sequence[str], start: Sequence[str]) -> None:
        enabled = [*start, *self.inherited.enabled]
        for name in remove:
            if name in add:
                self.note(f"{name} is in both add_filters and remove_filters. Keep one.")
            elif name not in (*enabled, *FILTERS, *self.settings.custom_filters):
                # With nothing like it enabled, this is an out-of-tree filter that has already gone.
                for meant in nearest(class_name(name), enabled, cutoff=0.85):
                    self.note(f"remove_filters names {name}, which is not enabled. Did you mean {meant}?")

    def check_weighers(self) -> None:
        if WEIGHT_CLASSES not in self.settings.values:
            return
        release = self.settings.release
        names = [name for name in self.settings.values[WEIGHT_CLASSES] if not self.note(weigher_problem(name, release))]
        paths = [releases.weigher_class(name) if name in WEIGHERS else name for name in names]
        implied = map(releases.weigher_class, WEIGHERS) if releases.ALL_WEIGHERS in paths else ()
        for path, count in Counter([*paths, *implied]).items():
            if count > 1:
                self.note(
                    f"{class_name(path)} is among the weighers {count} times, and would count as often. Keep one."
                )
        self.settings.values[WEIGHT_CLASSES] = paths

    def spell(self, kolla: bool) -> None:
        for key, value in self.settings.values.items():
            items = value if key == AVAILABLE_FILTERS else [value]
            try:
                self.settings.lines[key] = [values.spelt(item, kolla) for item in items]
            except ConfigError as error:
                self.note(f"{label(key)} {error}")


def check(request: Request, kolla: bool = False, inherited: Inherited | None = None) -> Settings:
    release = releases.parse_release(request.release)
    checker = _Checker(min(release, releases.NEWEST), inherited or Inherited())
    if release > releases.NEWEST:
        checker.settings.warnings.append(releases.newer_warning(release))
    checker.set(ENABLED_FILTERS, request.enabled_filters)
    checker.set(WEIGHT_CLASSES, request.weighers)
    checker.set_multipliers(request.multipliers)
    checker.set_sections(request.options)
    checker.set_sections(request.custom_options, custom=True)
    checker.declare_filters(request.custom_filters or ())
    checker.inherit_filters(kolla)
    checker.enable_filters(request.add_filters or (), request.remove_filters or ())
    checker.check_weighers()
    checker.spell(kolla)
    if checker.problems:
        raise ConfigError("\n- ".join(["Nothing was written. Correct the scheduler's settings:", *checker.problems]))
    return checker.settings
