"""nova_scheduler_info: the settings in effect, where each comes from, and what is wrong with them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import block, files, neighbours, releases
from .effective import Effective
from .errors import ConfigError
from .findings import WARNING, Finding, diagnose
from .order import ReadOrder, Target, read_order
from .releases import ENABLED_FILTERS, OPTIONS, SECTIONS, label
from .service import Service


def _settings(effective: Effective) -> dict[str, dict[str, Any]]:
    """Only Nova's own options: one of an out-of-tree class may hold a password."""
    described: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    for key in sorted(releases.present(OPTIONS, effective.release)):
        setting = effective.settings.get(key)
        if setting or key in effective.defaults:
            described[key[0]][key[1]] = {
                "value": effective.value(key),
                "source": effective.source(key),
                "line": setting.winner.line if setting else None,
                "overrides": list(dict.fromkeys(str(found.source) for found in setting.losers)) if setting else [],
            }
    return described


def _of_the_order(target: Target, order: ReadOrder, effective: Effective) -> Iterator[Finding]:
    path, reading = target.file, effective.reading
    if not (reading.sources or reading.unreadable):
        message = f"No file was found at {', '.join(map(str, order.entries))}. Check path, layout and read_order."
        yield Finding(WARNING, "no_files", message)
    if path not in order.files(path):
        if _has_block(target):
            message = f"The scheduler does not read {path}, so the settings deployed there have no effect."
            yield Finding(WARNING, "not_read", message, path)
    elif order.doubt:
        yield Finding(WARNING, "read_order", order.doubt)
    for key, found in effective.overridden().items():
        message = f"This value of {label(key)} replaces the one that was deployed. Remove one of them."
        yield Finding(WARNING, "overridden", message, found.source, found.line)


def _has_block(target: Target) -> bool:
    try:
        return bool(block.Document.split(files.read(target.file) or "", str(target.file)).block)
    except (OSError, ConfigError):
        return False


def inspect(release: object, target_release: object, target: Target, service: Service) -> dict[str, Any]:
    current = releases.parse_release(release)
    later = None if target_release in (None, "") else releases.parse_release(target_release)
    if later is not None and later < current:
        raise ConfigError(f"target_release (Nova {later}) is older than release (Nova {current}). Give a later one.")
    startup = service.startup()
    order = read_order(target, startup)
    reading = neighbours.as_found(target.file, order, target.kolla)

    def judged(major: int) -> tuple[Effective, dict[str, Any]]:
        effective = Effective(reading, min(major, releases.NEWEST))
        rebuild = effective.rebuild()
        findings = diagnose(effective, rebuild, startup.stable_since, major <= releases.NEWEST)
        findings += _of_the_order(target, order, effective)
        if major > releases.NEWEST:
            findings.append(Finding(WARNING, "newer_release", releases.newer_warning(major)))
        return effective, {
            "release": effective.release,
            "enabled_filters": effective.enabled_filters,
            "filters_source": effective.source(ENABLED_FILTERS),
            "rebuild": rebuild,
            "findings": [finding.summary() for finding in findings],
        }

    effective, result = judged(current)
    return {
        **result,
        "settings": _settings(effective),
        "files": [str(source) for source in reading.sources],
        "read_order": [str(entry) for entry in order.entries],
        "read_order_source": order.origin,
        "target": None if later is None else judged(later)[1],
    }
