"""Find where the cluster differs from a deployed revision, and put that right.

The repair applies the revision's own manifest. An upgrade would not do: it renders new random values, resets the
fields that are to be left alone, and on Helm 3 does not mend a custom object.
"""

from __future__ import annotations

import datetime
import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._base.data import Json, dig, same, with_metadata
from .._base.errors import Failure
from .._base.wording import some
from .._client.errors import ApiError
from .._objects import defaults, field_sets, kinds, merging, paths
from .._objects.differences import changed_paths, lost_from_crd
from .._objects.manifests import authors_part, is_crd, is_going, is_secret
from .._objects.paths import Path
from .._operations import read, shared_fields
from .._operations.changes import Action, Change
from .._operations.cluster import Cluster, NoSuchKind, Target
from .._operations.ownership import Inheritance, Owner
from .._operations.prefetch import prefetch
from .._operations.shared_fields import IgnoreRule, Pair
from . import objects
from .records import Release
from .releases import Slot
from .repairs import HELM, put

FORCE_CRDS = "Set force_crds to write it all the same"
_NAME, _NAMESPACE = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"


def survey(slot: Slot, release: Release) -> list[Pair]:
    """The objects of a revision that can be read, each with its live object."""
    bodies = [body for body in objects.installed(release) if dig(body, "metadata", "name")]
    targets, unserved = {}, set()
    with slot.cluster.expecting(bodies):
        for body in bodies:
            try:
                target = slot.target(body)
                targets[target.key] = target
            except NoSuchKind:
                unserved.add(f"{body.get('apiVersion')} {body.get('kind')}")
    if unserved:
        slot.cluster.warn(
            f"The cluster no longer serves {some(sorted(unserved))}, which the release {slot.label} uses. Until it "
            "does, those objects are not checked, and helm refuses to upgrade the release."
        )
    return readable(slot.cluster, list(targets.values()))


def _as_written(target: Target, live: Json | None) -> Target:
    """With only the fields that the chart sets."""
    body = target.body
    if live and not is_going(live):
        body = _without_nulls(body, {**live, "stringData": live.get("data")})
    return replace(target, body=authors_part(body, "status" in target.resource.subresources))


def _without_nulls(value: Any, live: Any) -> Any:
    """A template leaves a null where it has nothing to say. In a mapping of texts, the server makes a blank of it."""
    if isinstance(value, dict):
        filled = {key: "" if item is None and dig(live, key) == "" else item for key, item in value.items()}
        return {key: _without_nulls(item, dig(live, key)) for key, item in filled.items() if item is not None}
    if isinstance(value, list):
        others = itertools.chain(live if isinstance(live, list) else (), itertools.repeat(None))
        return list(map(_without_nulls, value, others))
    return value


def readable(cluster: Cluster, targets: Sequence[Target]) -> list[Pair]:
    known = prefetch(cluster, targets)

    def look(target: Target) -> Pair | None:
        try:
            live = known[target.path] if target.path in known else read.get_live(cluster, target)
            return _as_written(target, live), live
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


def others_claim(slot: Slot, live: Json) -> str | None:
    """The reason to keep an object that another release has taken over."""
    namespace, name = (dig(live, "metadata", "annotations", key) for key in (_NAMESPACE, _NAME))
    return f"it belongs to the release {namespace}/{name}" if name and f"{namespace}/{name}" != slot.label else None


def crd_loss(target: Target, live: Json) -> str | None:
    """The reason to keep a CRD that has more than the chart's."""
    lost = lost_from_crd(live, target.body) if is_crd(live) else []
    return f"the chart's would remove {some(lost, 5)}" if lost else None


def kept(target: Target, live: Json, reason: str) -> Change:
    return Change(target, Action.KEPT, live, live, error=Failure(reason))


def difference(cluster: Cluster, target: Target, live: Json, owner: Owner) -> Change | None:
    """What applying the target would do, if a field that it sets has another value."""
    merged = merging.three_way(live, owner.to_send(target.body, live), {})
    if same(live, merged) or ("." not in target.resource.group and same(live, defaults.as_built_in(live, merged))):
        return None
    trial = put(cluster, target, live, owner, dry_run=True)
    # A webhook may stamp every write, in a field that is none of the chart's.
    suspects, changed = changed_paths(live, merged), changed_paths(trial.before or {}, trial.after or {})
    return (
        trial if any(one.startswith(other) or other.startswith(one) for one in changed for other in suspects) else None
    )


def plan(
    slot: Slot, release: Release, pairs: Sequence[Pair], rules: Sequence[IgnoreRule], force_crds: bool
) -> list[tuple[Change, Owner]]:
    """A change for each object that differs. What cannot be put right is kept, with the reason."""
    cluster, hook_runs = slot.cluster, _hook_runs(release)
    shares = shared_fields.share(pairs, rules, shared_fields.read_autoscalers(cluster, pairs, False), False)

    def judge(item: tuple[Pair, shared_fields.Sharing]) -> tuple[Change, Owner] | None:
        (target, live), sharing = item
        target = _with_helms_marks(slot, target)
        if live is None or is_going(live):
            return None if target.deletes_itself else (Change(target, Action.CREATED, live, target.body), HELM)
        if claim := others_claim(slot, live):
            return kept(target, live, claim), HELM
        filled_in = (*_set_by_hooks(target, live, hook_runs), *_placeholders(target, live))
        owner = replace(HELM, left_alone=(*sharing.left_alone, *filled_in))
        owner = replace(owner, inherits=functools.partial(_displaced_items, owner, target.body))
        try:
            trial = difference(cluster, target, live, owner)
        except Failure as error:
            if error.details.get("status") != 422:
                raise error.within(f"Cannot compare the release {slot.label} with the cluster") from None
            trial = kept(target, live, error.cause)
        if trial and not force_crds and (loss := crd_loss(target, live)):
            trial = kept(target, live, f"{loss}. {FORCE_CRDS}")
        return (trial, owner) if trial else None

    return [one for one in cluster.each(judge, zip(pairs, shares)) if one]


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


def _placeholders(target: Target, live: Json) -> list[Path]:
    """A chart makes a Secret with blank values for a controller to fill, typically with a certificate."""
    data = target.body.get("data") if is_secret(target.body) else None
    return [("data", key) for key, value in (data or {}).items() if value == "" and dig(live, "data", key) != ""]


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
