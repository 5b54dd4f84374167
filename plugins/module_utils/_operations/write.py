"""Create or update one object, and know for certain whether that changed it."""

from __future__ import annotations

import contextlib
import functools
import random
import time
from dataclasses import dataclass, replace
from typing import Any

from .._base.data import Json, dig, with_metadata, without
from .._base.errors import Failure
from .._client import operator_proxy, refusals, retries
from .._client.errors import ApiError, TimedOut
from .._objects import comparison, field_sets, image_triggers, redaction
from .._objects.manifests import is_aggregated, is_secret, without_server_fields
from . import sending
from .changes import Action, Change, unchanged
from .cluster import Cluster, Target
from .read import settle_doubt
from .strategies import Patch, Replace, Request, Strategy

_TRIES_AGAINST_OTHER_WRITERS = 20
_TRIES_AGAINST_STATUS_UPDATES = 3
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
    change = _Write(cluster, target, strategy, dry_run, may_create, live, live).run()
    if (
        change.action is Action.UPDATED
        and change.after
        and not dry_run
        and _may_need_a_second(target, change.after, strategy)
    ):
        with contextlib.suppress(Failure):  # The object is as wanted either way.
            again = _Write(cluster, target, strategy, False, False, change.after, change.after).run()
            change = replace(change, after=again.after or change.after)
    wanted = target.body.get("status")
    has_own_path = change.after and "status" in target.resource.subresources and not strategy.subresource
    if has_own_path and _says_something(wanted) and not comparison.already_holds(dig(change.after, "status"), wanted):
        cluster.warn(
            f"The server ignores the status in the manifest of a {target.resource.kind}. "
            "Leave it out, or write it with k8s and subresource: status."
        )
    return change


def planned(target: Target, live: Json | None, strategy: Strategy) -> Request | None:
    """The request that the write needs, if any."""
    body = without_server_fields(target.body)
    body = without(body, "rules") if is_aggregated(body) else body
    if live is None:
        return strategy.creation(body)
    request = strategy.update(body, live)
    if request is None or isinstance(request.body, list):
        return request
    keeping, predict = functools.partial(image_triggers.keep_filled_in, wanted=body, live=live), request.predict
    return replace(
        request,
        body=keeping(request.body),
        plain_body=request.plain_body and keeping(request.plain_body),
        predict=(lambda: keeping(predict())) if predict else None,
    )


