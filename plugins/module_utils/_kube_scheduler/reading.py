"""Interpret what a running scheduler answered."""

from __future__ import annotations

from typing import Any

from . import build, live, text
from .check import form_faults
from .drift import drift, hide_keys
from .findings import Config, SchedulerError
from .release import NEWEST, Release, minor_of


def wanted_config(config: Any) -> Config | None:
    if config is None:
        return None
    if not isinstance(config, (str, dict)):
        raise SchedulerError("`config` is neither a mapping nor text. Give a KubeSchedulerConfiguration.")
    try:
        return hide_keys(text.load(config) if isinstance(config, str) else build.from_options(config, []))
    except SchedulerError as error:
        raise SchedulerError(f"Cannot read `config`: {error}") from None


def check_previous(previous: Config | None) -> None:
    if previous is not None and not (isinstance(previous.get("evaluations"), dict) and "started_at" in previous):
        raise SchedulerError("`previous` is not a reading. Give the registered result of a successful earlier task.")


def reading(answers: Config, wanted: Config | None, previous: Config | None) -> Config:
    metrics = live.samples(answers["metrics"])
    first = {sample.name: sample for sample in reversed(metrics)}
    if live.BUILD not in first or live.STARTED not in first:
        raise SchedulerError(f"/metrics lacks {live.BUILD} or {live.STARTED}. Take them out of --disabled-metrics.")
    version, started_at = first[live.BUILD].labels["git_version"], first[live.STARTED].value
    gates = {sample.labels["name"]: bool(sample.value) for sample in metrics if sample.name == live.FEATURES}
    release = Release(minor_of(version), gates)
    config = live.in_file_spelling(answers["configz"], release)
    leader = not config["leaderElection"]["leaderElect"] or bool(live.LEADER in first and first[live.LEADER].value)
    # 1.29 has no /readyz, and a standby that delays its caches is not ready until it leads.
    ready = answers["readyz"] in (200, 404) or (config.get("delayCacheUntilActive", False) and not leader)
    restarted = None if previous is None else previous["started_at"] != started_at
    earlier = None if previous is None else {} if restarted else previous["evaluations"]
    return {
        "changed": False,
        "reachable": True,
        "healthy": answers["healthz"] == 200 and ready,
        "leader": leader,
        "version": version,
        "started_at": started_at,
        "restarted": restarted,
        "config": config,
        "drift": None if wanted is None else _drift(wanted, config, release),
        "evaluations": live.evaluations(config, release, metrics, earlier),
    }


def _drift(wanted: Config, config: Config, release: Release) -> list[Config]:
    if release.minor > NEWEST:  # Its new fields are not in the live config, which has the known ones only.
        wanted = live.in_file_spelling(wanted, release)
    faults = form_faults(wanted, release)
    if faults:
        raise SchedulerError("\n".join(["`config` is malformed, so it cannot be compared:", *map(str, faults)]))
    return drift(wanted, config, release)
