"""Find what would go with a Namespace or CRD besides the bundle's own objects."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._base.data import Json, dig
from .._base.wording import some
from .._client.errors import ApiError
from .._discovery import catalog
from .._objects import field_sets
from .._operations import read
from .._operations.cluster import Cluster, Target
from .._operations.read import Selection
from . import applyset, markers
from .applyset import Bundle
from .bundle_members import CLAIM, CRD, NAMESPACE
from .entries import Entry, Settings, is_going
from .markers import Occasion
from .record import CONFIG_MAPS
from .survey import list_if_allowed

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


@dataclass
class Contents:
    # The labels of the objects that neither the bundle nor a controller made.
    strangers: list[str] = field(default_factory=list)
    # The labels of the objects, not the bundle's, that a keep marker or keep_kinds protects.
    protected: list[str] = field(default_factory=list)
    # The labels of the bundle's own objects that have a keep marker.
    marked_members: list[str] = field(default_factory=list)
    # The kinds that could not be listed.
    unseen: list[str] = field(default_factory=list)


def look_into(
    cluster: Cluster, bundle: Bundle, settings: Settings, holders: Sequence[Entry], occasion: Occasion
) -> dict[Entry, Contents]:
    """The contents of Namespaces and CRDs, from the objects' metadata alone."""
    if not holders:
        return {}
    # The server warns of each deprecated kind that is listed, which says nothing about this task.
    quiet = Cluster(cluster.client.connection, cluster.policy, cluster.check_mode, lambda _text: None, cluster.redactor)
    found = {}
    with contextlib.closing(quiet):
        for holder in holders:
            selections, unseen = _selections(cluster, holder)
            lists = list(zip(selections, quiet.each(lambda selection: _list(quiet, selection), selections)))
            unseen += [applyset.spelt((one.resource.group, one.resource.kind)) for one, items in lists if items is None]
            inside = [Target.of(one.resource, item) for one, items in lists for item in items or []]
            found[holder] = _sorted_out(bundle, settings, inside, occasion)
            found[holder].unseen = sorted(unseen)
    return found


def _selections(cluster: Cluster, holder: Entry) -> tuple[list[Selection], list[str]]:
    """One list for each kind that the holder can hold, and what cannot be listed at all."""
    if holder.kind == CRD:
        served = catalog.from_crd(holder.live or {}).resources
        return [Selection(one, metadata_only=True) for one in served[:1]], [] if served else [str(holder.target.name)]
    known = cluster.discovery.everything()
    kinds = {
        (one.group, one.plural): one
        for one in sorted(known.resources, key=lambda one: known.rank(one.served_at), reverse=True)
        if one.namespaced and one.supports("list", "delete") and one.kind != "Event"
    }
    selections = [Selection(one, holder.target.name, metadata_only=True) for one in kinds.values()]
    return selections, list(map(str, known.unavailable))


def _list(cluster: Cluster, selection: Selection) -> list[Json] | None:
    try:
        return read.list_objects(cluster, selection)
    except ApiError as error:
        if error.status == 401:
            raise
        # A 5xx is mostly a conversion webhook or an aggregated server that is down.
        return [] if error.status == 404 else None


def _sorted_out(bundle: Bundle, settings: Settings, inside: Sequence[Target], occasion: Occasion) -> Contents:
    # Two groups may serve one object.
    by_uid = {dig(one.body, "metadata", "uid") or one.key: one for one in inside}
    contents = Contents()
    for one in by_uid.values():
        is_record = dig(one.body, "metadata", "labels", applyset.ID) == bundle.id
        if bundle.owns(one.body) and markers.keep_marker(one.body, occasion):
            contents.marked_members.append(one.label)
        if is_record or bundle.owns(one.body) or is_going(one.body):
            continue
        owners = dig(one.body, "metadata", "ownerReferences") or []
        is_dependent = any(owner.get("controller") or owner.get("uid") in by_uid for owner in owners)
        is_controllers = is_dependent or _is_a_controllers(one)
        # A StatefulSet's controller makes its claims, but the data on them is somebody's.
        is_data = (one.resource.group, one.resource.kind) == CLAIM and all(ref.get("kind") != "Pod" for ref in owners)
        # Controllers copy annotations, a Deployment's to its ReplicaSets for one.
        if is_data or not is_controllers:
            if settings.spares(one.resource) or markers.keep_marker(one.body, occasion):
                contents.protected.append(one.label)
            if not is_controllers or settings.protects(CLAIM):
                contents.strangers.append(one.label)
    return Contents(sorted(contents.strangers), sorted(contents.protected), sorted(contents.marked_members))


def _is_a_controllers(one: Target) -> bool:
    managers = {str(entry.get("manager")) for entry in field_sets.entries(one.body) if not entry.get("subresource")}
    if (one.resource.group, one.resource.kind) == ("coordination.k8s.io", "Lease"):
        return not any(manager.startswith(_PEOPLES_TOOLS) for manager in managers)
    return one.name in _FIXTURES.get(one.resource.kind, ()) or (bool(managers) and managers <= _CONTROLLERS)


def other_users(cluster: Cluster, bundle: Bundle, entries: Sequence[Entry]) -> dict[Entry, str]:
    """The Namespaces and CRDs among `entries` that would take another bundle's objects with them."""
    users: dict[Entry, set[str]] = collections.defaultdict(set)
    namespaces = {str(entry.target.name): entry for entry in entries if entry.nature == NAMESPACE}
    for record in _records(cluster, list(namespaces)):
        for name in applyset.recorded_scope(record).namespaces & namespaces.keys():
            users[namespaces[name]].add(applyset.bundle_of_record(record))

    def owners(crd: Entry) -> set[str]:
        served = catalog.from_crd(crd.live or {}).resources
        found = _list(cluster, Selection(served[0], None, (applyset.PART_OF,), metadata_only=True)) if served else None
        return set(filter(None, map(applyset.owner_of, found or [])))

    crds = [entry for entry in entries if entry.kind == CRD]
    users.update(zip(crds, cluster.each(owners, crds)))
    others = {entry: sorted(names - {str(bundle)}) for entry, names in users.items()}
    return {entry: f"the bundle {some(names)} uses it" for entry, names in others.items() if names}


def _records(cluster: Cluster, namespaces: list[str]) -> list[Json]:
    """The records of all bundles, or where that is not allowed, those in `namespaces`."""

    def within(namespace: str | None) -> list[Json] | None:
        return list_if_allowed(cluster, Selection(CONFIG_MAPS, namespace, (applyset.ID,)))

    everywhere = within(None) if namespaces else []
    if everywhere is not None:
        return everywhere
    return [record for found in cluster.each(within, namespaces) for record in found or []]
