"""Turn documents into manifests: one object each, with the task's defaults filled in."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, group_of, with_metadata, without
from .._base.documents import Document
from .._base.errors import Failure
from . import kinds

_SERVER_SET = (
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
)


@dataclass(frozen=True)
class Manifest:
    """`body` may share parts with other manifests, so nothing changes it in place."""

    body: Json
    origin: str
    # What it was read from, which knows the lines of its fields.
    document: Document | None = field(default=None, compare=False, repr=False)

    @property
    def kind(self) -> str:
        return str(self.body["kind"])

    @property
    def api_version(self) -> str | None:
        return self.body.get("apiVersion") or None

    @property
    def name(self) -> str | None:
        return self.body["metadata"].get("name") or None

    @property
    def namespace(self) -> str | None:
        return self.body["metadata"].get("namespace") or None

    @property
    def is_foundation(self) -> bool:
        """Whether other objects may need this one to exist first: a Namespace or a CRD, however its kind is spelt."""
        return kinds.is_foundation(self.kind, group_of(self.body))

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name or ''}".strip() + (f" ({self.origin})" if self.origin else "")


@dataclass(frozen=True)
class Defaults:
    """What a task's options give to a document that lacks it."""

    api_version: str | None = None
    kind: str | None = None
    name: str | None = None
    namespace: str | None = None
    generate_name: str | None = None
    has_kind_option: bool = False


def manifests(documents: Iterable[Document], defaults: Defaults) -> list[Manifest]:
    return [_complete(item, defaults) for document in documents for item in _items(document)]


def _items(document: Document) -> Iterator[Document]:
    value = document.value
    if isinstance(value, list):
        items, inherited = value, {}
    elif isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        items, item_kind = value["items"] or [], value["kind"][: -len("List")]
        inherited = {"kind": item_kind, "apiVersion": value.get("apiVersion")} if item_kind else {}
        if not isinstance(items, list):
            raise Failure(f"{document.origin}: the items of a {value['kind']} must be a list.")
    else:
        yield document
        return
    for number, item in enumerate(items, 1):
        if item is not None:
            complete = {**inherited, **item} if isinstance(item, dict) else item
            steps = (*document.steps, *(() if items is value else ("items",)), number - 1)
            yield from _items(
                replace(document, value=complete, origin=f"{document.origin}, item {number}", steps=steps)
            )


def _complete(document: Document, defaults: Defaults) -> Manifest:
    place = document.origin or "The task"
    if not isinstance(document.value, dict):
        raise Failure(f"{place} is not a Kubernetes object: give a mapping with apiVersion, kind and metadata.")
    if not isinstance(document.value.get("metadata") or {}, dict):
        raise Failure(f"{place}: metadata must be a mapping.")
    body = with_metadata(document.value)
    metadata = body["metadata"]
    for holder, key, default in (
        (body, "apiVersion", defaults.api_version),
        (body, "kind", defaults.kind),
        (metadata, "name", defaults.name),
        (metadata, "namespace", defaults.namespace),
        (metadata, "generateName", None if metadata.get("name") else defaults.generate_name),
    ):
        if holder.get(key) in (None, "") and default:
            holder[key] = default
        if holder.get(key) is not None and not isinstance(holder[key], str):
            raise Failure(f"{place}: {key} must be text. Put it in quotes.")
    for key in ("labels", "annotations"):
        if not isinstance(metadata.get(key) or {}, dict):
            raise Failure(f"{place}: metadata.{key} must be a mapping.")
    if not body.get("kind"):
        option = ", or set the kind option" if defaults.has_kind_option else ""
        raise Failure(f"{place} names no kind. Give the object a kind{option}.")
    return Manifest(body, document.origin, document)


def without_server_fields(body: Json) -> Json:
    return {**body, "metadata": without(body.get("metadata") or {}, *_SERVER_SET)}


def is_crd(body: Json) -> bool:
    return body.get("kind") == "CustomResourceDefinition" and group_of(body) == "apiextensions.k8s.io"


def is_aggregated(body: Json) -> bool:
    """Whether it is a ClusterRole that leaves its rules to the controller."""
    return kinds.of(body).aggregates and bool(body.get("aggregationRule")) and not body.get("rules")


def is_secret(body: Json | None) -> bool:
    return str(dig(body, "kind")).lower().partition(".")[0] in ("secret", "secrets")


def hashed_name(body: Json, all_content: bool = True) -> str:
    """The name that `append_hash` gives a ConfigMap or Secret. For `data` alone it is the one that kubernetes.core gives."""
    name = dig(body, "metadata", "name") or ""
    body = as_stored(body) if all_content and body.get("stringData") else body
    hashed = {"kind": body["kind"], "name": name, "data": body.get("data", "")}
    hashed |= {key: body[key] for key in ("stringData", "binaryData") if all_content and body.get(key)}
    if body["kind"] == "Secret":
        hashed["type"] = body.get("type", "")
    digest = hashlib.sha256(json.dumps(hashed, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return f"{name}-{digest[:10].translate(str.maketrans('013ae', 'ghkmt'))}"


def as_stored(body: Json) -> Json:
    """A Secret with its stringData folded into data, as the server stores it. Others pass through."""
    strings, data = body.get("stringData"), body.get("data") or {}
    if not (is_secret(body) and isinstance(strings, dict) and isinstance(data, dict)):
        return body
    if not all(isinstance(text, str) for text in strings.values()):
        return body  # The server words the refusal.
    encoded = {key: base64.b64encode(text.encode(errors="replace")).decode() for key, text in strings.items()}
    return {**without(body, "stringData"), "data": {**data, **encoded}}


def authors_part(body: Json, has_status: bool) -> Json:
    """`body` as it is stored, without the fields that are the server's or a controller's to fill."""
    body, traits = without_server_fields(as_stored(body)), kinds.of(body)
    is_filled = traits.aggregates and bool(body.get("aggregationRule"))
    body = without(body, *["status"] * has_status, *["rules"] * is_filled)
    if traits.authority_holder:
        body = _without_blank_authority(body, traits.authority_holder)
    annotations = without(dig(body, "metadata", "annotations") or {}, LAST_APPLIED)
    metadata = without(body["metadata"], "annotations") | ({"annotations": annotations} if annotations else {})
    return {**body, "metadata": metadata}


def _without_blank_authority(value: Any, path: tuple[str, ...]) -> Any:
    if path[:1] == ("*",) and isinstance(value, list):
        return [_without_blank_authority(item, path[1:]) for item in value]
    if not isinstance(value, dict):
        return value
    if not path:
        # Generators write Cg==, a lone newline, as a placeholder.
        return without(value, "caBundle") if value.get("caBundle") in (None, "", "Cg==") else value
    return {**value, path[0]: _without_blank_authority(value[path[0]], path[1:])} if path[0] in value else value


def is_going(live: Json | None) -> bool:
    return bool(dig(live, "metadata", "deletionTimestamp"))


def last_applied(live: Json) -> Json:
    try:
        recorded = json.loads(dig(live, "metadata", "annotations", LAST_APPLIED) or "{}")
    except ValueError:
        return {}
    return recorded if isinstance(recorded, dict) else {}
