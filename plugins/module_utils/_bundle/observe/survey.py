"""Find what the cluster holds of a bundle."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..._base.data import PART_OF, Json
from ..._base.errors import Failure
from ..._client import retries
from ..._client.errors import ApiError
from ..._discovery.catalog import CORE, GroupVersion, Resource, from_crd
from ..._objects.kinds import CRD, GroupKind, defined_by, spelt
from ..._objects.manifests import is_going
from ..._objects.readiness import condition
from ..._operations import read
from ..._operations.cluster import Cluster, Target
from ..._operations.prefetch import prefetch
from ..._operations.read import Selection, list_if_allowed
from ..applyset import Bundle, Scope
from ..snapshot import Member, Place

NAMESPACES = Resource(CORE, "namespaces", "Namespace", namespaced=False)
_CRDS = Resource(GroupVersion(CRD[0], "v1"), "customresourcedefinitions", CRD[1], namespaced=False)
# Beyond this many namespaces, one list across the cluster is tried first.
_FEW_NAMESPACES = 2
# With several API servers, a new CRD is established only after 5 s, and discovery trails that.
_SECONDS_FOR_A_CRD_TO_BE_SERVED = 15.0


@dataclass(frozen=True)
class Survey:
    # The objects that the bundle owns.
    members: dict[Place, Member]
    # Those that only have its label, and are not wanted.
    lookalikes: list[Member]
    # Each kind as the cluster serves it now.
    served: dict[GroupKind, Resource]
    # The recorded kinds whose objects cannot be looked at.
    unavailable: frozenset[GroupKind]
    # Those of them that a CRD is about to serve.
    arriving: frozenset[GroupKind]
    # The Namespace of the record: None if there is none, and empty if the user may not read it.
    home: Json | None
    # The kinds that the user may not list.
    refusals: dict[GroupKind, Failure]

    def without(self, wanted: Sequence[Member]) -> list[Member]:
        """The members that are not `wanted`. Two groups may serve one object, as they do an Event, so UIDs decide."""
        listed = {self.members[member.place].uid for member in wanted if member.place in self.members}
        return list({member.uid: member for member in self.members.values() if member.uid not in listed}.values())


def survey(cluster: Cluster, bundle: Bundle, recorded: Scope, wanted: Sequence[Member] = ()) -> Survey:
    found = _look(cluster, bundle, recorded, wanted)
    deadline, tries = time.monotonic() + _SECONDS_FOR_A_CRD_TO_BE_SERVED, itertools.count(1)
    while found.arriving and time.monotonic() < deadline:
        time.sleep(retries.back_off(min(next(tries), 5)))
        cluster.forget_kinds()
        found = _look(cluster, bundle, recorded, wanted)
    return found


def _look(cluster: Cluster, bundle: Bundle, recorded: Scope, wanted: Sequence[Member]) -> Survey:
    scope = recorded | bundle.scope_of(member.place for member in wanted)
    preferred = {member.kind: member.target.resource.served_at for member in wanted}
    candidates = {kind: _served(cluster, kind, preferred.get(kind)) for kind in sorted(scope.kinds)}
    served = {kind: resource for kind, resource in candidates.items() if resource}
    found, errors = _list_labelled(cluster, bundle, list(served.values()), sorted(scope.namespaces))
    if withdrawn := {kind for kind, error in errors.items() if error.details.get("status") == 404}:
        cluster.forget_kinds()
        served = {kind: resource for kind, resource in served.items() if kind not in withdrawn}
    try:
        home = read.get(cluster, NAMESPACES, None, bundle.namespace)
    except ApiError as error:
        if error.status != 403:
            raise
        home = {}
    labelled, places = (
        [Member(Target.of(resource, body), live=body) for resource, body in found],
        {one.place for one in wanted},
    )
    lookalikes = [
        one for one in labelled if not (bundle.owns(one.live or {}) or one.place in places or is_going(one.live))
    ]
    # It is written before the record that lives in it, so the record may not know of it.
    labelled += [Member(Target.of(NAMESPACES, home), live=home)] if home else []
    owned = [one for one in labelled if bundle.owns(one.live or {})]
    unavailable, arriving = _unavailable(cluster, recorded.kinds - served.keys())
    refusals = {kind: errors[kind] for kind in sorted(errors.keys() - withdrawn)}
    return Survey({one.place: one for one in owned}, lookalikes, served, unavailable, arriving, home, refusals)


def _served(cluster: Cluster, kind: GroupKind, preferred: GroupVersion | None) -> Resource | None:
    def among(resources: Iterable[Resource]) -> list[Resource]:
        return [one for one in resources if (one.group, one.kind) == kind and one.supports("list")]

    if preferred and (matches := among(cluster.discovery.version(preferred).resources)):
        return matches[0]
    catalog = cluster.discovery.everything()
    return min(among(catalog.resources), key=lambda one: catalog.rank(one.served_at), default=None)


def _unavailable(cluster: Cluster, unserved: frozenset[GroupKind]) -> tuple[frozenset[GroupKind], frozenset[GroupKind]]:
    """Of the kinds that could not be listed: those that may have objects, and those that are about to be served."""
    if not unserved:
        return unserved, unserved
    catalog = cluster.discovery.everything()
    doubtful = {served_at.group for served_at in catalog.unavailable}
    # A CRD's group always has a dot.
    custom = {group for group, _kind in unserved if "." in group} - doubtful
    others = {f"{one.plural}.{one.group}" for one in catalog.resources if (one.group, one.kind) not in unserved}
    crds = _crds_of(cluster, custom, but=others) if custom else []
    if crds is None:
        doubtful |= custom
    # A CRD that serves no version keeps its objects.
    holding = {defined_by(crd): crd for crd in crds or [] if not is_going(crd) and not _was_never_served(crd)}
    unavailable = frozenset(kind for kind in unserved if kind[0] in doubtful or kind in holding)
    return unavailable, frozenset(kind for kind in unavailable if from_crd(holding.get(kind, {})).resources)


def _crds_of(cluster: Cluster, groups: set[str], but: set[str]) -> list[Json] | None:
    """None if the user may not list CRDs. Their schemas are large, so the names are listed first."""
    listed = list_if_allowed(cluster, Selection(_CRDS, metadata_only=True))
    if listed is None:
        return None
    names = {crd["metadata"]["name"] for crd in listed} - but
    selections = [Selection.named(_CRDS, None, name) for name in sorted(names) if name.partition(".")[2] in groups]
    return [crd for found in cluster.each(lambda one: read.list_objects(cluster, one), selections) for crd in found]


def _was_never_served(crd: Json) -> bool:
    """Its names clash with another CRD's. One that was established before the clash stays so."""
    accepted, established = (condition(crd, name).get("status") for name in ("NamesAccepted", "Established"))
    return accepted == "False" and established != "True"


