"""A manifest of one of OpenShift's kinds, as the Kubernetes kind that OpenShift stores it as.

The server's own translation turns a server-side apply into a plain update, which neither creates nor removes anything.
"""

from __future__ import annotations

from typing import Any

from .._base.data import Json, dig, with_metadata, without
from .._base.errors import Failure
from .kinds import RBAC, GroupKind

_ACCOUNT_PREFIX = "system:serviceaccount:"
_PROTECTED, _AUTO_UPDATE = "openshift.io/reconcile-protect", "rbac.authorization.kubernetes.io/autoupdate"


def as_kind(body: Json, kind: GroupKind) -> Json:
    """What is malformed passes through, for the server to refuse."""
    body = {**body, "apiVersion": f"{kind[0]}/v1".lstrip("/"), "kind": kind[1]}
    if kind[0] != RBAC:
        return body
    annotations = dig(body, "metadata", "annotations")
    if opposite := {"true": "false", "false": "true"}.get(str(dig(annotations, _PROTECTED))):
        body = with_metadata(body, annotations={**without(annotations, _PROTECTED), _AUTO_UPDATE: opposite})
    if kind[1].endswith("Binding"):
        return _binding(body)
    rules = body.get("rules")
    return {**body, "rules": [part for rule in rules for part in _rules(rule)]} if isinstance(rules, list) else body


def _binding(body: Json) -> Json:
    users, groups, subjects = body.get("userNames"), body.get("groupNames"), body.get("subjects") or []
    if not all(isinstance(one, (list, type(None))) for one in (users, groups, subjects)):
        return body
    if users is not None or groups is not None:
        subjects = [*map(_user, users or []), *({"kind": "Group", "name": name} for name in groups or [])]
    name, home = dig(body, "roleRef", "name"), dig(body, "roleRef", "namespace")
    if home and home != body["metadata"].get("namespace"):
        raise Failure(
            f"{body['kind']} {body['metadata'].get('name')} cannot refer to a Role in the namespace {home}. Use a ClusterRole, or a Role beside it."
        )
    return {
        **without(body, "userNames", "groupNames"),
        "roleRef": {"apiGroup": RBAC, "kind": "Role" if home else "ClusterRole", "name": name},
        "subjects": list(map(_subject, subjects)),
    }


def _user(name: Any) -> Json:
    if str(name).startswith(_ACCOUNT_PREFIX) and name.count(":") == 3:
        return {"kind": "ServiceAccount", "namespace": name.split(":")[2], "name": name.split(":")[3]}
    return {"kind": "User", "name": name}


def _subject(subject: Any) -> Any:
    kind = str(dig(subject, "kind")).removeprefix("System")
    if kind in ("User", "Group"):
        return {"apiGroup": RBAC, "kind": kind, "name": subject.get("name")}
    return (
        {key: subject[key] for key in ("kind", "namespace", "name") if subject.get(key)}
        if kind == "ServiceAccount"
        else subject
    )


def _rules(rule: Any) -> list[Any]:
    if not isinstance(rule, dict):
        return [rule]
    if rule.get("attributeRestrictions") is not None:  # OpenShift grants nothing for such a rule.
        return []
    given = {key: value for key, value in rule.items() if value}
    if given == {"verbs": ["*"], "resources": ["*"]} and rule.get("apiGroups") is None:
        return [{**given, "apiGroups": ["*"]}]
    if "resources" not in given:
        return [given]
    urls = [{key: given.get(key) for key in ("verbs", "nonResourceURLs")}] if "nonResourceURLs" in given else []
    return [{"apiGroups": [""], **without(given, "nonResourceURLs")}, *urls]
