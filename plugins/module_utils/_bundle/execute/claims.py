"""Orphan the claims that the garbage collector would delete along with their owners.

Taking the owner off a claim is not enough, since the owner's controller puts it back. And a delete that orphans all
dependents leaves the Pods running. So a claim is made an owner of itself until its other owners are gone: the collector
spares an object that has one living owner. A run that is killed in between leaves the claim safe.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from ..._base.data import Json
from ..._client.client import MERGE_PATCH
from ..._client.errors import ApiError
from ..._objects import readiness
from ..._operations import read, wait
from ..._operations.cluster import Cluster, Target
from ..._operations.strategies import Planned, Request
from ..._operations.write import write
from ..observe.claims import fetch_owner, owners_of
from ..plan import Step
from ..snapshot import CLAIMS, Dependent, Place

_SECONDS_FOR_THE_COLLECTOR = 5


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
                self._cluster.warn(step.orphan_warning)

    def delete_options(self, step: Step) -> Json:
        return {"propagationPolicy": "Orphan"} if step.orphans or step.place in self._barred else {}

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