def _list_labelled(
    cluster: Cluster, bundle: Bundle, resources: list[Resource], namespaces: list[str]
) -> tuple[list[tuple[Resource, Json]], dict[GroupKind, Failure]]:
    """The objects that have the bundle's label, and the kinds that are not served any more or may not be listed."""
    errors: dict[GroupKind, Failure] = {}
    labels = (f"{PART_OF}={bundle.id}",)
    widely = [Selection(one, None, labels) for one in resources if one.namespaced and len(namespaces) > _FEW_NAMESPACES]
    tried = zip(widely, cluster.each(lambda selection: list_if_allowed(cluster, selection), widely))
    listed = {selection.resource: items for selection, items in tried if items is not None}

    def fetch(selection: Selection) -> list[Json]:
        try:
            return read.list_objects(cluster, selection)
        except ApiError as error:
            kind = selection.resource.group, selection.resource.kind
            errors[kind] = error.within(f"Cannot list the bundle's objects of kind {spelt(kind)}")
            if error.status not in (403, 404):
                raise errors[kind] from None
            return []

    narrowly = [
        Selection(resource, namespace, labels)
        for resource in resources
        if resource not in listed
        for namespace in (namespaces if resource.namespaced else [""])
    ]
    parts = [*listed.items(), *zip((one.resource for one in narrowly), cluster.each(fetch, narrowly))]
    return [(resource, body) for resource, items in parts for body in items], errors


def with_live_objects(cluster: Cluster, found: Survey, wanted: Sequence[Member]) -> list[Member]:
    """The survey has most of them already."""

    def awaits_crd(resource: Resource) -> bool:
        served = cluster.discovery.version(resource.served_at).resources
        return not any((one.plural, one.namespaced) == (resource.plural, resource.namespaced) for one in served)

    unserved = set(filter(awaits_crd, {member.target.resource for member in wanted}))
    lives: dict[Member, Json | None] = {}
    unread: dict[Member, Target] = {}
    for member in wanted:
        target, served, own = member.target, found.served.get(member.kind), found.members.get(member.place)
        if own and (target.resource in unserved or own.target.resource.served_at == target.resource.served_at):
            lives[member] = own.live
        elif target.resource not in unserved:
            unread[member] = target
        elif served and served.namespaced == target.resource.namespaced:
            unread[member] = Target.of(served, target.body)
    known = prefetch(cluster, list(unread.values()))
    bodies = cluster.each(
        lambda one: known[one.path] if one.path in known else read.get_live(cluster, one), unread.values()
    )
    lives.update(zip(unread, bodies))
    return [replace(one, live=lives.get(one), awaits_crd=one.target.resource in unserved) for one in wanted]
