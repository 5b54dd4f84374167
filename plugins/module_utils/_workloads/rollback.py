"""Give a workload the Pod template of an earlier revision."""

from __future__ import annotations

from dataclasses import dataclass

from .._base.data import LAST_APPLIED, Json, dig, same, with_metadata, without
from .._base.errors import Failure
from .._base.wording import some
from .._client.errors import ApiError
from .._discovery.catalog import Resource
from .._objects import selectors
from .._operations import read
from .._operations.cluster import Cluster, Target
from .._operations.edit import Edit
from .._operations.ownership import ROLLBACK_MANAGER

_KINDS = ("Deployment", "DaemonSet", "StatefulSet")
_REVISION = "deployment.kubernetes.io/revision"
# These describe the Deployment as it is now, and are no part of a revision.
_BOOKKEEPING = (
    LAST_APPLIED,
    _REVISION,
    "deployment.kubernetes.io/revision-history",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deprecated.deployment.rollback.to",
)


@dataclass(frozen=True)
class Revision:
    number: int
    template: Json
    # A Deployment's own annotations at the time; None for other kinds, whose history does not restore them.
    annotations: Json | None = None
    # The numbers that it had before it was rolled back to.
    earlier_numbers: tuple[str, ...] = ()

    def restore(self, live: Json) -> Edit | None:
        if self.is_in_use(live):
            return None
        if dig(live, "spec", "paused"):
            raise Failure(
                f"Deployment {live['metadata']['name']} is paused, so a rollback would not start. Resume it first."
            )
        wanted = {**live, "spec": {**live["spec"], "template": self.template}}
        if self.annotations is not None:
            kept = {
                key: text for key, text in (dig(live, "metadata", "annotations") or {}).items() if key in _BOOKKEEPING
            }
            wanted = with_metadata(wanted, annotations={**self.annotations, **kept})
        return Edit.between(live, wanted, conditional=True, manager=ROLLBACK_MANAGER)

    def is_in_use(self, live: Json) -> bool:
        return same(self.template, _bare(live["spec"]["template"]))


def check_kind(resource: Resource) -> None:
    if resource.kind not in _KINDS or resource.group not in ("apps", "extensions"):
        raise Failure(
            f"Cannot perform rollback on resource of kind {resource.kind} ({resource.api_version}). "
            f"Only these kinds of the apps group can be rolled back: {', '.join(_KINDS)}."
        )


def choose(cluster: Cluster, target: Target, live: Json, number: int | None) -> Revision | None:
    """Revision `number`, or the one before the template in use. None if there is no earlier one."""
    history = sorted(_history(cluster, target, live), key=lambda one: one.number)
    if number:
        for revision in history:
            if revision.number == number or str(number) in revision.earlier_numbers:
                return revision
        known = some([str(one.number) for one in history]) or "none"
        raise Failure(f"{target.label} has no revision {number}. Its revisions: {known}.")
    # The newest is the one in use only once the controller has recorded it. A ControllerRevision cannot be told by
    # its template alone, which lacks the defaults of later Kubernetes versions.
    is_recorded = dig(live, "status", "observedGeneration") == live["metadata"].get("generation")
    if is_recorded and target.resource.kind != "Deployment":
        history = history[:-1]
    return next((one for one in reversed(history) if not one.is_in_use(live)), None)


def _history(cluster: Cluster, target: Target, live: Json) -> list[Revision]:
    is_deployment = target.resource.kind == "Deployment"
    kind, group = ("ReplicaSet", target.resource.group) if is_deployment else ("ControllerRevision", "apps")
    labels = [selectors.text_of(live["spec"]["selector"])]
    try:
        found = read.list_objects(
            cluster, read.Selection(cluster.resolve(kind, group, ("list",)), target.namespace, labels)
        )
    except ApiError as error:
        raise error.within(f"Failed to read the history of {target.label}") from None
    uid = live["metadata"]["uid"]
    owned = [one for one in found if any(owner["uid"] == uid for owner in one["metadata"].get("ownerReferences") or [])]
    if is_deployment:
        return [
            _of_replica_set(one) for one in owned if str(dig(one, "metadata", "annotations", _REVISION)).isdecimal()
        ]
    return [Revision(one["revision"], _bare(one["data"]["spec"]["template"])) for one in owned]


def _of_replica_set(body: Json) -> Revision:
    annotations = body["metadata"]["annotations"]
    earlier = tuple(annotations.get(f"{_REVISION}-history", "").split(","))
    return Revision(
        int(annotations[_REVISION]), _bare(body["spec"]["template"]), without(annotations, *_BOOKKEEPING), earlier
    )


def _bare(template: Json) -> Json:
    """A Pod template without what a controller or the server adds to its copies."""
    metadata = without(template.get("metadata") or {}, "creationTimestamp")
    labels = without(metadata.get("labels") or {}, "pod-template-hash")
    return {**without(template, "$patch"), "metadata": {**metadata, "labels": labels}}
