"""What a cluster serves, and how its discovery documents say so."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json, dig
from .._client.paths import segment

VERSION = re.compile(r"v([0-9]{1,9})(?:(alpha|beta)([0-9]{1,9}))?")
ALL_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "update", "watch")


@dataclass(frozen=True, order=True)
class GroupVersion:
    group: str
    version: str
    # OpenShift 3's /oapi, whose objects say `apiVersion: v1` like the core group's.
    oapi: bool = False

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def is_core(self) -> bool:
        return not self.group and not self.oapi

    @property
    def path(self) -> str:
        root = f"/apis/{segment(self.group, 'group')}" if self.group else "/oapi" if self.oapi else "/api"
        return f"{root}/{segment(self.version, 'version')}"

    def __str__(self) -> str:
        return f"{self.version} (/oapi)" if self.oapi else self.api_version


CORE = GroupVersion("", "v1")
OAPI = GroupVersion("", "v1", oapi=True)


@dataclass(frozen=True)
class Resource:
    served_at: GroupVersion
    plural: str
    kind: str
    namespaced: bool
    # None: the server does not say.
    verbs: tuple[str, ...] | None = None
    singular: str = ""
    short_names: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    subresources: tuple[str, ...] = ()

    @property
    def group(self) -> str:
        return self.served_at.group

    @property
    def api_version(self) -> str:
        return self.served_at.api_version

    @property
    def full_names(self) -> set[str]:
        return {self.kind.lower(), self.plural.lower(), self.singular.lower()} - {""}

    def supports(self, *verbs: str) -> bool:
        return self.verbs is None or all(verb in self.verbs for verb in verbs)

    def path(self, namespace: str | None = None, name: str | None = None, subresource: str | None = None) -> str:
        scope = f"/namespaces/{segment(namespace, 'namespace')}" if self.namespaced and namespace else ""
        item = "" if name is None else f"/{segment(name, 'name')}"
        below = f"/{subresource}" if subresource else ""
        return f"{self.served_at.path}{scope}/{segment(self.plural, 'resource')}{item}{below}"


@dataclass(frozen=True)
class Catalog:
    resources: tuple[Resource, ...] = ()
    # Group versions that are announced but cannot be read, each with the cause.
    unavailable: dict[GroupVersion, str] = field(default_factory=dict)
    # Each group's versions, the most preferred first.
    preference: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __or__(self, other: Catalog) -> Catalog:
        """Both catalogs; `other` has the last word on a resource that is in both."""
        resources = {(one.served_at, one.plural): one for one in self.resources + other.resources}
        unavailable = {**self.unavailable, **other.unavailable}
        return Catalog(tuple(resources.values()), unavailable, {**self.preference, **other.preference})

    def rank(self, served_at: GroupVersion) -> tuple[Any, ...]:
        """Sorts a group's versions, the most preferred first."""
        order = self.preference.get(served_at.group, ())
        position = order.index(served_at.version) if served_at.version in order else len(order)
        parts = VERSION.fullmatch(served_at.version)
        if not parts:
            return position, 3, 0, 0, served_at.version
        return position, [None, "beta", "alpha"].index(parts[2]), -int(parts[1]), -int(parts[3] or 0), ""


def from_resource_list(served_at: GroupVersion, document: Json) -> Catalog:
    entries = document.get("resources") or []
    below = [entry["name"].split("/", 1) for entry in entries if "/" in entry["name"]]
    return Catalog(
        tuple(
            Resource(
                served_at,
                entry["name"],
                entry["kind"],
                bool(entry.get("namespaced")),
                _verbs(entry),
                entry.get("singularName") or "",
                tuple(entry.get("shortNames") or ()),
                tuple(entry.get("categories") or ()),
                tuple(name for parent, name in below if parent == entry["name"]),
            )
            for entry in entries
            if "/" not in entry["name"] and entry.get("kind")
        )
    )


def from_aggregated(document: Json) -> Catalog:
    resources: list[Resource] = []
    unavailable, preference = {}, {}
    for group in document.get("items") or []:
        name, versions = dig(group, "metadata", "name") or "", group.get("versions") or []
        preference[name] = tuple(version["version"] for version in versions)
        for version in versions:
            served_at = GroupVersion(name, version["version"])
            if version.get("freshness") == "Stale":
                unavailable[served_at] = "its server does not answer"
            else:
                resources += _aggregated_resources(served_at, version.get("resources") or [])
    return Catalog(tuple(resources), unavailable, preference)


def _aggregated_resources(served_at: GroupVersion, entries: list[Json]) -> Iterator[Resource]:
    for entry in entries:
        kind = dig(entry, "responseKind", "kind")
        if kind and "/" not in entry["resource"]:  # Without a kind it is only the parent of subresources.
            yield Resource(
                served_at,
                entry["resource"],
                kind,
                entry.get("scope") == "Namespaced",
                _verbs(entry),
                entry.get("singularResource") or "",
                tuple(entry.get("shortNames") or ()),
                tuple(entry.get("categories") or ()),
                tuple(below["subresource"] for below in entry.get("subresources") or []),
            )


def _verbs(entry: Json) -> tuple[str, ...] | None:
    return tuple(sorted(entry["verbs"] or ())) if "verbs" in entry else None


def preference_of_group_list(document: Json) -> dict[str, tuple[str, ...]]:
    preference = {}
    for group in document.get("groups") or []:
        versions = [dig(group, "preferredVersion", "version"), *(one["version"] for one in group.get("versions") or [])]
        preference[group["name"]] = tuple(dict.fromkeys(filter(None, versions)))
    return preference


def from_crd(crd: Json) -> Catalog:
    """What a CustomResourceDefinition is going to serve. A malformed one serves nothing."""
    group, names, versions = (dig(crd, "spec", key) for key in ("group", "names", "versions"))
    # apiextensions.k8s.io/v1beta1 allows one `version` in place of the list, and no scope.
    if versions is None and dig(crd, "spec", "version"):
        versions = [{"name": crd["spec"]["version"], "served": True}]
    if not (isinstance(versions, list) and group and dig(names, "plural") and dig(names, "kind")):
        return Catalog()
    return Catalog(
        tuple(
            Resource(
                GroupVersion(str(group), str(version.get("name"))),
                str(names["plural"]),
                str(names["kind"]),
                dig(crd, "spec", "scope") in ("Namespaced", None),
                ALL_VERBS,
                str(names.get("singular") or ""),
                tuple(map(str, names.get("shortNames") or ())),
            )
            for version in versions
            if dig(version, "served")
        )
    )
