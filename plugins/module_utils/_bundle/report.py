"""Report: each object's fate, a summary to review, the diff, the warnings and the problems."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .._objects import comparison, field_sets, kinds
from .._objects.differences import changed_paths, with_short_schemas
from .._objects.redaction import Redactor
from .._operations import drift
from .._operations.changes import Action, Change, ChangeSet
from .._operations.cluster import Target
from .applyset import Bundle
from .plan import Plan, Step
from .settings import Settings
from .snapshot import Problem, place_of

# What destroys comes first.
_REVIEW_ORDER = (
    Action.DELETED,
    Action.RECREATED,
    Action.FAILED,
    Action.REVERTED,
    Action.UPDATED,
    Action.ADOPTED,
    Action.CREATED,
)
_FEW_PROBLEMS, _MOST_CAUSES, _LONGEST_CAUSE = 5, 20, 1000


@dataclass(frozen=True)
class Ending:
    """How far a run got."""

    plan: Plan
    changes: ChangeSet
    has_changed_the_record: bool = False

    @property
    def changed(self) -> bool:
        return self.has_changed_the_record or self.changes.changed

    @property
    def is_predicted(self) -> bool:
        return any(step.member.is_predicted for step in self.plan.steps)

    @functools.cached_property
    def fates(self) -> list[tuple[Step, Change]]:
        done = {place_of(change.target): change for change in self.changes}

        def fate(step: Step) -> Change:
            if step.problems:
                return replace(step.forecast, action=Action.FAILED)
            if step.action is not Action.IGNORED and step.place in done:
                return done[step.place]
            return replace(step.forecast, action=Action.SKIPPED if step.needs_write else step.action, is_touched=False)

        return [(step, fate(step)) for step in self.plan.steps]


def identity(target: Target) -> Json:
    return {"kind": target.resource.kind, "namespace": target.namespace, "name": target.name}


def _strangers(step: Step) -> Json:
    return {"strangers": list(step.strangers)} if step.strangers else {}


def objects(ending: Ending) -> list[Json]:
    def described(step: Step, change: Change) -> Json:
        patched = change.action in (Action.ADOPTED, Action.UPDATED)
        return {
            "api_version": change.target.resource.api_version,
            **identity(change.target),
            "action": change.action.value,
            "removed_fields": field_sets.vanished(change.before or {}, change.after or {}) if patched else [],
            **({"reason": step.reason} if step.reason else {}),
            **_strangers(step),
        }

    return [described(*fate) for fate in ending.fates]


def summary(ending: Ending, settings: Settings) -> Json:
    def paths(step: Step, change: Change) -> list[str]:
        if not (change.before and change.after):
            return []
        if step.action is not Action.RECREATED:
            return changed_paths(change.before, change.after)
        # A new object differs in all that the server fills in, which is not why it is recreated.
        return changed_paths(change.before, step.member.owner(settings).forecast(change.target.body, change.before))

    changing = [(step, change) for step, change in ending.fates if change.action in _REVIEW_ORDER]
    changing.sort(key=lambda fate: (_REVIEW_ORDER.index(fate[1].action), not fate[0].strangers))
    return {
        "counts": dict(collections.Counter(change.action.value for _step, change in ending.fates)),
        "changes": [
            {"action": change.action.value, **identity(change.target), "paths": paths(step, change), **_strangers(step)}
            for step, change in changing
        ],
    }


def diffs(ending: Ending, settings: Settings) -> list[Json]:
    """Of what was done. Check mode shows the whole plan, even one that is refused."""
    shown = [step.forecast if settings.check_mode else change for step, change in ending.fates]
    return [
        _diff(change, settings) for change in shown if change.action.writes and change.action is not Action.REVERTED
    ]


def _diff(change: Change, settings: Settings) -> Json:
    if change.action is Action.CREATED and not settings.shows_created_objects:
        return {"prepared": f"+ {change.target.label}\n"}
    before, after = with_short_schemas(change.before or {}, change.after or {})
    return comparison.diff(change.target.label, before or None, after or None, [])


def drift_of(target: Target, fields: Sequence[Json]) -> list[Json]:
    return [{**identity(target), **field} for field in fields]


def drifted(ending: Ending, settings: Settings) -> list[Json]:
    """The fields that were set by hand, and that the run leaves in place."""
    return [
        field
        for step, change in ending.fates
        if change.after and change.before
        for field in drift_of(
            change.target, drift.by_hand(change.after, settings.bundle.manager, step.member.sharing.left_alone)
        )
    ]


def drift_warning(fields: Sequence[Json]) -> str:
    named = some(
        [f"{one['path']} of {one['kind']} {one['name']} ({one['manager']}, {one['time']})" for one in fields], 5
    )
    return (
        f"These fields were set by hand and are in no manifest: {named}. Add them to the manifests or to ignore_fields, "
        "or remove them by listing their manager in adopt_from."
    )


def undoing(plan: Plan, undone: ChangeSet) -> str:
    def labels(action: Action) -> str:
        return some([one.target.label for one in undone if one.action is action])

    kept = collections.defaultdict(list)
    for step in (one for one in plan.steps if one.action is Action.KEPT):
        kept[step.reason].append(step.member.target.label)
    lines = [
        f"{verb}: {labels(action)}."
        for verb, action in (("Put back", Action.REVERTED), ("Removed", Action.DELETED))
        if labels(action)
    ]
    lines += [f"Left as this run made it, since {reason}: {some(names)}." for reason, names in kept.items()]
    errors = dict.fromkeys(filter(None, [*(one.error for one in undone), undone.failure]))
    return "\n".join(lines + [f"The way back failed: {error.message}" for error in errors])


def warnings(ending: Ending, settings: Settings) -> Iterator[str]:
    yield from ending.plan.warnings
    if ending.plan.problems:
        return
    kept, rescued = collections.defaultdict(list), set[str]()
    for step, change in ending.fates:
        if change.action is Action.KEPT and step.reason:
            kept[step.reason].append(step.member.label)
        elif step.deletes and change.action.writes:
            rescued |= {one.claim.label for one in step.rescues}
            yield from _losses(step)
    if rescued:
        yield (
            f"Kept and not deleted with their owner: {some(sorted(rescued))}. "
            f"To let claims go with their owner, list {kinds.CLAIM[1]} in allow_destroy."
        )
    for reason, labels in kept.items():
        yield f"Kept and not deleted: {some(labels)}, since {reason}."
    if ending.plan.unavailable and not settings.is_removal:
        yield f"{_unavailable(ending.plan)} They stay on the record for a later run to prune."


def _losses(step: Step) -> Iterator[str]:
    label, unseen = step.member.target.label, step.member.holding.unseen
    if step.strangers:
        yield f"Deleting {label} also deletes what is not the bundle's: {some(list(step.strangers))}."
    if unseen:
        yield f"Deleting {label} may also delete objects that cannot be listed: {some(list(unseen), 3)}."


def _unavailable(plan: Plan) -> str:
    names = some(sorted(map(kinds.spelt, plan.unavailable)))
    return f"The bundle may have objects of kinds that are unavailable, and these are not deleted: {names}."


def unfinished_removal(bundle: Bundle, plan: Plan) -> Failure:
    return Failure(
        f"{_unavailable(plan)} The record stays; run the task again once they are served, or once their CRDs are "
        "deleted. If the CRDs are gone already, run it as a user who may list CRDs, or delete the ConfigMap "
        f"{bundle.namespace}/{bundle.record_name}."
    )


def refusal(bundle: Bundle, problems: Sequence[Problem], wrote: bool, redactor: Redactor) -> Failure:
    """The failure for all problems. Where there are many, its message gives each cause once."""
    found = list(dict.fromkeys(problems))
    causes: dict[str, list[Problem]] = collections.defaultdict(list)
    for problem in found:
        causes[problem.cause if len(found) > _FEW_PROBLEMS else problem.text].append(problem)
    lines = []
    for first, *alike in list(causes.values())[:_MOST_CAUSES]:
        text = redactor.scrub(first.text)  # A secret that is cut in two would not be found later.
        if len(text) > _LONGEST_CAUSE:  # The server quotes whole values, and the remedy comes last.
            text = f"{text[: _LONGEST_CAUSE // 2].rpartition(' ')[0]} [...] {text[-_LONGEST_CAUSE // 2 :].partition(' ')[2]}"
        if alike:
            text += f"\nLikewise: {some([one.subject for one in alike if one.subject], 3)}."
        lines.append("- " + text.replace("\n", "\n  "))
    if len(causes) > _MOST_CAUSES:
        lines.append(f"And {len(causes) - _MOST_CAUSES} more causes: see `problems` in the result.")
    count, outcome = f"{len(found)} problem{'s' * (len(found) > 1)}", "" if wrote else ", so nothing was written"
    return Failure(
        "\n".join([f"The bundle {bundle} has {count}{outcome}.", *lines]),
        problems=redactor.scrub([problem.text for problem in found]),
    )
