"""Tell whether a new object fits its namespace's quotas once the object that it replaces is gone."""

from __future__ import annotations

from fractions import Fraction

from ..._base.data import Json, dig
from ..._discovery.catalog import CORE, Resource
from ..._objects.quantities import quantity
from ..._operations.cluster import Cluster, Target
from ..._operations.read import Selection, list_if_allowed

_QUOTAS = Resource(CORE, "resourcequotas", "ResourceQuota", namespaced=True)
_OF_A_CLASS = ".storageclass.storage.k8s.io/"


def only_the_old_one_is_in_the_way(cluster: Cluster, new: Target, old: Json) -> bool:
    """True only if a quota is too small for both objects, and every quota has room for the new one alone."""
    body = new.body
    if dig(old, "spec", "storageClassName") and dig(body, "spec", "storageClassName") is None:
        body = {**body, "spec": {**body["spec"], "storageClassName": old["spec"]["storageClassName"]}}  # The default.
    is_explained = False
    for quota in list_if_allowed(cluster, Selection(_QUOTAS, new.namespace)) or []:
        for name, hard in (dig(quota, "status", "hard") or {}).items():
            room, needed = (
                quantity(hard) - quantity(dig(quota, "status", "used", name)),
                usage(new.resource, body, name),
            )
            if needed and needed > room:
                if needed > room + usage(new.resource, old, name):
                    return False
                is_explained = True
    return is_explained


def usage(resource: Resource, body: Json, name: str) -> Fraction:
    """How much of the quota's resource `name` the object takes."""
    spec = body.get("spec") or {}
    storage_class, _separator, name = name.rpartition(_OF_A_CLASS)
    if storage_class and storage_class != spec.get("storageClassName"):
        return Fraction(0)
    if name.removeprefix("count/") == f"{resource.plural}.{resource.group}".rstrip("."):
        return Fraction(1)
    kind = resource.kind if not resource.group else None
    if kind == "PersistentVolumeClaim" and name == "requests.storage":
        return quantity(dig(spec, "resources", "requests", "storage"))
    if kind == "Service" and name == "services.loadbalancers":
        return Fraction(spec.get("type") == "LoadBalancer")
    if kind == "Service" and name == "services.nodeports" and spec.get("type") in ("NodePort", "LoadBalancer"):
        return Fraction(len(spec.get("ports") or []))
    return _pod_usage(spec, name) if kind == "Pod" else Fraction(0)


def _pod_usage(spec: Json, name: str) -> Fraction:
    is_limit, what = name.startswith("limits."), name.removeprefix("limits.").removeprefix("requests.")

    def of(container: Json) -> Fraction:
        limit = dig(container, "resources", "limits", what)
        return quantity(limit if is_limit else dig(container, "resources", "requests", what) or limit)

    return max([sum(map(of, spec.get("containers") or []), Fraction(0)), *map(of, spec.get("initContainers") or [])])
