"""A bundle as an ApplySet: its identity, which objects are its own, and the format of its record."""

from __future__ import annotations

import base64
import functools
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._base.data import PART_OF, Json, dig
from .._base.errors import Failure
from .._objects import field_sets
from .._objects.kinds import GroupKind, spelt
from .._operations.ownership import MODULE_MANAGERS, ROLLBACK_MANAGER

ID = "applyset.kubernetes.io/id"
# Release 0.2.0 put this on the Namespaces and CRDs that it created. It is left as it is.
CREATED_BY = "kindred.cluster/created-by-bundle"
_TOOLING = "applyset.kubernetes.io/tooling"
_KINDS = "applyset.kubernetes.io/contains-group-kinds"
_NAMESPACES = "applyset.kubernetes.io/additional-namespaces"
_TOOL, _FORMAT = "kindred.cluster", "v1"
_RECORD_PREFIX = "kindred-bundle-"
_MANAGER_PREFIX = "k8s_bundle/"
# With the prefix and the longest namespace, this fills the 128 characters of a field manager's name.
_LONGEST_NAME = 53
_LONGEST_NAMESPACE = 63
_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
# What kubectl's client-side apply, kubernetes.core and the k8s module write as.
_GENERAL_MANAGERS = ("kubectl-client-side-apply", *MODULE_MANAGERS)
# What `kubectl apply --server-side`, `kubectl create` and Helm write as. They yield only to adopt_from.
INSTALLERS = ("kubectl", "kubectl-create", "helm")
# A server-side apply by kubectl files an object's older fields under these.
_KUBECTL_HELPERS = {"before-first-apply", "kubectl-last-applied"}


@dataclass(frozen=True)
class Scope:
    """Where a bundle's objects may be."""

    kinds: frozenset[GroupKind] = frozenset()
    namespaces: frozenset[str] = frozenset()

    def __or__(self, other: Scope) -> Scope:
        return Scope(self.kinds | other.kinds, self.namespaces | other.namespaces)


@dataclass(frozen=True)
class Bundle:
    name: str
    namespace: str
    # More field managers whose fields the bundle takes over.
    adopt_from: Sequence[str] = ()

    def __post_init__(self) -> None:
        for option, longest in (("name", _LONGEST_NAME), ("namespace", _LONGEST_NAMESPACE)):
            text = getattr(self, option)
            if len(text) > longest or not _DNS_LABEL.fullmatch(text):
                raise Failure(
                    f'"{text}" cannot be a bundle\'s {option}. Use up to {longest} lower-case letters, digits and '
                    "hyphens, with no hyphen at either end."
                )

    @classmethod
    def of_record(cls, record: Json) -> Bundle | None:
        """None for the parent of another tool's ApplySet, and for a copy of a record under another name."""
        namespace, name = bundle_of_record(record).split("/")
        bundle = cls(name, namespace) if len(name) <= _LONGEST_NAME and _DNS_LABEL.fullmatch(name) else None
        return bundle if bundle and bundle._is_of(record) else None

    def _is_of(self, record: Json) -> bool:
        tool = str(dig(record, "metadata", "annotations", _TOOLING)).rpartition("/")[0]
        return tool == _TOOL and dig(record, "metadata", "labels", ID) == self.id

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def record_name(self) -> str:
        return _RECORD_PREFIX + self.name

    @property
    def manager(self) -> str:
        return f"{_MANAGER_PREFIX}{self}"

    @functools.cached_property
    def id(self) -> str:
        digest = hashlib.sha256(f"{self.record_name}.{self.namespace}.ConfigMap.".encode()).digest()
        return f"applyset-{base64.urlsafe_b64encode(digest).decode().rstrip('=')}-v1"

    def owns(self, live: Json) -> bool:
        """The label alone proves nothing: controllers copy it onto the objects that they make."""
        return dig(live, "metadata", "labels", PART_OF) == self.id and owner_of(live) == str(self)

    def check_not_foreign(self, live: Json) -> None:
        labels = dig(live, "metadata", "labels") or {}
        if ID in labels:
            raise Failure("it is the record of a bundle or another ApplySet. Give the object another name.")
        if labels.get(PART_OF, self.id) != self.id:
            owner = f"the bundle {owner_of(live)}" if owner_of(live) else f"the ApplySet {labels[PART_OF]}"
            raise Failure(f"it belongs to {owner}. Leave it out here, or hand it over by removing its label {PART_OF}.")

    def adoptable_entries(self, live: Json | None) -> list[Json]:
        """The managers whose fields the bundle takes over. Once it has written to the object, only `adopt_from` and rollbacks."""
        named = {name.lower() for name in (*self.adopt_from, ROLLBACK_MANAGER)} - {self.manager}
        named |= _KUBECTL_HELPERS if "kubectl" in named else set()
        is_first = all(entry.get("manager") != self.manager for entry in field_sets.entries(live))

        def yields(manager: str) -> bool:
            is_general = manager in _GENERAL_MANAGERS or manager.startswith(_MANAGER_PREFIX)
            return manager.lower() in named or (is_first and is_general)

        return [
            one for one in field_sets.entries(live) if not one.get("subresource") and yields(str(one.get("manager")))
        ]

    def scope_of(self, places: Iterable[tuple[str, str, str | None, str | None]]) -> Scope:
        """The scope of objects given as group, kind, namespace and name."""
        listed = list(places)
        namespaces = {place[2] for place in listed if place[2]} | {self.namespace}
        return Scope(frozenset(place[:2] for place in listed), frozenset(namespaces))

    def record(self, scope: Scope) -> Json:
        annotations = {
            _TOOLING: f"{_TOOL}/{_FORMAT}",
            _KINDS: ",".join(sorted(map(spelt, scope.kinds))),
            _NAMESPACES: ",".join(sorted(scope.namespaces - {self.namespace})),
        }
        metadata = {"name": self.record_name, "namespace": self.namespace, "labels": {ID: self.id}}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {**metadata, "annotations": annotations}}

    def read_record(self, record: Json) -> Scope:
        subject = f"ConfigMap {self.namespace}/{self.record_name}"
        version = str(dig(record, "metadata", "annotations", _TOOLING)).rpartition("/")[2]
        if not self._is_of(record):
            raise Failure(f"{subject} exists and is not the record of this bundle. Give the bundle another name.")
        if version != _FORMAT:
            raise Failure(
                f"{subject} is a bundle record of format {version}, and this release reads only {_FORMAT}. "
                "Upgrade the collection kindred.cluster."
            )
        return recorded_scope(record)


def recorded_scope(record: Json) -> Scope:
    def listed(annotation: str) -> list[str]:
        return str(dig(record, "metadata", "annotations", annotation) or "").replace(",", " ").split()

    kinds = frozenset((name.partition(".")[2], name.partition(".")[0]) for name in listed(_KINDS))
    return Scope(kinds, frozenset([*listed(_NAMESPACES), record["metadata"]["namespace"]]))


def bundle_of_record(record: Json) -> str:
    return f"{record['metadata']['namespace']}/{record['metadata']['name'].removeprefix(_RECORD_PREFIX)}"


def owner_of(live: Json) -> str | None:
    """The bundle whose field manager set the object's label, as namespace/name."""
    for entry in field_sets.entries(live):
        manager = str(entry.get("manager"))
        if manager.startswith(_MANAGER_PREFIX) and f"f:{PART_OF}" in (
            dig(entry, "fieldsV1", "f:metadata", "f:labels") or {}
        ):
            return manager.removeprefix(_MANAGER_PREFIX)
    return None
