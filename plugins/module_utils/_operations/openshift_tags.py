"""Write ImageStreamTags and ImageTags. Each is an item of an ImageStream, and keeps no record of who wrote it."""

from __future__ import annotations

from dataclasses import replace

from .._base.data import Json, dig, same, with_metadata, without
from .._client.client import MERGE_PATCH
from .._client.errors import ApiError
from .._objects import merging
from . import read
from .changes import Action, Change
from .cluster import Cluster, Target
from .strategies import CreateOnly, Patch, Request, Strategy
from .write import write


def look(cluster: Cluster, target: Target) -> Json | None:
    """The server hides an ImageStreamTag until its image is imported, though the stream has it."""
    if (live := read.get_live(cluster, target)) or target.resource.kind != "ImageStreamTag":
        return live
    name, _colon, tag_name = str(target.name).partition(":")
    streams = cluster.resolve("ImageStream", target.resource.api_version)
    try:
        stream = read.get(cluster, streams, target.namespace, name)
    except ApiError as error:
        if error.status != 403:
            raise
        return None
    tag = next((one for one in dig(stream, "spec", "tags") or [] if one.get("name") == tag_name), None)
    if not (stream and tag):
        return None
    shared = {
        key: value
        for key, value in stream["metadata"].items()
        if key in ("namespace", "uid", "resourceVersion", "labels")
    }
    metadata = {
        "name": target.name,
        **shared,
        **({"annotations": tag["annotations"]} if tag.get("annotations") else {}),
    }
    return {"apiVersion": streams.api_version, "kind": target.resource.kind, "metadata": metadata, "tag": tag}


class _Tagging(Strategy):
    """With `replaces`, what the manifest leaves out of the tag goes back to its default."""

    def __init__(self, field: str, replaces: bool) -> None:
        self._field, self._replaces = field, replaces

    def creation(self, body: Json) -> Request:
        annotations, tag = dig(body, "metadata", "annotations"), body.get(self._field)
        # A creation takes them from the tag, and an update from the metadata.
        if annotations and isinstance(tag, dict):
            body = {**body, self._field: {"annotations": annotations, **tag}}
        return Request("POST", body)

    def update(self, body: Json, live: Json) -> Request | None:
        old = live.get(self._field) or {}
        kept = {key: old[key] for key in ("name", "generation", "annotations") if key in old}
        start = {**live, self._field: kept} if self._replaces and body.get(self._field) else live
        wanted = merging.three_way(start, body, {})
        patch = merging.merge_patch_between(live, wanted)
        return Request("PATCH", patch, (MERGE_PATCH,), predict=lambda: wanted) if patch else None

    def look(self, cluster: Cluster, target: Target) -> Json | None:
        return look(cluster, target)


def write_tag(cluster: Cluster, target: Target, live: Json | None, strategy: Strategy, may_create: bool) -> Change:
    field = str(target.traits.tag_field)
    if live and isinstance(strategy, CreateOnly):
        return Change(target, Action.UNCHANGED, live, live)
    tagging = _Tagging(field, replaces=not isinstance(strategy, Patch))
    change = write(cluster, target, live, tagging, dry_run=cluster.check_mode, may_create=may_create)
    if not (change.before and change.after):
        return change
    # The rest of the answer is about the stream and the image.
    before = {
        **change.after,
        "metadata": without(change.after["metadata"], "annotations"),
        field: change.before.get(field),
    }
    if annotations := change.before["metadata"].get("annotations"):
        before = with_metadata(before, annotations=annotations)
    return replace(change, action=Action.UNCHANGED if same(before, change.after) else Action.UPDATED, before=before)
