"""Send one write, for real or as a dry run."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, dig, with_metadata, without
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._client.replies import Reply
from .._objects import merging
from .._objects.manifests import without_server_fields
from .cluster import Cluster, Target
from .strategies import Request

_VERSION_POINTER = "/metadata/resourceVersion"


def can_dry_run(cluster: Cluster, target: Target) -> bool:
    return not target.traits.ignores_dry_run and cluster.has_dry_run(target.traits.dry_run_since)


def replaced(live: Json, body: Json) -> Json:
    """What a PUT keeps of `live` is its status and what the server set."""
    set_by_server = without(live["metadata"], *without_server_fields(live)["metadata"])
    return {**({"status": live["status"]} if "status" in live else {}), **with_metadata(body, **set_by_server)}


def tied(request: Request, live: Json) -> Request:
    """The request, such that the server refuses it if the object is no longer `live`."""
    version = dig(live, "metadata", "resourceVersion")
    if not version:
        return request
    if isinstance(request.body, list):
        if any(one["path"] == _VERSION_POINTER and one["op"] in ("add", "replace") for one in request.body):
            return request
        return replace(request, body=[*request.body, {"op": "add", "path": _VERSION_POINTER, "value": version}])
    plain_body = request.plain_body and with_metadata(request.plain_body, resourceVersion=version)
    return replace(request, body=with_metadata(request.body, resourceVersion=version), plain_body=plain_body)


def untied(request: Request, live: Json) -> Request:
    """The request, for whatever version the object has by now. Many resources take no PUT without one."""
    if request.method != "PUT":
        return request
    return Request("PATCH", merging.merge_patch_between(live, replaced(live, request.body)), (MERGE_PATCH,))


def send(cluster: Cluster, target: Target, request: Request, subresource: str | None, dry_run: bool) -> Reply:
    creates = request.method == "POST"
    content_type, *others = request.content_types
    if isinstance(request.body, list):  # It may append, so only its version makes it safe to send twice.
        repeatable = any(one["path"] == _VERSION_POINTER for one in request.body)
    else:  # A review stores nothing, so it can be asked twice.
        repeatable = not creates or target.resource.kind.endswith("Review")
    try:
        return cluster.client.request(
            request.method,
            target.resource.path(target.namespace, None if creates else target.name or "", subresource),
            request.body,
            query={**request.query, "dryRun": "All" if dry_run else None},
            content_type=content_type,
            repeatable=repeatable,
        )
    except ApiError as error:
        # Any other refusal stands: another patch type would mean another change, and a merge patch drops list items.
        if error.status != 415 or not others:
            raise
    request = replace(request, body=request.plain_body or request.body, content_types=tuple(others))
    return send(cluster, target, request, subresource, dry_run)
