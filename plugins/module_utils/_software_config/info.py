# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""software_config_info: what the agents would make of the files on a server. Reads, and runs nothing."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from . import names
from .deployments import read_deployments
from .documents import dotted, has_key, leaves, merge, sets_deployments
from .findings import diagnose
from .host import Host, cached_name
from .tree import Kind, PathState, Tree


def run(root: str, show_values: bool = False) -> dict[str, Any]:
    host = Host(Tree(root))
    merged = merge(entry.document for entry in host.sources)
    setters = [entry.path for entry in host.sources if sets_deployments(entry.document)]
    deployments = read_deployments(host, merged, setters[-1] if setters else "")
    return {
        "collectors": host.collectors,
        "sources": _sources(host),
        "winners": _winners(host.sources, merged, show_values),
        "deployments": [{**asdict(item), "state": item.state.value} for item in deployments],
        "findings": [finding.summary() for finding in diagnose(host, merged, deployments)],
        "merged": merged if show_values else None,
    }


def _sources(host: Host) -> list[dict[str, Any]]:
    kinds = {host.cache_path(name): "collector" for name in names.COLLECTORS}
    kinds.update({host.cache_path(name): "deployment" for name in host.deployment_names()})
    kinds.update({entry.path: "stale" for entry in host.stale_sources()})
    kinds.update(dict.fromkeys((names.LAST_METADATA, *names.BOOT_DATA), "fallback"))
    origins = {entry.name: entry.path for entry in host.local_files}
    described = []
    for entry in host.sources:
        kind = kinds.get(entry.path, "local")
        origin = None if kind == "fallback" else origins.get(cached_name(entry))
        described.append({"path": entry.path, "kind": kind, "origin": origin, "state": _state(entry)})
    return described


def _state(entry: PathState) -> str:
    if entry.kind in (Kind.MISSING, Kind.DANGLING):
        return "missing"
    if entry.kind is Kind.UNREADABLE:
        return "unreadable"
    if entry.problem:
        return "invalid"
    return "merged" if isinstance(entry.document, dict) else "ignored"


def _winners(sources: list[PathState], merged: dict[str, Any], show_values: bool) -> list[dict[str, Any]]:
    """A key that survives the merge has its value from the last source that names it."""
    winners = []
    for keys, value in sorted(leaves(merged), key=lambda leaf: leaf[0]):
        *losers, winner = [entry.path for entry in sources if has_key(entry.document, keys)]
        shown = {"value": value} if show_values else {}
        winners.append({"key": dotted(keys), "source": winner, "overrides": losers, **shown})
    return winners
