"""The API's either-or fields. A manifest that chooses one side drops the other, which a plain merge would keep."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Union

from .._base.data import Json, dig
from . import field_sets
from .keyed_lists import Lists, by_identity


@dataclass(frozen=True)
class OneOf:
    """At most one of `fields` may be set. With none named, that is every field but `name`."""

    fields: tuple[str, ...] = ()

    def excluded(self, live: Json, wanted: Json) -> list[str]:
        fields = self.fields or [key for key in {**live, **wanted} if key != "name" and key[:1] != "$"]
        return list(fields) if any(wanted.get(key) is not None for key in fields) else []


@dataclass(frozen=True)
class OnlyIf:
    """`fields` may be set only while the field at the dotted path `switch` has one of `values`."""

    fields: tuple[str, ...]
    switch: str
    values: tuple[str, ...]

    def excluded(self, live: Json, wanted: Json) -> list[str]:
        return [] if dig(wanted, *self.switch.split(".")) in (None, *self.values) else list(self.fields)


@dataclass(frozen=True)
class Overrides:
    """The server fills in `fields` from `source`, and in an update prefers them to it."""

    fields: tuple[str, ...]
    source: str

    def excluded(self, live: Json, wanted: Json) -> list[str]:
        speaks_by_fields = self.source not in wanted and any(key in wanted for key in self.fields)
        return [self.source] if speaks_by_fields else list(self.fields)


@dataclass(frozen=True)
class Renamed:
    """One field under two names. The server fills in each from the other, so one that stays brings the other back."""

    new: str
    old: str

    def excluded(self, live: Json, wanted: Json) -> list[str]:
        is_named = self.new in wanted or self.old in wanted
        is_settled = wanted.get(self.new) or wanted.get(self.old) == live.get(self.new)
        return [self.new, self.old] if is_named and not is_settled else []


# The name of a mapping, or of the list that it is an item of -> the rules inside it.
Alternatives = dict[str, tuple[Union[OneOf, OnlyIf, Overrides, Renamed], ...]]

_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop")
OF_PODS: Alternatives = {
    **dict.fromkeys(_HANDLERS, (OneOf(("exec", "httpGet", "tcpSocket", "grpc", "sleep")),)),
    **dict.fromkeys(["seccompProfile", "appArmorProfile"], (OnlyIf(("localhostProfile",), "type", ("Localhost",)),)),
    **dict.fromkeys(["strategy", "updateStrategy"], (OnlyIf(("rollingUpdate",), "type", ("RollingUpdate",)),)),
    **dict.fromkeys(["volumes", "valueFrom"], (OneOf(),)),
    "env": (OneOf(("value", "valueFrom")),),
    "volumeMounts": (OneOf(("subPath", "subPathExpr")),),
    "resourceClaims": (OneOf(("resourceClaimName", "resourceClaimTemplateName")),),
}
# A Pod's own account cannot change, and is filled in where the manifest leaves it blank.
OF_WORKLOADS: Alternatives = {**OF_PODS, "spec": (Renamed("serviceAccountName", "serviceAccount"),)}
OF_WEBHOOKS: Alternatives = {
    "clientConfig": (OneOf(("url", "service")),),
    "conversion": (OnlyIf(("webhook",), "strategy", ("Webhook",)),),
    "paramRef": (OneOf(("name", "selector")),),
}
OF_BUILDS: Alternatives = {
    "source": (OneOf(("git", "binary")),),
    "strategy": (OneOf(("dockerStrategy", "sourceStrategy", "customStrategy", "jenkinsPipelineStrategy")),),
}
OF_ROUTES: Alternatives = {
    "spec": (OnlyIf(("path",), "tls.termination", ("edge", "reencrypt")),),
    "tls": (
        OnlyIf(("certificate", "key", "caCertificate", "externalCertificate"), "termination", ("edge", "reencrypt")),
        OnlyIf(("destinationCACertificate",), "termination", ("reencrypt",)),
    ),
}
OF_BINDINGS: Alternatives = {"": (Overrides(("userNames", "groupNames"), "subjects"),)}


def displaced(rules: Alternatives, lists: Lists, live: Any, wanted: Any, earlier: Json, field: str = "") -> Json:
    """The fields of `live` that the choices in `wanted` exclude. To drop an `earlier` field is a choice too.

    That and the result are field sets.
    """
    if not (rules and isinstance(live, dict) and isinstance(wanted, dict)):
        return {}
    chosen = {**{step[2:]: None for step in earlier if step.startswith("f:")}, **wanted}
    excluded = [key for rule in rules.get(field, ()) for key in rule.excluded(live, chosen)]
    found: Json = {f"f:{key}": {} for key in excluded if key in live and key not in chosen}
    for key, value in wanted.items():
        identity = lists.get((field, key))
        if identity and isinstance(value, list) and isinstance(live.get(key), list):
            known = by_identity(live[key], identity)
            inner = {
                _step(known[name], identity): below
                for name, item in by_identity(value, identity).items()
                if (below := displaced(rules, lists, known.get(name), item, {}, key))
            }
        else:
            inner = displaced(rules, lists, live.get(key), value, earlier.get(f"f:{key}", {}), key)
        found |= {f"f:{key}": inner} if inner else {}
    return found


def _step(item: Json, identity: tuple[str, ...]) -> str:
    return "k:" + json.dumps({key: item.get(key) for key in identity}, sort_keys=True, separators=(",", ":"))


def with_nulls(wanted: Any, fields: Json) -> Any:
    """`wanted` with a null, which a merge takes as "remove", at each of the displaced `fields`."""
    result = wanted.copy() if fields else wanted
    for step, inner in fields.items():
        at = field_sets.place(step, wanted) if inner else step[2:]
        result[at] = with_nulls(wanted[at], inner) if inner else None
    return result
