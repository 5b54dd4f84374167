"""What a task asks of its bundle."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._discovery.catalog import Resource
from .._objects import kinds
from .._objects.kinds import GroupKind
from .._objects.readiness import Wanted
from .._operations.cluster import Target
from .._operations.shared_fields import IgnoreRule, Picker, is_named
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
    wait_for: Sequence[tuple[Picker, Wanted]] = ()
    atomic: bool = False
    restart_on_change: bool = False
    # For the ConfigMaps and Secrets that this run changes.
    revision: str = field(default_factory=lambda: secrets.token_hex(8))
    shows_created_objects: bool = False

    def condition_for(self, target: Target) -> Wanted | None:
        """What stands in for the object's readiness. The first rule that covers it counts."""
        return next((wanted for objects, wanted in self.wait_for if objects.covers(target)), None)

    def protects(self, kind: GroupKind) -> bool:
        """Whether it holds data, and allow_destroy does not list it."""
        allowed = {kinds.nature(one) for one in DESTRUCTIBLE if one[1] in self.allow_destroy}
        return kinds.traits(*kind).holds_data and kinds.nature(kind) not in allowed

    def spares(self, resource: Resource) -> bool:
        return any(is_named(resource, kind) for kind in self.keep_kinds)
