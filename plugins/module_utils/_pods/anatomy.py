"""What a Pod object says about its containers."""

from __future__ import annotations

from .._base.data import Json, dig

_DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"
_ALL = ("containers", "initContainers", "ephemeralContainers")


def container_names(pod: Json, *lists: str) -> list[str]:
    """The names in these lists of the spec, or in all three."""
    return [one["name"] for key in lists or _ALL for one in dig(pod, "spec", key) or []]


def default_container(pod: Json) -> str:
    """The one that kubectl takes: that of the annotation, if the Pod has it, or else the first."""
    names, annotated = container_names(pod), dig(pod, "metadata", "annotations", _DEFAULT_CONTAINER)
    return str(annotated) if annotated in names else names[0]


def status_of(pod: Json, container: str) -> Json:
    statuses = (one for key in _ALL for one in dig(pod, "status", f"{key[:-1]}Statuses") or [])
    return next((one for one in statuses if one["name"] == container), {})


def has_started(pod: Json, container: str) -> bool:
    status = status_of(pod, container)
    return any(dig(status, run, state) for run in ("state", "lastState") for state in ("running", "terminated"))


def why_not_running(pod: Json, container: str) -> str | None:
    """None if the container runs."""
    state = status_of(pod, container).get("state") or {}
    if "running" in state:
        return None
    if "terminated" in state:
        return f"it ended with exit code {state['terminated'].get('exitCode')}"
    if not dig(pod, "spec", "nodeName"):
        return "the Pod is not scheduled on a node yet"
    return f"it is waiting ({dig(state, 'waiting', 'reason') or dig(pod, 'status', 'phase')})"
