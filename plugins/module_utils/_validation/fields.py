"""Check a manifest's fields against the best schema at hand, and allow for that schema's age."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Callable, Optional

from .._base.data import Json, dig
from .._base.libraries import require
from .._discovery.catalog import Resource
from .._objects import schemas
from .._objects.manifests import Manifest, is_crd
from .._objects.schemas import Breach, Fault, Schema
from .._upgrade import history
from . import field_table
from .models import Models

Lookup = Callable[[Resource], Optional[Schema]]
# Some schemas require these, yet the server fills them in or does without.
_NOT_REALLY_REQUIRED = {("roleRef", "apiGroup"), ("spec", "serviceName"), ("spec", "podSelector"), ("grpc", "service")}


@dataclass(frozen=True)
class Result:
    faults: list[Fault] = field(default_factory=list)
    # What could not be checked: the path of a field or "" for all, and why.
    gaps: list[tuple[str, str]] = field(default_factory=list)


@functools.cache
def _arrivals() -> dict[str, dict[str, int]]:
    """For each model, the release in which each of its newer fields arrived."""
    found: dict[str, dict[str, int]] = {}
    for release, names in field_table.ADDED.items():
        for name in names.split():
            model, _dot, key = name.partition(".")
            found.setdefault(model, {}).setdefault(key, release)
    return found


class Fields:
    """`published` gives a cluster's schema of a resource, where that holds for `release`."""

    def __init__(self, inputs: Sequence[Manifest], release: int | None, published: Lookup) -> None:
        self._crds = {one.name: one.body for one in inputs if is_crd(one.body)}
        self._release, self._published = release, published
        self._schemas: dict[Resource, tuple[Schema | None, bool]] = {}
        self._damage = (require("jsonschema.exceptions").UnknownType, require("referencing.exceptions").Unresolvable)

    @functools.cached_property
    def _models(self) -> Models:
        return Models(self._is_too_new)

    def check(self, body: Json, resource: Resource) -> Result:
        if resource not in self._schemas:
            self._schemas[resource] = self._find(resource)
        schema, is_model = self._schemas[resource]
        if schema is None:
            older = "The installed kubernetes package has no model of it. " if is_model else ""
            return Result(gaps=[("", f"{older}Give its CRD, or a catalog that was saved with include_schemas.")])
        try:
            faults = schemas.faults({**body, "apiVersion": resource.api_version, "kind": resource.kind}, schema)
        except (*self._damage, TypeError, AttributeError):
            return Result(gaps=[("", "Its schema is not valid. Correct its CRD.")])
        result = Result(list(_nameless(body, resource)))
        for fault in faults:
            if is_model and fault.breach is Breach.UNKNOWN and self._may_be_newer(fault):
                reason = f"The kubernetes package {self._models.release} is too old to know this field. Upgrade it."
                result.gaps.append((fault.path, reason))
            elif not (fault.breach is Breach.MISSING and _can_be_left_out(fault, resource)):
                result.faults.append(fault)
        return result

    def _find(self, resource: Resource) -> tuple[Schema | None, bool]:
        """The schema, and whether it is up to the package's models."""
        if crd := self._crds.get(f"{resource.plural}.{resource.group}"):
            named = {schemas.OBJECT_META: self._models.of_type("V1ObjectMeta")}
            return schemas.crd_schema(crd, resource.served_at.version, {"components": {"schemas": named}}), False
        if (schema := self._published(resource)) or not history.is_own(resource):
            return schema, False
        return self._models.schema(resource), True

    def _is_too_new(self, model: str, key: str) -> bool:
        return self._release is not None and _arrivals().get(model, {}).get(key, 0) > self._release

    def _may_be_newer(self, fault: Fault) -> bool:
        model, key = fault.within.get("title", ""), str(fault.steps[-1])
        if key in _arrivals().get(model, {}):
            return not self._is_too_new(model, key)
        return (self._release or 0) > max(field_table.NEWEST, self._models.release)


def _can_be_left_out(fault: Fault, resource: Resource) -> bool:
    """A status that comes with a manifest is dropped."""
    return fault.steps[0] == "status" or (history.is_own(resource) and fault.steps[-2:] in _NOT_REALLY_REQUIRED)


def _nameless(body: Json, resource: Resource) -> Iterator[Fault]:
    is_stored = resource.supports("get")
    if is_stored and not dig(body, "metadata", "name") and not dig(body, "metadata", "generateName"):
        yield Fault(Breach.MISSING, ("metadata", "name"), "required field is missing")
