"""The values that kube-scheduler refuses in a well-formed config. Plugins' arguments are in plugin_args.py."""

from __future__ import annotations

import base64
from collections.abc import Iterator

from .._base.wording import did_you_mean
from .durations import seconds
from .effective import names, running
from .findings import Config, Finding, refused
from .names import is_extended_resource
from .plugin_args import check_args, in_range
from .release import CLOUD_LIMITS, Release

_SUCCESSORS = {
    **dict.fromkeys(CLOUD_LIMITS, "NodeVolumeLimits does its work since 1.31: remove it."),
    **dict.fromkeys(
        ("NodeResourcesMostAllocated", "NodeResourcesLeastAllocated", "RequestedToCapacityRatio"),
        "Set scoringStrategy.type in the args of NodeResourcesFit instead.",
    ),
    "SelectorSpread": "PodTopologySpread does its work: remove it.",
}


def no_such_plugin(name: str, release: Release) -> str:
    otherwise = "Remove it or, if your build of the scheduler has it, list it in extra_plugins."
    remedy = _SUCCESSORS.get(name) or did_you_mean(name, [*release.plugins, *release.extra_plugins], otherwise)
    return f"Kubernetes {release} has no plugin '{name}'. {remedy}"


def refusals(given: Config, config: Config, release: Release) -> Iterator[Finding]:
    """`given` is the decoded config and `config` the effective one."""
    yield from _top_level(config)
    yield from _leader_election(config["leaderElection"])
    yield from _extenders(config.get("extenders", []))
    yield from _profile_names(config["profiles"])
    for index, (written, profile) in enumerate(zip(given.get("profiles", []), config["profiles"])):
        path = f"profiles[{index}]"
        yield from in_range(profile, "percentageOfNodesToScore", path, 0, 100)
        yield from _enabled_plugins(written.get("plugins", {}), f"{path}.plugins", release)
        yield from _needed_plugins(profile, f"{path}.plugins", release)
        yield from _plugin_config(profile, f"{path}.pluginConfig", release)
        yield from _total_weight(profile["plugins"], f"{path}.plugins")
        yield from _shared_queue(profile, config["profiles"][0], path)


def _total_weight(plugins: Config, path: str) -> Iterator[Finding]:
    """The binary's guard against overflow trips once the running sum of the weights is negative."""
    weights: dict[str, int] = {}
    for plugin in plugins["score"]["enabled"] + plugins["multiPoint"]["enabled"]:
        if plugin["name"] not in weights and sum(weights.values()) < 0:
            yield refused(path, "Negative weights make the total score overflow. Give weights of at least 1.")
            return
        weights.setdefault(plugin["name"], plugin["weight"] or 1)


def _shared_queue(profile: Config, first: Config, path: str) -> Iterator[Finding]:
    message = "All profiles share one queue. Make this the same as in the first profile."
    if profile["plugins"]["queueSort"] != first["plugins"]["queueSort"]:
        yield refused(f"{path}.plugins.queueSort", message)
    sorter = next(iter(names(first["plugins"]["queueSort"]["enabled"])), "")
    first_args = next((entry.get("args") for entry in first["pluginConfig"] if entry["name"] == sorter), None)
    for index, entry in enumerate(profile["pluginConfig"]):
        if entry["name"] == sorter and entry.get("args") != first_args:
            yield refused(f"{path}.pluginConfig[{index}]", message if sorter else "It has no name. Name its plugin.")


def _top_level(config: Config) -> Iterator[Finding]:
    yield from in_range(config, "parallelism", "", 1)
    yield from in_range(config, "percentageOfNodesToScore", "", 0, 100)
    yield from in_range(config, "podInitialBackoffSeconds", "", 1)
    yield from in_range(config["clientConnection"], "burst", "clientConnection", 0)
    if config["podMaxBackoffSeconds"] < config["podInitialBackoffSeconds"]:
        message = f"It is less than podInitialBackoffSeconds. Give at least {config['podInitialBackoffSeconds']}."
        yield refused("podMaxBackoffSeconds", message)


def _leader_election(election: Config) -> Iterator[Finding]:
    if not election["leaderElect"]:
        return
    for key in ("leaseDuration", "renewDeadline", "retryPeriod"):
        if seconds(election[key]) < 0:
            yield refused(f"leaderElection.{key}", "It is negative. Give a positive duration.")
    if seconds(election["leaseDuration"]) <= seconds(election["renewDeadline"]):
        message = f"It must be longer than renewDeadline. Give more than {election['renewDeadline']}."
        yield refused("leaderElection.leaseDuration", message)
    if election["resourceLock"] != "leases":
        yield refused("leaderElection.resourceLock", "Only Leases can be the lock. Give 'leases'.")


