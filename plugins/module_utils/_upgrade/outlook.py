"""What a server would serve, told without asking it: from a release, from what a cluster serves now, or from both."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, dig
from .._discovery import legacy, misses, report
from .._discovery.catalog import VERSION, Catalog, GroupVersion, Resource, from_crd
from .._discovery.question import Policy, Question
from .._discovery.resolver import Resolution, Status, resolve
from . import history, verdicts
from .history_table import NEWEST
from .saved_catalog import Snapshot
from .verdicts import Standing, Verdict


class Outlook:
    """`release` is the one asked about. Without it, the answers are for `cluster` as it is."""

    def __init__(self, release: int | None, cluster: Snapshot | None = None) -> None:
        self.cluster = cluster
        self.release = release if release is not None or cluster is None else cluster.release
        self._served_now = {(one.served_at, one.plural) for one in cluster.catalog.resources} if cluster else set()
        self._is_projected = cluster is None or self.release != cluster.release
        self._ever = Catalog(tuple(one.resource for one in history.lifetimes().values()))
        self._deprecated_by_crds: dict[tuple[GroupVersion, str], str] = {}
        self._verdicts: dict[Question, Verdict] = {}
        self.catalog = cluster.catalog if cluster and not self._is_projected else self._project(self.release or 0)

    def _project(self, release: int) -> Catalog:
        """The release's own resources, with what the cluster adds to them or has switched on."""
        now = self.cluster.catalog if self.cluster else Catalog()
        own = [
            one.resource
            for one in history.lifetimes().values()
            if one.exists_in(release) and (one.on_by_default or self.is_served_now(one.resource))
        ]
        # Past the newest catalog, what only the cluster knows of is taken to stay.
        added = [
            one
            for one in now.resources
            if not one.served_at.oapi and not history.of(one) and (release > NEWEST or not history.is_own(one))
        ]
        preference = {group: order for group, order in now.preference.items() if group not in history.groups()}
        return Catalog((*own, *added), now.unavailable, preference)

    def is_served_now(self, resource: Resource) -> bool:
        return (resource.served_at, resource.plural) in self._served_now

    def expect(self, crd: Json) -> None:
        """Count a CRD that is among the manifests. It takes the place of the cluster's own."""
        served = from_crd(crd)
        names = {(one.group, one.plural) for one in served.resources}
        kept = tuple(one for one in self.catalog.resources if (one.group, one.plural) not in names)
        self.catalog = replace(self.catalog, resources=kept + served.resources)
        self.note_deprecations(crd)

    def note_deprecations(self, crd: Json) -> None:
        """Discovery does not tell which versions a CRD has deprecated."""
        self._verdicts.clear()
        for resource in from_crd(crd).resources:
            key = resource.served_at, resource.plural
            self._deprecated_by_crds.pop(key, None)
            for version in dig(crd, "spec", "versions") or []:
                if dig(version, "name") == resource.served_at.version and version.get("deprecated"):
                    self._deprecated_by_crds[key] = str(version.get("deprecationWarning") or "")

    def is_deprecated(self, resource: Resource) -> bool:
        if lifetime := history.of(resource):
            return lifetime.is_deprecated_in(self.release or 0)
        return (resource.served_at, resource.plural) in self._deprecated_by_crds

    def judge(self, question: Question) -> Verdict:
        if question not in self._verdicts:
            self._verdicts[question] = self._judge(resolve(self.catalog, question))
        return self._verdicts[question]

    def _judge(self, resolution: Resolution) -> Verdict:
        if resolution.status is Status.NO_MATCH:
            return self._judge_miss(resolution)
        said, chosen = report.explain(self.catalog, resolution), resolution.resolved
        if chosen is None:
            standing = Standing.AMBIGUOUS if resolution.status is Status.AMBIGUOUS else Standing.UNAVAILABLE
            return Verdict(standing, resolution, said)
        if not self.is_deprecated(chosen):
            return Verdict(Standing.SERVED, resolution, said, subject=chosen)
        return self._advise(Standing.DEPRECATED, resolution, chosen)

    def _judge_miss(self, resolution: Resolution) -> Verdict:
        question, release = resolution.question, self.release
        candidates = resolve(self._ever, replace(question, policy=Policy())).candidates
        known = [lifetime for one in candidates if (lifetime := history.of(one.resource))]
        if known and release is not None:
            lifetime = max(known, key=lambda one: one.removed or 10**6)
            if lifetime.is_removed_in(release):
                return self._advise(Standing.REMOVED, resolution, lifetime.resource)
            if not lifetime.exists_in(release):
                return self._advise(Standing.NOT_YET_SERVED, resolution, lifetime.resource)
            if not lifetime.on_by_default:
                return self._advise(Standing.OFF_BY_DEFAULT, resolution, lifetime.resource)
        if not self._is_complete_for(question):
            return self._unknown(resolution)
        server = "this cluster" if self.cluster else "its CRD"
        if self._is_projected and question.group in history.groups():
            server = f"Kubernetes 1.{release}"
        return Verdict(Standing.NOT_SERVED, resolution, report.explain(self.catalog, resolution, server))

    def _unknown(self, resolution: Resolution) -> Verdict:
        question = resolution.question
        remedy = "If it is a custom kind, add its CRD to the manifests, or use a catalog saved from the cluster."
        if question.api_version == "v1" and (home := legacy.group_of_name(question.name)):
            remedy = f"OpenShift serves it as {home}/v1."
        elif question.group in history.groups():
            remedy = f"Check the spelling. The catalogs end at 1.{NEWEST}, so it may have been added since."
        elif question.group is None and (near := misses.near_names(self.catalog, question)):
            remedy = f"Did you mean {near[0].kind}? {remedy}"
        problem = f"{question} is unknown to the catalog of Kubernetes 1.{self.release}."
        return Verdict(Standing.UNKNOWN, resolution, problem, remedy)

    def _is_complete_for(self, question: Question) -> bool:
        if question.group in history.groups():
            return not self._is_projected or (self.release or 0) <= NEWEST
        has_its_crd = any(
            one.group == question.group and question.name in one.full_names for one in self.catalog.resources
        )
        return self.cluster is not None or has_its_crd

    def _advise(self, standing: Standing, resolution: Resolution, subject: Resource) -> Verdict:
        if lifetime := history.of(subject):
            problem = verdicts.problem_of(lifetime, standing, self.release or 0)
        else:
            said = self._deprecated_by_crds[subject.served_at, subject.plural]
            problem = f"{subject.api_version} {subject.kind} is deprecated by its CRD"
            problem += f": {said.rstrip('.')}." if said else "."
        replacement = self.replacement(subject, standing)
        remedy = verdicts.remedy_of(subject, standing, replacement)
        if replacement and self.cluster and history.of(replacement) and not self.is_served_now(replacement):
            remedy += " The cluster does not serve that yet, so switch at a release that serves both."
        return Verdict(standing, resolution, problem, remedy, subject, replacement)

    def replacement(self, subject: Resource, standing: Standing) -> Resource | None:
        """The version to write instead. One that works both now and afterwards comes first."""
        lifetime, release = history.of(subject), self.release or 0
        successor = lifetime.successor if lifetime else None
        choices = [
            one
            for one in self.catalog.resources
            if history.are_same_objects(one, subject) or successor == f"{one.plural}.{one.group}"
        ]
        if not choices and standing is Standing.REMOVED:
            choices = [one.resource for one in history.versions_of(subject) if one.exists_in(release)]
        if standing is Standing.DEPRECATED:
            choices = [one for one in choices if not self.is_deprecated(one)]

        def order(one: Resource) -> tuple[object, ...]:
            # autoscaling/v1 ranks high, but lacks what v2beta1 could say.
            is_step_back = _major(one) < _major(subject)
            is_unusable_now = self.cluster is not None and not self.is_served_now(one)
            is_old_home = one.group == history.EXTENSIONS
            return is_step_back, is_unusable_now, self.is_deprecated(one), is_old_home, Catalog().rank(one.served_at)

        return min((one for one in choices if one.served_at != subject.served_at), key=order, default=None)


def _major(resource: Resource) -> int:
    parts = VERSION.fullmatch(resource.served_at.version)
    return int(parts[1]) if parts else 0
