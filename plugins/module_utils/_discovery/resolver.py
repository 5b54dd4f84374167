"""Choose the resource that a question means. A pure function of a catalog and a question; docs/development/kinds.md has the rules."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Callable

from . import legacy
from .catalog import Catalog, GroupVersion, Resource
from .question import Question

CHOSEN = "chosen"
MATCHES = "matches"
_UNRIVALLED_GROUPS = ("", "apps", "batch", "autoscaling", "policy")


class Status(enum.Enum):
    RESOLVED = "resolved"
    AMBIGUOUS = "ambiguous"
    UNAVAILABLE = "unavailable"
    NO_MATCH = "no match"


@dataclass(frozen=True)
class Candidate:
    resource: Resource
    reason: str


@dataclass(frozen=True)
class Resolution:
    question: Question
    status: Status
    resolved: Resource | None
    candidates: tuple[Candidate, ...]
    # The unavailable group versions that could change the answer.
    unavailable: tuple[GroupVersion, ...]


class _Field:
    """The matches that are still in the running, and why each of the others is not."""

    def __init__(self, matches: list[Resource]) -> None:
        self.matches = matches
        self.left = list(matches)
        self.reasons: dict[Resource, str] = {}

    def keep(self, wanted: Callable[[Resource], bool], reason: str | Callable[[Resource], str]) -> None:
        self.reasons.update(
            {one: reason if isinstance(reason, str) else reason(one) for one in self.left if not wanted(one)}
        )
        self.left = [one for one in self.left if one not in self.reasons]

    def prefer(self, wanted: Callable[[Resource], bool], reason: str | Callable[[Resource], str]) -> None:
        """Like `keep`, but only if some match would be left."""
        if any(map(wanted, self.left)):
            self.keep(wanted, reason)


def resolve(catalog: Catalog, question: Question) -> Resolution:
    field = _Field(_matches(catalog, question))
    bare_version = question.group is None and question.version is not None
    if bare_version and any(one.served_at.is_core for one in field.matches):
        field = _Field([one for one in field.matches if one.served_at.is_core])
    field.prefer(lambda one: question.name in one.full_names, "matches by a short name only")
    _prefer_kind_to_singular(field, question)
    rivals = len(field.left)
    legacy_group = _apply_legacy_rule(field, question) if bare_version else None
    if not (question.policy.strict and rivals > 1 and field.left):
        _choose_group(field, question)
        if len({legacy.home_group(one) for one in field.left}) == 1:
            _choose_within_group(field, question)
        ambiguous = len(field.left) > 1
    else:
        ambiguous = True
    chosen = field.left[0] if field.left and not ambiguous else None
    hiding = _hiding(catalog, question, chosen, legacy_group)
    if ambiguous:
        status = Status.AMBIGUOUS
    elif hiding and (chosen is None or question.writes or legacy_group):
        status, chosen = Status.UNAVAILABLE, None
    else:
        status = Status.RESOLVED if chosen else Status.NO_MATCH
    candidates = [Candidate(one, CHOSEN if one == chosen else field.reasons.get(one, MATCHES)) for one in field.matches]
    candidates.sort(key=lambda one: one.reason != CHOSEN)
    return Resolution(question, status, chosen, tuple(candidates), hiding)


def is_named(resource: Resource, name: str) -> bool:
    return name in resource.full_names or name in map(str.lower, resource.short_names)


def _matches(catalog: Catalog, question: Question) -> list[Resource]:
    """Each resource with the name, at its best version."""
    named = [one for one in catalog.resources if is_named(one, question.name) and question.covers(one.served_at)]
    named.sort(key=lambda one: (one.served_at.version != "v1", catalog.rank(one.served_at)))
    best: dict[tuple[bool, str, str], Resource] = {}
    for one in named:
        best.setdefault((one.served_at.oapi, one.group, one.plural), one)
    return [best[key] for key in sorted(best)]


def _prefer_kind_to_singular(field: _Field, question: Question) -> None:
    """Between groups this takes the Kind's own letter case: in lower case the name is as much the other's singular."""
    by_kind = [one for one in field.left if one.kind.lower() == question.name]
    is_exact = any(one.kind == question.kind.partition(".")[0] for one in by_kind)
    groups = {one.group for one in (field.left if is_exact else by_kind)}
    field.keep(
        lambda one: one in by_kind or one.plural == question.name or one.group not in groups,
        "matches by its singular name only",
    )


def _apply_legacy_rule(field: _Field, question: Question) -> str | None:
    """Send a legacy OpenShift kind to its own group, and return that group."""
    if question.version != "v1" or any(one.served_at.is_core for one in field.left):
        return None
    groups = {legacy.GROUP_OF_KIND.get(one.kind) for one in field.left}
    home = legacy.group_of_name(question.name) or (groups.pop() if len(groups) == 1 else None)

    def is_stranger(one: Resource) -> bool:
        own = legacy.GROUP_OF_KIND.get(one.kind, home)
        from_kubernetes = own == legacy.SHARED_WITH_KUBERNETES and one.group.endswith(".k8s.io")
        return own not in (None, legacy.home_group(one)) and not from_kubernetes

    field.keep(lambda one: not is_stranger(one), "not OpenShift's, so v1 never means it")
    if home:
        field.prefer(lambda one: legacy.home_group(one) == home, "OpenShift's own group comes first")
    return home


def _choose_group(field: _Field, question: Question) -> None:
    field.prefer(lambda one: one.served_at.is_core, "the core group comes first")
    groups = {legacy.home_group(one) for one in field.left}
    favourite = next((group for group in question.policy.prefer_groups if group in groups), None)
    if favourite is not None:
        field.keep(lambda one: legacy.home_group(one) == favourite, f"prefer_groups puts {favourite} first")


def _choose_within_group(field: _Field, question: Question) -> None:
    def lacking(one: Resource) -> str:
        missing = [verb for verb in question.verbs if not one.supports(verb)]
        return f"does not support {', '.join(missing)}" if one.verbs else "supports no verbs"

    moved = {one.plural for one in field.left if not one.served_at.oapi}

    def superseded(one: Resource) -> str:
        if one.plural in moved:
            return "legacy path of the same resource"
        return "under the legacy path" if one.supports(*question.verbs) else lacking(one)

    field.prefer(lambda one: not one.served_at.oapi, superseded)
    field.prefer(lambda one: one.supports(*question.verbs), lacking)
    field.prefer(lambda one: one.plural in legacy.plurals(one.kind), "not the kind's own plural")


def _hiding(
    catalog: Catalog, question: Question, chosen: Resource | None, legacy_group: str | None
) -> tuple[GroupVersion, ...]:
    unavailable = sorted(one for one in catalog.unavailable if question.covers(one))
    if legacy_group:
        if chosen and chosen.group == legacy_group:
            return ()
        shared = legacy_group == legacy.SHARED_WITH_KUBERNETES and not chosen
        return tuple(
            one
            for one in unavailable
            if one.oapi or one.group == legacy_group or (shared and one.group.endswith(".k8s.io"))
        )
    if chosen is None:
        return tuple(unavailable)
    if chosen.served_at.is_core:
        return ()
    others = [one for one in unavailable if one.group != chosen.group or one.oapi]
    if not chosen.served_at.oapi and (chosen.group in _UNRIVALLED_GROUPS or chosen.group.endswith(".k8s.io")):
        ahead = question.policy.prefer_groups
        ahead = ahead[: ahead.index(chosen.group)] if chosen.group in ahead else ahead
        return tuple(one for one in others if one.group in ahead)
    return tuple(others)
