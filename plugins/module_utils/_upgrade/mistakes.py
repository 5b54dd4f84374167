"""What is wrong with a kind as a repository spells it. For k8s_validate and the ansible-lint rule."""

from __future__ import annotations

import difflib
import enum
from dataclasses import dataclass

from .._base.errors import Failure
from .._base.wording import nearest
from .._discovery import legacy, misses
from .._discovery.catalog import Resource
from .._discovery.question import Policy, Question, ask
from . import history
from .outlook import Outlook
from .verdicts import Standing, Verdict

_NEAR_ENOUGH_FOR_A_GROUP = 0.93
_SHORTEST_WITH_A_SLIP = 6


class Sort(enum.Enum):
    REMOVED = "removed"
    DEPRECATED = "deprecated"
    MISSPELT = "misspelt"
    NOT_SERVED = "not-served"
    LEGACY = "legacy"
    AMBIGUOUS = "ambiguous"
    # It resolves only as long as no other group brings a kind of that name.
    API_VERSION = "api-version"

    @property
    def stops_a_task(self) -> bool:
        return self not in (Sort.DEPRECATED, Sort.LEGACY, Sort.API_VERSION)


@dataclass(frozen=True)
class Judgement:
    """With neither `resource` nor `mistake`, the catalog cannot tell, and `report` says why."""

    resource: Resource | None = None
    mistake: Sort | None = None
    report: str = ""


def judge(outlook: Outlook, kind: str, api_version: str | None, verbs: tuple[str, ...], policy: Policy) -> Judgement:
    try:
        question = ask(kind, api_version, verbs, policy)
    except Failure as failure:
        return Judgement(None, Sort.MISSPELT, failure.message)
    if not str(question).isascii():
        return Judgement(None, Sort.MISSPELT, f"{question} has a character that is not ASCII. Type it again.")
    verdict = outlook.judge(question)
    resource = verdict.resolution.resolved
    if question.api_version == "v1" and question.kind in legacy.GROUP_OF_KIND:
        is_grouped = resource and not resource.served_at.oapi
        home = resource.api_version if resource and is_grouped else f"{legacy.GROUP_OF_KIND[question.kind]}/v1"
        if is_grouped or not (resource or outlook.cluster):
            said = f"{question} is one of OpenShift's legacy ungrouped kinds, which only OpenShift 3 serves."
            return Judgement(resource, Sort.LEGACY, f"{said} Write {home}.")
    if verdict.standing is Standing.DEPRECATED:
        return Judgement(resource, Sort.DEPRECATED, verdict.report)
    if resource is None:
        return _judge_miss(outlook, question, verdict)
    if question.group is None and resource.group:
        said = f"{question} names no API group, so it depends on what else a cluster serves."
        return Judgement(resource, Sort.API_VERSION, f"{said} Write {resource.api_version}.")
    return Judgement(resource)


def _judge_miss(outlook: Outlook, question: Question, verdict: Verdict) -> Judgement:
    standing, lifetime = verdict.standing, verdict.subject and history.of(verdict.subject)
    if standing is Standing.AMBIGUOUS:
        return Judgement(None, Sort.AMBIGUOUS, verdict.report)
    if lifetime and question.group is None and not (lifetime.on_by_default or outlook.cluster):
        # CRDs have taken the names of alpha kinds, such as PodGroup and Workload.
        return Judgement(report=f"{question} may be a custom kind. Give its API group.")
    if standing is Standing.REMOVED:
        return Judgement(None, Sort.REMOVED, verdict.report)
    if standing is not Standing.UNAVAILABLE and not lifetime and (meant := _meant(outlook, question)):
        said = f"{question} does not exist. Write {meant.api_version} {meant.kind}."
        return Judgement(None, Sort.MISSPELT, said)
    # The group of a CRD has a dot in it.
    is_no_group = question.group and "." not in question.group and question.group not in history.groups()
    if standing is Standing.UNKNOWN and is_no_group:
        return Judgement(None, Sort.MISSPELT, f"{question} does not exist: there is no API group {question.group}.")
    is_open = standing in (Standing.UNKNOWN, Standing.UNAVAILABLE)
    return Judgement(None, None if is_open else Sort.NOT_SERVED, verdict.report)


def _meant(outlook: Outlook, question: Question) -> Resource | None:
    """The resource that a slip of the pen hides. It is never a guess at what may be a custom kind."""
    catalog, group = outlook.catalog, question.group
    is_closed = group is not None and ("." not in group or group in history.groups())
    named = misses.served_elsewhere(catalog, question)
    for one in sorted(filter(history.is_own, named), key=lambda one: one.group != group):
        if is_closed or (group and nearest(group, [one.group], cutoff=_NEAR_ENOUGH_FOR_A_GROUP)):
            return one
    in_reach = [one for one in catalog.resources if group in (None, one.group)]
    if named or (group and not is_closed and not outlook.cluster):
        return None
    slips = [one for one in in_reach if any(_is_slip(question.name, name) for name in one.full_names)]
    return min(slips, key=lambda one: (one.group, catalog.rank(one.served_at)), default=None)


def _is_slip(written: str, name: str) -> bool:
    """Whether one letter is added, lost, changed or moved, and it is not the first."""
    if len(name) < _SHORTEST_WITH_A_SLIP or written[0] != name[0]:
        return False
    shared = sum(block.size for block in difflib.SequenceMatcher(None, written, name).get_matching_blocks())
    return max(len(written), len(name)) - shared == 1
