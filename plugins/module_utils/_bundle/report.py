"""What a run tells its user: each object's fate, a summary to review, the diff, and the problems."""

from __future__ import annotations

import collections
import re
from collections.abc import Sequence

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .._objects import comparison, field_sets, paths
from .._objects.redaction import Redactor
from .applying import forecast
from .applyset import CREATED_BY, Bundle
from .differences import changed_paths, with_short_schemas
from .entries import Action, Entry

# What destroys comes first.
_REVIEW_ORDER = (Action.DELETED, Action.RECREATED, Action.FAILED, Action.UPDATED, Action.ADOPTED, Action.CREATED)
_FEW_PROBLEMS, _MOST_CAUSES, _LONGEST_CAUSE = 5, 20, 1000
_RIVAL = re.compile(r'is managed by "(.*?)"')


def _identity(entry: Entry) -> Json:
    return {"kind": entry.kind[1], "namespace": entry.target.namespace, "name": entry.target.name}


def described(entry: Entry) -> Json:
    patched = entry.action in (Action.ADOPTED, Action.UPDATED)
    return {
        "api_version": entry.target.resource.api_version,
        **_identity(entry),
        "action": entry.action.value,
        "removed_fields": field_sets.vanished(entry.live or {}, entry.after or {}) if patched else [],
        **({"reason": entry.reason} if entry.reason else {}),
        **({"strangers": entry.strangers} if entry.strangers else {}),
    }


def summary(bundle: Bundle | None, entries: Sequence[Entry]) -> Json:
    counts = collections.Counter(entry.action.value for entry in entries)
    changing = [entry for entry in entries if entry.action in _REVIEW_ORDER]
    changing.sort(key=lambda entry: (_REVIEW_ORDER.index(entry.action), not entry.strangers))
    changes = [
        {
            "action": entry.action.value,
            **_identity(entry),
            "paths": _paths(bundle, entry) if bundle else [],
            **({"strangers": entry.strangers} if entry.strangers else {}),
        }
        for entry in changing
    ]
    return {"counts": dict(counts), "changes": changes}


def _paths(bundle: Bundle, entry: Entry) -> list[str]:
    if not (entry.live and entry.after):
        return []
    # A new object differs in all that the server fills in, which is not why it is recreated.
    return changed_paths(entry.live, forecast(bundle, entry) if entry.planned is Action.RECREATED else entry.after)


def diffs(entries: Sequence[Entry], with_planned: bool) -> list[Json]:
    """Of what was done. `with_planned` adds what a refused plan would have done, and the objects in conflict."""

    def is_shown(entry: Entry) -> bool:
        if entry.done:
            return entry.changed
        return with_planned and entry.needs_write and entry.planned is not Action.UNCHANGED

    return [_diff(entry) for entry in entries if is_shown(entry)]


def _diff(entry: Entry) -> Json:
    before, after = with_short_schemas(entry.live or {}, entry.after or {})
    mark: list[paths.Path] = [("metadata", "annotations", CREATED_BY)]
    return comparison.diff(entry.target.label, before or None, after or None, mark)


def refusal(
    bundle: Bundle, entries: Sequence[Entry], more: Sequence[str], wrote: bool, redactor: Redactor
) -> Failure | None:
    """The failure for all problems, if there are any. Its message gives each cause once."""
    found: dict[str, Entry | None] = dict.fromkeys(more)
    found |= {text: entry for entry in entries for text in entry.problems}
    if not found:
        return None
    causes: dict[str, list[tuple[str, Entry | None]]] = collections.defaultdict(list)
    for text, entry in found.items():
        # Taking over from another tool conflicts on other fields in each object, for one reason.
        rivals = sorted(set(_RIVAL.findall(text))) if len(found) > _FEW_PROBLEMS else []
        causes[str(rivals) if rivals else _cause(text, entry)].append((text, entry))
    lines = []
    for (whole, _entry), *alike in list(causes.values())[:_MOST_CAUSES]:
        text = redactor.scrub(whole)  # A secret that is cut in two would not be found later.
        if len(text) > _LONGEST_CAUSE:  # The server quotes whole values, and the remedy comes last.
            text = f"{text[: _LONGEST_CAUSE // 2].rpartition(' ')[0]} [...] {text[-_LONGEST_CAUSE // 2 :].partition(' ')[2]}"
        if alike:
            text += f"\nLikewise: {some([entry.target.label for _text, entry in alike if entry], 3)}."
        lines.append("- " + text.replace("\n", "\n  "))
    if len(causes) > _MOST_CAUSES:
        lines.append(f"And {len(causes) - _MOST_CAUSES} more causes: see `problems` in the result.")
    count, outcome = f"{len(found)} problem{'s' * (len(found) > 1)}", "" if wrote else ", so nothing was written"
    return Failure(
        "\n".join([f"The bundle {bundle} has {count}{outcome}.", *lines]), problems=redactor.scrub(list(found))
    )


def _cause(text: str, entry: Entry | None) -> str:
    """The text of a problem without what names its object."""
    if entry:
        for name in (entry.label, entry.target.label, f"{entry.kind[1]} {entry.target.name}", f"({entry.origin})"):
            text = text.replace(name, "")
        text = text.replace(f'"{entry.target.name}"', "")
    return text
