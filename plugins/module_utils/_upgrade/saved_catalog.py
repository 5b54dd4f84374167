"""A catalog as data that a user can keep in a file. docs/development/upgrades.md describes the format."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from .._base import documents
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.files import read_file
from .._discovery.catalog import Catalog, GroupVersion, Resource
from . import releases

FORMAT_VERSION = 1
_REMEDY = "Save the value `catalog` that k8s_kind_info returns with return_catalog: true."
_NAME_LISTS = ("short_names", "categories", "subresources")


@dataclass(frozen=True)
class Snapshot:
    """What one cluster served. `release` is None where its version is not one of Kubernetes 1."""

    catalog: Catalog
    release: int | None
    # OpenAPI v3 schemas by name, if they were asked for.
    schemas: Json = field(default_factory=dict)


def dump(snapshot: Snapshot) -> Json:
    """In a fixed order, so that a saved copy changes only when the cluster does."""
    catalog = snapshot.catalog
    apis: dict[GroupVersion, list[Json]] = {one: [] for one in catalog.unavailable}
    for resource in sorted(catalog.resources, key=lambda one: one.plural):
        apis.setdefault(resource.served_at, []).append(_dump_resource(resource))
    return {
        "format_version": FORMAT_VERSION,
        "kubernetes_version": f"v1.{snapshot.release}" if snapshot.release is not None else None,
        "apis": [
            {
                "api_version": one.api_version,
                **({"oapi": True} if one.oapi else {}),
                **({"unavailable": catalog.unavailable[one]} if one in catalog.unavailable else {}),
                "resources": apis[one],
            }
            for one in sorted(apis, key=lambda one: (one.oapi, one.group, catalog.rank(one)))
        ],
        **({"schemas": snapshot.schemas} if snapshot.schemas else {}),
    }


def _dump_resource(resource: Resource) -> Json:
    return {
        "resource": resource.plural,
        "kind": resource.kind,
        "singular": resource.singular,
        "namespaced": resource.namespaced,
        "verbs": None if resource.verbs is None else list(resource.verbs),
        **{key: sorted(getattr(resource, key)) for key in _NAME_LISTS if getattr(resource, key)},
    }


def is_path(given: Any) -> bool:
    return isinstance(given, str) and "\n" not in given and "{" not in given[:2]


def load(given: Any) -> Snapshot:
    """From the data itself, its JSON or YAML text, or the path of a file of that."""
    source = "The catalog"
    if is_path(given):
        path = os.path.expanduser(given)
        source, found = f"The catalog {path}", documents.decode(read_file(path, "catalog"), path)
        given = [one.value for one in documents.parse(found, path)]
    elif isinstance(given, str):
        given = [one.value for one in documents.parse(given, "catalog")]
    data = given[0] if isinstance(given, list) and len(given) == 1 else given
    version = dig(data, "format_version")
    if not isinstance(version, int):
        raise Failure(f"{source} has no format_version, so it is not a saved catalog. {_REMEDY}")
    if version != FORMAT_VERSION:
        raise Failure(
            f"{source} has format_version {version}, and this release reads {FORMAT_VERSION}. Upgrade kindred.cluster."
        )
    try:
        schemas = _field(data, "schemas", dict, {})
        if not all(isinstance(one, dict) for one in schemas.values()):
            raise ValueError("a schema is no mapping")
        return Snapshot(_catalog(data), releases.of_server(data.get("kubernetes_version")), schemas)
    except ValueError as error:
        raise Failure(f"{source} is damaged: {error}. {_REMEDY}") from None


def _field(entry: Any, key: str, kind: type, default: Any = None) -> Any:
    value = dig(entry, key)
    value = default if value in (None, "") else value
    if not isinstance(value, kind):
        raise ValueError(f"an entry's {key} is missing or of the wrong type")
    return value


def _names(entry: Json, key: str) -> tuple[str, ...]:
    return tuple(map(str, _field(entry, key, list, [])))


def _catalog(data: Json) -> Catalog:
    resources: list[Resource] = []
    unavailable: dict[GroupVersion, str] = {}
    preference: dict[str, list[str]] = {}
    for api in _field(data, "apis", list):
        group, _slash, version = _field(api, "api_version", str).rpartition("/")
        served_at = GroupVersion(group, version, _field(api, "oapi", bool, False))
        preference.setdefault(group, []).append(version)
        if "unavailable" in api:
            unavailable[served_at] = _field(api, "unavailable", str, "")
        resources += [
            Resource(
                served_at,
                _field(entry, "resource", str),
                _field(entry, "kind", str),
                _field(entry, "namespaced", bool),
                None if entry.get("verbs") is None else _names(entry, "verbs"),
                _field(entry, "singular", str, ""),
                _names(entry, "short_names"),
                _names(entry, "categories"),
                _names(entry, "subresources"),
            )
            for entry in _field(api, "resources", list)
        ]
    return Catalog(tuple(resources), unavailable, {group: tuple(names) for group, names in preference.items()})
