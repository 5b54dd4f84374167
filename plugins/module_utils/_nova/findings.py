"""What is wrong with the settings in effect. An error keeps the scheduler from starting."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from . import releases
from .effective import Effective
from .errors import did_you_mean
from .ini import Assignment, meant_section
from .releases import (
    ALL_FILTERS,
    AVAILABLE_FILTERS,
    ENABLED_FILTERS,
    FILTER_SCHEDULER,
    FILTERS,
    METRICS,
    OPTIONS,
    SCHEDULER,
    SECTIONS,
    WEIGHERS,
    WEIGHT_CLASSES,
    class_name,
    label,
)
from .settings import option_problem, weigher_problem

ERROR, WARNING = "error", "warning"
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
# Other sections have options of their own with these names.
_COMMON_NAMES = ("driver", "max_attempts", "required", "workers")


@dataclass(frozen=True)
class Finding:
    severity: str
    code: str
    message: str
    source: Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"In {self.source}, line {self.line}: " if self.line else ""
        return place + self.message

    def summary(self) -> dict[str, object]:
        return {**vars(self), "source": self.source and str(self.source)}


def _at(found: Assignment | None, severity: str, code: str, message: str) -> Finding:
    return Finding(severity, code, message, found.source, found.line) if found else Finding(severity, code, message)


def _files(effective: Effective) -> Iterator[Finding]:
    reading = effective.reading
    for source, reason in reading.unreadable.items():
        message = f"{source} cannot be read ({reason}), so its settings were not considered."
        yield Finding(WARNING, "unreadable", message, source)
    for source in reading.missing:
        message = f"The scheduler's command line needs {source}. Create it, or take it off the command line."
        yield Finding(ERROR, "missing_file", message, source)
    for fault in reading.faults:
        yield Finding(ERROR if fault.is_certain else WARNING, "syntax", fault.cause, fault.source, fault.line)


def _names(effective: Effective) -> Iterator[Finding]:
    misspelt = set()
    for found in effective.reading.assignments:
        section, name = found.key
        if section not in SECTIONS and (meant := meant_section(section)):
            if (found.source, section) not in misspelt:
                message = f"Nova ignores the section [{section}] and all its options. Did you mean [{meant}]?"
                yield _at(found, WARNING, "unknown_section", message)
            misspelt.add((found.source, section))
        elif found.managed and found.key not in OPTIONS:
            continue  # From custom_options.
        elif section not in (*SECTIONS, "DEFAULT") and name in _COMMON_NAMES:
            continue
        elif problem := option_problem(found.key, effective.release):
            is_read = releases.read_as(found.key, effective.release) != found.key
            yield _at(found, WARNING, "old_name" if is_read else "ignored_option", problem)
        elif effective.release >= OPTIONS[found.key].deprecated:
            yield _at(found, WARNING, "deprecated", f"Nova {effective.release} deprecates {label(found.key)}.")


def _values(effective: Effective) -> Iterator[Finding]:
    for key, setting in effective.settings.items():
        if setting.problem:
            yield _at(setting.winner, ERROR, "invalid_value", f"{label(key)} {setting.problem}")


def _has_loaded(found: Assignment | None, stable_since: float | None) -> bool:
    """Whether the running scheduler started on the file as it is now."""
    with contextlib.suppress(OSError):
        return bool(found and stable_since and not found.managed and found.source.stat().st_ctime < stable_since)
    return False


def _filter_fault(name: str, effective: Effective, stable_since: float | None) -> Finding | None:
    release, found = effective.release, effective.winner(ENABLED_FILTERS)
    available = effective.value(AVAILABLE_FILTERS)
    is_open = available is None or releases.is_open_ended(available)
    severity = WARNING if is_open else ERROR
    if name in FILTERS:
        if absence := FILTERS[name].absence(name, release):
            return _at(found, severity, "removed_filter", absence)
        if is_open or ALL_FILTERS in available or name in map(class_name, available):
            return None
        message = f"{name} is not in {label(AVAILABLE_FILTERS)}. Add a line there for {ALL_FILTERS}."
        return _at(found, WARNING if effective.reading.kolla else ERROR, "unavailable_filter", message)
    if not name.isidentifier():
        message = f"Nova takes {name!r} for one filter. Write class names alone, with one comma between them."
        return _at(found, ERROR, "unknown_filter", message)
    # A vendor may have added the filter to Nova's own package, and kolla-ansible's template declares some.
    if effective.reading.kolla or (not is_open and ALL_FILTERS in available and _has_loaded(found, stable_since)):
        severity = WARNING
    hint = did_you_mean(name, [*releases.present(FILTERS, release), *effective.declared_filters])
    remedy = "Declare an out-of-tree filter in custom_filters or available_filters."
    return _at(found, severity, "unknown_filter", f"Nova {release} has no filter {name}.{hint} {remedy}")


def _filters(effective: Effective, stable_since: float | None) -> Iterator[Finding]:
    gone = set(FILTERS) - set(releases.present(FILTERS, effective.release))
    for path in effective.value(AVAILABLE_FILTERS) or ():
        name, found = class_name(path), effective.winner(AVAILABLE_FILTERS)
        if not releases.CLASS_PATH.fullmatch(path):
            message = f"{label(AVAILABLE_FILTERS)} takes one package.module.Class on each line, not {path!r}."
            yield _at(found, ERROR, "invalid_value", message)
        elif path.startswith(releases.FILTER_PACKAGE) and name in gone:
            yield _at(found, ERROR, "removed_filter", FILTERS[name].absence(name, effective.release))
    for name in dict.fromkeys(effective.enabled_filters):
        if name not in effective.declared_filters and (fault := _filter_fault(name, effective, stable_since)):
            yield fault


def _weighers(effective: Effective) -> Iterator[Finding]:
    found = effective.winner(WEIGHT_CLASSES)
    for path in effective.value(WEIGHT_CLASSES) or ():
        if path in WEIGHERS:
            message = f"Nova needs a weigher's whole path. Write {releases.weigher_class(path)}."
            yield _at(found, ERROR, "unknown_weigher", message)
        elif problem := weigher_problem(path, effective.release):
            may_be_a_vendors = releases.CLASS_PATH.fullmatch(path) and class_name(path) not in WEIGHERS
            yield _at(found, WARNING if may_be_a_vendors else ERROR, "unknown_weigher", problem)


def _policies(effective: Effective, rebuild: Mapping[str, list[str]]) -> Iterator[Finding]:
    def warning(code: str, message: str) -> Finding:
        return Finding(WARNING, code, message)

    if effective.value(ENABLED_FILTERS) is None:
        source = effective.source(ENABLED_FILTERS)
        message = f"{source} sets the filters by a template or a $variable, so what runs on a rebuild is not known."
        yield warning("filters_unknown", message)
        return
    if not rebuild["run"] and not rebuild["unknown"]:
        yield warning(
            "rebuild_unchecked",
            "No enabled filter runs on a rebuild, so a rebuild with a new image is checked against no image or "
            "isolation policy. Enable ImagePropertiesFilter.",
        )
    elif "ImagePropertiesFilter" not in rebuild["run"]:
        message = "A rebuild does not check the new image's properties against the host. Enable ImagePropertiesFilter."
        yield warning("rebuild_unchecked", message)
    for name, needed in _POLICY_OPTIONS.items():
        if effective.value((FILTER_SCHEDULER, name)) and needed not in rebuild["run"]:
            yield warning("no_effect", f"{name} is set, but neither a boot nor a rebuild checks it. Enable {needed}.")
    if asked := [name for name in _PLACEMENT_POLICIES if effective.value((SCHEDULER, name))]:
        yield warning(
            "rebuild_unchecked",
            f"A rebuild skips the request to Placement, and so goes unchecked by {', '.join(asked)}. "
            "Only a filter that runs on a rebuild, such as AggregateImagePropertiesIsolation, checks the new image.",
        )
    if "ComputeFilter" not in effective.enabled_filters:
        message = "ComputeFilter is not enabled, so instances can be sent to hosts that are down."
        yield warning("no_compute_filter", message)


def _idle_multipliers(effective: Effective) -> Iterator[Finding]:
    classes = effective.value(WEIGHT_CLASSES)
    if classes is None or releases.ALL_WEIGHERS in classes:
        return
    for name, weigher in WEIGHERS.items():
        if effective.value(weigher.multiplier) and releases.weigher_class(name) not in classes:
            message = f"{label(weigher.multiplier)} has no effect, since {name} is not among the weighers."
            yield _at(effective.winner(weigher.multiplier), WARNING, "no_effect", message)


def metric_findings(effective: Effective) -> Iterator[Finding]:
    """The scheduler starts with these, and fails only when it is asked for a host."""
    key, classes = (METRICS, "weight_setting"), effective.value(WEIGHT_CLASSES) or ()
    metrics, found = (
        [item.partition("=")[0] for item in effective.value(key) or () if "=" in item],
        effective.winner(key),
    )
    is_filtered = "MetricsFilter" in effective.enabled_filters
    if not (is_filtered or releases.ALL_WEIGHERS in classes or releases.weigher_class("MetricsWeigher") in classes):
        return
    for name in metrics:
        if name not in releases.METRIC_NAMES:
            hint = did_you_mean(name, releases.METRIC_NAMES) or f" Nova has {', '.join(releases.METRIC_NAMES)}."
            yield _at(found, WARNING, "unknown_metric", f"No host can report the metric {name!r}.{hint}")
    if metrics and not is_filtered and (METRICS, "required") not in effective.settings:
        message = (
            f"One host that does not report {', '.join(metrics)} fails every request, and hosts report no metrics "
            "unless they have compute_monitors. Set [metrics] required to false, to choose such hosts last, or to "
            "true if you are sure that all report them."
        )
        yield _at(found, WARNING, "metric_required", message)


def diagnose(
    effective: Effective, rebuild: Mapping[str, list[str]], stable_since: float | None, is_known_release: bool
) -> list[Finding]:
    """Errors first. Where a file or the release is not known in full, only faults of the files themselves are."""
    of_settings = [*_values(effective), *_filters(effective, stable_since), *_weighers(effective)]
    if effective.reading.is_partial:
        of_settings = [replace(finding, severity=WARNING) for finding in of_settings]
    elif not is_known_release:
        of_settings = [
            finding if finding.code == "removed_filter" else replace(finding, severity=WARNING)
            for finding in of_settings
        ]
    others = [
        *_policies(effective, rebuild),
        *_idle_multipliers(effective),
        *metric_findings(effective),
        *_names(effective),
    ]
    found = dict.fromkeys([*_files(effective), *of_settings, *others])
    return sorted(found, key=lambda finding: finding.severity != ERROR)
