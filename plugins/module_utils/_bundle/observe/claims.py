"""Find the claims that deleting an object would touch: those that it owns, and the one that is bound to a volume."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.data import Json, dig, group_of
from ..._base.errors import Failure
from ..._client.errors import ApiError, Unreachable
from ..._objects import kinds
from ..._objects.manifests import is_going
from ..._operations import read
from ..._operations.cluster import Cluster, Target
from ..._operations.read import Selection
from ..snapshot import CLAIMS, Dependent, Member


def owners_of(body: Json | None) -> list[Json]:
    return dig(body, "metadata", "ownerReferences") or []


def with_bound_claim(cluster: Cluster, member: Member) -> Member:
    bound = dig(member.live, "spec", "claimRef") if member.kind == kinds.VOLUME else None
    namespace, name = dig(bound, "namespace"), dig(bound, "name")
    if not (namespace and name):
        return member
    try:
        claim = read.get(cluster, CLAIMS, namespace, name)
        is_bound = claim and not is_going(claim) and dig(bound, "uid") in (None, claim["metadata"]["uid"])
    except ApiError as error:
        if error.status != 403:
            raise
        is_bound = dig(member.live, "status", "phase") == "Bound"
    return replace(member, bound_claim=(namespace, name) if is_bound else None)


def fetch_owner(cluster: Cluster, reference: Json, namespace: str | None) -> Target | None:
    try:
        resource = cluster.resolve(reference["kind"], reference["apiVersion"])
        found = read.get(cluster, resource, namespace, reference["name"], metadata_only=True)
    except Unreachable:
        raise
    except Failure:  # Anybody's claims are looked at, and their owners may be hidden or of a kind that is down.
        return None
    return Target.of(resource, found) if found and found["metadata"].get("uid") == reference["uid"] else None


def with_dependents(cluster: Cluster, doomed: Sequence[Member]) -> list[Member]:
    """Each of `doomed` with the claims that it owns, itself or through other objects."""
    lost = {one.target.name for one in doomed if one.nature == kinds.NAMESPACE}
    namespaces = {one.target.namespace for one in doomed if one.nature != kinds.NAMESPACE} - lost

    def claims_in(namespace: str | None) -> list[Json] | None:
        return read.list_if_allowed(cluster, Selection(CLAIMS, namespace, metadata_only=True))

    # A cluster-wide object can own claims in any namespace.
    found, hidden = claims_in(None) if None in namespaces else None, set()
    if found is None:
        named = sorted(filter(None, namespaces))
        lists = dict(zip(named, cluster.each(claims_in, named)))
        found = [claim for items in lists.values() for claim in items or []]
        hidden = {namespace for namespace, items in lists.items() if items is None}
    lineage, dependents = _Lineage(cluster, doomed), {member: list[Dependent]() for member in doomed}
    for claim in (Target.of(CLAIMS, one) for one in found if not is_going(one)):
        # A claim that a Pod owns is an ephemeral volume, which is meant to end with it.
        for reference in (one for one in owners_of(claim.body) if one["kind"] != "Pod" and claim.namespace not in lost):
            if ancestor := lineage.doomed_ancestor(reference, claim.namespace):
                dependents[ancestor].append(Dependent(claim, reference))
    return [
        replace(member, dependents=tuple(claims), are_claims_hidden=member.target.namespace in hidden)
        for member, claims in dependents.items()
    ]


class _Lineage:
    def __init__(self, cluster: Cluster, doomed: Sequence[Member]) -> None:
        self._cluster = cluster
        self._by_uid: dict[object, Member | None] = {one.uid: one for one in doomed}
        self._by_kind = {kinds.defined_by(one.live): one for one in doomed if one.kind == kinds.CRD}

    def doomed_ancestor(self, reference: Json, namespace: str | None) -> Member | None:
        """The member whose delete takes the owner along."""
        uid = reference["uid"]
        if uid not in self._by_uid:
            # Set before the owners are followed, since they may form a circle.
            self._by_uid[uid] = self._by_kind.get((group_of(reference), reference["kind"]))
            if not self._by_uid[uid] and (owner := fetch_owner(self._cluster, reference, namespace)):
                ancestors = (self.doomed_ancestor(one, namespace) for one in owners_of(owner.body))
                self._by_uid[uid] = next(filter(None, ancestors), None)
        return self._by_uid[uid]
