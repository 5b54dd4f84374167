"""What is special about a kind, as one table. To support a quirk, add a row."""

from __future__ import annotations

import enum
import functools
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json, dig, group_of
from . import keyed_lists
from .alternatives import OF_WEBHOOKS, OF_WORKLOADS, Alternatives, OneOf, OnlyIf, displaced
from .keyed_lists import Lists

GroupKind = tuple[str, str]

RBAC = "rbac.authorization.k8s.io"
ADMISSION = "admissionregistration.k8s.io"
NAMESPACE = ("", "Namespace")
PROJECT = ("project.openshift.io", "Project")
CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
API_SERVICE = ("apiregistration.k8s.io", "APIService")
CLAIM = ("", "PersistentVolumeClaim")
VOLUME = ("", "PersistentVolume")
POD = ("", "Pod")
JOB = ("batch", "Job")
SUBSCRIPTION = ("operators.coreos.com", "Subscription")


class Stage(enum.IntEnum):
    """Objects are written in this order and deleted in the reverse."""

    FOUNDATIONS = enum.auto()
    SETTINGS = enum.auto()
    WORKLOADS = enum.auto()
    CUSTOM = enum.auto()
    ADMISSION = enum.auto()


@dataclass(frozen=True)
class Traits:
    stage: Stage = Stage.CUSTOM
    # For a foundation, which must be told before its kind is resolved.
    short_names: tuple[str, ...] = ()
    # The kind of which this one is another view.
    view_of: GroupKind | None = None
    # Other objects live in it. With `holds_data` too, deleting it destroys what is inside.
    holds_objects: bool = False
    holds_data: bool = False
    # The server consults it when it admits other objects.
    is_consulted: bool = False
    # The lists that are merged item by item. Any other list is replaced whole.
    lists: Lists = field(default_factory=lambda: keyed_lists.OF_ANY_KIND)
    alternatives: Alternatives = field(default_factory=dict)
    # The fields of `spec` that are replaced and never merged.
    atomic_fields: tuple[str, ...] = ()
    # With an aggregationRule, a controller fills in its rules.
    aggregates: bool = False
    # Annotations that its controller writes, and would write again after a replace.
    controllers_annotations: tuple[str, ...] = ()
    # The mapping in which an injector fills in caBundle; `*` is each item of a list.
    authority_holder: tuple[str, ...] | None = None
    # A new Pod template makes it replace its Pods.
    rolls: bool = False
    # Its spec.triggers fill in images.
    has_image_triggers: bool = False
    # The server carries a dry run out for real.
    ignores_dry_run: bool = False
    # A server-side apply cannot create it.
    created_by_post: bool = False
    # It only asks for an object of this other kind of its group, and is not stored.
    request_for: str | None = None
    # Its status does not say which spec it is about.
    has_undated_status: bool = False
    # How long its controller gets to object to a new spec. One that still agrees writes nothing.
    seconds_to_object: float = 0


_ANY = "*"
_WITH_PODS: Json = {"lists": keyed_lists.OF_WORKLOADS, "alternatives": OF_WORKLOADS}
_HOLDER: Json = {"stage": Stage.FOUNDATIONS, "holds_objects": True, "holds_data": True}
_CONSULTED: Json = {"stage": Stage.SETTINGS, "is_consulted": True}


def _rows(group: str, kinds: str, **traits: Any) -> list[tuple[GroupKind, Json]]:
    return [((group, kind), traits) for kind in kinds.split()]


