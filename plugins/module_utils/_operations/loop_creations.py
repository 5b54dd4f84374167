"""Save a round trip for each object that a loop creates: one list of names stands in for their reads.

The list may be out of date. That is safe only before a POST, which the server refuses if the object exists.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from . import read
from .cluster import Cluster, Target


@dataclass
class _Collection:
    created: set[str] = field(default_factory=set)
    is_listed: bool = False
    # None where the list was refused or too long.
    names: set[str] | None = None


def _collection(cluster: Cluster, target: Target) -> _Collection:
    return cluster.earlier_items.shared(target.resource.path(target.namespace), _Collection())


def note(cluster: Cluster, target: Target) -> None:
    """Tell the later items that this one created `target`."""
    _collection(cluster, target).created.add(target.name or "")


def is_likely_new(cluster: Cluster, target: Target) -> bool:
    known = _collection(cluster, target)
    if not known.created or not target.name or target.name in known.created:
        return False
    if not known.is_listed and target.resource.supports("get", "list"):
        known.is_listed, known.names = True, read.all_names(cluster, target.resource, target.namespace)
    return known.names is not None and target.name not in known.names
