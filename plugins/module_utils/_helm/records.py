"""Read the records that Helm keeps of its releases, in Secrets or ConfigMaps. Only helm writes them."""

from __future__ import annotations

import base64
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client import paging
from .._client.client import Client
from .._client.errors import Unreachable
from .._client.paths import segment

SECRETS, CONFIG_MAPS = "secrets", "configmaps"
_STORES = {"": SECRETS, "secret": SECRETS, "secrets": SECRETS, "configmap": CONFIG_MAPS, "configmaps": CONFIG_MAPS}
# A record can be 1 MiB, so a page stays small.
PAGE_SIZE = 20
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_MOST_UNPACKED = 256 * 2**20
_GZIP = b"\x1f\x8b\x08"


class Unreadable(Failure):
    """An object has the labels of a release record, but not its content."""


@dataclass(frozen=True, repr=False)
class Release:
    """One revision of a release. `body` is Helm's own JSON, and `labels` are those of its record."""

    body: Json
    labels: Json = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.body.get("name"))

    @property
    def namespace(self) -> str:
        return str(self.body.get("namespace"))

    @property
    def revision(self) -> int:
        return int(self.body.get("version") or 0)

    @property
    def status(self) -> str:
        return str(dig(self.body, "info", "status") or "unknown")

    @property
    def is_server_side(self) -> bool:
        return self.body.get("apply_method") == "ssa"

    @property
    def chart(self) -> Json:
        """The chart's Chart.yaml."""
        return dig(self.body, "chart", "metadata") or {}

    @property
    def values(self) -> Json:
        """The values that the user gave, without the chart's defaults."""
        return self.body.get("config") or {}

    @property
    def manifest(self) -> str:
        """The YAML text of the release's objects, without its hooks."""
        return str(self.body.get("manifest") or "")

    @property
    def hooks(self) -> list[Json]:
        """Each has its YAML text in `manifest`."""
        return self.body.get("hooks") or []


@dataclass(frozen=True, repr=False)
class Record:
    """A Secret or ConfigMap of Helm's. Its labels are cheap to read; `decode` unpacks the rest."""

    store: str
    stored: Json

    @property
    def labels(self) -> Json:
        return dig(self.stored, "metadata", "labels") or {}

    @property
    def name(self) -> str:
        """The name of the release."""
        return str(self.labels.get("name"))

    @property
    def namespace(self) -> str:
        return str(dig(self.stored, "metadata", "namespace"))

    @property
    def revision(self) -> int:
        text = str(self.labels.get("version"))
        return int(text) if text.isdecimal() else 0

    @property
    def status(self) -> str:
        return str(self.labels.get("status"))

    @property
    def label(self) -> str:
        kind = "Secret" if self.store == SECRETS else "ConfigMap"
        return f"{kind} {self.namespace}/{dig(self.stored, 'metadata', 'name')}"

    def decode(self) -> Release:
        """Raises Unreadable."""
        try:
            content = base64.b64decode(dig(self.stored, "data", "release") or "")
            if self.store == SECRETS:  # Helm's own base64 lies inside that of a Secret.
                content = base64.b64decode(content)
            if content.startswith(_GZIP):
                content = zlib.decompressobj(wbits=31).decompress(content, _MOST_UNPACKED)
            body = json.loads(content)
        except (ValueError, zlib.error, RecursionError):
            body = None
        if not isinstance(body, dict) or not isinstance(body.get("info"), dict):
            raise Unreadable(f"{self.label} is labelled as a Helm release record, but does not hold one.")
        return Release(body, self.labels)


def store_in_use() -> str | None:
    """Where HELM_DRIVER keeps records; None for a driver whose records are not in the cluster."""
    return _STORES.get(os.environ.get("HELM_DRIVER", ""))


def deployed(client: Client, store: str) -> Iterator[Record]:
    """The revision of each release that `helm upgrade` starts from: the newest deployed one, or else the newest.

    An interrupted upgrade can leave older ones marked as deployed. Only one page of content is held at a time.
    """
    best: dict[tuple[str, str], tuple[bool, int, str]] = {}
    for record in _listed(client, store, None, {"labelSelector": "owner=helm,status", "limit": 500}, _ONLY_METADATA):
        rank = record.status in ("deployed", "uninstalled"), record.revision, record.status
        best[record.namespace, record.name] = max(rank, best.get((record.namespace, record.name), rank))
    if statuses := {status for _is_settled, _revision, status in best.values()} - {"uninstalled"}:
        query = {"labelSelector": f"owner=helm,status in ({','.join(sorted(statuses))})", "limit": PAGE_SIZE}
        for record in _listed(client, store, None, query):
            rank = record.status == "deployed", record.revision, record.status
            # A release may have been upgraded between the two lists.
            if rank >= best.get((record.namespace, record.name), rank):
                yield record


def history(client: Client, store: str, namespace: str, name: str) -> list[Record]:
    """The records of one release, oldest first, with their metadata only: `load` reads the content."""
    query = {"labelSelector": f"owner=helm,name={name}", "limit": 500}
    return sorted(_listed(client, store, namespace, query, _ONLY_METADATA), key=lambda record: record.revision)


def load(client: Client, record: Record) -> Release:
    name = segment(record.stored["metadata"]["name"], "name")
    return Record(record.store, client.get(f"{_path(record.store, record.namespace)}/{name}")).decode()


def latest(client: Client, store: str, namespace: str | None) -> list[Record]:
    """The last record of each release, in one namespace or all, with its metadata only."""
    found = _listed(client, store, namespace, {"labelSelector": "owner=helm,name", "limit": 500}, _ONLY_METADATA)
    ordered = sorted(found, key=lambda record: (record.name, record.namespace, record.revision))
    return list({(record.namespace, record.name): record for record in ordered}.values())


def _path(store: str, namespace: str | None) -> str:
    return f"/api/v1/namespaces/{segment(namespace, 'namespace')}/{store}" if namespace else f"/api/v1/{store}"


def _listed(
    client: Client, store: str, namespace: str | None, query: Json, accept: str = "application/json"
) -> Iterator[Record]:
    def fetch(limit: int | None, token: str | None) -> Json:
        asked = {**query, "limit": limit, "continue": token}
        page = client.request("GET", _path(store, namespace), query=asked, accept=accept).body
        if "items" not in page:
            raise Unreachable(f"{client.server} did not answer with a list of objects. Check the address.")
        return page

    return (Record(store, item) for page in paging.pages(fetch, query.get("limit")) for item in page["items"])
