"""What a task asks of its bundle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._discovery.catalog import Resource
from .._objects import kinds
from .._objects.kinds import GroupKind
from .._operations.shared_fields import IgnoreRule, is_named
from .._operations.wait import Patience
from .applyset import Bundle

DESTRUCTIBLE = (kinds.NAMESPACE, kinds.CRD, kinds.CLAIM, kinds.PROJECT)


@dataclass(frozen=True)
class Settings:
    bundle: Bundle
    is_removal: bool = False
    check_mode: bool = False
    prune: bool = True
    wait: bool = True
    patience: Patience = field(default_factory=Patience)
    lock_timeout: float = 0
    force_conflicts: bool = False
    recreate: bool = False
    allow_destroy: Sequence[str] = ()
    keep_kinds: Sequence[str] = ()
    ignore_fields: Sequence[IgnoreRule] = ()

    def protects(self, kind: GroupKind) -> bool:
        """Whether it holds data, and allow_destroy does not list it."""
        allowed = {kinds.nature(one) for one in DESTRUCTIBLE if one[1] in self.allow_destroy}
        return kinds.traits(*kind).holds_data and kinds.nature(kind) not in allowed

    def spares(self, resource: Resource) -> bool:
        return any(is_named(resource, kind) for kind in self.keep_kinds)
