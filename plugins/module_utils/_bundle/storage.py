"""Keep claims from going with their owners, and volumes from going under their claims."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Callable

from .._base.data import Json, dig, group_of
from .._base.errors import Failure
from .._base.wording import some
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError, Unreachable
from .._discovery.catalog import CORE, Resource
from .._objects import readiness
from .._operations import read, wait
from .._operations.cluster import Cluster, Target
from .._operations.read import Selection
from .._operations.strategies import Request, Strategy
from .._operations.write import write
from . import markers
from .bundle_members import CLAIM, CRD, NAMESPACE, VOLUME, defined_by
from .entries import Entry, Place, Settings, is_going
from .markers import Occasion
from .survey import list_if_allowed

_CLAIMS = Resource(CORE, "persistentvolumeclaims", CLAIM[1], namespaced=True)
_SECONDS_FOR_THE_COLLECTOR = 5


def held_volumes(cluster: Cluster, leaving: Sequence[Entry]) -> dict[Entry, str]:
    """The volumes among `leaving` whose claims stay, each with its claim as namespace/name."""
    places = {(*one.nature, one.target.namespace, one.target.name) for one in leaving}
    volumes = [entry for entry in leaving if entry.kind == VOLUME and not entry.done]
    claims = cluster.each(lambda volume: _staying_claim(cluster, volume, places), volumes)
    return {volume: claim for volume, claim in zip(volumes, claims) if claim}


def _staying_claim(cluster: Cluster, volume: Entry, leaving: set[Place]) -> str | None:
    bound = dig(volume.live, "spec", "claimRef") or {}
    namespace, name = bound.get("namespace"), bound.get("name")
    if not (namespace and name) or leaving & {(*CLAIM, namespace, name), (*NAMESPACE, None, namespace)}:
        return None
    try:
        claim = read.get(cluster, _CLAIMS, namespace, name)
        is_bound = claim and not is_going(claim) and bound.get("uid") in (None, claim["metadata"]["uid"])
    except ApiError as error:
        if error.status != 403:
            raise
        is_bound = dig(volume.live, "status", "phase") == "Bound"
    return f"{namespace}/{name}" if is_bound else None


def _owners(body: Json | None) -> list[Json]:
    return dig(body, "metadata", "ownerReferences") or []


class _EditOwners(Strategy):
    def __init__(self, edit: Callable[[Json], list[Json]]) -> None:
        self._edit = edit

    def update(self, body: Json, live: Json) -> Request | None:
        owners = self._edit(live)
        patch = {"metadata": {"ownerReferences": owners or None}}
        return None if owners == _owners(live) else Request("PATCH", patch, (MERGE_PATCH,))


class ClaimRescue:
    """Orphans the claims that the garbage collector would delete along with `doomed`.

    Taking the owner off a claim is not enough, since the owner's controller puts it back. And a delete that orphans all
    dependents leaves the Pods running. So a claim is made an owner of itself until its other owners are gone: the
    collector spares an object that has one living owner. A run that is killed in between leaves the claim safe.
    """

    def __init__(self, cluster: Cluster, settings: Settings, doomed: Sequence[Entry], occasion: Occasion) -> None:
        self._cluster = cluster
        self._settings = settings
        self._doomed = doomed
        self._occasion = occasion
        self._uids = {entry.uid for entry in doomed}
        self._kinds = {defined_by(entry.live) for entry in doomed if entry.kind == CRD}
        self._namespaces = {entry.target.name for entry in doomed if entry.nature == NAMESPACE}
        self._fates: dict[str, bool] = {}
        # The namespaces whose claims the user may not list or patch.
        self._barred: set[str | None] = set()

    @contextlib.contextmanager
    def around_the_deletes(self) -> Iterator[None]:
        claims = [claim for claim in self._endangered() if self._anchor(claim)]
        if claims:
            self._cluster.warn(
                f"Kept and not deleted with their owner: {some([claim.label for claim in claims])}. "
                f"To let claims go with their owner, list {CLAIM[1]} in allow_destroy."
            )
        yield
        if claims and not self._cluster.check_mode:
            self._set_free(claims)

    def delete_options(self, entry: Entry) -> Json:
        """Without rights on its claims, a StatefulSet that would delete them must leave all its dependents."""
        policy = dig(entry.live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
        if policy != "Delete" or entry.target.namespace not in self._barred or not self._are_all_kept():
            return {}
        self._cluster.warn(
            f"The Pods of {entry.target.label} are left running: that is the only way to keep its claims without the "
            "rights to list and patch them."
        )
        return {"propagationPolicy": "Orphan"}

    def _are_all_kept(self) -> bool:
        return self._settings.protects(CLAIM) or self._settings.spares(_CLAIMS)

    def _endangered(self) -> list[Target]:
        owners = [entry for entry in self._doomed if entry.nature != NAMESPACE]
        namespaces = {entry.target.namespace for entry in owners} - self._namespaces
        # A cluster-wide object can own claims in any namespace.
        found = self._claims_in(None) if None in namespaces else None
        if found is None:
            lists = self._cluster.each(self._claims_in, sorted(filter(None, namespaces)))
            found = list(itertools.chain.from_iterable(filter(None, lists)))
        return [
            Target.of(_CLAIMS, claim)
            for claim in found
            if not is_going(claim)
            and claim["metadata"]["uid"] not in self._uids
            and claim["metadata"]["namespace"] not in self._namespaces
            and (self._are_all_kept() or markers.keep_marker(claim, self._occasion))
            and self._doomed_owners(claim)
        ]

    def _claims_in(self, namespace: str | None) -> list[Json] | None:
        found = list_if_allowed(self._cluster, Selection(_CLAIMS, namespace, metadata_only=True))
        if found is None:
            self._barred.add(namespace)
        return found

    def _doomed_owners(self, claim: Json) -> list[Json]:
        # A claim that a Pod owns is an ephemeral volume, which is meant to end with it.
        owners = [one for one in _owners(claim) if one["kind"] != "Pod"]
        return [one for one in owners if self._goes(one, claim["metadata"]["namespace"])]

    def _goes(self, reference: Json, namespace: str) -> bool:
        """Whether the owner is deleted, itself or through an owner of its own."""
        uid = reference["uid"]
        if uid in self._uids or (group_of(reference), reference["kind"]) in self._kinds:
            return True
        if uid not in self._fates:
            self._fates[uid] = False  # Owners may form a circle.
            owner = self._fetch(reference, namespace)
            self._fates[uid] = any(self._goes(one, namespace) for one in _owners(owner.body if owner else None))
        return self._fates[uid]

    def _fetch(self, reference: Json, namespace: str) -> Target | None:
        try:
            resource = self._cluster.resolve(reference["kind"], reference["apiVersion"])
            found = read.get(self._cluster, resource, namespace, reference["name"], metadata_only=True)
        except Unreachable:
            raise
        except Failure:  # Anybody's claims are looked at, and their owners may be hidden or of a kind that is down.
            return None
        return Target.of(resource, found) if found and found["metadata"].get("uid") == reference["uid"] else None

    def _anchor(self, claim: Target) -> bool:
        itself = {"apiVersion": "v1", "kind": CLAIM[1], "name": claim.name, "uid": claim.body["metadata"]["uid"]}
        try:
            self._edit(claim, lambda live: _owners(live) + [itself] * (itself not in _owners(live)))
        except ApiError as error:
            is_a_stateful_sets = any(
                one["uid"] in self._uids and one["kind"] == "StatefulSet" for one in _owners(claim.body)
            )
            if error.status != 403 or not is_a_stateful_sets or not self._are_all_kept():
                raise error.within("Cannot keep a claim from being deleted with its owner") from None
            self._barred.add(claim.namespace)
            return False
        return True

    def _set_free(self, claims: Sequence[Target]) -> None:
        references = {
            one["uid"]: (one, str(claim.namespace)) for claim in claims for one in self._doomed_owners(claim.body)
        }
        owners = filter(None, (self._fetch(*place) for place in references.values()))
        gone = [wait.until_gone(owner, owner.body) for owner in owners]
        wait.wait_for(self._cluster, gone, self._settings.patience)
        if wait.missed(gone):
            raise Failure(wait.report_missed(self._cluster, gone))

        def is_noticed(body: Json | None) -> readiness.Verdict:
            lingers = any(one["uid"] in references for one in _owners(body))
            return readiness.pending("the garbage collector has not processed it yet") if lingers else readiness.READY

        # Once the collector has dropped an owner, the controllers that share its cache know that it is gone too.
        noticed = [wait.Goal(claim, "lose its owner", is_noticed) for claim in claims]
        wait.wait_for(self._cluster, noticed, wait.Patience(_SECONDS_FOR_THE_COLLECTOR, 0.2))

        def remaining(live: Json) -> list[Json]:
            return [one for one in _owners(live) if one["uid"] not in {*references, live["metadata"]["uid"]}]

        self._cluster.each(lambda claim: self._edit(claim, remaining), claims)

    def _edit(self, claim: Target, edit: Callable[[Json], list[Json]]) -> None:
        bare = Target.of(_CLAIMS, {"metadata": {"name": claim.name, "namespace": claim.namespace}})
        live = read.get_live(self._cluster, bare)
        if live and live["metadata"]["uid"] == claim.body["metadata"]["uid"]:
            write(self._cluster, bare, live, _EditOwners(edit), dry_run=self._cluster.check_mode, may_create=False)
