"""What a well-formed config means to the scheduler: its defaults filled in, and the plugins that run."""

from __future__ import annotations

import copy
from typing import Any

from . import durations
from .findings import Config
from .release import DEFAULT_PROFILE, Release
from .schema import args_schema, config_schema

_TOP = {
    "parallelism": 16,
    "enableProfiling": True,
    "percentageOfNodesToScore": 0,
    "podInitialBackoffSeconds": 1,
    "podMaxBackoffSeconds": 10,
}
_CLIENT = {"contentType": "application/vnd.kubernetes.protobuf", "qps": 50, "burst": 100}
_ELECTION = {
    "leaseDuration": "15s",
    "renewDeadline": "10s",
    "retryPeriod": "2s",
    "resourceLock": "leases",
    "resourceName": "kube-scheduler",
    "resourceNamespace": "kube-system",
}
_ZERO: dict[str, Any] = {"object": {}, "string": ""}


def without_nulls(value: Any, schema: Config) -> Any:
    """`value` as Go decodes it: a null field is absent, a null item is empty, and a duration has one spelling."""
    if isinstance(value, dict) and "properties" in schema:
        fields = schema["properties"]
        return {key: without_nulls(item, fields.get(key, {})) for key, item in value.items() if item is not None}
    if isinstance(value, list) and "items" in schema:
        zero = _ZERO[schema["items"]["type"][0]]
        return [without_nulls(zero if item is None else item, schema["items"]) for item in value]
    if schema.get("pattern") == durations.PATTERN:
        return durations.in_seconds(value)
    return copy.deepcopy(value)


def decoded(config: Config, release: Release) -> Config:
    """A copy of `config` that is safe to walk: no nulls, and a name on each plugin."""
    result: Config = without_nulls(config, config_schema(release))
    for profile in result.get("profiles", []):
        for plugin_set in profile.get("plugins", {}).values():
            for plugin in (*plugin_set.get("enabled", []), *plugin_set.get("disabled", [])):
                plugin.setdefault("name", "")
        for entry in profile.get("pluginConfig", []):
            if entry.setdefault("name", "") in release.default_args:
                args = without_nulls(entry.get("args", {}), args_schema(entry["name"], release))
                entry["args"] = {key: value for key, value in args.items() if key not in ("apiVersion", "kind")}
    return result


def effective(config: Config, release: Release) -> Config:
    """`config` with its defaults. The items of `profiles` and `pluginConfig` keep their positions."""
    result = {**_TOP, **decoded(config, release)}
    if result["enableProfiling"]:
        result.setdefault("enableContentionProfiling", True)
    result["clientConnection"] = _fill_zeros(result.get("clientConnection", {}), _CLIENT)
    result["leaderElection"] = {"leaderElect": True, **_fill_zeros(result.get("leaderElection", {}), _ELECTION)}
    result["profiles"] = result.get("profiles") or [{}]
    if len(result["profiles"]) == 1:
        result["profiles"][0].setdefault("schedulerName", DEFAULT_PROFILE)
    for extender in result.get("extenders", []):
        extender.update(_fill_zeros(extender, {"httpTimeout": "5s"}))
    left_to_extenders = [
        resource.get("name", "")
        for extender in result.get("extenders", [])
        for resource in extender.get("managedResources", [])
        if resource.get("ignoredByScheduler")
    ]
    for profile in result["profiles"]:
        _fill_plugins(profile.setdefault("plugins", {}), release)
        _fill_plugin_config(profile, release)
        if left_to_extenders:
            args_of(profile, "NodeResourcesFit")["ignoredResources"] = left_to_extenders
    return result


def names(plugins: list[Config]) -> list[str]:
    return [plugin["name"] for plugin in plugins]


def running(profile: Config, point: str, release: Release) -> list[str]:
    """The plugins that an effective profile runs at an extension point. Of extra plugins, only those named there."""
    plugin_set = profile["plugins"][point]
    explicit, disabled = names(plugin_set["enabled"]), names(plugin_set["disabled"])
    if "*" in disabled:
        return explicit
    built_in = release.plugins
    return explicit + [
        name
        for name in names(profile["plugins"]["multiPoint"]["enabled"])
        if point in built_in.get(name, ()) and name not in disabled + explicit
    ]


def args_of(profile: Config, plugin: str) -> Config:
    return next((entry["args"] for entry in profile["pluginConfig"] if entry["name"] == plugin), {})


def _fill_zeros(given: Config, defaults: Config) -> Config:
    """Where Go has no pointer, it cannot tell a zero from a missing value."""
    return {**given, **{key: value for key, value in defaults.items() if given.get(key, 0) in (0, "", "0s")}}


def _fill_plugins(plugins: Config, release: Release) -> None:
    for point in (*release.points, "multiPoint"):
        given = plugins.get(point, {})
        plugins[point] = {
            "enabled": [{"weight": 0, **plugin} for plugin in given.get("enabled", [])],
            "disabled": [{"name": name} for name in names(given.get("disabled", []))],
        }
    custom, disabled = plugins["multiPoint"]["enabled"], names(plugins["multiPoint"]["disabled"])
    kept = [plugin for plugin in release.default_plugins if "*" not in disabled and plugin["name"] not in disabled]
    last_position = {plugin["name"]: position for position, plugin in enumerate(custom)}
    replacing = {last_position[name] for name in names(kept) if name in last_position}
    plugins["multiPoint"]["enabled"] = [
        custom[last_position[plugin["name"]]] if plugin["name"] in last_position else plugin for plugin in kept
    ] + [plugin for position, plugin in enumerate(custom) if position not in replacing]


def _fill_plugin_config(profile: Config, release: Release) -> None:
    entries, defaults = profile.setdefault("pluginConfig", []), release.default_args
    enabled = {plugin["name"] for plugin_set in profile["plugins"].values() for plugin in plugin_set["enabled"]}
    entries += [{"name": name, "args": {}} for name in sorted(enabled & set(defaults) - set(names(entries)))]
    for entry in entries:
        name = entry["name"]
        if name not in defaults:
            continue
        args = entry["args"] = {**copy.deepcopy(defaults[name]), **entry["args"]}
        if name == "NodeResourcesFit":
            _fill_resources(args["scoringStrategy"], defaults[name]["scoringStrategy"])
        elif name == "NodeResourcesBalancedAllocation":
            _fill_resources(args, defaults[name])
        elif name == "PodTopologySpread":
            args.update(_fill_zeros(args, defaults[name]))
        elif name == "VolumeBinding" and "shape" in defaults[name]:
            args["shape"] = args["shape"] or defaults[name]["shape"]


def _fill_resources(holder: Config, default: Config) -> None:
    holder["resources"] = [
        {"name": resource.get("name", ""), "weight": resource.get("weight") or 1}
        for resource in holder.get("resources") or default["resources"]
    ]
