"""The Lease by which schedulers elect their leader."""

from __future__ import annotations

from collections.abc import Callable

from ..._base.data import Json, dig
from ..._objects import readiness
from ..._operations import read, wait
from ..._operations.cluster import Cluster, Target
from ..._operations.strategies import Patch
from ..._operations.write import write
from ..findings import SchedulerError
from . import objects

_NOBODY = "kindred-hand-over"
_MANAGED_LEASE = "kindred.cluster/lock"


def target(cluster: Cluster, namespace: str, name: str, **fields: Json) -> Target:
    return objects.named(cluster, "coordination.k8s.io/v1", "Lease", namespace, name, **fields)


def holder_of(lease: Json | None) -> str:
    return str(dig(lease, "spec", "holderIdentity") or "")


def await_holder(cluster: Cluster, lease: Target, who: str, accepts: Callable[[str], bool], seconds: float) -> str:
    def test(body: Json | None) -> readiness.Verdict:
        holder = holder_of(body)
        return readiness.READY if holder and accepts(holder) else readiness.pending(f"{holder or 'nobody'} holds it")

    goal = wait.Goal(lease, f"be held by {who}", test)
    objects.reach(cluster, [goal], seconds)
    return holder_of(goal.latest)


def force_election(cluster: Cluster, namespace: str, name: str, seconds: float) -> tuple[str, str]:
    """The holders before and after.

    The Lease goes to a name that never renews it. So the leader exits at its renewDeadline, and only then does the
    Lease run out, as after a crash. An emptied Lease would be taken at once, while the old leader still schedules.
    """
    lease = target(cluster, namespace, name, spec={"holderIdentity": _NOBODY})
    live = read.get_live(cluster, lease)
    if live is None or _MANAGED_LEASE in (dig(live, "metadata", "annotations") or {}):
        raise SchedulerError(f"There is no scheduler's {lease.label}. Correct its name, or the cluster's connection.")
    before = holder_of(live)
    if before:  # Else an election is under way.
        write(cluster, lease, live, Patch(), dry_run=cluster.check_mode, may_create=False)
    if cluster.check_mode:
        return before, ""
    return before, await_holder(cluster, lease, "a scheduler", lambda holder: holder != _NOBODY, seconds)