@dataclass
class _Write:
    cluster: Cluster
    target: Target
    strategy: Strategy
    dry_run: bool
    may_create: bool
    live: Json | None
    # The object before any try that may have been carried out.
    first: Json | None
    # The failure of such a try.
    doubt: Failure | None = None
    tries: int = 0
    # How many of the latest tries in a row were overtaken by nothing but a new status.
    status_updates: int = 0
    is_predicted: bool = False

    def run(self) -> Change:
        target = self.target
        generated = not target.name and bool(dig(target.body, "metadata", "generateName"))
        while self.live is not None or self.may_create:
            self.tries += 1
            if generated and not self.doubt and target.resource.supports("get"):
                self.target, self.live, self.first = _with_generated_name(target), None, None
            try:
                return replace(self._attempt(), is_predicted=self.is_predicted)
            except Failure as error:
                self.doubt = error if error.uncertain else self.doubt
                try:
                    if self._look_again(error):
                        return Change(self.target, Action.UPDATED, self.first, self.live)
                except Failure as final:
                    settle_doubt(self.cluster, self.target, self.first, final.following(self.doubt))
                    raise
        return unchanged(self.target, None)

    def _attempt(self) -> Change:
        target, live = self.target, self.live
        request = planned(self._still_owned(), live, self.strategy)
        if request is None:
            return self._change(live or {})
        if live is None:
            return self._change(self._send(request, self.dry_run))
        stale = _stale_precondition(target, live)
        is_tied = self._keeps_the_tie(request)
        ignores_status = not is_tied and not _sets_status(request, target, self.strategy)
        request = (sending.tied if is_tied else sending.untied)(request, live)
        if not (self.dry_run or stale or self.doubt) and self._only_touches(request, ignores_status):
            return unchanged(target, live)
        change = self._change(self._send(request, self.dry_run or bool(stale)), ignores_status)
        if stale and change.changed:
            raise Failure(
                f"the object has been modified: its {stale} is no longer the one in the manifest. "
                f"Read the object again, or leave metadata.{stale} out.",
                status=409,
                reason="Conflict",
            )
        return change

    def _still_owned(self) -> Target:
        """An apply leaves alone the owner that an operator's proxy added; a replacement or a merge patch would not."""
        target, kind, strategy = self.target, dig(self.cluster.client.owner, "kind"), self.strategy
        if not (kind and self.live and isinstance(strategy, (Patch, Replace))):
            return target
        return replace(
            target, body=operator_proxy.still_owned(target.body, self.live, kind, isinstance(strategy, Replace))
        )

    def _keeps_the_tie(self, request: Request) -> bool:
        """Against an object that never rests, give up the tie rather than the write."""
        if request.conditional:
            return self.status_updates < _TRIES_AGAINST_OTHER_WRITERS - 1
        return self.tries < _TRIES_AGAINST_OTHER_WRITERS and self.status_updates < _TRIES_AGAINST_STATUS_UPDATES

    def _only_touches(self, request: Request, ignores_status: bool) -> bool:
        """To the server an empty list differs from the none that it stored, so it would count a new version each time."""
        if _has_an_empty_part(request.body) and sending.can_dry_run(self.cluster, self.target):
            with contextlib.suppress(ApiError):  # The write itself gets the refusal that counts.
                return not self._change(self._send(request, dry_run=True), ignores_status).changed
        return False

    def _send(self, request: Request, dry_run: bool) -> Json:
        if not dry_run or sending.can_dry_run(self.cluster, self.target):
            try:
                return sending.send(self.cluster, self.target, request, self.strategy.subresource, dry_run).body
            except ApiError as error:
                if not (dry_run and self.cluster.predicts_instead_of(error)):
                    raise
        from .prediction import predict

        self.is_predicted = True
        return predict(self.cluster, self.target, request, self.live)

    def _change(self, after: Json, ignores_status: bool = False) -> Change:
        target, before = self.target, self.first
        if before is None:
            return Change(
                replace(target, name=dig(after, "metadata", "name") or target.name), Action.CREATED, None, after
            )
        if not ignores_status:
            return Change(
                target, Action.UPDATED if comparison.differs(before, after) else Action.UNCHANGED, before, after
            )
        action = Action.UNCHANGED if _same_but_for_status(before, after) else Action.UPDATED
        return Change(target, action, {**before, "status": after.get("status")}, after)

    def _look_again(self, error: Failure) -> bool:
        """Get ready for another try, or raise `error`. True if the try has been carried out after all."""
        before = self.live
        if not self._can_start_over(error):
            raise worded(error, self.target, "create" if before is None else self.strategy.verb) from None
        time.sleep(retries.back_off(self.tries) if error.uncertain else random.uniform(0, 0.01 * self.tries))
        self.live = now = self.strategy.look(self.cluster, self.target)
        if before and now:
            self.status_updates = self.status_updates + 1 if _same_but_for_status(before, now) else 0
            landed = self.strategy.has_landed(self.target, before, now) if error.uncertain else None
            if landed:
                return True
            self.doubt = self.doubt if landed is None else None
        if not self.doubt:
            self.first = now
        return False

    def _can_start_over(self, error: Failure) -> bool:
        if (
            not self.target.name
            or not self.target.resource.supports("get")
            or self.tries >= _TRIES_AGAINST_OTHER_WRITERS
        ):
            return False
        if isinstance(error, ApiError) and error.status < 500:
            # A JSON patch that is sent again may also be refused because it no longer fits.
            overtaken = error.status == 409 or (error.status == 422 and error.uncertain)
            return (overtaken and not refusals.rivals(error)) or (error.status == 404 and self.live is not None)
        # The client has already repeated every write but a create.
        return (
            self.live is None
            and retries.may_have_acted(error)
            and not isinstance(error, TimedOut)
            and self.tries < retries.TRIES_AFTER_A_FAULT
        )


def _may_need_a_second(target: Target, after: Json, strategy: Strategy) -> bool:
    """A server-side apply that empties a list, or the whole object, comes to rest only with the next one."""
    return strategy.applies_as is not None and (
        _has_an_empty_part(target.body) or not field_sets.applied_by(after, strategy.applies_as)
    )


def _same_but_for_status(before: Json, after: Json) -> bool:
    return not comparison.differs(comparison.without_status(before), comparison.without_status(after))


def _sets_status(request: Request, target: Target, strategy: Strategy) -> bool:
    if strategy.subresource or "status" in target.resource.subresources:
        return strategy.subresource in ("status", "approval")
    if isinstance(request.body, list):
        return any(one["path"].startswith("/status") for one in request.body)
    return "status" in request.body


def _parts(value: Any) -> list[Any] | None:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else None


def _has_an_empty_part(value: Any) -> bool:
    parts = _parts(value)
    return parts is not None and (not parts or any(map(_has_an_empty_part, parts)))


def _says_something(value: Any) -> bool:
    """Generated manifests come with a status of nothing but empty values."""
    parts = _parts(value)
    return bool(value) if parts is None else any(map(_says_something, parts))


def _with_generated_name(target: Target) -> Target:
    """Naming the object here lets a create whose reply was lost be looked up, rather than made twice."""
    suffix = "".join(random.SystemRandom().choices(_NAME_ALPHABET, k=_NAME_SUFFIX_LENGTH))
    name = target.body["metadata"]["generateName"][:_NAME_PREFIX_LENGTH] + suffix
    return replace(target, name=name, body=with_metadata(target.body, name=name))


def _stale_precondition(target: Target, live: Json) -> str | None:
    """A manifest's own uid or resourceVersion allows a change only to that very object and version."""
    given = target.body["metadata"]
    return next(
        (key for key in ("uid", "resourceVersion") if given.get(key) and str(given[key]) != live["metadata"].get(key)),
        None,
    )


def worded(error: Failure, target: Target, verb: str) -> Failure:
    if is_secret(target.body):
        error.message = redaction.without_dumps(error.message)
    return error.within(f"Failed to {verb} object {target.label}")