# All rows that match a kind count, the later ones more.
_TABLE = [
    # Not every *.k8s.io group: the Gateway API's kinds are custom ones.
    *(((group, _ANY), _WITH_PODS) for group in ("", "apps", "batch", "extensions", "apps.openshift.io")),
    *_rows(*NAMESPACE, **_HOLDER, short_names=("ns",)),
    *_rows(*CLAIM, holds_data=True),
    *_rows("", "ConfigMap Secret", stage=Stage.SETTINGS),
    *_rows("", "ServiceAccount ResourceQuota LimitRange", **_CONSULTED),
    *_rows("", "Service", alternatives={"spec": (OnlyIf(("loadBalancerSourceRanges",), "type", ("LoadBalancer",)),)}),
    *_rows("apps", "Deployment", controllers_annotations=("deployment.kubernetes.io/revision",)),
    *_rows("apps", "Deployment StatefulSet DaemonSet", rolls=True),
    *_rows("argoproj.io", "Rollout", rolls=True),
    *_rows("apps.kruise.io", "CloneSet StatefulSet DaemonSet", rolls=True),
    *_rows(RBAC, "Role ClusterRole", **_CONSULTED),
    *_rows(RBAC, "ClusterRole", aggregates=True),
    *_rows("scheduling.k8s.io", "PriorityClass", **_CONSULTED),
    *_rows("node.k8s.io", "RuntimeClass", **_CONSULTED),
    *_rows("storage.k8s.io", "StorageClass", **_CONSULTED),
    *_rows("networking.k8s.io", "IngressClass", **_CONSULTED),
    *_rows(
        "networking.k8s.io",
        "Ingress",
        alternatives={"defaultBackend": (OneOf(("service", "resource")),), "port": (OneOf(("name", "number")),)},
    ),
    *_rows(
        "policy",
        "PodDisruptionBudget",
        atomic_fields=("selector",),
        alternatives={"spec": (OneOf(("minAvailable", "maxUnavailable")),)},
    ),
    *_rows(
        "flowcontrol.apiserver.k8s.io",
        "PriorityLevelConfiguration",
        alternatives={
            "spec": (OneOf(("limited", "exempt")),),
            "limitResponse": (OnlyIf(("queuing",), "type", ("Queue",)),),
        },
    ),
    *_rows(
        ADMISSION,
        _ANY,
        stage=Stage.ADMISSION,
        lists=keyed_lists.OF_WORKLOADS,
        alternatives=OF_WEBHOOKS,
        authority_holder=("webhooks", "*", "clientConfig"),
    ),
    *_rows(
        *CRD,
        **_HOLDER,
        short_names=("crd", "crds"),
        has_undated_status=True,
        alternatives=OF_WEBHOOKS,
        authority_holder=("spec", "conversion", "webhook", "clientConfig"),
    ),
    *_rows(*SUBSCRIPTION, has_undated_status=True, seconds_to_object=3),
    *_rows("argoproj.io", "Application", has_undated_status=True, seconds_to_object=3),
    *_rows(*API_SERVICE, authority_holder=("spec",)),
    # OpenShift. A body from OpenShift 3's /oapi has no group.
    *_rows(*PROJECT, **_HOLDER, view_of=NAMESPACE),
    *_rows(PROJECT[0], "ProjectRequest", stage=Stage.FOUNDATIONS, ignores_dry_run=True, request_for="Project"),
    *_rows("route.openshift.io", "Route", has_undated_status=True, seconds_to_object=3),
    *_rows("apps.openshift.io", "DeploymentConfig", has_image_triggers=True, rolls=True),
    *_rows("", "DeploymentConfig", has_image_triggers=True),
    *_rows("authorization.openshift.io", "ClusterRole", aggregates=True),
    # It carries these out with requests of its own, and drops dryRun on the way. Some releases pass it on for tags.
    *_rows(
        "image.openshift.io",
        "ImageStreamImport ImageStreamMapping ImageStreamTag ImageTag ImageSignature",
        ignores_dry_run=True,
    ),
    *_rows("user.openshift.io", "UserIdentityMapping", ignores_dry_run=True),
]


def is_built_in(group: str) -> bool:
    """Whether the name is one of Kubernetes' own. A CRD's group needs a dot, and approval to end in .k8s.io."""
    return "." not in group or group.endswith(".k8s.io")


@functools.cache
def traits(group: str, kind: str) -> Traits:
    found: Json = {"stage": Stage.WORKLOADS} if is_built_in(group) else {}
    for key, row in _TABLE:
        found |= row if key in ((group, kind), (group, _ANY)) else {}
    return Traits(**found)


def of(body: Json) -> Traits:
    return traits(group_of(body), str(body.get("kind")))


def nature(kind: GroupKind) -> GroupKind:
    return traits(*kind).view_of or kind


def defined_by(crd: Json | None) -> GroupKind:
    return str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))


def spelt(kind: GroupKind) -> str:
    return f"{kind[1]}.{kind[0]}".rstrip(".")


def is_foundation(name: str, group: str) -> bool:
    """Whether a kind, as a manifest spells it, is one that other objects may need first."""
    return any(
        row.get("stage") is Stage.FOUNDATIONS
        and group in ("", home)
        and name.lower().partition(".")[0] in (kind.lower(), f"{kind.lower()}s", *row.get("short_names", ()))
        for (home, kind), row in _TABLE
    )


def displaced_by(wanted: Json, live: Json) -> Json:
    """The either-or fields of `live` that `wanted` excludes, as a field set."""
    return displaced(of(wanted).alternatives, of(wanted).lists, live, wanted)
