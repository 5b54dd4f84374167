"""Find every name that more than one of a cluster's resources answers to."""

from __future__ import annotations

import collections

from .catalog import Catalog, Resource
from .question import Policy, ask
from .resolver import Resolution, resolve


def clashes(catalog: Catalog, verbs: tuple[str, ...], policy: Policy) -> list[Resolution]:
    """One resolution for each set of clashing resources, asked by Kind where they share it."""
    owners: dict[str, list[Resource]] = collections.defaultdict(list)
    for resource in catalog.resources:
        for name in resource.full_names | set(map(str.lower, resource.short_names)):
            owners[name].append(resource)
    kinds = {resource.kind.lower(): resource.kind for resource in catalog.resources}
    found: dict[frozenset[Resource], Resolution] = {}
    for name in sorted(owners, key=lambda name: (name not in kinds, name)):
        if len(owners[name]) > 1 and "." not in name:
            relevant = Catalog(tuple(owners[name]), catalog.unavailable, catalog.preference)
            resolution = resolve(relevant, ask(kinds.get(name, name), None, verbs, policy))
            if len(resolution.candidates) > 1:
                found.setdefault(frozenset(one.resource for one in resolution.candidates), resolution)
    return sorted(found.values(), key=lambda one: one.question.name)
