"""Turn the answers of /configz and /metrics into the module's results."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

from .effective import effective, running
from .findings import Config
from .release import API_VERSION, KIND, Release
from .schema import REQUIRED_AFFINITY, args_schema, config_schema

_COUNTED_POINTS = {"PreFilter": "preFilter", "Filter": "filter", "PreScore": "preScore", "Score": "score"}
_SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)(?: \d+)?")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
EVALUATIONS, STARTED, LEADER = (
    "scheduler_plugin_evaluation_total",
    "process_start_time_seconds",
    "leader_election_master_status",
)
BUILD, FEATURES = "kubernetes_build_info", "kubernetes_feature_enabled"
_NEEDED_LABELS = {EVALUATIONS: {"profile", "extension_point", "plugin"}, BUILD: {"git_version"}, FEATURES: {"name"}}


@dataclass(frozen=True)
class Sample:
    name: str
    labels: dict[str, str]
    value: float


def needed_lines(metrics: str) -> list[str]:
    """The few lines of /metrics that are worth sending to the controller."""
    return [line for line in metrics.splitlines() if line.startswith((EVALUATIONS, STARTED, LEADER, BUILD, FEATURES))]


def samples(lines: list[str]) -> list[Sample]:
    """The lines that have a finite number and the labels that their metric is read by."""
    parsed = [
        Sample(found[1], {key: _unescape(value) for key, value in _LABEL.findall(found[2] or "")}, float(found[3]))
        for found in map(_SAMPLE.fullmatch, lines)
        if found
    ]
    return [
        one for one in parsed if math.isfinite(one.value) and one.labels.keys() >= _NEEDED_LABELS.get(one.name, set())
    ]


def in_file_spelling(componentconfig: Config, release: Release) -> Config:
    """/configz has Go's field names, and fields that no file may have. What is empty is left out."""
    config = {"apiVersion": API_VERSION, "kind": KIND, **_respell(componentconfig, config_schema(release))}
    for profile in config.get("profiles", []):
        for entry in profile.get("pluginConfig", []):
            if entry.get("name") in release.default_args and "args" in entry:
                entry["args"] = _respell(entry["args"], args_schema(entry["name"], release))
    return config


def evaluations(config: Config, release: Release, metrics: list[Sample], earlier: Config | None) -> Config:
    """State, count and change by profile, extension point and plugin. `earlier` is an earlier result of this."""
    counts = {
        (sample.labels["profile"], sample.labels["extension_point"], sample.labels["plugin"]): int(sample.value)
        for sample in metrics
        if sample.name == EVALUATIONS
    }
    result: Config = {}
    for profile in effective(config, release)["profiles"]:
        name = profile["schedulerName"]
        unused = "skipped" if any(count for key, count in counts.items() if key[0] == name) else "idle"
        for point, in_file in _COUNTED_POINTS.items():
            # The counters also know of plugins that a custom build or a newer release adds.
            enabled = {*running(profile, in_file, release), *(key[2] for key in counts if key[:2] == (name, point))}
            built_in = {plugin for plugin, points in release.plugins.items() if in_file in points}
            plugins = result.setdefault(name, {})[point] = {}
            for plugin in sorted(enabled | built_in):
                count = counts.get((name, point, plugin), 0)
                before = (earlier or {}).get(name, {}).get(point, {}).get(plugin, {}).get("count", 0)
                plugins[plugin] = {
                    "state": "evaluated" if count else unused if plugin in enabled else "disabled",
                    "count": count,
                    "change": None if earlier is None else count - before,
                }
    return result


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], value)


def _respell(value: Any, schema: Config) -> Any:
    if isinstance(value, list) and "items" in schema:
        return [_respell(item, schema["items"]) for item in value]
    if not (isinstance(value, dict) and "properties" in schema):
        return value
    fields = {field.lower(): field for field in schema["properties"]}
    known = {fields[key.lower()]: item for key, item in value.items() if key.lower() in fields}
    respelt = {field: _respell(item, schema["properties"][field]) for field, item in known.items()}
    return {
        field: item
        for field, item in respelt.items()
        if item not in (None, "") and (item != {} or field == REQUIRED_AFFINITY)
    }
