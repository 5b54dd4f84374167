"""Find where the cluster differs from a deployed revision, and put that right.

The repair applies the revision's own manifest. An upgrade would not do: it renders new random values, resets the
fields that are to be left alone, and on Helm 3 does not mend a custom object.
"""

from __future__ import annotations

import datetime
import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._base.data import Json, dig, same, with_metadata
from .._base.errors import Failure
from .._base.wording import some
from .._client.errors import ApiError
from .._objects import defaults, field_sets, kinds, merging, paths
from .._objects.differences import changed_paths
from .._objects.manifests import authors_part, is_going, is_secret
from .._objects.paths import Path
from .._operations import crds, read, server_side, shared_fields, wait
from .._operations.changes import Action, Change, ChangeSet
from .._operations.cluster import Cluster, NoSuchKind, Target
from .._operations.ownership import Inheritance, Owner
from .._operations.prefetch import prefetch
from .._operations.shared_fields import IgnoreRule, Pair
from .._operations.wait import Patience
from . import objects
from .records import Release
from .releases import Slot

# Under helm's own name, so that its next upgrade meets no conflict and can remove what was written here.
HELM = Owner("helm", force=True, inherits=lambda _live: Inheritance([], {}), serves_an_operator=False)
_NAME, _NAMESPACE = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"


@dataclass(frozen=True)
class Survey:
    """The objects of a revision that could be read, each with its live object."""

    pairs: Sequence[Pair]
    # The cluster does not serve the kind of some other.
    lacks_a_kind: bool = False


def survey(slot: Slot, release: Release) -> Survey:
    targets, lacks_a_kind = {}, False
    for body in objects.installed(release):
        try:
            if dig(body, "metadata", "name"):
                target = slot.target(body)
                targets[target.key] = as_written(target)
        except NoSuchKind:
            lacks_a_kind = True
    return Survey(readable(slot.cluster, list(targets.values())), lacks_a_kind)


def as_written(target: Target) -> Target:
    """With only the fields that the chart sets."""
    body = authors_part(_without_nulls(target.body), "status" in target.resource.subresources)
    return replace(target, body=body)


