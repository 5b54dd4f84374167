"""Turn an OpenShift Template into its objects, as `oc process --local` does."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from .._base import documents, scalars
from .._base.data import Json, dig, group_of, with_metadata, without
from .._base.errors import Failure
from .._objects.manifests import Manifest

AS_TEXT = re.compile(r"\$\{([a-zA-Z0-9_]+)\}")
AS_JSON = re.compile(r"\$\{\{([a-zA-Z0-9_]+)\}\}")


@dataclass(frozen=True)
class Template:
    objects: list[Json]
    parameters: list[Json]
    labels: dict[str, str]
    message: str

    @classmethod
    def of(cls, manifest: Manifest) -> Template:
        body = manifest.body
        if manifest.kind != "Template" or group_of(body) not in ("", "template.openshift.io"):
            raise Failure(f"{manifest.label} is not an OpenShift Template. Use k8s for plain objects.")
        for key in ("objects", "parameters"):
            items = body.get(key) or []
            if not isinstance(items, list) or not all(isinstance(one, dict) for one in items):
                raise Failure(f"{manifest.label}: {key} must be a list of mappings.")
        for number, one in enumerate(body.get("objects") or [], 1):
            if not one.get("kind") or not all(
                isinstance(part or {}, dict) for part in (one.get("metadata"), _labels(one))
            ):
                raise Failure(
                    f"{manifest.label}: object {number} needs a kind, and mappings as its metadata and labels."
                )
        labels = body.get("labels") or {}
        if not isinstance(labels, dict) or not all(isinstance(value, str) for value in labels.values()):
            raise Failure(f"{manifest.label}: labels must be a mapping of texts. Put the values in quotes.")
        objects = [_without_fixed_namespace(one) for one in body.get("objects") or []]
        return cls(objects, body.get("parameters") or [], labels, str(body.get("message") or ""))

    def render(self, values: dict[str, str]) -> list[Json]:
        labels = {as_text(key, values): as_text(value, values) for key, value in self.labels.items()}
        rendered = [_substitute(one, values) for one in self.objects]
        documents.check_depth(rendered, "the processed Template")
        return [with_metadata(one, labels={**(_labels(one) or {}), **labels}) if labels else one for one in rendered]


def _labels(body: Json) -> Any:
    return dig(body, "metadata", "labels")


def _without_fixed_namespace(body: Json) -> Json:
    """A Template is for any namespace, so only one that a parameter gives is kept."""
    namespace = dig(body, "metadata", "namespace")
    if namespace and isinstance(namespace, str) and not AS_TEXT.search(namespace):
        return {**body, "metadata": without(body["metadata"], "namespace")}
    return body


def as_text(text: str, values: dict[str, str]) -> str:
    whole = AS_JSON.fullmatch(text)
    if whole and whole[1] in values:
        return values[whole[1]]
    # One reference after another, each at its first place in the text so far: oc's order, which shows where a value
    # holds a reference itself.
    for reference in list(AS_TEXT.finditer(text)):
        text = text.replace(reference[0], values.get(reference[1], reference[0]), 1)
    return text


def _substitute(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {as_text(key, values): _substitute(item, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_substitute(item, values) for item in value]
    if not isinstance(value, str):
        return value
    text, whole = as_text(value, values), AS_JSON.fullmatch(value)
    if not whole or whole[1] not in values:
        return text
    try:
        return json.loads(text, parse_float=scalars.json_number, parse_constant=scalars.json_number)
    except (ValueError, RecursionError):
        return text
