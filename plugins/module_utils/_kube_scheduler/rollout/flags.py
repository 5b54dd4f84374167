"""The scheduler's command line, and where it and the config file disagree."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._base.data import dig
from .. import durations
from ..effective import decoded, effective
from ..findings import ERROR, WARNING, Config, Finding
from ..release import Release

RULE = "flag-conflict"
# With --config the scheduler ignores these.
_IGNORED = {
    "kubeconfig": ("clientConnection", "kubeconfig"),
    "kube-api-burst": ("clientConnection", "burst"),
    "kube-api-content-type": ("clientConnection", "contentType"),
    "kube-api-qps": ("clientConnection", "qps"),
    "profiling": ("enableProfiling",),
    "contention-profiling": ("enableContentionProfiling",),
}
# These win over the file's leaderElection.
_OVERRIDING = {
    "leader-elect": "leaderElect",
    "leader-elect-lease-duration": "leaseDuration",
    "leader-elect-renew-deadline": "renewDeadline",
    "leader-elect-retry-period": "retryPeriod",
    "leader-elect-resource-lock": "resourceLock",
    "leader-elect-resource-name": "resourceName",
    "leader-elect-resource-namespace": "resourceNamespace",
}
_SWITCHES = ("leader-elect", "profiling", "contention-profiling")


def parse(words: Sequence[Any]) -> dict[str, str]:
    """The value of each long flag. The last one counts, except that feature gates add up."""
    flags: dict[str, str] = {}
    for word, following in zip(map(str, words), [*map(str, words[1:]), ""]):
        if word.startswith("--"):
            name, sign, value = word[2:].partition("=")
            name = name.replace("_", "-")
            if not sign:
                value = "true" if name in _SWITCHES else following
            flags[name] = f"{flags[name]},{value}" if name == "feature-gates" and name in flags else value
    return flags


def feature_gates(flags: Mapping[str, str]) -> dict[str, bool]:
    return {gate: _is_true(state) for gate, state in re.findall(r"(\w+) *= *(\w+)", flags.get("feature-gates", ""))}


def as_defaults(flags: Mapping[str, str]) -> Config:
    """The settings of the flags that --config turns off, so that --profiling=false, for one, keeps its effect."""
    settings: Config = {}
    for flag, (*sections, key) in _IGNORED.items():
        if flag in flags and flag != "kubeconfig":
            place = settings.setdefault(sections[0], {}) if sections else settings
            place[key] = _value(flag, flags[flag])
    return settings


def as_overridden(config: Config, flags: Mapping[str, str]) -> Config:
    """The config that a scheduler with these flags runs with."""
    election = {field: _value(flag, flags[flag]) for flag, field in _OVERRIDING.items() if flag in flags}
    return {**config, "leaderElection": {**(config.get("leaderElection") or {}), **election}} if election else config


def conflicts(config: Config, release: Release, flags: Mapping[str, str], place: str) -> Iterator[Finding]:
    """A stated setting that a flag overrides is an error, since the live config could never be the wanted one."""
    given, full = decoded(config, release), effective(config, release)
    for flag, keys in _IGNORED.items():
        actual = dig(full, *keys)
        if flag in flags and actual is not None and actual != _value(flag, flags[flag]):
            message = (
                f"{place} has --{flag}={flags[flag]}, which the scheduler ignores when it has a config file. It will "
                f"use {str(actual).lower() if isinstance(actual, bool) else actual}. "
                "Put the flag's value into the config, or remove the flag."
            )
            yield Finding(WARNING, RULE, ".".join(keys), message)
    for flag, field in _OVERRIDING.items():
        if flag in flags and full["leaderElection"][field] != _value(flag, flags[flag]):
            is_stated = field in given.get("leaderElection", {})
            message = (
                f"{place} has --{flag}={flags[flag]}, which overrides the config's {'value' if is_stated else 'default'}. "
                "Remove the flag, or give the config the same value."
            )
            yield Finding(ERROR if is_stated else WARNING, RULE, f"leaderElection.{field}", message)


def _value(flag: str, text: str) -> Any:
    """A flag's value in the form of the effective config."""
    if flag in _SWITCHES:
        return _is_true(text)
    if flag.endswith(("-duration", "-deadline", "-period")):
        return durations.in_seconds(text)
    if flag.endswith(("-qps", "-burst")):
        with contextlib.suppress(ValueError):
            return int(text) if flag.endswith("-burst") else float(text)
    return text


def _is_true(text: str) -> bool:
    return text.lower() in ("1", "t", "true")
