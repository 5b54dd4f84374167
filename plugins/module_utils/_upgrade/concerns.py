"""Whether an apiVersion and kind that somebody wrote is a concern for the upgrade, and how grave."""

from __future__ import annotations

from dataclasses import replace

from .._base.errors import Failure
from .._discovery import legacy
from .._discovery.question import Policy, Question, ask
from .._operations.cluster import WRITE
from . import history
from .findings import ERROR, WARNING, Concern
from .outlook import Outlook
from .verdicts import Standing, Verdict

_BREAKING = (Standing.REMOVED, Standing.NOT_YET_SERVED, Standing.OFF_BY_DEFAULT)


class Concerns:
    def __init__(self, outlook: Outlook, policy: Policy) -> None:
        self.outlook = outlook
        # What on_ambiguity refuses is no matter of the release.
        self._policy = replace(policy, strict=False)
        now = outlook.cluster.catalog.resources if outlook.cluster else ()
        self._written_now = {(one.api_version, one.kind) for one in now}
        self._groups_now = {one.group for one in now}
        self._has_oapi = any(one.served_at.oapi for one in now)

    def works_now(self, api_version: str | None, kind: str) -> bool:
        """Whether the cluster serves exactly this today."""
        return (api_version, kind) in self._written_now

    def verdict(self, api_version: str | None, kind: str) -> Verdict:
        return self.outlook.judge(ask(kind, api_version, WRITE, self._policy))

    def is_past_the_catalogs(self, api_version: str | None, kind: str) -> bool:
        """Whether only a newer catalog could tell a misspelt kind of Kubernetes' own from a new one."""
        try:
            verdict = self.verdict(api_version, kind)
        except Failure:
            return False
        return verdict.standing is Standing.UNKNOWN and verdict.resolution.question.group in history.groups()

    def of(self, api_version: str | None, kind: str) -> Concern | None:
        try:
            verdict = self.verdict(api_version, kind)
        except Failure as failure:
            return Concern(ERROR, api_version, kind, failure.message, "Correct the apiVersion and the kind.")
        if api_version == "v1" and kind in legacy.GROUP_OF_KIND:
            return self._ungrouped(kind, verdict)
        severity = _severity(verdict.standing, verdict.resolution.question)
        if severity is None:
            return None
        concern = Concern(severity, api_version, kind, verdict.problem, verdict.remedy, verdict.facts)
        if verdict.remedy:
            return concern
        # The resolver's reports end in their remedy.
        problem, _break, remedy = verdict.problem.rpartition("\n")
        return replace(concern, problem=problem, remedy=remedy)

    def _ungrouped(self, kind: str, verdict: Verdict) -> Concern:
        """Only OpenShift 3 serves these. Elsewhere they work only through a client that translates them."""
        home = f"{legacy.GROUP_OF_KIND[kind]}/v1"
        if verdict.subject and self.outlook.cluster and legacy.GROUP_OF_KIND[kind] not in self._groups_now:
            home = verdict.subject.api_version
        return Concern(
            ERROR if self._has_oapi else WARNING,
            "v1",
            kind,
            f"v1 {kind} is one of OpenShift's legacy ungrouped kinds, which only OpenShift 3 serves.",
            f"Write {home}.",
            {"replacement": home, "replacement_kind": kind},
        )


def _severity(standing: Standing, question: Question) -> str | None:
    if standing in _BREAKING:
        return ERROR
    if standing is Standing.NOT_SERVED:
        # A custom kind's CRD may be installed before the manifest is, and no Kubernetes upgrade takes one away.
        return ERROR if question.group in history.groups() else WARNING
    if standing is Standing.UNKNOWN:
        return WARNING if question.group is None or question.group in history.groups() else None
    return WARNING if standing in (Standing.DEPRECATED, Standing.AMBIGUOUS) else None
