"""Compare two well-formed configs by what they mean."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

from .effective import decoded, effective
from .findings import Config
from .release import DEFAULT_PROFILE, NEWEST, Release
from .schema import REQUIRED_AFFINITY

HIDDEN = "aGlkZGVu"  # The base64 of "hidden", so that a config stays well-formed.
_KEYED_BY = {"profiles": "schedulerName", "pluginConfig": "name"}
# Go cannot tell the zero of any other field from its absence.
_ZERO_COUNTS = ("percentageOfNodesToScore", "leaderElect", "enableProfiling")


def hide_keys(config: Config) -> Config:
    """A copy of any mapping, without extenders' private keys."""
    result = copy.deepcopy(config)
    _hide(result)
    return result


def drift(wanted: Config, live: Config, release: Release) -> list[Config]:
    """Each setting that differs, as `path`, `wanted` and `live`."""
    wanted_values, live_values = (dict(_settings(effective(config, release), "")) for config in (wanted, live))
    paths = list(dict.fromkeys([*wanted_values, *live_values]))
    if release.minor > NEWEST:
        paths = _stated(paths, wanted, release)
    # A profile that one side lacks is one difference, not one for each of its settings.
    one_sided = {path for path in wanted_values.keys() ^ live_values.keys() if path.endswith("].schedulerName")}
    inside = tuple(path.removesuffix("schedulerName") for path in one_sided)
    return [
        {"path": path, "wanted": wanted_values.get(path), "live": live_values.get(path)}
        for path in paths
        if path in one_sided
        or (not path.startswith(inside) and _differ(path, wanted_values.get(path), live_values.get(path)))
    ]


def _differ(path: str, wanted: Any, live: Any) -> bool:
    if path == "clientConnection.qps":  # It is kept with single precision.
        return bool(f"{wanted:.6g}" != f"{live:.6g}")
    return bool(wanted != live)


def _stated(paths: list[str], wanted: Config, release: Release) -> list[str]:
    """A newer release's defaults are not known, so only what `wanted` states can be compared."""
    given = decoded(wanted, release)
    for profile in given.get("profiles", []):
        profile.setdefault("schedulerName", DEFAULT_PROFILE)
    stated = dict(_settings(given, ""))
    return [
        path
        for path in paths
        if path.endswith("].schedulerName") or (path in stated and not path.endswith("multiPoint.enabled"))
    ]


def _settings(mapping: Config, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if key in _KEYED_BY and isinstance(value, list) and ".args." not in prefix:
            for item in value:
                yield from _settings(item, f"{prefix}{key}[{item.get(_KEYED_BY[key], '')}].")
        elif key == REQUIRED_AFFINITY and isinstance(value, dict):
            yield prefix + key, _without_zeros(value)
        elif isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        elif key == "disabled" and ".args." not in prefix:
            yield prefix + key, sorted({plugin["name"] for plugin in value})
        elif key in _ZERO_COUNTS or not _is_zero(value):
            yield prefix + key, _without_zeros(value)


def _without_zeros(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_zeros(item) for item in value]
    if isinstance(value, dict):
        kept = {key: _without_zeros(item) for key, item in value.items()}
        return {key: item for key, item in kept.items() if not _is_zero(item)}
    return value


def _is_zero(value: Any) -> bool:
    return not value or value == "0s"


def _hide(value: Any) -> None:
    if isinstance(value, dict):
        value.update({key: HIDDEN for key, item in value.items() if key.lower() == "keydata" and item})
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            _hide(item)