def _without_nulls(value: Any) -> Any:
    """A template leaves a null where it has nothing to say."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def readable(cluster: Cluster, targets: Sequence[Target]) -> list[Pair]:
    known = prefetch(cluster, targets)

    def look(target: Target) -> Pair | None:
        try:
            return target, known[target.path] if target.path in known else read.get_live(cluster, target)
        except ApiError as error:
            if error.status != 403:
                raise
            return None

    pairs = cluster.each(look, targets)
    if unread := [target.label for target, pair in zip(targets, pairs) if not pair]:
        cluster.warn(
            f"The user may not read {some(unread)}, so the task cannot tell whether the cluster matches there."
        )
    return [pair for pair in pairs if pair]


def other_release(slot: Slot, live: Json | None) -> str | None:
    """The release that has taken the object over, if one has."""
    namespace, name = (dig(live, "metadata", "annotations", key) for key in (_NAMESPACE, _NAME))
    return f"{namespace}/{name}" if name and f"{namespace}/{name}" != slot.label else None


def difference(cluster: Cluster, target: Target, live: Json, owner: Owner) -> Change | None:
    """What applying the target would do, if a field that it sets has another value."""
    merged = merging.three_way(live, owner.to_send(target.body, live), {})
    if same(live, merged) or ("." not in target.resource.group and same(live, defaults.as_built_in(live, merged))):
        return None
    trial = server_side.try_out(cluster, target, live, owner)
    # A webhook may stamp every write, in a field that is none of the chart's.
    suspects, changed = changed_paths(live, merged), changed_paths(trial.before or {}, trial.after or {})
    return (
        trial if any(one.startswith(other) or other.startswith(one) for one in changed for other in suspects) else None
    )


def repair(slot: Slot, release: Release, found: Survey, rules: Sequence[IgnoreRule], patience: Patience) -> ChangeSet:
    """The changes are those of the objects that differ. What cannot be put right is kept, with the reason."""
    cluster, hook_runs = slot.cluster, _hook_runs(release)
    shares = shared_fields.share(found.pairs, rules, shared_fields.read_autoscalers(cluster, found.pairs, False), False)

    def judge(item: tuple[Pair, shared_fields.Sharing]) -> tuple[Change, Owner] | None:
        (target, live), sharing = item
        target = _with_helms_marks(slot, target)
        if live is None or is_going(live):
            return None if target.deletes_itself else (Change(target, Action.CREATED, live, target.body), HELM)
        if other := other_release(slot, live):
            return Change(target, Action.KEPT, live, live, error=Failure(f"it belongs to the release {other}")), HELM
        filled_in = (*_set_by_hooks(target, live, hook_runs), *_placeholders(target))
        owner = replace(HELM, left_alone=(*sharing.left_alone, *filled_in))
        owner = replace(owner, inherits=functools.partial(_displaced_items, owner, target.body))
        try:
            trial = difference(cluster, target, live, owner)
        except Failure as error:
            if error.details.get("status") != 422:
                raise error.within(f"Cannot compare the release {slot.label} with the cluster") from None
            trial = Change(target, Action.KEPT, live, live, error=Failure(error.cause))
        return (trial, owner) if trial else None

    planned = [one for one in cluster.each(judge, zip(found.pairs, shares)) if one]
    return carry_out(cluster, planned, patience)


def carry_out(cluster: Cluster, planned: Sequence[tuple[Change, Owner]], patience: Patience) -> ChangeSet:
    """Make the planned changes, stage by stage. A stage with a failure is the last."""

    def write(item: tuple[Change, Owner]) -> Change:
        plan, owner = item
        if not plan.action.writes:
            return plan
        live = None if plan.action is Action.CREATED else plan.before
        if cluster.check_mode:
            return replace(plan, before=live)
        try:
            if plan.before and not live:
                wait.reach(cluster, [wait.until_gone(plan.target, plan.before)], patience)
            return server_side.carry_out(cluster, plan.target, live, owner)
        except Failure as error:
            return Change(plan.target, Action.FAILED, live, live, error=error)

    def stage(item: tuple[Change, Owner]) -> kinds.Stage:
        return item[0].target.traits.stage

    changes: list[Change] = []
    for _stage, members in itertools.groupby(sorted(planned, key=stage), stage):
        done = cluster.each(write, members)
        changes += done
        if failure := next((one.error for one in done if one.action is Action.FAILED), None):
            return ChangeSet(tuple(changes), failure)
        crds.settle(cluster, [one for one in done if one.action.writes])
    return ChangeSet(tuple(changes))


def needs_hooks(release: Release, repairs: Sequence[Change]) -> bool:
    """Whether an object came back without the caBundle that, in many charts, a hook fills in."""
    return any("post-upgrade" in (hook.get("events") or ()) for hook in release.hooks) and any(
        one.action is Action.CREATED and one.target.traits.authority_holder and one.target.kind != kinds.CRD
        for one in repairs
    )


def _with_helms_marks(slot: Slot, target: Target) -> Target:
    """helm adds these to each object, and refuses to upgrade one that lacks them."""
    labels, annotations = (dig(target.body, "metadata", key) or {} for key in ("labels", "annotations"))
    labels = {**labels, "app.kubernetes.io/managed-by": "Helm"}
    annotations = {**annotations, _NAME: slot.name, _NAMESPACE: slot.namespace}
    return replace(target, body=with_metadata(target.body, labels=labels, annotations=annotations))


def _displaced_items(owner: Owner, body: Json, live: Json) -> Inheritance:
    """A port that someone renumbered is another item to an apply, and must be helm's before it can go."""
    merged = merging.three_way(live, owner.to_send(body, live), {})
    held = [
        (entry, field_sets.lost_items(entry.get("fieldsV1") or {}, live, merged)) for entry in field_sets.entries(live)
    ]
    held = [(entry, items) for entry, items in held if items and entry not in field_sets.applied_by(live, HELM.manager)]
    return Inheritance([entry for entry, _items in held], field_sets.union(*(items for _entry, items in held)))


def _placeholders(target: Target) -> list[Path]:
    """A chart makes a Secret with blank values for a controller to fill, typically with a certificate."""
    data = target.body.get("data") if is_secret(target.body) else None
    return [("data", key) for key, value in (data or {}).items() if value == ""]


def _hook_runs(release: Release) -> list[tuple[datetime.datetime, ...]]:
    runs = [hook.get("last_run") or {} for hook in release.hooks if hook.get("kind") in ("Job", "Pod")]
    spans = [(run.get("started_at") or "", run.get("completed_at") or "") for run in runs]
    return [tuple(map(objects.moment, span)) for span in spans if all(span)]


def _set_by_hooks(target: Target, live: Json, runs: Sequence[tuple[datetime.datetime, ...]]) -> list[Path]:
    """The fields that were written while a hook ran. Some charts let one tighten a webhook's failurePolicy."""
    entries = [
        entry
        for entry in field_sets.entries(live)
        if entry.get("manager") != HELM.manager
        and entry.get("time")
        and any(start <= objects.moment(entry["time"]) <= end for start, end in runs)
    ]
    return [paths.parse(path, "a field") for path in field_sets.altered(field_sets.of(entries), live, target.body)]
