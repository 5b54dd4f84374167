"""Find the live objects that somebody writes in a version that is going away. Only their metadata is read."""

from __future__ import annotations

import collections
from collections.abc import Container
from dataclasses import replace

from .._base.data import Json, dig
from .._discovery import legacy
from .._discovery.catalog import Catalog, Resource
from .._operations import read
from .._operations.cluster import Cluster
from . import crds, history, writers
from .concerns import Concerns
from .findings import Concern, Findings, Place
from .verdicts import Standing

# Events expire within hours, and a ComponentStatus is a probe, not a stored object.
_NOT_STORED_FOR_LONG = ("events", "componentstatuses")
# Nobody applies these, or they are views of other objects. The name of an old OAuth token is the token itself.
_OPENSHIFT_NOT_WRITTEN = (
    "AppliedClusterResourceQuota",
    "Build",
    "ClusterRole",
    "ClusterRoleBinding",
    "Image",
    "ImageStreamTag",
    "OAuthAccessToken",
    "OAuthAuthorizeToken",
    "OAuthClientAuthorization",
    "Project",
    "ProjectRequest",
    "Role",
    "RoleBinding",
)
_RENEW = "Then have that writer change the object once (a new label will do), which renews this record."
_ALREADY_GONE = (
    "The cluster no longer serves it, so this is the record of an old write and the upgrade changes nothing."
)


def best_version(concerns: Concerns, versions: list[Resource]) -> Resource:
    """The one to list. A request for a deprecated version would show in the server's metric."""
    now = concerns.outlook.cluster.catalog if concerns.outlook.cluster else Catalog()
    return min(
        versions,
        key=lambda one: (
            one.served_at.oapi,
            one.group == history.EXTENSIONS,
            not history.is_own(one) and concerns.outlook.is_deprecated(one),
            now.rank(one.served_at),
        ),
    )


def resources_at_risk(concerns: Concerns, now: Catalog) -> list[Resource]:
    """Of Kubernetes' and OpenShift's own resources, those that have or had a version that is a concern."""
    families: list[list[Resource]] = []
    for resource in (one for one in now.resources if _is_at_risk(concerns, one)):
        family = next((one for one in families if _are_same(one[0], resource)), None)
        if family is None:
            families.append(family := [])
        family.append(resource)
    return sorted((best_version(concerns, one) for one in families), key=lambda one: (one.group, one.plural))


def _is_at_risk(concerns: Concerns, resource: Resource) -> bool:
    if not resource.supports("list") or resource.plural in _NOT_STORED_FOR_LONG:
        return False
    if history.is_own(resource):
        versions = [resource, *(one.resource for one in history.versions_of(resource))]
        return any(concerns.of(one.api_version, one.kind) for one in versions if _is_past(concerns, one))
    is_legacy = legacy.GROUP_OF_KIND.get(resource.kind) == legacy.home_group(resource)
    return (
        is_legacy and resource.kind not in _OPENSHIFT_NOT_WRITTEN and resource.plural in legacy.plurals(resource.kind)
    )


def _is_past(concerns: Concerns, resource: Resource) -> bool:
    """Whether an object can have been written in this version."""
    lifetime, cluster = history.of(resource), concerns.outlook.cluster
    now = cluster.release if cluster else None
    return lifetime is None or now is None or (lifetime.arrived or 0) <= now


def _are_same(one: Resource, other: Resource) -> bool:
    is_alias = one.plural == other.plural and legacy.home_group(one) == legacy.home_group(other)
    return is_alias or history.are_same_objects(one, other)


class LiveObjects:
    def __init__(
        self, cluster: Cluster, concerns: Concerns, findings: Findings, helm_releases: Container[tuple[str, str]]
    ) -> None:
        self._cluster = cluster
        self._concerns = concerns
        self._findings = findings
        self._helm_releases = helm_releases
        self._known: dict[tuple[str, str], Concern | None] = {}

    def check(self, resource: Resource, source: str) -> None:
        doomed = self._without_successor(resource)
        # A CRD's last-applied annotation holds its whole schema.
        size = crds.PAGE_SIZE if resource.plural == crds.PLURAL else read.PAGE_SIZE
        with self._findings.reading(source, f"{resource.plural}.{resource.group}".rstrip(".")):
            for page in read.pages(self._cluster, read.Selection(resource, metadata_only=True), size):
                for body in page:
                    self._check_object(body, source, doomed)

    def _without_successor(self, resource: Resource) -> Concern | None:
        """Where the kind itself goes, each object is lost, whoever wrote it."""
        verdict = self._concerns.verdict(resource.api_version, resource.kind)
        is_lost = verdict.standing in (Standing.REMOVED, Standing.NOT_SERVED) and verdict.replacement is None
        is_lost = is_lost and history.is_own(resource) and not self._has_a_future(resource)
        return self._concerns.of(resource.api_version, resource.kind) if is_lost else None

    def _has_a_future(self, resource: Resource) -> bool:
        return any(history.are_same_objects(one, resource) for one in self._concerns.outlook.catalog.resources)

    def _check_object(self, body: Json, source: str, doomed: Concern | None) -> None:
        if writers.is_kept_by_the_server(body):
            return
        written = writers.versions_written(body, self._helm_releases)
        place = Place(source, dig(body, "metadata", "namespace"), dig(body, "metadata", "name"))
        if doomed:
            self._findings.add(doomed, replace(place, written_by=tuple(sorted(written))))
            return
        by_version: dict[str, set[str]] = collections.defaultdict(set)
        for writer, writes in written.items():
            for versions in writes:
                if all(self._concern(version, body["kind"]) for version in versions):
                    by_version[versions[-1]].add(writer)
        for version, names in by_version.items():
            if concern := self._concern(version, body["kind"]):
                self._findings.add(concern, replace(place, written_by=tuple(sorted(names))))

    def _concern(self, api_version: str, kind: str) -> Concern | None:
        if (api_version, kind) not in self._known:
            concern = self._concerns.of(api_version, kind)
            if concern and not self._concerns.works_now(api_version, kind):
                concern = replace(concern.as_warning(), problem=f"{concern.problem} {_ALREADY_GONE}")
            if concern and concern.facts.get("replacement_kind") == kind:
                concern = concern.advising(_RENEW)
            self._known[api_version, kind] = concern
        return self._known[api_version, kind]
