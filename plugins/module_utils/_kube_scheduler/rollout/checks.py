"""What every set-up does with the config's options, and with the findings of its own checks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from ..configuring import Configuring
from ..findings import ERROR, Config, Finding, SchedulerError
from ..release import Release, minor_of

Warn = Callable[[str], None]
_FILE = dict.fromkeys(("dest", "mode", "owner", "group"))


def require_one_source(has_file: bool, options: Config) -> None:
    has_mapping = bool(options["config"] or options["profiles"])
    if has_file and has_mapping:
        raise SchedulerError("src excludes config and profiles. Give one or the others.")
    if not has_file and not has_mapping:
        raise SchedulerError("There is no config. Give profiles, config or src.")


def configure(
    source: bytes | None, options: Config, on_host: Callable[[Config], Config], warn: Warn, **settings: Any
) -> tuple[Configuring, Release]:
    """Check the config as kube_scheduler_config does. `settings` are those of its options that the set-up decides."""
    work = Configuring(on_host)
    try:
        work.run(source, {**options, **_FILE, **settings})
    except SchedulerError as error:
        error.details["findings"] = work.result["findings"]
        raise
    for warning in work.warnings:
        warn(warning)
    minor = minor_of(work.result["kubernetes_version"])
    return work, Release(minor, settings["feature_gates"], tuple(options["extra_plugins"] or ()))


def report(findings: Iterable[Finding], ignore: Iterable[str] | None, warn: Warn) -> list[Finding]:
    """These findings depend on the host or the cluster, so `strict` does not make their warnings fatal."""
    kept = [finding for finding in findings if finding.rule not in (ignore or ())]
    for finding in kept:
        warn(str(finding))
    if errors := [str(finding) for finding in kept if finding.severity == ERROR]:
        raise SchedulerError("\n".join(["The config cannot take effect, so nothing was written:", *errors]))
    return kept
