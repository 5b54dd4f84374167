"""What is special about a kind, as one table. To support a quirk, add a row."""

from __future__ import annotations

import enum
import functools
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json, dig, group_of
from . import keyed_lists
from .alternatives import (
    OF_BINDINGS,
    OF_BUILDS,
    OF_PODS,
    OF_ROUTES,
    OF_WEBHOOKS,
    OF_WORKLOADS,
    Alternatives,
    OneOf,
    OnlyIf,
    displaced,
)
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
    # The kind of which this one is another view. Field managers work only on that one.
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
    # Servers before this Kubernetes release do so too.
    dry_run_since: tuple[int, int] = (1, 13)
    # The paths that the server fills in again when an update leaves them out.
    filled_in: tuple[tuple[str, ...], ...] = ()
    # The defaults of `spec` that only a creation gets, so that a replace would drop them.
    creation_defaults: Json = field(default_factory=dict)
    # The paths that the cluster assigns and a replace must repeat, or the server refuses it, wipes them or counts a write.
    assigned: tuple[tuple[str, ...], ...] = ()
    # It is one item of an ImageStream's spec.tags, which it shows in this field.
    tag_field: str | None = None
    # Its subresources instantiate and rollback start its rollouts.
    is_rolled_out_on_request: bool = False
    # It only asks for an object of this other kind of its group, and is not stored.
    request_for: str | None = None
    # Its status does not say which spec it is about.
    has_undated_status: bool = False
    # How long its controller gets to object to a new spec. One that still agrees writes nothing.
    seconds_to_object: float = 0


_ANY = "*"
_ACCESS, _IMAGES = "authorization.openshift.io", "image.openshift.io"
_WITH_PODS: Json = {"lists": keyed_lists.OF_WORKLOADS, "alternatives": OF_WORKLOADS}
_HOLDER: Json = {"stage": Stage.FOUNDATIONS, "holds_objects": True, "holds_data": True}
_JOB_LABELS = [prefix + key for prefix in ("", "batch.kubernetes.io/") for key in ("controller-uid", "job-name")]
_OF_BOUND_CLAIMS = (
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
    "volume.beta.kubernetes.io/storage-provisioner",
)
_CONSULTED: Json = {"stage": Stage.SETTINGS, "is_consulted": True}


def _rows(group: str, kinds: str, **traits: Any) -> list[tuple[GroupKind, Json]]:
    return [((group, kind), traits) for kind in kinds.split()]


def _openshift(group: str, kinds: str, **traits: Any) -> list[tuple[GroupKind, Json]]:
    """A body from OpenShift 3's /oapi has no group."""
    return [*_rows(group, kinds, **traits), *_rows("", kinds, **traits)]


def _viewing(kind: GroupKind) -> Json:
    """Up to OpenShift 4.4, a view passes a write on without its dryRun."""
    return {"view_of": kind, "dry_run_since": (1, 18)}


# All rows that match a kind count, the later ones more.
_TABLE = [
    # Not every *.k8s.io group: the Gateway API's kinds are custom ones.
    *(((group, _ANY), _WITH_PODS) for group in ("", "apps", "batch", "extensions", "apps.openshift.io")),
    *_rows(*NAMESPACE, **_HOLDER, short_names=("ns",)),
    *_rows(
        *CLAIM,
        holds_data=True,
        assigned=(("spec", "volumeName"), ("spec", "storageClassName")),
        controllers_annotations=_OF_BOUND_CLAIMS,
    ),
    *_rows(*POD, alternatives=OF_PODS),
    *_rows(
        *JOB, assigned=(("spec", "selector"), *(("spec", "template", "metadata", "labels", key) for key in _JOB_LABELS))
    ),
    *_rows("", "ConfigMap Secret", stage=Stage.SETTINGS),
    *_rows("", "ServiceAccount ResourceQuota LimitRange", **_CONSULTED),
    *_rows("", "Service", alternatives={"spec": (OnlyIf(("loadBalancerSourceRanges",), "type", ("LoadBalancer",)),)}),
    *_rows("apps", "Deployment", controllers_annotations=("deployment.kubernetes.io/revision",)),
    *_rows("apps", "DaemonSet", controllers_annotations=("deprecated.daemonset.template.generation",)),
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
    *_openshift(PROJECT[0], "Project", **_HOLDER, **_viewing(NAMESPACE)),
    *_openshift(PROJECT[0], "ProjectRequest", stage=Stage.FOUNDATIONS, ignores_dry_run=True, request_for="Project"),
    *(
        row
        for kind in ("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
        for row in _openshift(_ACCESS, kind, **_viewing((RBAC, kind)))
    ),
    *_openshift(
        _ACCESS, "RoleBinding ClusterRoleBinding", alternatives=OF_BINDINGS, filled_in=(("userNames",), ("groupNames",))
    ),
    *_openshift(_ACCESS, "ClusterRole", aggregates=True),
    *_openshift(
        "route.openshift.io",
        "Route",
        alternatives=OF_ROUTES,
        controllers_annotations=("openshift.io/host.generated",),
        filled_in=(("spec", "host"),),
        has_undated_status=True,
        seconds_to_object=3,
    ),
    *_openshift(
        "apps.openshift.io",
        "DeploymentConfig",
        has_image_triggers=True,
        rolls=True,
        is_rolled_out_on_request=True,
        creation_defaults={"revisionHistoryLimit": 10},
    ),
    *_openshift("build.openshift.io", "Build BuildConfig", lists=keyed_lists.OF_BUILDS, alternatives=OF_BUILDS),
    *_openshift("build.openshift.io", "Build", assigned=(("status",),)),
    *_openshift(
        "build.openshift.io",
        "BuildConfig",
        creation_defaults={"successfulBuildsHistoryLimit": 5, "failedBuildsHistoryLimit": 5},
    ),
    *_openshift(_IMAGES, "Image", filled_in=(("dockerImageMetadata",), ("dockerImageMetadataVersion",))),
    *_openshift(_IMAGES, "ImageStream", lists=keyed_lists.OF_IMAGE_STREAMS, assigned=(("status",),)),
    *_openshift(_IMAGES, "ImageStreamTag", tag_field="tag"),
    *_openshift(_IMAGES, "ImageTag", tag_field="spec"),
    # It carries these out with requests of its own, and drops dryRun on the way. Some releases pass it on for tags.
    *_openshift(
        _IMAGES, "ImageStreamImport ImageStreamMapping ImageStreamTag ImageTag ImageSignature", ignores_dry_run=True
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


@functools.cache
def guises(kind: GroupKind) -> frozenset[GroupKind]:
    """Every kind under which its objects are served."""
    return frozenset([nature(kind), *(key for key, row in _TABLE if row.get("view_of") == nature(kind))])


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


def displaced_by(wanted: Json, live: Json, earlier: Json) -> Json:
    """The either-or fields of `live` that `wanted` excludes, as a field set."""
    return displaced(of(wanted).alternatives, of(wanted).lists, live, wanted, earlier)
