"""Word a resolution, as text and as data."""

from __future__ import annotations

from .._base.data import Json
from . import legacy, misses
from .catalog import Catalog, Resource
from .resolver import MATCHES, Candidate, Resolution, Status


def as_data(candidate: Candidate) -> Json:
    resource = candidate.resource
    return {
        "api_version": resource.api_version,
        "resource": resource.plural,
        "kind": resource.kind,
        "namespaced": resource.namespaced,
        "verbs": None if resource.verbs is None else list(resource.verbs),
        "path": resource.path(),
        "reason": candidate.reason,
    }


def details(resolution: Resolution) -> Json:
    return {
        "candidates": [as_data(one) for one in resolution.candidates],
        "unavailable": [str(one) for one in resolution.unavailable],
    }


def explain(catalog: Catalog, resolution: Resolution, server: str = "this cluster") -> str:
    """Why the question has no answer, or what its author should know of the answer. Empty if there is nothing to say."""
    if resolution.status is Status.AMBIGUOUS:
        lines = _ambiguous(resolution) + _maybe_more(resolution)
    elif resolution.status is Status.UNAVAILABLE:
        lines = _unavailable(catalog, resolution)
    elif resolution.resolved is None:
        lines = _no_match(catalog, resolution, server)
    else:
        lines = _surprise(resolution, resolution.resolved)
    return "\n".join(lines)


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths))).rstrip() for row in rows]


def _candidate_table(candidates: tuple[Candidate, ...]) -> list[str]:
    def note(one: Candidate) -> str:
        scope = "namespaced" if one.resource.namespaced else "cluster-wide"
        return scope if one.reason == MATCHES else one.reason

    return _table([(str(one.resource.served_at), one.resource.plural, note(one)) for one in candidates])


def _count(resolution: Resolution) -> str:
    return "1 resource" if len(resolution.candidates) == 1 else f"{len(resolution.candidates)} resources"


def _ambiguous(resolution: Resolution) -> list[str]:
    question = resolution.question
    resources = [one.resource for one in resolution.candidates]
    places = [one.served_at for one in resources]
    remedies = []
    if len({(one.group, one.oapi) for one in places}) > 1:
        preferring = "" if question.policy.strict else ", or list its group in prefer_groups"
        remedies.append(f"Set api_version to one of them{preferring}.")
    crowded = [one for one in resources if sum(one.group == other.group for other in places) > 1]
    if crowded:
        example = min(crowded, key=lambda one: one.plural not in legacy.plurals(one.kind))
        remedies.append(f"Within one group, name the resource by its plural (kind: {example.plural}).")
    heading = f"{question} is ambiguous: {_count(resolution)} match."
    return [heading, *_candidate_table(resolution.candidates), " ".join(remedies)]


def _maybe_more(resolution: Resolution) -> list[str]:
    names = ", ".join(map(str, resolution.unavailable))
    return [f"More may match in {names}, which is unavailable."] if names else []


def _unavailable(catalog: Catalog, resolution: Resolution) -> list[str]:
    question = resolution.question
    lines = [f"{question} cannot be resolved, because an API that may serve it is unavailable."]
    lines += _table([(str(one), catalog.unavailable[one]) for one in resolution.unavailable])
    if resolution.candidates:
        lines += ["These match among the others:", *_candidate_table(resolution.candidates)]
    remedy = "Repair that API (see kubectl get apiservices), or try again later."
    return [
        *lines,
        f"Set api_version to the group and version that you mean. Or: {remedy}" if question.group is None else remedy,
    ]


def _no_match(catalog: Catalog, resolution: Resolution, server: str) -> list[str]:
    question = resolution.question
    lines = [f"{question} is not served by {server}."]
    if elsewhere := misses.served_elsewhere(catalog, question):
        lines += ["These serve that kind:", *_table([(str(one.served_at), one.plural) for one in elsewhere])]
        return [*lines, "Set api_version to the one that you mean."]
    if near := misses.near_names(catalog, question):
        lines += ["The nearest names:", *_table([(str(one.served_at), one.kind) for one in near])]
    return [*lines, "Check the spelling, or install the kind's CustomResourceDefinition first."]


def _surprise(resolution: Resolution, chosen: Resource) -> list[str]:
    question = resolution.question
    left_core = question.group is None and question.version is not None and not chosen.served_at.is_core
    if not left_core and not resolution.unavailable:
        return []
    lines = [f"{question} matches {_count(resolution)}; using {chosen.served_at}."]
    lines += _candidate_table(resolution.candidates) + _maybe_more(resolution)
    return lines if chosen.served_at.oapi else [*lines, f"Write apiVersion: {chosen.api_version} to say so."]
