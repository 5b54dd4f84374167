"""Find the bundle's own webhooks and APIServices, and which of its objects must wait for each."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..._base.data import Json, dig
from ..._objects import references
from ..._objects.kinds import ADMISSION, API_SERVICE, CRD, JOB, NAMESPACE, Stage
from ..snapshot import Member

_CONFIGURATIONS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_INJECTED_FROM = ("cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret")
# Built-in objects that a webhook's server may need in order to start, besides those with Pods.
_GROUNDWORK = ("Service", "Endpoints", "EndpointSlice", "PersistentVolumeClaim", "NetworkPolicy", "RoleBinding")
_NO_OPERATORS_WORK = ("ConfigMap", "ServiceAccount", "PersistentVolumeClaim")


@dataclass(frozen=True, eq=False)
class Handler:
    """A server that the API server calls on. `registration` is the webhook configuration, CRD or APIService."""

    registration: Member
    # The bundle's workloads behind its Service.
    servers: list[Member]
    # The custom objects without which those cannot start, such as their Certificate and its Issuer.
    needs: set[Member]
    # The objects whose writes it is called for, and those among them that can wait for it.
    called_for: set[Member]
    waiting: set[Member]


def is_served_by_a_service(member: Member) -> bool:
    """Whether it is an APIService that hands its group to a server in the cluster."""
    return member.kind == API_SERVICE and bool(dig(member.target.body, "spec", "service"))


def custom_groups(members: Sequence[Member]) -> set[str]:
    """The groups that the members' CRDs and APIServices define. Their names may look like built-in ones."""
    return {str(one.target.name).partition(".")[2] for one in members if one.kind == CRD or is_served_by_a_service(one)}


def find(members: Sequence[Member]) -> list[Handler]:
    """It reads manifests that the server has not yet checked, so it takes no shape for granted."""
    registrations = [(member, hook) for member in members for hook in _hooks(member)]
    if not registrations:
        return []
    groups = custom_groups(members)
    inner = [one for one in members if one.target.traits.stage in (Stage.WORKLOADS, Stage.CUSTOM)]
    custom = {one for one in inner if one.target.traits.stage is Stage.CUSTOM or one.kind[0] in groups}
    labels = {
        one.target.name: _labels(one.live) | _labels(one.target.body) for one in members if one.nature == NAMESPACE
    }
    handlers, jobs = [], [one for one in members if one.kind == JOB]
    for registration, hook in registrations:
        service = dig(hook, "clientConfig", "service") or hook.get("service")
        servers = _servers(service, members)
        needs, home = _needs(registration, servers, custom, jobs), dig(service, "namespace")
        called_for = {one for one in inner if _is_called_for(registration, hook, one, labels)}
        waiting = {one for one in called_for - needs if one in custom or _can_wait(one, hook, home)}
        handlers.append(Handler(registration, servers, needs, called_for, waiting))
    return handlers


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _labels(body: Any) -> Json:
    return _mapping(dig(body, "metadata", "labels"))


def _hooks(member: Member) -> list[Json]:
    body = member.target.body
    if member.kind[0] == ADMISSION and member.kind[1] in _CONFIGURATIONS:
        return list(map(_mapping, _list(body.get("webhooks"))))
    if member.kind == CRD and dig(body, "spec", "conversion", "strategy") == "Webhook":
        return [_mapping(dig(body, "spec", "conversion", "webhook"))]
    return [body["spec"]] if is_served_by_a_service(member) else []


def _pod_of(member: Member) -> Json:
    return references.pod_of(member.target.body)


def _servers(service: Any, members: Sequence[Member]) -> list[Member]:
    namespace = dig(service, "namespace")
    place = ("", "Service", namespace, dig(service, "name"))
    selector = next((_mapping(dig(one.target.body, "spec", "selector")) for one in members if one.place == place), {})
    return [
        member
        for member in members
        if selector
        and member.target.namespace == namespace
        and member.kind[0] != "batch"
        and selector.items() <= _labels(_pod_of(member)).items()
    ]


def _references(value: Any) -> list[str]:
    """The names of the Secrets and of the custom objects that a manifest refers to."""
    return [name for kind, name in references.of(value) if kind not in _NO_OPERATORS_WORK]


