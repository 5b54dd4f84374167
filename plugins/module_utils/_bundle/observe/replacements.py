"""Ask whether an object could be created again once the old one is gone."""

from __future__ import annotations

from dataclasses import replace

from ..._base.data import Json, dig, without
from ..._base.errors import Failure
from ..._client import refusals
from ..._client.errors import ApiError
from ..._objects import kinds
from ..._objects.readiness import State
from ..._operations import read, workload_pods
from ..._operations.cluster import Cluster, Target
from ..._operations.read import Selection
from ..._operations.server_side import STRICT
from ..._operations.strategies import CreateOnly
from ..._operations.write import write
from ..decide import jobs
from ..snapshot import Member
from . import quotas


def try_as_new(cluster: Cluster, target: Target) -> None:
    """A dry run of the object's creation. The server validates it before it finds the name taken."""
    write(cluster, target, None, CreateOnly(query=STRICT), dry_run=True)


def check_new_object(cluster: Cluster, member: Member) -> None:
    """Raise the server's refusal of the new object, unless the old one's existence explains it."""
    old, new = member.live or {}, member.target
    if member.kind == ("", "Service"):
        new = replace(new, body=_without_addresses_of(old, new.body))
        _check_addresses(cluster, new)
    try:
        try_as_new(cluster, new)
    except ApiError as error:
        is_about_a_quota = error.status == 403 and refusals.is_held_by_another(error)
        if not (is_about_a_quota and quotas.only_the_old_one_is_in_the_way(cluster, new, old)):
            raise


def is_idle(cluster: Cluster, member: Member) -> bool:
    """Whether it is an unfinished Job of which no container is seen to run, as when its image cannot be pulled."""
    live = member.live or {}
    if not jobs.runs_to_an_end(member.target) or jobs.outcome(live).state is not State.PENDING:
        return False
    selection = Selection(read.PODS, member.target.namespace, (workload_pods.selector_of(live),))
    pods = [live] if member.kind == kinds.POD else read.list_if_allowed(cluster, selection)
    return pods is not None and not any(
        "running" in (status.get("state") or {})
        for pod in pods
        for field in ("initContainerStatuses", "containerStatuses")
        for status in dig(pod, "status", field) or []
    )


def _addresses(service: Json) -> set[object]:
    spec = service.get("spec") or {}
    return {spec.get("clusterIP"), *(spec.get("clusterIPs") or [])} - {None, "", "None"}


def _check_addresses(cluster: Cluster, new: Target) -> None:
    """The dry run of a newer server does not notice that a cluster IP is taken."""
    wanted = _addresses(new.body)
    services = read.list_if_allowed(cluster, Selection(new.resource)) if wanted else []
    if services is None:
        services = read.list_if_allowed(cluster, Selection(new.resource, new.namespace))
    for other in services or []:
        if taken := sorted(map(str, wanted & _addresses(other))):
            holder = Target.of(new.resource, other).label
            raise Failure(f"it cannot have the cluster IP {taken[0]}, which is already allocated to {holder}")


def _without_addresses_of(old: Json, new: Json) -> Json:
    """The new Service without the addresses and node ports that the old one will free."""
    had, spec = old.get("spec") or {}, dict(new.get("spec") or {})
    ports = {had.get("healthCheckNodePort"), *(port.get("nodePort") for port in had.get("ports") or [])}
    if _addresses(old) & _addresses(new):
        spec = without(spec, "clusterIP", "clusterIPs")
    if spec.get("healthCheckNodePort") in ports:
        spec = without(spec, "healthCheckNodePort")
    if spec.get("ports"):
        spec["ports"] = [without(one, "nodePort") if one.get("nodePort") in ports else one for one in spec["ports"]]
    return {**new, "spec": spec}
