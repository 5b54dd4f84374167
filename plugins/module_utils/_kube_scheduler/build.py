"""Build a config from a mapping, profiles with presets, and defaults."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .findings import Config, SchedulerError
from .release import API_VERSION, KIND

_STRATEGIES = {"spread": "LeastAllocated", "binpack": "MostAllocated"}
# Both of these pull against MostAllocated: the implicit spreading of replicas, and the balance of CPU and memory.
_BINPACK = {
    "plugins": {"multiPoint": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}]}},
    "pluginConfig": [{"name": "PodTopologySpread", "args": {"defaultingType": "List", "defaultConstraints": []}}],
}
_MERGED_BY_NAME = ("pluginConfig", "enabled", "disabled")


def from_options(config: Config, profiles: Sequence[Config]) -> Config:
    """`profiles` are the module's option of that name. They follow the profiles that `config` has."""
    result = {"apiVersion": API_VERSION, "kind": KIND, **config}
    given = result.get("profiles") or []
    if profiles and isinstance(given, list):
        result["profiles"] = given + [_profile(profile) for profile in profiles]
    return result


def with_defaults(config: Config, defaults: Config) -> Config:
    result = dict(config)
    for key, default in defaults.items():
        if isinstance(result.get(key), dict) and isinstance(default, dict):
            result[key] = with_defaults(result[key], default)
        elif result.get(key) in (None, ""):
            result[key] = default
    return result


def _profile(option: Config) -> Config:
    name, preset, overrides = option["name"], option.get("preset"), option.get("overrides") or {}
    if overrides.get("schedulerName", name) != name:
        raise SchedulerError(f"The overrides of the profile '{name}' rename it. Remove their schedulerName.")
    profile: Config = {"schedulerName": name}
    if preset or option.get("resources"):
        strategy: Config = {"type": _STRATEGIES[preset or "spread"]}
        if option.get("resources"):
            strategy["resources"] = option["resources"]
        profile["pluginConfig"] = [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}]
    if preset == "binpack":
        profile = _merge(profile, _BINPACK)
    merged: Config = _merge(profile, overrides)
    return merged


def _merge(base: Any, override: Any, key: str = "") -> Any:
    if isinstance(base, dict) and isinstance(override, dict):
        return {**base, **{name: _merge(base.get(name), value, name) for name, value in override.items()}}
    if key in _MERGED_BY_NAME and base and isinstance(override, list):
        merged, unmatched = list(base), {item["name"]: position for position, item in enumerate(base)}
        for item in override:
            name = str(item.get("name")) if isinstance(item, dict) else None
            if name in unmatched:
                position = unmatched.pop(name)
                merged[position] = _merge(merged[position], item)
            else:
                merged.append(item)
        return merged
    return override
