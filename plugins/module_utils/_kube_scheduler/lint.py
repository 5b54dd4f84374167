"""Mistakes that kube-scheduler's own check accepts. Those that stop scheduling or leak a key are errors, the others warnings."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from .._base.wording import did_you_mean
from .durations import seconds
from .effective import args_of, names, running
from .findings import ERROR, WARNING, Config, Finding
from .names import is_dns_subdomain, is_label_key
from .release import DEFAULT_PROFILE, Release
from .validation import no_such_plugin

RULES = (
    "absent-resource",
    "default-profile",
    "flag-conflict",
    "ignored-args",
    "inline-key",
    "lease",
    "missing-pre-step",
    "negative-weight",
    "newer-version",
    "no-effect",
    "no-matching-node",
    "no-packing",
    "retry-period",
    "unknown-plugin",
    "unknown-resource",
    "unsafe-filter",
)

# These fail without the state that their earlier step leaves. The other plugins compute it again.
NEEDS_PRE_STEP = {
    ("preFilter", "filter"): (
        "DynamicResources",
        "InterPodAffinity",
        "NodePorts",
        "NodeResourcesFit",
        "PodTopologySpread",
        "VolumeBinding",
        "VolumeRestrictions",
    ),
    ("preScore", "score"): ("InterPodAffinity", "PodTopologySpread", "TaintToleration"),
}
_GUARDS = {
    "NodeResourcesFit": "Pods land on nodes that have no room for them",
    "NodeUnschedulable": "Pods can land on cordoned nodes",
    "TaintToleration": "Pods land on nodes whose taints they do not tolerate",
    "NodeAffinity": "Pods land on nodes that their nodeSelector excludes",
}
_NATIVE_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_GPUS = ("nvidia.com/gpu", "amd.com/gpu")
# client-go stretches each retry by up to this factor.
_JITTER = Decimal("1.2")


def mistakes(given: Config, config: Config, release: Release, scheduler: str | None) -> Iterator[Finding]:
    """`given` is the decoded config and `config` the effective one. `scheduler` is main, second or not known."""
    yield from _place_in_cluster(config, scheduler)
    yield from _election(config["leaderElection"])
    for index, extender in enumerate(config.get("extenders", [])):
        if extender.get("tlsConfig", {}).get("keyData"):
            message = (
                "Whoever may read the config or /configz gets this private key. Put it in a file and give keyFile."
            )
            yield Finding(ERROR, "inline-key", f"extenders[{index}].tlsConfig.keyData", message)
    for index, (written, profile) in enumerate(zip(given.get("profiles", []), config["profiles"])):
        path = f"profiles[{index}]"
        runs = {point: running(profile, point, release) for point in release.points}
        for point, plugin_set in written.get("plugins", {}).items():
            yield from _disabled(plugin_set, point, f"{path}.plugins.{point}", release)
            yield from _weights(plugin_set, point, f"{path}.plugins.{point}", release)
        yield from _steps(runs, f"{path}.plugins")
        for position, entry in enumerate(written.get("pluginConfig", [])):
            where = f"{path}.pluginConfig[{position}]"
            yield from _unused_args(entry, runs, where, release)
            yield from _scoring(entry, profile, runs, f"{where}.args")


def _place_in_cluster(config: Config, scheduler: str | None) -> Iterator[Finding]:
    election = config["leaderElection"]
    lease = (election["resourceNamespace"], election["resourceName"])
    has_stock_lease = election["leaderElect"] and lease == ("kube-system", "kube-scheduler")
    has_default = any(profile.get("schedulerName") == DEFAULT_PROFILE for profile in config["profiles"])
    pending = f"No profile is named {DEFAULT_PROFILE}, so Pods that name no scheduler stay Pending. Add that profile"
    if scheduler == "main" and not has_default:
        yield Finding(ERROR, "default-profile", "profiles", f"{pending}.")
    elif scheduler is None and not has_default and (has_stock_lease or not election["leaderElect"]):
        message = f"{pending} or, if this is a second scheduler, give it a leaderElection.resourceName of its own."
        yield Finding(WARNING, "default-profile", "profiles", message)
    elif scheduler == "second":
        if has_default:
            message = f"The main scheduler serves {DEFAULT_PROFILE}, and the two would race. Give another name."
            yield Finding(ERROR, "default-profile", "profiles", message)
        if has_stock_lease:
            message = "The main scheduler holds this Lease, so this one would schedule nothing. Give another name."
            yield Finding(ERROR, "lease", "leaderElection.resourceName", message)


def _election(election: Config) -> Iterator[Finding]:
    if not election["leaderElect"]:
        return
    if seconds(election["renewDeadline"]) <= seconds(election["retryPeriod"]) * _JITTER:
        message = (
            f"The scheduler exits at its start unless renewDeadline ({election['renewDeadline']}) is more than "
            f"{_JITTER} times retryPeriod ({election['retryPeriod']}). Shorten retryPeriod."
        )
        yield Finding(ERROR, "retry-period", "leaderElection.retryPeriod", message)
    for key in ("resourceName", "resourceNamespace"):
        if not is_dns_subdomain(election[key]):
            message = f"No Lease can be made with '{election[key]}'. Use lower-case letters, digits and '-'."
            yield Finding(ERROR, "lease", f"leaderElection.{key}", message)


def _disabled(plugin_set: Config, point: str, path: str, release: Release) -> Iterator[Finding]:
    built_in = release.plugins
    for index, name in enumerate(names(plugin_set.get("disabled", []))):
        where = f"{path}.disabled[{index}]"
        if name not in (*built_in, *release.extra_plugins, "*"):
            yield Finding(WARNING, "unknown-plugin", where, f"This disables nothing. {no_such_plugin(name, release)}")
        elif name in built_in and point not in (*built_in[name], "multiPoint"):
            message = f"{name} has no {point} step, so this disables nothing. Disable it under multiPoint."
            yield Finding(WARNING, "no-effect", where, message)


def _weights(plugin_set: Config, point: str, path: str, release: Release) -> Iterator[Finding]:
    for index, plugin in enumerate(plugin_set.get("enabled", [])):
        name, weight, where = plugin["name"], plugin.get("weight", 0), f"{path}.enabled[{index}].weight"
        weighed = {"score", "placementScore"}.intersection(release.plugins.get(name, release.points))
        scores = point in weighed or (point == "multiPoint" and bool(weighed))
        if weight and not scores:
            message = "A weight counts only for a scoring plugin under score or multiPoint. Move it or remove it."
            yield Finding(WARNING, "no-effect", where, message)
        elif weight < 0:
            message = f"This makes the scheduler prefer the nodes that {name} rates worst. Give at least 1."
            yield Finding(WARNING, "negative-weight", where, message)


def _steps(runs: dict[str, list[str]], path: str) -> Iterator[Finding]:
    for (earlier, later), plugins in NEEDS_PRE_STEP.items():
        for name in plugins:
            if name in runs[later] and name not in runs[earlier]:
                message = (
                    f"{name} runs at {later} but not at {earlier}, so Pods get a SchedulerError. "
                    f"Enable it at {earlier}, or disable it at {later} too."
                )
                yield Finding(ERROR, "missing-pre-step", f"{path}.{earlier}", message)
    for name, effect in _GUARDS.items():
        if name not in runs["filter"]:
            message = f"Without the {name} filter, {effect}. Enable it; to stop only its scoring, disable it at score."
            yield Finding(WARNING, "unsafe-filter", f"{path}.filter", message)


def _unused_args(entry: Config, runs: dict[str, list[str]], path: str, release: Release) -> Iterator[Finding]:
    name = entry["name"]
    if name in release.extra_plugins:
        return
    if name not in release.plugins:
        yield Finding(WARNING, "unknown-plugin", f"{path}.name", f"This is ignored. {no_such_plugin(name, release)}")
    elif name not in release.default_args:
        message = f"{name} takes no args in Kubernetes {release}, so this is ignored. Remove it."
        yield Finding(WARNING, "ignored-args", path, message)
    elif not any(name in plugins for plugins in runs.values()):
        yield Finding(
            WARNING, "ignored-args", path, f"{name} is disabled, so this is ignored. Enable it or remove this."
        )
    elif name not in runs["score"] and {"scoringStrategy", "resources", "hardPodAffinityWeight"} & set(entry["args"]):
        message = f"{name} is disabled at score, so how it scores is ignored. Enable it there or remove this."
        yield Finding(WARNING, "ignored-args", path, message)


def _scoring(entry: Config, profile: Config, runs: dict[str, list[str]], path: str) -> Iterator[Finding]:
    if entry["name"] == "NodeResourcesBalancedAllocation":
        yield from _resources(entry["args"], path)
    if entry["name"] != "NodeResourcesFit":
        return
    strategy, path = entry["args"].get("scoringStrategy", {}), f"{path}.scoringStrategy"
    yield from _resources(strategy, path)
    if "requestedToCapacityRatio" in strategy and strategy.get("type") != "RequestedToCapacityRatio":
        message = "Only the type RequestedToCapacityRatio reads this. Give that type or remove this."
        yield Finding(WARNING, "ignored-args", f"{path}.requestedToCapacityRatio", message)
    both_score = {"NodeResourcesFit", "PodTopologySpread"} <= set(runs["score"])
    spreads = args_of(profile, "PodTopologySpread").get("defaultingType") == "System"
    if strategy.get("type") == "MostAllocated" and both_score and spreads:
        message = (
            "The default spreading outweighs MostAllocated, so replicas are not packed. Use the binpack preset, "
            "or give PodTopologySpread the args {defaultingType: List, defaultConstraints: []}."
        )
        yield Finding(WARNING, "no-packing", f"{path}.type", message)


def _resources(holder: Config, path: str) -> Iterator[Finding]:
    for index, resource in enumerate(holder.get("resources", [])):
        name = resource.get("name", "")
        is_native = name in _NATIVE_RESOURCES or name.startswith(("hugepages-", "attachable-volumes-"))
        is_misspelt_gpu = name not in _GPUS and name.lower().rstrip("s") in _GPUS
        if is_misspelt_gpu or not (is_native or ("/" in name and is_label_key(name))):
            otherwise = "Give cpu, memory, ephemeral-storage or a name with its domain, such as nvidia.com/gpu."
            remedy = otherwise if name.lower() == "gpu" else did_you_mean(name, _NATIVE_RESOURCES + _GPUS, otherwise)
            message = f"Nodes are not scored by a resource '{name}', so it is ignored. {remedy}"
            yield Finding(WARNING, "unknown-resource", f"{path}.resources[{index}].name", message)
