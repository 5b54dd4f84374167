"""Settings that are valid, but do nothing or stop scheduling with the Nodes that a cluster has now."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .._base.data import Json, dig
from .._base.wording import did_you_mean
from .._objects.selectors import Requirement
from .effective import decoded, effective, running
from .findings import WARNING, Config, Finding
from .release import Release
from .schema import REQUIRED_AFFINITY

_PREFERRED_AFFINITY = "preferredDuringSchedulingIgnoredDuringExecution"
_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "absent", "Gt": ">", "Lt": "<"}


def depends_on_nodes(config: Config, release: Release) -> bool:
    """Whether the Nodes are worth listing."""
    return any(
        _scored(entry["args"]) or "addedAffinity" in entry["args"] for _path, _profile, entry in _args(config, release)
    )


def mismatches(config: Config, release: Release, nodes: Sequence[Json]) -> Iterator[Finding]:
    offered = {
        name
        for node in nodes
        for name, amount in (dig(node, "status", "allocatable") or {}).items()
        if re.match(r"[0.]*[1-9]", str(amount))
    }
    for path, profile, entry in _args(config, release):
        if entry["name"] == "NodeAffinity":
            filters = "NodeAffinity" in running(profile, "filter", release)
            affinity = entry["args"].get("addedAffinity", {})
            yield from _affinity(affinity, f"{path}.addedAffinity", profile.get("schedulerName", ""), filters, nodes)
        for where, name in _scored(entry["args"]):
            if name not in offered:
                remedy = did_you_mean(name, offered, "Check its name, and that its device plugin runs.", cutoff=0.85)
                message = f"No Node offers '{name}', so it does not affect any score. {remedy}"
                yield Finding(WARNING, "absent-resource", f"{path}.{where}", message)


def _args(config: Config, release: Release) -> Iterator[tuple[str, Config, Config]]:
    """Each entry of pluginConfig that the config gives for a built-in plugin, with its path and effective profile."""
    profiles = zip(decoded(config, release).get("profiles", []), effective(config, release)["profiles"])
    for index, (written, profile) in enumerate(profiles):
        for position, entry in enumerate(written.get("pluginConfig", [])):
            if entry["name"] in release.default_args:
                yield f"profiles[{index}].pluginConfig[{position}].args", profile, entry


def _scored(args: Config) -> list[tuple[str, str]]:
    prefix = "scoringStrategy." if "scoringStrategy" in args else ""
    resources = args.get("scoringStrategy", args).get("resources", [])
    return [(f"{prefix}resources[{index}].name", one.get("name", "")) for index, one in enumerate(resources)]


def _affinity(affinity: Config, path: str, profile: str, filters: bool, nodes: Sequence[Json]) -> Iterator[Finding]:
    remedy = "Label a Node or correct the terms."
    terms = affinity.get(REQUIRED_AFFINITY, {}).get("nodeSelectorTerms", [])
    if filters and REQUIRED_AFFINITY in affinity and not any(_matches(term, node) for term in terms for node in nodes):
        message = f"No Node matches this, so every Pod of the profile {profile} stays Pending. {remedy}"
        yield Finding(WARNING, "no-matching-node", f"{path}.{REQUIRED_AFFINITY}", message)
    for index, term in enumerate(affinity.get(_PREFERRED_AFFINITY, [])):
        if term.get("weight") and not any(_matches(term.get("preference", {}), node) for node in nodes):
            message = f"No Node matches this preference, so it has no effect. {remedy}"
            yield Finding(WARNING, "no-matching-node", f"{path}.{_PREFERRED_AFFINITY}[{index}]", message)


def _matches(term: Config, node: Json) -> bool:
    """An empty term matches no Node."""
    subjects = {
        "matchExpressions": node["metadata"].get("labels") or {},
        "matchFields": {"metadata.name": node["metadata"]["name"]},
    }
    verdicts = [
        Requirement(rule.get("key", ""), _OPERATORS[rule["operator"]], tuple(rule.get("values", ()))).holds(subject)
        for part, subject in subjects.items()
        for rule in term.get(part, [])
        if rule.get("operator") in _OPERATORS
    ]
    return bool(verdicts) and all(verdicts)
