"""Change an object that exists, by a patch that must be carried out exactly once."""

from __future__ import annotations

import random
import time
from dataclasses import dataclass
from typing import Any, Callable, Optional

from .._base.data import Json, dig, same, with_metadata
from .._base.errors import Failure
from .._client.client import JSON_PATCH, MERGE_PATCH
from .._client.errors import ApiError
from .._objects import comparison, merging
from .changes import Action, Change, unchanged
from .cluster import Cluster, Target
from .write import worded

_TRIES_AGAINST_OTHER_WRITERS = 20
_VERSION_POINTER = "/metadata/resourceVersion"


@dataclass(frozen=True)
class Edit:
    """`patch` is a merge patch or, as a list, a JSON patch. `predict` gives its outcome, less the server's defaults."""

    patch: Json | list[Json]
    predict: Callable[[], Json]
    # The patch is right only for the version that it was planned from.
    conditional: bool = False

    @classmethod
    def between(cls, live: Json, wanted: Json, conditional: bool = False) -> Edit | None:
        patch = merging.merge_patch_between(live, wanted)
        return cls(patch, lambda: wanted, conditional) if patch else None


Plan = Callable[[Json], Optional[Edit]]


def fetch(cluster: Cluster, target: Target) -> Json:
    """The object, which must exist."""
    try:
        found = cluster.client.get(target.path)
    except ApiError as error:
        raise error.within(f"Failed to retrieve requested object {target.label}") from None
    if "metadata" not in found:
        raise Failure(f"{cluster.client.server} did not answer with a Kubernetes object. Check the address.")
    cluster.redactor.learn_object(found)
    return found


def edit(
    cluster: Cluster, target: Target, plan: Plan, subresource: str | None = None, look: Callable[[], Json] | None = None
) -> Change:
    """Patch the object, or the `subresource` that `look` reads, as `plan` says. After a conflict it plans anew."""
    look = look or (lambda: fetch(cluster, target))
    path = target.resource.path(target.namespace, target.name, subresource)
    live, tries = look(), 0
    while step := plan(live):
        tries += 1
        is_last = tries >= _TRIES_AGAINST_OTHER_WRITERS
        # Against an object that never rests, the last try gives up the tie rather than the write.
        version = None if is_last and not step.conditional else dig(live, "metadata", "resourceVersion")
        try:
            after = _send(cluster, path, step, version)
            return Change(target, Action.UPDATED if comparison.differs(live, after) else Action.UNCHANGED, live, after)
        except ApiError as error:
            # A JSON patch that is sent again may also be refused because it no longer fits.
            if is_last or not (error.status == 409 or (error.uncertain and error.status == 422)):
                raise worded(error, target, "patch") from None
            time.sleep(random.uniform(0, 0.01 * tries))
            before, live = live, _look_after(error, look)
            if error.uncertain and _has_landed(step, before, live, target):
                return Change(target, Action.UPDATED, before, live)
    return unchanged(target, live)


def _send(cluster: Cluster, path: str, step: Edit, version: str | None) -> Json:
    if cluster.check_mode and not cluster.has_dry_run:
        return step.predict()
    patch = step.patch
    if version and isinstance(patch, dict):
        patch = with_metadata(patch, resourceVersion=version)
    elif version and isinstance(patch, list) and not any(_sets_version(one) for one in patch):
        patch = [*patch, {"op": "add", "path": _VERSION_POINTER, "value": version}]
    return cluster.client.request(
        "PATCH",
        path,
        patch,
        query={"dryRun": "All" if cluster.check_mode else None},
        content_type=MERGE_PATCH if isinstance(patch, dict) else JSON_PATCH,
        repeatable=bool(version),
    ).body


def _sets_version(operation: Json) -> bool:
    return bool(operation["path"] == _VERSION_POINTER and operation["op"] in ("add", "replace"))


def _look_after(error: Failure, look: Callable[[], Json]) -> Json:
    try:
        return look()
    except Failure as final:
        final.uncertain = error.uncertain
        raise


def _has_landed(step: Edit, before: Json, now: Json, target: Target) -> bool:
    """Whether a patch whose reply was lost was carried out. Fails where the object does not tell."""
    if before["metadata"].get("resourceVersion") == now["metadata"].get("resourceVersion"):
        return False
    unknown = Failure(
        f"The reply to the patch of {target.label} was lost, and the object has changed since. Look at it before a rerun."
    )
    unknown.uncertain = True
    try:
        expected = step.predict()
    except Failure:
        raise unknown from None
    if comparison.already_holds(now, merging.merge_patch_between(expected, before)):
        return False
    if _shows(now, merging.merge_patch_between(before, expected)):
        return True
    raise unknown


def _shows(live: Any, wanted: Any) -> bool:
    """Whether `live` is `wanted`, given that the server adds defaults and leaves empty values out."""
    if isinstance(live, dict) and isinstance(wanted, dict):
        return all(_shows(live.get(key), value) for key, value in wanted.items())
    if isinstance(live, list) and isinstance(wanted, list):
        return len(live) == len(wanted) and all(map(_shows, live, wanted))
    return not wanted if live is None else same(live, wanted)