def _needs(registration: Member, servers: Sequence[Member], custom: set[Member], jobs: Sequence[Member]) -> set[Member]:
    """Follow names from the servers' Secrets to the objects that make them, and on to those that these refer to."""
    makers = collections.defaultdict(list)
    for member in custom:
        for name in (member.target.name, dig(member.target.body, "spec", "secretName")):
            makers[str(name)].append(member)
    names = [name for server in servers for name in _references(_pod_of(server).get("spec"))]
    injected = (dig(registration.target.body, "metadata", "annotations", key) for key in _INJECTED_FROM)
    names += [str(source).rpartition("/")[2] for source in injected if source]
    homes = {None, *(server.target.namespace for server in servers)}
    # As in ingress-nginx, a Job that is told the registration's name gives it its certificate authority.
    needed = {
        *servers,
        *(one for one in jobs if str(registration.target.name) in str(dig(_pod_of(one), "spec", "containers"))),
    }
    while names:
        for member in makers.pop(names.pop(), []):
            # A cluster-wide issuer keeps its own Secret in a namespace that no manifest tells.
            if not servers or member.target.namespace in homes or any(not one.target.namespace for one in needed):
                needed.add(member)
                names += _references(member.target.body.get("spec"))
    return needed


def _is_called_for(registration: Member, hook: Json, member: Member, namespace_labels: dict[str | None, Json]) -> bool:
    resource, body = member.target.resource, registration.target.body
    if registration.kind == CRD:
        stored = [dig(one, "name") for one in _list(dig(body, "spec", "versions")) if dig(one, "storage")]
        return member.crd_name == registration.target.name and resource.served_at.version not in stored
    if is_served_by_a_service(registration):
        return resource.api_version == f"{hook.get('group')}/{hook.get('version')}"
    if not _rules_for(hook, member) or not _selects(hook.get("objectSelector"), _labels(member.target.body)):
        return False
    namespace = member.target.namespace
    # The labels of a Namespace outside the bundle are not known, but for this one.
    known = {**namespace_labels.get(namespace, {}), "kubernetes.io/metadata.name": namespace}
    return not namespace or _selects(hook.get("namespaceSelector"), known, namespace in namespace_labels)


def _rules_for(hook: Json, member: Member) -> list[Json]:
    """Versions do not count: by default the server converts an object to the one that a rule names."""
    resource = member.target.resource

    def lists(rule: Any, key: str, *values: str) -> bool:
        return any(one in ("*", *values) for one in _list(dig(rule, key)))

    return [
        rule
        for rule in _list(hook.get("rules"))
        if lists(rule, "operations", "UPDATE" if member.live else "CREATE")
        and lists(rule, "apiGroups", resource.group)
        and lists(rule, "resources", "*/*", resource.plural, f"{resource.plural}/*")
        and rule.get("scope") in (None, "*", "Namespaced" if resource.namespaced else "Cluster")
    ]


def _selects(selector: Any, labels: Json, are_all_known: bool = True) -> bool:
    terms = [
        {"key": key, "operator": "In", "values": [value]}
        for key, value in _mapping(dig(selector, "matchLabels")).items()
    ]

    def holds(term: Any) -> bool:
        key, operator = str(dig(term, "key")), dig(term, "operator")
        found = labels.get(key) in _list(dig(term, "values")) if operator in ("In", "NotIn") else key in labels
        return found == (operator in ("In", "Exists")) or not (are_all_known or key in labels)

    return all(map(holds, terms + _list(dig(selector, "matchExpressions"))))


def _can_wait(member: Member, hook: Json, home: str | None) -> bool:
    """Whether a built-in object is surely not something that the webhook's server needs in order to start."""
    if not member.target.namespace:
        is_named = any(member.target.resource.plural in rule["resources"] for rule in _rules_for(hook, member))
        return is_named and member.kind[1] not in ("ClusterRoleBinding", "APIService", "PersistentVolume")
    is_groundwork = member.kind[1] in _GROUNDWORK or bool(_pod_of(member))
    # Where the webhook has a URL, its server could be anywhere.
    return not is_groundwork or home not in (None, member.target.namespace)
