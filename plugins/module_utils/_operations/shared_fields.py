"""The fields of an object that are left to others: those in ignore_fields, and autoscaled replicas."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Optional

from .._base.data import Json, dig
from .._discovery.catalog import GroupVersion, Resource
from .._objects import field_sets, kinds
from .._objects.paths import Path
from .cluster import Cluster, Target
from .read import Selection, list_if_allowed

REPLICAS = ("spec", "replicas")
_AUTOSCALERS = Resource(
    GroupVersion("autoscaling", "v1"), "horizontalpodautoscalers", "HorizontalPodAutoscaler", namespaced=True
)
_HPA, _KEDA = (_AUTOSCALERS.group, _AUTOSCALERS.kind), ("keda.sh", "ScaledObject")

# A manifest, and its live object if there is one.
Pair = tuple[Target, Optional[Json]]
# The autoscalers of each namespace; None where the user may not list them.
Autoscalers = dict[str, Optional[list[Json]]]


def is_named(resource: Resource, kind: str) -> bool:
    """Whether `kind`, as a user writes it, means the resource: a Kind, plural or short name, and perhaps `.GROUP`."""
    name, _dot, group = kind.lower().partition(".")
    names = [(resource.group, {*resource.full_names, *resource.short_names})]
    if len(guises := kinds.guises((resource.group, resource.kind))) > 1:
        names += [
            (home, {one.lower(), f"{one.lower()}s", *kinds.traits(home, one).short_names}) for home, one in guises
        ]
    return any(name in spellings and group in ("", home) for home, spellings in names)


@dataclass(frozen=True)
class Picker:
    """The objects that an item of an option means."""

    kind: str
    name: str | None = None
    namespace: str | None = None

    def __str__(self) -> str:
        return f"{self.kind} {self.name or 'objects'}"

    def covers(self, target: Target) -> bool:
        in_place = self.name in (None, target.name) and self.namespace in (None, target.namespace)
        return in_place and is_named(target.resource, self.kind)


@dataclass(frozen=True)
class IgnoreRule:
    objects: Picker
    paths: Sequence[Path]


@dataclass(frozen=True)
class Sharing:
    # The fields that keep their live values once the object exists.
    left_alone: tuple[Path, ...] = ()
    # The manifest stops a workload that an autoscaler runs.
    scales_to_zero: bool = False


def _is_open_to_scaling(target: Target, live: Json | None, force: bool) -> bool:
    """Even with `force`, a count that the manifest lacks is not reset."""
    return (
        bool(live)
        and "scale" in target.resource.subresources
        and not (force and dig(target.body, *REPLICAS) is not None)
    )


def read_autoscalers(cluster: Cluster, pairs: Sequence[Pair], force: bool) -> Autoscalers:
    scalable = [target for target, live in pairs if _is_open_to_scaling(target, live, force)]
    namespaces = sorted({target.namespace for target in scalable if target.namespace})
    lists = cluster.each(lambda namespace: list_if_allowed(cluster, Selection(_AUTOSCALERS, namespace)), namespaces)
    return dict(zip(namespaces, lists))


def share(
    pairs: Sequence[Pair], rules: Sequence[IgnoreRule], found: Autoscalers, force: bool, leaving: Container[object] = ()
) -> list[Sharing]:
    """One for each of `pairs`. `leaving` has the UIDs of the objects that are about to be deleted."""
    # The manifests have the last word on their own autoscalers.
    restated = {dig(live, "metadata", "uid") for _target, live in pairs}
    listed = [(one["metadata"]["uid"], one) for items in found.values() for one in items or []]
    autoscalers = [one for uid, one in listed if uid not in restated and uid not in leaving]
    autoscalers += [target.body for target, _live in pairs if target.kind in (_HPA, _KEDA)]
    by_target = {_target_of(one): one for one in sorted(autoscalers, key=_wakes_from_zero)}

    def sharing(target: Target, live: Json | None) -> Sharing:
        ignored = tuple(path for rule in rules if rule.objects.covers(target) for path in rule.paths)
        autoscaler = by_target.get((target.namespace, target.resource.kind, target.name))
        is_scaled = autoscaler or (found.get(str(target.namespace)) is None and _was_autoscaled(live))
        if not (is_scaled and _is_open_to_scaling(target, live, force)):
            return Sharing(ignored)
        wanted, running = dig(target.body, *REPLICAS), dig(live, *REPLICAS)
        is_left = wanted != 0 and (running != 0 or wanted is None or _wakes_from_zero(autoscaler))
        return Sharing((*ignored, REPLICAS) if is_left else ignored, scales_to_zero=wanted == 0)

    return [sharing(*pair) for pair in pairs]


def _target_of(autoscaler: Json) -> tuple[str | None, str, str | None]:
    reference = dig(autoscaler, "spec", "scaleTargetRef")
    kind = dig(reference, "kind") or "Deployment"  # KEDA's default.
    return dig(autoscaler, "metadata", "namespace"), str(kind), str(dig(reference, "name"))


def _wakes_from_zero(autoscaler: Json | None) -> bool:
    """A plain autoscaler takes a count of 0 as being switched off."""
    owners = [dig(one, "kind") for one in [autoscaler, *(dig(autoscaler, "metadata", "ownerReferences") or [])]]
    return _KEDA[1] in owners or dig(autoscaler, "spec", "minReplicas") == 0


def _was_autoscaled(live: Json | None) -> bool:
    """For a user who may not list autoscalers: the controller manager scales only for them."""
    return any(
        (entry.get("manager"), entry.get("subresource")) == ("kube-controller-manager", "scale")
        for entry in field_sets.entries(live)
    )
