"""Find the bundle's own webhooks and APIServices, and which of its objects must wait for each."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json, dig
from .._objects import paths
from .bundle_members import CRD, NAMESPACE, Stage
from .entries import Entry, in_stages, is_served_by_a_service

_CONFIGURATIONS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_INJECTED_FROM = ("cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret")
# Built-in objects that a webhook's server may need in order to start, besides those with Pods.
_GROUNDWORK = ("Service", "Endpoints", "EndpointSlice", "PersistentVolumeClaim", "NetworkPolicy", "RoleBinding")


@dataclass(eq=False)
class Handler:
    """A server that the API server calls on. `registration` is the webhook configuration, CRD or APIService."""

    registration: Entry
    # The bundle's workloads behind its Service.
    servers: list[Entry]
    # The custom objects without which those cannot start, such as their Certificate and its Issuer.
    needs: set[Entry]
    # The objects whose writes it is called for, and those among them that can wait for it.
    called_for: set[Entry] = field(default_factory=set)
    waiting: set[Entry] = field(default_factory=set)


def find(entries: Sequence[Entry]) -> list[Handler]:
    """It reads manifests that the server has not yet checked, so it takes no shape for granted."""
    registrations = [(entry, hook) for entry in entries for hook in _hooks(entry)]
    if not registrations:
        return []
    stages = in_stages(entries)
    custom = set(stages[Stage.CUSTOM])
    labels = {
        one.target.name: _labels(one.live) | _labels(one.target.body) for one in entries if one.nature == NAMESPACE
    }
    handlers = []
    for registration, hook in registrations:
        service = dig(hook, "clientConfig", "service") or hook.get("service")
        servers = _servers(service, entries)
        handler = Handler(registration, servers, _needs(registration, servers, custom))
        for entry in [*stages[Stage.WORKLOADS], *stages[Stage.CUSTOM]]:
            if _is_called_for(registration, hook, entry, labels):
                handler.called_for.add(entry)
                if entry not in handler.needs and (
                    entry in custom or _can_wait(entry, hook, dig(service, "namespace"))
                ):
                    handler.waiting.add(entry)
        handlers.append(handler)
    return handlers


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _labels(body: Any) -> Json:
    return _mapping(dig(body, "metadata", "labels"))


def _hooks(entry: Entry) -> list[Json]:
    body = entry.target.body
    if entry.kind[0] == "admissionregistration.k8s.io" and entry.kind[1] in _CONFIGURATIONS:
        return list(map(_mapping, _list(body.get("webhooks"))))
    if entry.kind == CRD and dig(body, "spec", "conversion", "strategy") == "Webhook":
        return [_mapping(dig(body, "spec", "conversion", "webhook"))]
    return [body["spec"]] if is_served_by_a_service(entry) else []


def _pod_of(entry: Entry) -> Json:
    body = entry.target.body
    return body if entry.kind == ("", "Pod") else _mapping(dig(body, "spec", "template"))


def _servers(service: Any, entries: Sequence[Entry]) -> list[Entry]:
    namespace = dig(service, "namespace")
    place = ("", "Service", namespace, dig(service, "name"))
    selector = next((_mapping(dig(one.target.body, "spec", "selector")) for one in entries if one.place == place), {})
    return [
        entry
        for entry in entries
        if selector
        and entry.target.namespace == namespace
        and entry.kind[0] != "batch"
        and selector.items() <= _labels(_pod_of(entry)).items()
    ]


def _references(value: Any, key: str = "") -> Iterator[str]:
    """The names of the Secrets and other objects that a manifest refers to."""
    if isinstance(value, str) and key == "secretName":
        yield value
    elif (key.endswith("Ref") or key == "secret") and isinstance(dig(value, "name"), str):
        yield value["name"]
    for inner, child in paths.children(value):
        yield from _references(child, inner if isinstance(inner, str) else key)


def _needs(registration: Entry, servers: Sequence[Entry], custom: set[Entry]) -> set[Entry]:
    """Follow names from the servers' Secrets to the objects that make them, and on to those that these refer to."""
    makers = collections.defaultdict(list)
    for entry in custom:
        for name in (entry.target.name, dig(entry.target.body, "spec", "secretName")):
            makers[str(name)].append(entry)
    names = [name for server in servers for name in _references(_pod_of(server).get("spec"))]
    injected = (dig(registration.target.body, "metadata", "annotations", key) for key in _INJECTED_FROM)
    names += [str(source).rpartition("/")[2] for source in injected if source]
    homes = {None, *(server.target.namespace for server in servers)}
    needed = set(servers)
    while names:
        for entry in makers.pop(names.pop(), []):
            # A cluster-wide issuer keeps its own Secret in a namespace that no manifest tells.
            if not servers or entry.target.namespace in homes or any(not one.target.namespace for one in needed):
                needed.add(entry)
                names += _references(entry.target.body.get("spec"))
    return needed


def _is_called_for(registration: Entry, hook: Json, entry: Entry, namespace_labels: dict[str | None, Json]) -> bool:
    resource, body = entry.target.resource, registration.target.body
    if registration.kind == CRD:
        stored = [dig(one, "name") for one in _list(dig(body, "spec", "versions")) if dig(one, "storage")]
        return entry.crd_name == registration.target.name and resource.served_at.version not in stored
    if is_served_by_a_service(registration):
        return resource.api_version == f"{hook.get('group')}/{hook.get('version')}"
    if not _rules_for(hook, entry) or not _selects(hook.get("objectSelector"), _labels(entry.target.body)):
        return False
    namespace = entry.target.namespace
    # The labels of a Namespace outside the bundle are not known, but for this one.
    known = {**namespace_labels.get(namespace, {}), "kubernetes.io/metadata.name": namespace}
    return not namespace or _selects(hook.get("namespaceSelector"), known, namespace in namespace_labels)


def _rules_for(hook: Json, entry: Entry) -> list[Json]:
    """Versions do not count: by default the server converts an object to the one that a rule names."""
    resource = entry.target.resource

    def lists(rule: Any, key: str, *values: str) -> bool:
        return any(one in ("*", *values) for one in _list(dig(rule, key)))

    return [
        rule
        for rule in _list(hook.get("rules"))
        if lists(rule, "operations", "UPDATE" if entry.live else "CREATE")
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


def _can_wait(entry: Entry, hook: Json, home: str | None) -> bool:
    """Whether a built-in object is surely not something that the webhook's server needs in order to start."""
    if not entry.target.namespace:
        is_named = any(entry.target.resource.plural in rule["resources"] for rule in _rules_for(hook, entry))
        return is_named and entry.kind[1] not in ("ClusterRoleBinding", "APIService", "PersistentVolume")
    is_groundwork = entry.kind[1] in _GROUNDWORK or bool(_pod_of(entry))
    # Where the webhook has a URL, its server could be anywhere.
    return not is_groundwork or home not in (None, entry.target.namespace)
