"""Orphan the claims that the garbage collector would delete along with their owners.

Taking the owner off a claim is not enough, since the owner's controller puts it back. And a delete that orphans all
dependents leaves the Pods running. So a claim is made an owner of itself until its other owners are gone: the collector
spares an object that has one living owner. A run that is killed in between leaves the claim safe.

Without the rights for that, a StatefulSet is scaled to 0, so that its claims are all that is left to orphan.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from ..._base.data import Json, dig
from ..._base.errors import Failure
from ..._client.client import MERGE_PATCH
from ..._client.errors import ApiError
from ..._objects import readiness
from ..._operations import read, wait
from ..._operations.changes import Change
from ..._operations.cluster import Cluster, Target
from ..._operations.delete import delete
from ..._operations.ownership import ROLLBACK_MANAGER
from ..._operations.strategies import Planned, Request
from ..._operations.write import write
from ..observe.claims import fetch_owner, owners_of
from ..plan import Step
from ..snapshot import CLAIMS, Dependent, Place

_SECONDS_FOR_THE_COLLECTOR = 5
# whenDeleted stays: claims without a Pod would keep their owner, and a later run would not know to orphan them.
_EMPTIED = {"replicas": 0, "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Retain"}}


class ClaimRescue:
    def __init__(self, cluster: Cluster, patience: wait.Patience) -> None:
        self._cluster = cluster
        self._patience = patience
        # The StatefulSets whose claims the user may not patch.
        self._barred: set[Place] = set()

    def hold(self, steps: Sequence[Step]) -> None:
        for step in steps:
            try:
                for dependent in step.rescues:
                    self._edit(dependent.claim, _with_itself)
            except ApiError as error:
                if error.status != 403 or not step.may_orphan:
                    raise error.within("Cannot keep a claim from being deleted with its owner") from None
                self._barred.add(step.place)

    def delete(self, step: Step) -> Change:
        """Of an object whose claims `hold` has seen to."""
        cluster, target, live = self._cluster, step.member.target.bare, step.member.live
        if not (step.may_orphan and (step.member.are_claims_hidden or step.place in self._barred)):
            return delete(cluster, step.member.target, live, dry_run=False)

        uid = step.member.uid

        def emptying(now: Json) -> Request | None:
            # If the run is killed and the manifest comes back, the bundle takes this manager's fields over.
            request = Request("PATCH", {"spec": _EMPTIED}, (MERGE_PATCH,), {"fieldManager": ROLLBACK_MANAGER})
            return request if now["metadata"]["uid"] == uid else None

        def has_no_pods(body: Json | None) -> readiness.Verdict:
            if dig(body, "metadata", "uid") != uid:
                return readiness.READY
            is_seen = dig(body, "status", "observedGeneration") == dig(body, "metadata", "generation")
            count = dig(body, "status", "replicas")
            return readiness.READY if is_seen and not count else readiness.pending(f"it still has {count or 'some'}")

        write(cluster, target, live, Planned(emptying, "scale"), dry_run=False, may_create=False)
        try:
            wait.reach(cluster, [wait.Goal(target, "stop its Pods", has_no_pods)], self._patience)
            return delete(cluster, step.member.target, live, {"propagationPolicy": "Orphan"}, dry_run=False)
        except Failure as error:
            raise error.after_a_write() from None

    def set_free(self, steps: Sequence[Step]) -> None:
        cluster = self._cluster
        dependents: list[Dependent] = [one for step in steps if step.place not in self._barred for one in step.rescues]
        references = {one.owner["uid"]: (one.owner, one.claim.namespace) for one in dependents}
        claims = list({one.claim.key: one.claim for one in dependents}.values())
        owners = filter(None, (fetch_owner(cluster, *place) for place in references.values()))
        wait.reach(cluster, [wait.until_gone(owner, owner.body) for owner in owners], self._patience)

        def is_noticed(body: Json | None) -> readiness.Verdict:
            lingers = any(one["uid"] in references for one in owners_of(body))
            return readiness.pending("the garbage collector has not processed it yet") if lingers else readiness.READY

        # Once the collector has dropped an owner, the controllers that share its cache know that it is gone too.
        noticed = [wait.Goal(claim, "lose its owner", is_noticed) for claim in claims]
        wait.wait_for(cluster, noticed, wait.Patience(_SECONDS_FOR_THE_COLLECTOR, 0.2))

        def remaining(live: Json) -> list[Json]:
            return [one for one in owners_of(live) if one["uid"] not in {*references, live["metadata"]["uid"]}]

        cluster.each(lambda claim: self._edit(claim, remaining), claims)

    def _edit(self, claim: Target, edit: Callable[[Json], list[Json]]) -> None:
        def request(live: Json) -> Request | None:
            patch = {"metadata": {"ownerReferences": edit(live) or None}}
            return None if edit(live) == owners_of(live) else Request("PATCH", patch, (MERGE_PATCH,))

        live = read.get_live(self._cluster, claim)
        if live and live["metadata"]["uid"] == claim.body["metadata"]["uid"]:
            write(self._cluster, claim.bare, live, Planned(request), dry_run=False, may_create=False)


def _with_itself(claim: Json) -> list[Json]:
    itself = {"apiVersion": "v1", "kind": CLAIMS.kind, **{key: claim["metadata"][key] for key in ("name", "uid")}}
    return owners_of(claim) + [itself] * (itself not in owners_of(claim))
