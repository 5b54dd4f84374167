"""What the scheduler will do with our settings and its other files together."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from . import releases, values
from .errors import ConfigError
from .neighbours import Assignment, Neighbours, unquoted
from .releases import ENABLED_FILTERS, FILTER_SCHEDULER, FILTERS, OPTIONS, SCHEDULER, Key, label
from .settings import Settings, option_problem

_POLICY_OPTIONS = {
    "isolated_hosts": "IsolatedHostsFilter",
    "isolated_images": "IsolatedHostsFilter",
    "aggregate_image_properties_isolation_namespace": "AggregateImagePropertiesIsolation",
}
_PLACEMENT_POLICIES = (
    "enable_isolated_aggregate_filtering",
    "image_metadata_prefilter",
    "query_placement_for_image_type_support",
)


def _typed(found: Mapping[Key, Assignment], release: int) -> dict[Key, Any]:
    """The values that can be known. One that is a template, or of the wrong type, is left out."""
    result = {}
    for key, option in releases.present(OPTIONS, release).items():
        if key in found and "{{" not in found[key].text:
            with contextlib.suppress(ConfigError):
                result[key] = values.typed(found[key].text.replace("$$", "$"), option, release)
    return result


def disagreements(settings: Settings, found: Mapping[Key, Assignment]) -> dict[Key, Assignment]:
    """Where another file gives one of our options another value. Files add to available_filters, not override it."""
    theirs = _typed(found, settings.release)
    return {
        key: found[key]
        for key, value in settings.values.items()
        if key in found
        and key != releases.AVAILABLE_FILTERS
        and theirs.get(key) != value
        and found[key].text != unquoted(settings.lines[key][0])
    }


class Review:
    def __init__(self, settings: Settings, neighbours: Neighbours) -> None:
        self._settings = settings
        self._neighbours = neighbours
        self._others = {**neighbours.earlier, **neighbours.later}
        if settings.release < releases.OLD_NAMES_GONE:
            for (section, name), found in list(self._others.items()):
                if section == "DEFAULT":
                    self._others.setdefault(releases.OLD_NAMES[name], found)
        self._values = {**_typed(self._others, settings.release), **settings.values}
        self.enabled_filters: list[str] = self._values.get(ENABLED_FILTERS, releases.default_filters(settings.release))
        self._filters_unknown = ENABLED_FILTERS in self._others and ENABLED_FILTERS not in self._values
        if self._filters_unknown:
            self.enabled_filters = []

    @property
    def filters_source(self) -> str:
        if ENABLED_FILTERS in self._settings.values:
            return "task"
        return str(self._others[ENABLED_FILTERS].source) if ENABLED_FILTERS in self._others else "default"

    @property
    def rebuild(self) -> dict[str, list[str]]:
        release = self._settings.release
        own = {name: entry.runs_on_rebuild(release) for name, entry in releases.present(FILTERS, release).items()}
        flags = {**own, **self._settings.custom_filters}
        groups = {"run": True, "skipped": False, "unknown": None}
        return {
            group: [name for name in self.enabled_filters if flags.get(name) is flag] for group, flag in groups.items()
        }

    def warnings(self) -> Iterator[str]:
        if self._filters_unknown:
            yield f"{self.filters_source} sets the filters by a template, so what runs on a rebuild is not known."
        else:
            yield from self._unchecked_on_rebuild()
            if "ComputeFilter" not in self.enabled_filters:
                yield "ComputeFilter is not enabled, so instances can be sent to hosts that are down."
        yield from self._idle_multipliers()
        yield from self._faults_of_neighbours()

    def _unchecked_on_rebuild(self) -> Iterator[str]:
        rebuild = self.rebuild
        if not rebuild["run"] and not rebuild["unknown"]:
            yield (
                "No enabled filter runs on a rebuild, so a rebuild with a new image is checked against no image or "
                "isolation policy. Enable ImagePropertiesFilter."
            )
        elif "ImagePropertiesFilter" not in rebuild["run"]:
            yield "A rebuild does not check the new image's properties against the host. Enable ImagePropertiesFilter."
        for name, needed in _POLICY_OPTIONS.items():
            if self._values.get((FILTER_SCHEDULER, name)) and needed not in rebuild["run"]:
                yield f"{name} is set, but neither a boot nor a rebuild checks it. Enable {needed}."
        if asked := [name for name in _PLACEMENT_POLICIES if self._values.get((SCHEDULER, name))]:
            yield (
                f"A rebuild skips the request to Placement, and so goes unchecked by {', '.join(asked)}. "
                "Only a filter that runs on a rebuild, such as AggregateImagePropertiesIsolation, checks the new image."
            )

    def _idle_multipliers(self) -> Iterator[str]:
        classes = self._values.get(releases.WEIGHT_CLASSES, [releases.ALL_WEIGHERS])
        for name, weigher in releases.WEIGHERS.items():
            enabled = releases.ALL_WEIGHERS in classes or releases.weigher_class(name) in classes
            if self._settings.values.get(weigher.multiplier) and not enabled:
                yield f"{label(weigher.multiplier)} has no effect, since {name} is not among the weighers."

    def _faults_of_neighbours(self) -> Iterator[str]:
        settings = self._settings
        for key, found in self._others.items():
            if key not in settings.values and (problem := option_problem(key, settings.release)):
                yield f"In {found.source}: {problem}"
        for name in self.rebuild["unknown"]:
            if name in FILTERS and name not in settings.custom_filters:
                yield f"In {self.filters_source}: {FILTERS[name].absence(name, settings.release)}"
        for host_file in self._neighbours.per_host:
            for key, found in disagreements(settings, host_file).items():
                yield f"{found.source} overrides {label(key)} for its host."