def _profile_names(profiles: list[Config]) -> Iterator[Finding]:
    seen = [profile.get("schedulerName") for profile in profiles]
    for index, name in enumerate(seen):
        path = f"profiles[{index}].schedulerName"
        if not name:
            yield refused(path, "The profile has no name. Give the name that Pods will ask for.")
        elif name in seen[:index]:
            yield refused(path, f"Two profiles are named '{name}'. Merge them or rename one.")


def _enabled_plugins(plugins: Config, path: str, release: Release) -> Iterator[Finding]:
    built_in = release.plugins
    for point, plugin_set in plugins.items():
        enabled = names(plugin_set.get("enabled", []))
        for index, name in enumerate(enabled):
            where = f"{path}.{point}.enabled[{index}]"
            if name not in built_in and name not in release.extra_plugins:
                yield refused(where, no_such_plugin(name, release))
            elif name in enabled[:index]:
                yield refused(where, f"{name} is enabled twice. Remove one.")
            elif name in built_in and point not in (*built_in[name], "multiPoint"):
                points = ", ".join(built_in[name])
                yield refused(where, f"{name} has no {point} step. Enable it under multiPoint or one of: {points}.")


def _needed_plugins(profile: Config, path: str, release: Release) -> Iterator[Finding]:
    # An extra plugin under multiPoint may serve any extension point.
    has_extra = bool(set(names(profile["plugins"]["multiPoint"]["enabled"])) & set(release.extra_plugins))
    for point, stock in (("queueSort", "PrioritySort"), ("bind", "DefaultBinder")):
        if not running(profile, point, release) and not has_extra:
            yield refused(f"{path}.{point}", f"The profile is left with no {point} plugin. Enable {stock}.")
    if len(set(running(profile, "queueSort", release))) > 1:
        yield refused(f"{path}.queueSort", "Only one plugin can sort the queue. Disable the others.")


def _plugin_config(profile: Config, path: str, release: Release) -> Iterator[Finding]:
    configured = names(profile["pluginConfig"])
    for index, entry in enumerate(profile["pluginConfig"]):
        name, where = entry["name"], f"{path}[{index}]"
        if name in configured[:index]:
            yield refused(where, f"'{name}' is configured twice. Merge the two entries.")
        elif name in CLOUD_LIMITS and name not in release.plugins:
            yield refused(where, no_such_plugin(name, release))
        # The binary checks this one plugin's arguments only when it runs it.
        elif name != "NodeResourcesFit" or any(name in running(profile, point, release) for point in release.points):
            yield from check_args(name, entry.get("args"), f"{where}.args", release)


def _extenders(extenders: list[Config]) -> Iterator[Finding]:
    managed: set[str] = set()
    for index, extender in enumerate(extenders):
        path = f"extenders[{index}]"
        if extender.get("prioritizeVerb"):
            yield from in_range(extender, "weight", path, 1)
        if extender.get("bindVerb") and any(earlier.get("bindVerb") for earlier in extenders[:index]):
            yield refused(f"{path}.bindVerb", "Only one extender can bind. Remove it from the others.")
        yield from _extender_tls(extender.get("tlsConfig", {}), f"{path}.tlsConfig")
        for position, resource in enumerate(extender.get("managedResources", [])):
            name, where = resource.get("name", ""), f"{path}.managedResources[{position}].name"
            if not is_extended_resource(name):
                yield refused(where, f"'{name}' is not an extended resource. Give a name such as example.com/gpu.")
            elif name in managed:
                yield refused(where, f"'{name}' is managed twice. Remove one.")
            managed.add(name)


def _extender_tls(tls: Config, path: str) -> Iterator[Finding]:
    if tls.get("insecure") and (tls.get("caFile") or tls.get("caData")):
        yield refused(f"{path}.insecure", "It excludes caFile and caData. Remove one or the other.")
    has_pair = all(tls.get(f"{part}Data") or tls.get(f"{part}File") for part in ("cert", "key"))
    for key in ("caData", "certData", "keyData") if has_pair else ("caData",):
        if tls.get(key) and b"-----BEGIN " not in base64.b64decode(tls[key]):
            yield refused(f"{path}.{key}", "It holds no PEM block. Give the base64 of a PEM file.")
