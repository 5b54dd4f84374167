"""Tell apart what is inside a Namespace or CRD: the bundle's own, a controller's, and a stranger's."""

from __future__ import annotations

from dataclasses import dataclass

from ..._base.data import dig
from ..._objects import field_sets, kinds
from ..._objects.manifests import is_going
from ..._operations.cluster import Target
from .. import applyset
from ..settings import Settings
from ..snapshot import Holding
from . import markers
from .markers import Occasion

# The field managers of Kubernetes' and OpenShift's own controllers.
_CONTROLLERS = {
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
    "k3s",
    "cluster-policy-controller",
    "openshift-apiserver",
    "openshift-controller-manager",
    "service-ca-operator",
}
# What the cluster puts into every namespace. Some of it has no field manager.
_FIXTURES = {
    "ServiceAccount": ("default", "builder", "deployer"),
    "ConfigMap": ("kube-root-ca.crt", "openshift-service-ca.crt"),
    "RoleBinding": ("system:deployers", "system:image-builders", "system:image-pullers"),
}
# A Lease is a program's leader election, unless it was written by one of these.
_PEOPLES_TOOLS = ("kubectl", "kindred.cluster", "k8s_bundle/", "OpenAPI-Generator", "helm")


@dataclass(frozen=True)
class Contents:
    """Labels of objects."""

    # Those that neither the bundle nor a controller made. `former_strangers` were there at an earlier look.
    strangers: tuple[str, ...]
    former_strangers: tuple[str, ...]
    # Those that a keep marker or keep_kinds protects: other people's, and the bundle's own.
    protected: tuple[str, ...]
    protected_members: tuple[str, ...]


def sort_out(holding: Holding, settings: Settings, occasion: Occasion) -> Contents:
    bundle = settings.bundle
    # Two groups may serve one object.
    now, earlier = ({_uid(one): one for one in part} for part in (holding.inside, holding.earlier))
    known = {*now, *earlier}

    def is_protected(one: Target) -> bool:
        return settings.spares(one.resource) or bool(markers.keep_marker(one.body, occasion))

    def is_somebodys(one: Target, counts_data: bool) -> bool:
        is_record = dig(one.body, "metadata", "labels", applyset.ID) == bundle.id
        if is_record or bundle.owns(one.body) or is_going(one.body):
            return False
        owners = dig(one.body, "metadata", "ownerReferences") or []
        # A StatefulSet's controller makes its claims, but the data on them is somebody's.
        if counts_data and one.kind == kinds.CLAIM and all(owner.get("kind") != "Pod" for owner in owners):
            return True
        return not (
            any(owner.get("controller") or owner.get("uid") in known for owner in owners) or is_a_controllers(one)
        )

    def strangers(objects: dict[object, Target]) -> tuple[str, ...]:
        return tuple(sorted(one.label for one in objects.values() if is_somebodys(one, settings.protects(kinds.CLAIM))))

    # Controllers copy annotations, a Deployment's to its ReplicaSets for one.
    marked = sorted(filter(is_protected, now.values()), key=lambda one: one.label)
    return Contents(
        strangers(now),
        strangers(earlier),
        tuple(one.label for one in marked if is_somebodys(one, counts_data=True)),
        tuple(one.label for one in marked if bundle.owns(one.body)),
    )


def _uid(one: Target) -> object:
    return dig(one.body, "metadata", "uid") or one.key


def managers_of(one: Target) -> list[str]:
    return sorted({str(entry.get("manager")) for entry in field_sets.entries(one.body) if not entry.get("subresource")})


def is_a_controllers(one: Target) -> bool:
    managers = managers_of(one)
    if one.kind == ("coordination.k8s.io", "Lease"):
        return not any(manager.startswith(_PEOPLES_TOOLS) for manager in managers)
    return one.name in _FIXTURES.get(one.resource.kind, ()) or (bool(managers) and _CONTROLLERS.issuperset(managers))
