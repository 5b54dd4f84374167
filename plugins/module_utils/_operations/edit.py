"""Change an object that exists, by a patch that must be carried out exactly once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Callable, Optional

from .._base.data import Json, same
from .._base.errors import Failure
from .._client.client import JSON_PATCH, MERGE_PATCH
from .._client.errors import ApiError
from .._objects import comparison, merging
from .changes import Change
from .cluster import Cluster, Target
from .strategies import Request, Strategy
from .write import write


@dataclass(frozen=True)
class Edit:
    """`patch` is a merge patch or, as a list, a JSON patch. `predict` gives its outcome, less the server's defaults."""

    patch: Json | list[Json]
    predict: Callable[[], Json]
    # The patch is right only for the version that it was planned from.
    conditional: bool = False
    # The field manager, if it is not the usual one.
    manager: str | None = None

    @classmethod
    def between(cls, live: Json, wanted: Json, conditional: bool = False, manager: str | None = None) -> Edit | None:
        patch = merging.merge_patch_between(live, wanted)
        return cls(patch, lambda: wanted, conditional, manager) if patch else None


Editor = Callable[[Json], Optional[Edit]]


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
    cluster: Cluster,
    target: Target,
    plan: Editor,
    subresource: str | None = None,
    look: Callable[[], Json] | None = None,
) -> Change:
    """Patch the object, or the `subresource` that `look` reads, as `plan` says. After a conflict it plans anew."""
    strategy = _Editing(plan, subresource, look or (lambda: fetch(cluster, target)))
    bare = replace(
        target, body={"apiVersion": target.resource.api_version, "kind": target.resource.kind, "metadata": {}}
    )
    change = write(cluster, bare, strategy.look(cluster, target), strategy, dry_run=cluster.check_mode)
    return replace(change, target=target)


class _Editing(Strategy):
    def __init__(self, plan: Editor, subresource: str | None, look: Callable[[], Json]) -> None:
        self.subresource = subresource
        self._plan = plan
        self._look = look
        self._step: Edit | None = None

    def update(self, body: Json, live: Json) -> Request | None:
        self._step = step = self._plan(live)
        if step is None:
            return None
        content_type = MERGE_PATCH if isinstance(step.patch, dict) else JSON_PATCH
        return Request(
            "PATCH",
            step.patch,
            (content_type,),
            {"fieldManager": step.manager},
            conditional=step.conditional,
            predict=step.predict,
        )

    def look(self, cluster: Cluster, target: Target) -> Json:
        return self._look()

    def has_landed(self, target: Target, before: Json, now: Json) -> bool:
        return self._step is not None and _has_landed(self._step, before, now, target)


def _has_landed(step: Edit, before: Json, now: Json, target: Target) -> bool:
    """Whether a patch whose reply was lost was carried out. Fails where the object does not tell."""
    if before["metadata"].get("resourceVersion") == now["metadata"].get("resourceVersion"):
        return False
    unknown = Failure(
        f"The reply to the patch of {target.label} was lost, and the object has changed since. Look at it before a rerun."
    )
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
