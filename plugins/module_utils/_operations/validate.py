"""Check manifests against the schemas that the cluster publishes, and those of CRDs in the same input."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._base.data import Json, dig
from .._client.errors import ApiError
from .._discovery.catalog import GroupVersion, Resource
from .._objects import schemas
from .._objects.manifests import Manifest, is_crd
from .cluster import Cluster

# The smallest document that holds the schema of `metadata`.
_SMALL_GROUP = GroupVersion("coordination.k8s.io", "v1")


class Validator:
    """`inputs` are all the manifests of the task. `strict` and `partial` are as in schemas.problems."""

    def __init__(
        self, cluster: Cluster, inputs: Sequence[Manifest], strict: bool = True, partial: bool = False
    ) -> None:
        self._cluster = cluster
        self._crds = {manifest.name: manifest.body for manifest in inputs if is_crd(manifest.body)}
        self._strict, self._partial = strict, partial
        self._schemas: dict[Resource, schemas.Schema | None] = {}

    def problems(self, manifest: Manifest, resource: Resource) -> list[str]:
        """Each problem with its document and field."""
        return [f"{manifest.label}: {fault}" for fault in self.faults(manifest.body, resource)]

    def faults(self, body: Json, resource: Resource) -> list[str]:
        """Each problem with its field. Where there is no schema, a warning says so."""
        schema = self.schema(resource)
        if schema is None:
            self._cluster.warn(
                f"{resource.api_version} {resource.kind} is not validated: no schema is published for it."
            )
            return []
        return schemas.problems({**body, "apiVersion": resource.api_version}, schema, self._strict, self._partial)

    def schema(self, resource: Resource) -> schemas.Schema | None:
        if resource not in self._schemas:
            self._schemas[resource] = self._find_schema(resource)
        return self._schemas[resource]

    def published(self, places: Iterable[GroupVersion]) -> Json:
        """The named schemas of all these APIs, without their descriptions."""
        documents = self._cluster.each(self._openapi, sorted(places))
        named = {name: one for found in documents for name, one in (dig(found, "components", "schemas") or {}).items()}
        return {name: schemas.without_descriptions(named[name]) for name in sorted(named)}

    def custom_schema(self, resource: Resource) -> schemas.Schema | None:
        """The published schema of a kind that a CRD defines. Those of built-in kinds refer to named ones."""
        schema = schemas.published_schema(self._openapi(resource.served_at), resource.api_version, resource.kind)
        return schema if dig(schema and schema.root, "properties", "spec", "properties") else None

    def _find_schema(self, resource: Resource) -> schemas.Schema | None:
        name, version = f"{resource.plural}.{resource.group}", resource.served_at.version
        # The published schemas trail a CRD by a moment, so the CRD itself comes first.
        crd = self._crds.get(name) or (
            "." in resource.group and self._fetch(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}")
        )
        own = schemas.crd_schema(crd, version, self._openapi(_SMALL_GROUP)) if crd else None
        return own or schemas.published_schema(self._openapi(resource.served_at), resource.api_version, resource.kind)

    def _openapi(self, served_at: GroupVersion) -> Json:
        if served_at not in self._cluster.openapi:
            self._cluster.openapi[served_at] = self._fetch(f"/openapi/v3{served_at.path}")
        return self._cluster.openapi[served_at]

    def _fetch(self, path: str) -> Json:
        try:
            return self._cluster.client.get(path)
        except ApiError as error:
            if error.status not in (403, 404):
                raise error.within("Cannot fetch a schema to validate with") from None
            return {}
