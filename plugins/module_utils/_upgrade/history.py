"""When each of Kubernetes' own resources arrived, was deprecated and was removed."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from .._discovery.catalog import ALL_VERBS, GroupVersion, Resource
from .history_table import TABLE

# The group that held Deployment, Ingress and others before they got groups of their own.
EXTENSIONS = "extensions"


@dataclass(frozen=True)
class Lifetime:
    """One version of one resource."""

    resource: Resource
    on_by_default: bool
    # None: before the oldest catalog.
    arrived: int | None
    deprecated: int | None
    removed: int | None
    # The plural.group of another resource that takes over from this one.
    successor: str | None

    def exists_in(self, release: int) -> bool:
        return (self.arrived or 0) <= release and not self.is_removed_in(release)

    def is_removed_in(self, release: int) -> bool:
        return self.removed is not None and self.removed <= release

    def is_deprecated_in(self, release: int) -> bool:
        return self.deprecated is not None and self.deprecated <= release


@functools.cache
def lifetimes() -> dict[tuple[GroupVersion, str], Lifetime]:
    """By group version and plural."""
    found = {}
    for line in TABLE.strip().splitlines():
        if not line.startswith(" "):
            group, _slash, version = line.rpartition("/")
            served_at = GroupVersion(group, version)
            continue
        cells = ["" if cell == "-" else cell for cell in line.split()]
        plural, kind, scope, short_names, verbs, default = cells[:6]
        resource = Resource(
            served_at,
            plural,
            kind,
            scope == "namespaced",
            ALL_VERBS if verbs == "all" else tuple(verbs.split(",")),
            kind.lower(),
            tuple(filter(None, short_names.split(","))),
        )
        arrived, deprecated, removed = (int(cell) if cell else None for cell in cells[6:9])
        found[served_at, plural] = Lifetime(resource, default == "on", arrived, deprecated, removed, cells[9] or None)
    return found


def of(resource: Resource) -> Lifetime | None:
    return lifetimes().get((resource.served_at, resource.plural))


@functools.cache
def groups() -> frozenset[str]:
    """Kubernetes' own. Ending in .k8s.io does not tell: the Gateway API and volume snapshots are CRDs."""
    return frozenset(served_at.group for served_at, _plural in lifetimes())


def is_own(resource: Resource) -> bool:
    return resource.group in groups() and not resource.served_at.oapi


def are_same_objects(one: Resource, other: Resource) -> bool:
    """Whether the two are versions of one resource."""
    moved = EXTENSIONS in (one.group, other.group) and is_own(one) and is_own(other)
    return one.plural == other.plural and (one.group == other.group or moved)


def versions_of(resource: Resource) -> list[Lifetime]:
    return [one for one in lifetimes().values() if are_same_objects(one.resource, resource)]
