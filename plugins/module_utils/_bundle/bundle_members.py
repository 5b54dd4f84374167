"""What a bundle sends for a manifest, and in which stage."""

from __future__ import annotations

import enum
from collections.abc import Container
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, group_of, with_metadata, without
from .._objects.groups import is_built_in
from .._objects.manifests import as_stored, without_server_fields
from .applyset import CREATED_BY, PART_OF, GroupKind

NAMESPACE = ("", "Namespace")
CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
PROJECT = ("project.openshift.io", "Project")
CLAIM = ("", "PersistentVolumeClaim")
VOLUME = ("", "PersistentVolume")
JOB = ("batch", "Job")
API_SERVICE = ("apiregistration.k8s.io", "APIService")
# Other objects live in these.
HOLDERS = (NAMESPACE, CRD)
# Deleting one of these destroys what is inside it.
CONTAINERS = (*HOLDERS, CLAIM)
_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"
# The server consults these when it admits other objects.
CONSULTED = (
    ("", "ServiceAccount"),
    ("", "ResourceQuota"),
    ("", "LimitRange"),
    (_RBAC, "Role"),
    (_RBAC, "ClusterRole"),
    ("scheduling.k8s.io", "PriorityClass"),
    ("node.k8s.io", "RuntimeClass"),
    ("storage.k8s.io", "StorageClass"),
    ("networking.k8s.io", "IngressClass"),
)
_SETTINGS = (*CONSULTED, ("", "ConfigMap"), ("", "Secret"))
# Where an injector fills in a certificate authority; `*` is each item of a list.
_CA_HOLDERS = {
    _ADMISSION: ("webhooks", "*", "clientConfig"),
    CRD[0]: ("spec", "conversion", "webhook", "clientConfig"),
    "apiregistration.k8s.io": ("spec",),
}


class Stage(enum.IntEnum):
    """Objects are written in this order and deleted in the reverse."""

    FOUNDATIONS = enum.auto()
    SETTINGS = enum.auto()
    WORKLOADS = enum.auto()
    CUSTOM = enum.auto()
    ADMISSION = enum.auto()


def nature_of(kind: GroupKind) -> GroupKind:
    """An OpenShift Project is another view of a Namespace."""
    return NAMESPACE if kind == PROJECT else kind


def defined_by(crd: Json | None) -> GroupKind:
    return str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))


def stage_of(kind: GroupKind, crd_groups: Container[str]) -> Stage:
    if nature_of(kind) in HOLDERS:
        return Stage.FOUNDATIONS
    if kind in _SETTINGS:
        return Stage.SETTINGS
    if kind[0] == _ADMISSION:
        return Stage.ADMISSION
    return Stage.WORKLOADS if is_built_in(kind[0]) and kind[0] not in crd_groups else Stage.CUSTOM


def is_aggregated_role(body: Json) -> bool:
    return (group_of(body), body.get("kind")) == (_RBAC, "ClusterRole") and bool(body.get("aggregationRule"))


def as_member(body: Json, applyset_id: str, has_status: bool) -> Json:
    """`body` with the bundle's label, and without the fields that are the server's or a controller's to fill.

    A Secret's stringData is sent as data: the server would own the former and store the latter, so no key could go.
    """
    body = without_server_fields(as_stored(body))
    body = without(body, *(["status"] if has_status else []), *(["rules"] if is_aggregated_role(body) else []))
    if group_of(body) in _CA_HOLDERS:
        body = _without_blank_authority(body, _CA_HOLDERS[group_of(body)])
    annotations = without(dig(body, "metadata", "annotations") or {}, LAST_APPLIED, CREATED_BY)
    body["metadata"] = without(body["metadata"], "annotations")
    labels = {**(dig(body, "metadata", "labels") or {}), PART_OF: applyset_id}
    return with_metadata(body, labels=labels, **({"annotations": annotations} if annotations else {}))


def _without_blank_authority(value: Any, path: tuple[str, ...]) -> Any:
    if path[:1] == ("*",) and isinstance(value, list):
        return [_without_blank_authority(item, path[1:]) for item in value]
    if not isinstance(value, dict):
        return value
    if not path:
        # Generators write Cg==, a lone newline, as a placeholder.
        return without(value, "caBundle") if value.get("caBundle") in (None, "", "Cg==") else value
    return {**value, path[0]: _without_blank_authority(value[path[0]], path[1:])} if path[0] in value else value
