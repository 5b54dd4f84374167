"""Create or update one object, and know for certain whether that changed it."""

from __future__ import annotations

import random
import time
from dataclasses import replace

from .._base.data import Json, dig, with_metadata
from .._base.errors import Failure
from .._client import retries
from .._client.errors import ApiError, TimedOut
from .._client.replies import Reply
from .._objects import comparison, image_triggers, merging, redaction
from .._objects.manifests import as_stored, is_secret, without_server_fields
from .changes import Action, Change, unchanged
from .cluster import Cluster, Target
from .read import get_live, settle_doubt
from .strategies import Request, Strategy

_TRIES_AGAINST_OTHER_WRITERS = 10
# As the server makes up a name from generateName.
_NAME_ALPHABET, _NAME_SUFFIX_LENGTH, _NAME_PREFIX_LENGTH = "bcdfghjklmnpqrstvwxz2456789", 5, 58


def write(
    cluster: Cluster, target: Target, live: Json | None, strategy: Strategy, *, dry_run: bool, may_create: bool = True
) -> Change:
    """Bring the object, last seen as `live`, to `target.body`.

    An update is tied to the resourceVersion that it was computed from. So what differs afterwards is this write's
    doing and no controller's, and after a lost reply or a conflict it is safe to look again and start over.
    """
    cluster.redactor.learn_object(live)
    generated = not target.name and bool(dig(target.body, "metadata", "generateName"))
    if generated and target.resource.supports("get"):
        target = _with_generated_name(target)
    first, uncertain, tries = live, False, 0
    while True:
        tries += 1
        try:
            if live is None and not may_create:
                return unchanged(target, None)
            # Against an object that never rests, the last try gives up the tie rather than the write.
            tied = tries < _TRIES_AGAINST_OTHER_WRITERS
            after, repeated = _attempt(cluster, target, live, strategy, dry_run, tied)
            return _change(target, first if uncertain or repeated else live, after)
        except Failure as error:
            uncertain = uncertain or error.uncertain
            try:
                if not _can_start_over(error, target, live, tries):
                    raise worded(error, target, "create" if live is None else strategy.verb) from None
                time.sleep(retries.back_off(tries) if error.uncertain else random.uniform(0, 0.01 * tries))
                if generated and not uncertain:
                    target = _with_generated_name(target)
                live = get_live(cluster, target)
                first = first if uncertain else live
            except Failure as final:
                final.uncertain = uncertain
                settle_doubt(cluster, target, first, final)
                raise


def _change(target: Target, before: Json | None, after: Json) -> Change:
    if before is None:
        return Change(replace(target, name=dig(after, "metadata", "name") or target.name), Action.CREATED, None, after)
    return Change(target, Action.UPDATED if comparison.differs(before, after) else Action.UNCHANGED, before, after)


def _with_generated_name(target: Target) -> Target:
    """Naming the object here lets a create whose reply was lost be looked up, rather than made twice."""
    suffix = "".join(random.SystemRandom().choices(_NAME_ALPHABET, k=_NAME_SUFFIX_LENGTH))
    name = target.body["metadata"]["generateName"][:_NAME_PREFIX_LENGTH] + suffix
    return replace(target, name=name, body=with_metadata(target.body, name=name))


def _attempt(
    cluster: Cluster, target: Target, live: Json | None, strategy: Strategy, dry_run: bool, tied: bool
) -> tuple[Json, bool]:
    """The object after the write, and whether a try whose reply was lost came before."""
    body = without_server_fields(target.body)
    request = strategy.creation(body) if live is None else strategy.update(body, live)
    if request is None:
        return live or {}, False
    if live:
        request = replace(request, body=image_triggers.keep_filled_in(request.body, body, live))
    stale = live is not None and _stale_precondition(target, live)
    if (dry_run or stale) and not cluster.has_dry_run:
        after, repeated = predict(request, live), False
    else:
        version = dig(live, "metadata", "resourceVersion")
        if version and tied:
            request = replace(request, body=with_metadata(request.body, resourceVersion=version))
        reply = _send(cluster, target, request, dry_run or bool(stale))
        after, repeated = reply.body, reply.repeated
    if stale and live and comparison.differs(live, after):
        raise Failure(
            f"the object has been modified: its {stale} is no longer the one in the manifest. "
            f"Read the object again, or leave metadata.{stale} out.",
            status=409,
            reason="Conflict",
        )
    return after, repeated


def _stale_precondition(target: Target, live: Json) -> str | None:
    """A manifest's own uid or resourceVersion allows a change only to that very object and version."""
    given = target.body["metadata"]
    return next(
        (key for key in ("uid", "resourceVersion") if given.get(key) and str(given[key]) != live["metadata"].get(key)),
        None,
    )


def predict(request: Request, live: Json | None) -> Json:
    """The likely outcome of a request, where the server cannot be asked."""
    body = as_stored(request.body)
    return body if live is None else merging.three_way(live, {"apiVersion": live.get("apiVersion"), **body}, {})


def _send(cluster: Cluster, target: Target, request: Request, dry_run: bool) -> Reply:
    creates = request.method == "POST"
    content_type, *others = request.content_types
    try:
        return cluster.client.request(
            request.method,
            target.resource.path(target.namespace) if creates else target.path,
            request.body,
            query={**request.query, "dryRun": "All" if dry_run else None},
            content_type=content_type,
            # A review stores nothing, so it can be asked twice.
            repeatable=not creates or target.resource.kind.endswith("Review"),
        )
    except ApiError as error:
        # Any other refusal stands: another patch type would mean another change, and a merge patch drops list items.
        if error.status != 415 or not others:
            raise
    return _send(cluster, target, replace(request, content_types=tuple(others)), dry_run)


def _can_start_over(error: Failure, target: Target, live: Json | None, tries: int) -> bool:
    if not target.name or not target.resource.supports("get") or tries >= _TRIES_AGAINST_OTHER_WRITERS:
        return False
    if isinstance(error, ApiError) and error.status < 500:
        causes = dig(error.body, "details", "causes") or []
        overtaken = error.status == 409 and all(cause.get("reason") != "FieldManagerConflict" for cause in causes)
        return overtaken or (error.status == 404 and live is not None)
    # The client has already repeated every write but a create.
    return (
        live is None
        and retries.may_have_acted(error)
        and not isinstance(error, TimedOut)
        and tries < retries.TRIES_AFTER_A_FAULT
    )


def worded(error: Failure, target: Target, verb: str) -> Failure:
    if is_secret(target.body):
        error.message = redaction.without_dumps(error.message)
    return error.within(f"Failed to {verb} object {target.label}")
