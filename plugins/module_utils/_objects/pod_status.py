"""What the status of a Pod says of its containers."""

from __future__ import annotations

from .._base.data import Json, dig
from . import references


def unready_containers(pod: Json) -> list[Json]:
    fields = ("initContainerStatuses", "containerStatuses")
    return [one for field in fields for one in dig(pod, "status", field) or [] if not one.get("ready")]


def dead_end(workload: Json, pod: Json) -> str | None:
    """Why a container can never start, if that follows from the spec that `workload`, or the Pod itself, has now.

    A crash, a failed pull and a missing Secret are no dead ends: they heal with no change to the spec.
    """
    if "deletionTimestamp" in pod["metadata"] or dig(
        workload, "metadata", "annotations", "image.openshift.io/triggers"
    ):
        return None
    template = references.pod_of(workload)
    if not (dig(template, "metadata", "labels") or {}).items() <= (pod["metadata"].get("labels") or {}).items():
        return None
    for status in unready_containers(pod):
        waiting = dig(status, "state", "waiting") or {}
        wanted, actual = (_container(one, status["name"]) for one in (template, pod))
        if wanted.get("image") != status.get("image"):
            continue
        is_root = waiting.get("reason") == "CreateContainerConfigError" and any(
            words in str(waiting.get("message")) for words in ("has runAsNonRoot", "breaks non-root policy")
        )
        if waiting.get("reason") == "InvalidImageName" or (is_root and _user(template, wanted) == _user(pod, actual)):
            return f"container {status['name']}: {waiting['reason']}: {waiting.get('message')}"
    return None


def _container(pod: Json, name: str) -> Json:
    listed = [one for field in ("initContainers", "containers") for one in dig(pod, "spec", field) or []]
    return next((one for one in listed if one.get("name") == name), {})


def _user(pod: Json, container: Json) -> list[object]:
    context = {**(dig(pod, "spec", "securityContext") or {}), **(container.get("securityContext") or {})}
    return [context.get("runAsUser"), context.get("runAsNonRoot")]
