"""Check a manifest against an OpenAPI v3 schema, reading the schema as the API server does."""

from __future__ import annotations

import contextlib
import enum
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json, dig, group_of
from .._base.libraries import require
from .._base.wording import nearest
from .kinds import is_built_in

_ENVELOPE = ("apiVersion", "kind", "metadata")
OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"
_TYPE_NAMES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


@dataclass(frozen=True)
class Schema:
    """One kind's schema, and the named schemas that it may refer to."""

    root: Json
    named: Json = field(default_factory=dict)


class Breach(enum.Enum):
    UNKNOWN = "unknown"
    MISSING = "missing"
    VALUE = "value"


_BREACHES = {"properties": Breach.UNKNOWN, "required": Breach.MISSING}


@dataclass(frozen=True)
class Fault:
    breach: Breach
    steps: tuple[str | int, ...]
    # It quotes no value, which may be secret.
    problem: str
    # The schema in which it was found.
    within: Json = field(default_factory=dict, compare=False, repr=False)

    @property
    def path(self) -> str:
        return _path(self.steps)


def published_schema(openapi: Json, api_version: str, kind: str) -> Schema | None:
    group, _slash, version = api_version.rpartition("/")
    named = dig(openapi, "components", "schemas") or {}
    for schema in named.values():
        if {"group": group, "version": version, "kind": kind} in schema.get("x-kubernetes-group-version-kind", []):
            return Schema(schema, named)
    return None


def crd_schema(crd: Json, version: str, openapi: Json) -> Schema | None:
    """The schema that a CRD gives a version. It leaves metadata open, so that comes from any `openapi` document."""
    for served in dig(crd, "spec", "versions") or []:
        root = dig(served, "schema", "openAPIV3Schema")
        if dig(served, "name") == version and isinstance(root, dict):
            named = dig(openapi, "components", "schemas") or {}
            envelope = {"apiVersion": {}, "kind": {}, "metadata": named.get(OBJECT_META, {})}
            root = _closed(root)
            return Schema({**root, "properties": {**(root.get("properties") or {}), **envelope}}, named)
    return None


def _closed(schema: Any) -> Any:
    """In a CRD, an object that lists no fields has none."""
    if not isinstance(schema, dict):
        return schema
    below = {key: _closed(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    known = schema.get("properties") or {}
    if schema.get("type") == "object" and isinstance(known, dict):
        below["properties"] = {name: _closed(one) for name, one in known.items()}
        if schema.get("x-kubernetes-embedded-resource"):
            below["properties"]["metadata"] = {}
    return {**schema, **below}


def without_descriptions(value: Any) -> Any:
    """They are most of a published schema. A field that is named description holds a mapping, and stays."""
    if isinstance(value, dict):
        kept = {key: one for key, one in value.items() if not (key == "description" and isinstance(one, str))}
        return {key: one if key == "enum" else without_descriptions(one) for key, one in kept.items()}
    return [without_descriptions(one) for one in value] if isinstance(value, list) else value


def problems(body: Json, schema: Schema, strict: bool = True, partial: bool = False) -> list[str]:
    """Each fault as "path: what is wrong"."""
    return sorted({f"{one.path}: {one.problem}" for one in faults(body, schema, strict, partial)})


def faults(body: Json, schema: Schema, strict: bool = True, partial: bool = False) -> list[Fault]:
    """`strict` counts unknown fields; `partial` lets required fields be missing, as in a patch."""
    validator = _validator_class(strict, partial, is_built_in(group_of(body)))
    errors = validator({**schema.root, "components": {"schemas": schema.named}}).iter_errors(_without_nulls(body))
    found = (
        Fault(_BREACHES.get(one.validator, Breach.VALUE), tuple(one.absolute_path), _describe(one), one.schema)
        for one in errors
    )
    return list(dict.fromkeys(found))


@functools.cache
def _validator_class(strict: bool, partial: bool, built_in: bool) -> Any:
    jsonschema = require("jsonschema")
    standard = jsonschema.Draft4Validator.VALIDATORS

    def properties(validator: Any, known: Json, instance: Any, schema: Json) -> Iterator[Any]:
        # An object has few of its schema's fields, and most of those are plain values.
        for key, value in instance.items() if isinstance(instance, dict) else ():
            if key in known and known[key] != {"type": _TYPE_NAMES.get(type(value))}:
                yield from validator.descend(value, known[key], path=key, schema_path=key)
        for key in _unknown_fields(instance, schema) if strict else ():
            hint = "".join(f"; did you mean {name}?" for name in nearest(key, known, cutoff=0.6))
            yield jsonschema.ValidationError(f"unknown field{hint}", path=[key])

    def required(validator: Any, names: list[str], instance: Any, schema: Json) -> Iterator[Any]:
        # Without a type this is a branch of oneOf or the like, where a patch must not match every branch.
        if isinstance(instance, dict) and not (partial and "type" in schema):
            for name in names:
                default = dig(schema, "properties", name, "default")
                # Built-in schemas give Go's zero value as the default of a field that has none.
                if name not in instance and (default is None or (built_in and not default)):
                    yield jsonschema.ValidationError("required field is missing", path=[name])

    def pattern(validator: Any, expression: str, instance: Any, schema: Json) -> Iterator[Any]:
        with contextlib.suppress(re.error):  # Go's syntax is not all Python's; the server checks those.
            if "[:" not in expression:
                yield from standard["pattern"](validator, expression, instance, schema)

    keywords = {"properties": properties, "required": required, "pattern": pattern}
    return jsonschema.validators.extend(jsonschema.Draft4Validator, keywords)


def _unknown_fields(instance: Any, schema: Json) -> list[str]:
    is_open = schema.get("x-kubernetes-preserve-unknown-fields") or "additionalProperties" in schema
    if is_open or schema.get("type") != "object" or not isinstance(instance, dict):
        return []
    implied = _ENVELOPE if schema.get("x-kubernetes-embedded-resource") else ()
    return [key for key in instance if key not in schema["properties"] and key not in implied and key[:1] != "$"]


def _without_nulls(value: Any) -> Any:
    """To the server a null field is an unset one."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _path(steps: Iterable[str | int]) -> str:
    return "".join(f".{step}" if str(step).isidentifier() else f"[{step}]" for step in steps).lstrip(".") or "(root)"


def _describe(error: Any) -> str:
    rule, bound = error.validator, error.validator_value
    if rule in ("properties", "required"):
        return str(error.message)
    if rule in ("oneOf", "anyOf") and all(form.keys() == {"type"} for form in bound):
        rule, bound = "type", [form["type"] for form in bound]
    if rule == "type":
        bound = bound if isinstance(bound, str) else " or ".join(bound)
        return f"must be of type {bound}, not {_TYPE_NAMES.get(type(error.instance), 'null')}"
    if rule == "enum":
        return f"must be one of {', '.join(map(str, bound))}"
    if rule in ("oneOf", "anyOf", "not"):
        return f"does not fit the schema's {rule} rule"
    return f"breaks the rule {rule}: {bound}"
