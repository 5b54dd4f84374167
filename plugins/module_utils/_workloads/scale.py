"""Set the number of an object's replicas through its scale subresource, or a Job's parallelism."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._base.data import Json, dig, without
from .._base.errors import Failure
from .._client import refusals
from .._client.errors import ApiError
from .._objects import readiness
from .._objects.readiness import Verdict
from .._operations.changes import Change
from .._operations.cluster import Cluster, Target
from .._operations.edit import Edit, edit, fetch
from .._operations.wait import Goal

_GROUPS_THAT_COUNT_READY_PODS = ("", "apps", "extensions", "apps.openshift.io")


class Needless(Failure):
    """A precondition does not hold, but the number is the wanted one already, as on a second run."""


@dataclass(frozen=True)
class Size:
    replicas: int
    current_replicas: int | None = None
    resource_version: str | None = None


def is_job(target: Target) -> bool:
    return target.resource.kind == "Job" and target.resource.group in ("batch", "extensions")


def scale(cluster: Cluster, target: Target, size: Size) -> Change:
    """The change is that of the Scale, or of the Job."""
    field = "parallelism" if is_job(target) else "replicas"

    def plan(live: Json) -> Edit | None:
        subject = f"for object kind={target.resource.kind} name={target.name} namespace={target.namespace}."
        version, current = live["metadata"].get("resourceVersion"), dig(live, "spec", field)
        unmet = Needless if current == size.replicas else Failure
        if size.resource_version and size.resource_version != version:
            raise unmet(
                f"expected resource version {size.resource_version} does not match with actual {version} {subject}"
            )
        if size.current_replicas not in (None, current):
            raise unmet(f"current replicas {size.current_replicas} does not match with actual {current} {subject}")
        conditional = bool(size.resource_version) or size.current_replicas is not None
        return Edit.between(live, {**live, "spec": {**live["spec"], field: size.replicas}}, conditional)

    if is_job(target):
        return edit(cluster, target, plan)
    if "scale" not in target.resource.subresources:
        raise Failure(
            f"Cannot perform scale on resource of kind {target.resource.kind}: it has no scale subresource. "
            "Set its own field with k8s."
        )
    change = edit(cluster, target, plan, "scale", lambda: _read_scale(cluster, target))
    # The rest of the Scale is status, which the server's answer to a patch need not keep.
    before, after = change.before or {}, change.after or {}
    return replace(change, after={**before, "spec": {"replicas": dig(after, "spec", "replicas") or 0}})


def _read_scale(cluster: Cluster, target: Target) -> Json:
    path = target.resource.path(target.namespace, target.name, "scale")
    try:
        found = cluster.client.request("GET", path, give_up=lambda error, tries: refusals.lacks_replicas(error)).body
    except ApiError as error:
        # A custom object that has no replicas yet can be given some, though its Scale cannot be read.
        if refusals.lacks_replicas(error):
            return {"metadata": without(fetch(cluster, target)["metadata"], "managedFields"), "spec": {}}
        # A Role may grant only the patch of a Scale, as operators' Roles do.
        if error.status == 403 and dig(live := fetch(cluster, target), "spec", "replicas") is not None:
            counts = {part: {"replicas": dig(live, part, "replicas") or 0} for part in ("spec", "status")}
            metadata = {key: live["metadata"].get(key) for key in ("name", "namespace", "uid", "resourceVersion")}
            return {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, **counts}
        raise error.within(f"Failed to retrieve requested object {target.label}") from None
    if "metadata" not in found:
        raise Failure(f"{cluster.client.server} did not answer with a Scale. Check the address.")
    return {**found, "spec": {"replicas": dig(found, "spec", "replicas") or 0}}


def scaled_object(cluster: Cluster, change: Change) -> Json:
    """The object after `scale`. Check mode knows where the number goes only if that is spec.replicas."""
    if is_job(change.target):
        return change.after or {}
    live = fetch(cluster, change.target)
    if cluster.check_mode and dig(live, "spec", "replicas") is not None:
        return {**live, "spec": {**live["spec"], "replicas": dig(change.after, "spec", "replicas")}}
    return live


def until_scaled(cluster: Cluster, target: Target, replicas: int) -> Goal:
    def test(body: Json | None) -> Verdict:
        if body is None:
            return readiness.failed("it does not exist any more")
        if target.resource.group in _GROUPS_THAT_COUNT_READY_PODS:
            return _workload(body, replicas)
        actual = dig(_read_scale(cluster, target), "status", "replicas") or 0
        ready = dig(body, "status", "readyReplicas")
        if actual != replicas or ready not in (None, replicas):
            return readiness.pending(f"it has {actual}" + ("" if ready is None else f", and {ready} are ready"))
        return readiness.readiness(body) if replicas else readiness.READY

    return Goal(target, f"have {replicas} ready replicas", test, needs_pods=replicas > 0)


def _workload(body: Json, replicas: int) -> Verdict:
    """Unlike readiness, this does not wait for a rollout, which may be paused or stuck."""
    status = body.get("status") or {}
    if status.get("observedGeneration", 0) < body["metadata"].get("generation", 0):
        return readiness.pending("its controller has not seen the change yet")
    ready, total = status.get("readyReplicas", 0), status.get("replicas", 0)
    of_this_revision = status.get("updatedReplicas", total) if replicas else total
    if ready == replicas and of_this_revision <= replicas:
        return readiness.READY
    return readiness.pending(f"{ready} of its {total} Pods are ready")
