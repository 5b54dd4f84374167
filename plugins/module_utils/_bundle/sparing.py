"""Decide which of a bundle's unwanted objects go, and which are kept."""

from __future__ import annotations

import collections
from collections.abc import Sequence

from .._base.wording import some
from .._operations.cluster import Cluster
from . import applyset, contents, markers, storage
from .applyset import Bundle, GroupKind
from .bundle_members import CRD, HOLDERS, NAMESPACE, defined_by
from .entries import Action, Entry, Settings, is_going
from .markers import Occasion

_PERMANENT_NAMESPACES = ("default", "kube-public", "kube-system")


def is_permanent(entry: Entry) -> bool:
    return entry.nature == NAMESPACE and entry.target.name in _PERMANENT_NAMESPACES


class Sparing:
    """Marks each of `unwanted` as deleted or kept. `wanted` are the objects that the manifests still list."""

    def __init__(
        self, cluster: Cluster, bundle: Bundle, settings: Settings, unwanted: Sequence[Entry], wanted: Sequence[Entry]
    ) -> None:
        # The Namespaces and CRDs that are kept only until their strangers go or allow_destroy lists them.
        self.occupied: list[Entry] = []
        self._cluster = cluster
        self._bundle = bundle
        self._settings = settings
        self._unwanted = unwanted
        self._wanted = wanted
        self._unseen: dict[Entry, list[str]] = {}

    def plan_prune(self) -> None:
        if not self._settings.prune:
            for entry in self._unwanted:
                entry.planned = Action.KEPT
            return
        self._mark(Occasion.PRUNE)
        for entry in self._doomed():
            if self._settings.protects(entry.kind):
                _keep(entry, f"that would destroy what is inside. To allow it, list {entry.nature[1]} in allow_destroy")
            elif entry.nature == NAMESPACE and entry.target.name == self._bundle.namespace:
                _keep(entry, "the bundle still has objects or its record there")
        self._keep_holders_in_use("the bundle still has objects or its record there")
        for entry, reason in contents.other_users(self._cluster, self._bundle, self._doomed()).items():
            _keep(entry, reason)
        self.check_contents(Occasion.PRUNE)

    def plan_removal(self, unavailable: frozenset[GroupKind]) -> None:
        """Another bundle's use of a Namespace or CRD that would go is a problem of that entry."""
        self._mark(Occasion.REMOVAL)
        self._keep_holders_in_use("objects that are kept would go with it")
        # The keep markers of these objects cannot be read.
        for entry in self._doomed() if unavailable else ():
            if entry.nature == NAMESPACE or (entry.kind == CRD and defined_by(entry.live) in unavailable):
                _keep(entry, "the bundle's objects of unavailable kinds would go with it")
        self.check_contents(Occasion.REMOVAL)
        for entry, reason in contents.other_users(self._cluster, self._bundle, self._doomed()).items():
            entry.problems.append(
                f"{entry.label} cannot be deleted, since {reason}. Remove that first, or release the {entry.kind[1]} "
                f"by removing its label {applyset.PART_OF}."
            )

    def check_contents(self, occasion: Occasion) -> None:
        """Keep the Namespaces and CRDs that hold what must not go, and then the volumes of the claims that stay."""
        holders = [entry for entry in self._doomed() if entry.nature in HOLDERS]
        for entry, inside in contents.look_into(self._cluster, self._bundle, self._settings, holders, occasion).items():
            # On a second look, those that went with the bundle's other objects are missing.
            entry.strangers, self._unseen[entry] = sorted({*entry.strangers, *inside.strangers}), inside.unseen
            is_guarded = self._settings.protects(entry.kind) and not self._bundle.created(entry.live or {})
            if inside.protected:
                _keep(entry, f"objects that are to be kept would go with it: {some(inside.protected)}")
            elif is_guarded and (inside.strangers or inside.unseen):
                held = f"holds {some(inside.strangers)}" if inside.strangers else f"may hold {some(inside.unseen, 3)}"
                _keep(
                    entry,
                    f"the bundle is not known to have created it, and it {held}. "
                    f"To delete it with all that is inside, list {entry.nature[1]} in allow_destroy",
                )
                self.occupied.append(entry)
        leaving = [entry for entry in self._unwanted if entry.planned is not Action.KEPT]
        for entry, claim in storage.held_volumes(self._cluster, leaving).items():
            _keep(entry, f"the claim {claim} stays and is bound to it")

    def warn(self) -> None:
        labels = collections.defaultdict(list)
        for entry in self._unwanted:
            if entry.planned is Action.KEPT and entry.reason:
                labels[entry.reason].append(entry.label)
            elif entry.planned is Action.DELETED:
                warn_of_strangers(self._cluster, entry, self._unseen.get(entry, []))
        for reason, kept in labels.items():
            self._cluster.warn(f"Kept and not deleted: {some(kept)}, since {reason}.")

    def _doomed(self) -> list[Entry]:
        return [entry for entry in self._unwanted if entry.needs_write]

    def _mark(self, occasion: Occasion) -> None:
        for entry in self._unwanted:
            entry.planned = Action.UNCHANGED if is_going(entry.live) else Action.DELETED
        for entry in self._doomed():
            if is_permanent(entry):
                _keep(entry, "Kubernetes does not allow it")
            elif marker := markers.keep_marker(entry.live, occasion):
                _keep(entry, f"it is marked {marker}")
            elif self._settings.spares(entry.target.resource):
                _keep(entry, "keep_kinds lists its kind")

    def _keep_holders_in_use(self, reason: str) -> None:
        staying = [*self._wanted, *(entry for entry in self._unwanted if entry.planned is Action.KEPT)]
        in_use = {(NAMESPACE, one.target.namespace) for one in staying} | {(CRD, one.crd_name) for one in staying}
        for entry in self._doomed():
            if (entry.nature, entry.target.name) in in_use:
                _keep(entry, reason)


def _keep(entry: Entry, reason: str) -> None:
    entry.planned, entry.reason = Action.KEPT, reason


def warn_of_strangers(cluster: Cluster, entry: Entry, unseen: list[str]) -> None:
    if entry.strangers:
        cluster.warn(f"Deleting {entry.target.label} also deletes what is not the bundle's: {some(entry.strangers)}.")
    if unseen:
        cluster.warn(f"Deleting {entry.target.label} may also delete objects that cannot be listed: {some(unseen, 3)}.")
