"""Decide which fields of a bundle's objects are left to others: those in ignore_fields, and autoscaled replicas."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.data import Json, dig
from .._discovery.catalog import GroupVersion, Resource
from .._objects import field_sets
from .._operations.cluster import Cluster
from .._operations.read import Selection
from .entries import Entry, Settings
from .survey import list_if_allowed

_AUTOSCALERS = Resource(
    GroupVersion("autoscaling", "v1"), "horizontalpodautoscalers", "HorizontalPodAutoscaler", namespaced=True
)
_HPA, _KEDA = (_AUTOSCALERS.group, _AUTOSCALERS.kind), ("keda.sh", "ScaledObject")
_REPLICAS = ("spec", "replicas")


def mark(cluster: Cluster, settings: Settings, entries: Sequence[Entry], leftovers: Sequence[Entry]) -> None:
    """Fill in each entry's `left_alone` and `scales_to_zero`."""
    for rule in settings.ignore_fields:
        for entry in entries:
            entry.left_alone += rule.paths if rule.covers(entry.target) else []
    scalable = [one for one in entries if one.live and "scale" in one.target.resource.subresources]
    if settings.force_conflicts:  # Even so, a count that the manifest lacks is not reset.
        scalable = [one for one in scalable if dig(one.target.body, *_REPLICAS) is None]
    namespaces = sorted({str(one.target.namespace) for one in scalable if one.target.namespace})
    found = dict(
        zip(namespaces, cluster.each(lambda one: list_if_allowed(cluster, Selection(_AUTOSCALERS, one)), namespaces))
    )
    # The manifests have the last word on the bundle's own autoscalers.
    outdated = {entry.uid for entry in [*entries, *(leftovers if settings.prune else ())]}
    autoscalers = [one for listed in found.values() for one in listed or [] if one["metadata"]["uid"] not in outdated]
    autoscalers += [entry.target.body for entry in entries if entry.kind in (_HPA, _KEDA)]
    by_target = {_target_of(one): one for one in sorted(autoscalers, key=_wakes_from_zero)}
    for entry in scalable:
        autoscaler = by_target.get((entry.target.namespace, entry.kind[1], entry.target.name))
        is_hidden = found.get(str(entry.target.namespace)) is None
        if autoscaler is None and not (is_hidden and _was_autoscaled(entry.live)):
            continue
        wanted, running = dig(entry.target.body, *_REPLICAS), dig(entry.live, *_REPLICAS)
        if wanted == 0:
            entry.scales_to_zero = True
        elif running != 0 or wanted is None or _wakes_from_zero(autoscaler):
            entry.left_alone.append(_REPLICAS)


def warn_of_idle_rules(cluster: Cluster, settings: Settings, entries: Sequence[Entry]) -> None:
    for rule in settings.ignore_fields:
        if not any(rule.covers(entry.target) for entry in entries):
            cluster.warn(f"ignore_fields names {rule.kind} {rule.name or 'objects'}, which the manifests do not have.")


def _target_of(autoscaler: Json) -> tuple[str | None, str, str | None]:
    reference = dig(autoscaler, "spec", "scaleTargetRef")
    kind = dig(reference, "kind") or "Deployment"  # KEDA's default.
    return dig(autoscaler, "metadata", "namespace"), str(kind), str(dig(reference, "name"))


def _wakes_from_zero(autoscaler: Json | None) -> bool:
    """A plain autoscaler takes a count of 0 as being switched off."""
    kinds = [dig(one, "kind") for one in [autoscaler, *(dig(autoscaler, "metadata", "ownerReferences") or [])]]
    return _KEDA[1] in kinds or dig(autoscaler, "spec", "minReplicas") == 0


def _was_autoscaled(live: Json | None) -> bool:
    """For a user who may not list autoscalers: the controller manager scales only for them."""
    return any(
        (entry.get("manager"), entry.get("subresource")) == ("kube-controller-manager", "scale")
        for entry in field_sets.entries(live)
    )
