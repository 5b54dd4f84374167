"""The values that kube-scheduler refuses in the effective `args` of its plugins."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._base.wording import did_you_mean
from .durations import seconds
from .findings import Config, Finding, refused
from .names import is_label_key, is_label_value
from .release import Release
from .schema import REQUIRED_AFFINITY

_STRATEGIES = ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")
_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
_LABEL_RULE = "Use at most 63 letters, digits, '-', '_' and '.', and start and end with a letter or digit."


def in_range(holder: Config, key: str, path: str, least: int, most: int | None = None) -> Iterator[Finding]:
    value = holder.get(key, 0)
    if value < least or (most is not None and value > most):
        wanted = f"at least {least}" if most is None else f"{least} to {most}"
        yield refused(f"{path}.{key}".lstrip("."), f"{value} is out of range. Give {wanted}.")


def check_args(plugin: str, args: Any, path: str, release: Release) -> Iterator[Finding]:
    if plugin == "VolumeBinding":
        yield from _volume_binding(args, path, release)
    elif plugin == "DynamicResources" and plugin in release.default_args:
        yield from _dynamic_resources(args, path, release)
    elif plugin == "InterPodAffinity":
        yield from in_range(args, "hardPodAffinityWeight", path, 0, 100)
    elif plugin in _CHECKS:
        yield from _CHECKS[plugin](args, path)


def _one_of(holder: Config, key: str, path: str, choices: tuple[str, ...]) -> Iterator[Finding]:
    value = holder.get(key, "")
    if value not in choices:
        fault = f"'{value}' is not supported." if value else "It is missing."
        yield refused(
            f"{path}.{key}", f"{fault} {did_you_mean(value, choices, 'Give one of: ' + ', '.join(choices) + '.')}"
        )


def _label_key(key: str, path: str) -> Iterator[Finding]:
    if not is_label_key(key):
        yield refused(path, f"'{key}' is not a valid name. {_LABEL_RULE} A domain and '/' may come first.")


def _shape(points: list[Config], path: str) -> Iterator[Finding]:
    if not points:
        yield refused(path, "It has no points. Give some, such as {utilization: 0, score: 0} and {100, 10}.")
    for index, point in enumerate(points):
        yield from in_range(point, "utilization", f"{path}[{index}]", 0, 100)
        yield from in_range(point, "score", f"{path}[{index}]", 0, 10)
        if index and point.get("utilization", 0) <= points[index - 1].get("utilization", 0):
            yield refused(f"{path}[{index}].utilization", "It must rise from point to point. Sort the points.")


def _preemption(args: Config, path: str) -> Iterator[Finding]:
    yield from in_range(args, "minCandidateNodesPercentage", path, 0, 100)
    yield from in_range(args, "minCandidateNodesAbsolute", path, 0)
    if args["minCandidateNodesPercentage"] == args["minCandidateNodesAbsolute"] == 0:
        yield refused(path, "minCandidateNodesPercentage and minCandidateNodesAbsolute are both 0. Raise one.")


def _fit(args: Config, path: str) -> Iterator[Finding]:
    for key in ("ignoredResources", "ignoredResourceGroups"):
        for index, name in enumerate(args.get(key, [])):
            where = f"{path}.{key}[{index}]"
            yield from _label_key(name, where)
            if key == "ignoredResourceGroups" and "/" in name:
                yield refused(where, f"A group has no '/'. Give '{name.partition('/')[0]}'.")
    strategy, path = args["scoringStrategy"], f"{path}.scoringStrategy"
    yield from _one_of(strategy, "type", path, _STRATEGIES)
    for index, resource in enumerate(strategy["resources"]):
        yield from in_range(resource, "weight", f"{path}.resources[{index}]", 1, 100)
    if "requestedToCapacityRatio" in strategy or strategy.get("type") == "RequestedToCapacityRatio":
        points = strategy.get("requestedToCapacityRatio", {}).get("shape", [])
        yield from _shape(points, f"{path}.requestedToCapacityRatio.shape")


def _balanced_allocation(args: Config, path: str) -> Iterator[Finding]:
    seen = [resource["name"] for resource in args["resources"]]
    for index, resource in enumerate(args["resources"]):
        if resource["name"] in seen[:index]:
            yield refused(f"{path}.resources[{index}].name", f"'{resource['name']}' is listed twice. Remove one.")
        if resource["weight"] != 1:
            yield refused(f"{path}.resources[{index}].weight", "This plugin does not weigh resources. Give 1.")


def _topology_spread(args: Config, path: str) -> Iterator[Finding]:
    constraints = args.get("defaultConstraints", [])
    yield from _one_of(args, "defaultingType", path, ("System", "List"))
    if constraints and args["defaultingType"] == "System":
        yield refused(f"{path}.defaultingType", "System excludes defaultConstraints. Give List.")
    seen = [(constraint.get("topologyKey"), constraint.get("whenUnsatisfiable")) for constraint in constraints]
    for index, constraint in enumerate(constraints):
        where = f"{path}.defaultConstraints[{index}]"
        yield from in_range(constraint, "maxSkew", where, 1)
        yield from _label_key(constraint.get("topologyKey", ""), f"{where}.topologyKey")
        yield from _one_of(constraint, "whenUnsatisfiable", where, ("DoNotSchedule", "ScheduleAnyway"))
        if "labelSelector" in constraint:
            yield refused(f"{where}.labelSelector", "The scheduler works the selector out for each Pod. Remove it.")
        if seen[index] in seen[:index]:
            yield refused(where, "An earlier constraint has this topologyKey and whenUnsatisfiable. Remove one.")


def _node_affinity(args: Config, path: str) -> Iterator[Finding]:
    affinity, path = args.get("addedAffinity", {}), f"{path}.addedAffinity"
    required, preferred = REQUIRED_AFFINITY, "preferredDuringSchedulingIgnoredDuringExecution"
    for index, term in enumerate(affinity.get(required, {}).get("nodeSelectorTerms", [])):
        yield from _selector_term(term, f"{path}.{required}.nodeSelectorTerms[{index}]")
    for index, term in enumerate(affinity.get(preferred, [])):
        if term.get("weight"):
            yield from _selector_term(term.get("preference", {}), f"{path}.{preferred}[{index}].preference")


def _selector_term(term: Config, path: str) -> Iterator[Finding]:
    for index, requirement in enumerate(term.get("matchExpressions", [])):
        yield from _label_requirement(requirement, f"{path}.matchExpressions[{index}]")
    for index, requirement in enumerate(term.get("matchFields", [])):
        yield from _one_of(requirement, "operator", f"{path}.matchFields[{index}]", ("In", "NotIn"))
        if len(requirement.get("values", [])) != 1:
            yield refused(f"{path}.matchFields[{index}].values", "A field is matched with one value. Give one.")


def _label_requirement(requirement: Config, path: str) -> Iterator[Finding]:
    operator, values = requirement.get("operator"), requirement.get("values", [])
    yield from _label_key(requirement.get("key", ""), f"{path}.key")
    yield from _one_of(requirement, "operator", path, _OPERATORS)
    if operator in ("In", "NotIn") and not values:
        yield refused(f"{path}.values", f"{operator} needs values. Give at least one.")
    if operator in ("Exists", "DoesNotExist") and values:
        yield refused(f"{path}.values", f"{operator} takes no values. Remove them.")
    if operator in ("Gt", "Lt") and not (len(values) == 1 and re.fullmatch(r"[0-9]{1,18}", values[0])):
        yield refused(f"{path}.values", f"{operator} compares numbers. Give one whole number, in quotes.")
    for index, value in enumerate(values):
        if not is_label_value(value):
            yield refused(f"{path}.values[{index}]", f"'{value}' is not a valid label value. {_LABEL_RULE}")


def _volume_binding(args: Config, path: str, release: Release) -> Iterator[Finding]:
    yield from in_range(args, "bindTimeoutSeconds", path, 0)
    if release.feature_gates.get(release.volume_shape_gate):
        yield from _shape(args["shape"], f"{path}.shape")
    elif "shape" in args:
        yield _needs_gate(f"{path}.shape", release.volume_shape_gate)


def _dynamic_resources(args: Config, path: str, release: Release) -> Iterator[Finding]:
    if "filterTimeout" in args and "filterTimeout" not in release.default_args["DynamicResources"]:
        yield _needs_gate(f"{path}.filterTimeout", "DRASchedulerFilterTimeout")
    elif seconds(args.get("filterTimeout", "0")) < 0:
        yield refused(f"{path}.filterTimeout", "It is negative. Give a positive duration, or 0s for no limit.")
    if "bindingTimeout" in args and release.binding_gates_off:
        yield _needs_gate(f"{path}.bindingTimeout", release.binding_gates_off[0])
    elif seconds(args.get("bindingTimeout", "1s")) < 1:
        yield refused(f"{path}.bindingTimeout", "It is too short. Give at least 1s.")


def _needs_gate(path: str, gate: str) -> Finding:
    return refused(path, f"It needs the feature gate {gate}. Remove it or, if the gate is on, say so in feature_gates.")


_CHECKS = {
    "DefaultPreemption": _preemption,
    "NodeAffinity": _node_affinity,
    "NodeResourcesBalancedAllocation": _balanced_allocation,
    "NodeResourcesFit": _fit,
    "PodTopologySpread": _topology_spread,
}
