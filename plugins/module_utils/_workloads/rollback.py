"""Give a workload the Pod template of an earlier revision."""

from __future__ import annotations

import json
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
from . import deployment_configs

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
    # Its rollout was given up, so it never served.
    has_failed: bool = False

    def restore(self, cluster: Cluster, target: Target, live: Json) -> Edit | None:
        if self.is_in_use(live):
            return None
        if dig(live, "spec", "paused"):
            raise Failure(
                f"{target.resource.kind} {target.name} is paused, so a rollback would not start. Resume it first."
            )
        wanted = {**live, "spec": {**live["spec"], "template": self.template}}
        if target.traits.is_rolled_out_on_request:
            answer = deployment_configs.rolled_back(cluster, target, live, self.number, self.template)
            status = {**live["status"], "latestVersion": deployment_configs.latest_version(live) + 1}
            wanted = {**live, "spec": answer["spec"], "status": status}
        if self.annotations is not None:
            kept = {
                key: text for key, text in (dig(live, "metadata", "annotations") or {}).items() if key in _BOOKKEEPING
            }
            wanted = with_metadata(wanted, annotations={**self.annotations, **kept})
        return Edit.between(live, wanted, conditional=True, manager=ROLLBACK_MANAGER)

    def is_in_use(self, live: Json) -> bool:
        return same(self.template, _bare(live["spec"]["template"]))


def check_kind(resource: Resource) -> None:
    is_of_apps = resource.kind in _KINDS and resource.group in ("apps", "extensions")
    if not (is_of_apps or Target.of(resource, {}).traits.is_rolled_out_on_request):
        raise Failure(
            f"Cannot perform rollback on resource of kind {resource.kind} ({resource.api_version}). "
            f"Only these kinds of the apps group can be rolled back: {', '.join(_KINDS)}. So can a DeploymentConfig."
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
    if is_recorded and target.resource.kind in ("DaemonSet", "StatefulSet"):
        history = history[:-1]
    return next((one for one in reversed(history) if not (one.has_failed or one.is_in_use(live))), None)


def _history(cluster: Cluster, target: Target, live: Json) -> list[Revision]:
    is_deployment = target.resource.kind == "Deployment"
    kind, group = ("ReplicaSet", target.resource.group) if is_deployment else ("ControllerRevision", "apps")
    labels = [selectors.text_of(live["spec"]["selector"])]
    if target.traits.is_rolled_out_on_request:
        kind, group, labels = "ReplicationController", "v1", [f"openshift.io/deployment-config.name={target.name}"]
    try:
        found = read.list_objects(
            cluster, read.Selection(cluster.resolve(kind, group, ("list",)), target.namespace, labels)
        )
    except ApiError as error:
        raise error.within(f"Failed to read the history of {target.label}") from None
    uid = live["metadata"]["uid"]
    owned = [one for one in found if any(owner["uid"] == uid for owner in one["metadata"].get("ownerReferences") or [])]
    if target.traits.is_rolled_out_on_request:
        return list(map(_of_replication_controller, owned))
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


def _of_replication_controller(body: Json) -> Revision:
    notes = {key.removeprefix("openshift.io/"): text for key, text in body["metadata"]["annotations"].items()}
    template = json.loads(notes["encoded-deployment-config"])["spec"]["template"]
    number = int(notes["deployment-config.latest-version"])
    return Revision(number, _bare(template), has_failed=notes.get("deployment.phase") == "Failed")


def _bare(template: Json) -> Json:
    """A Pod template without what a controller or the server adds to its copies."""
    metadata = without(template.get("metadata") or {}, "creationTimestamp")
    labels = without(metadata.get("labels") or {}, "pod-template-hash")
    return {**without(template, "$patch"), "metadata": {**metadata, "labels": labels}}
