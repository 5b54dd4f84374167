"""The objects of a release, and how those of two revisions differ."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable

from .._base import documents
from .._base.data import Json, dig, group_of, same
from .._objects import comparison
from .._objects.differences import with_short_schemas
from .._objects.redaction import Redactor
from .records import Release

_OF_SUBCHART = re.compile(r"# Source: [^/\n]+/charts/")


def parse(text: str, release: Release) -> list[Json]:
    found = [document.value for document in documents.parse(text, f"the manifest of {release.name}")]
    return [body for body in found if isinstance(body, dict)]


def _flat(bodies: Iterable[Json]) -> list[Json]:
    """With the items of a List in its place."""
    mappings = [body for body in bodies if isinstance(body, dict)]
    parts = [_flat(body["items"]) if isinstance(body.get("items"), list) else [body] for body in mappings]
    return [body for part in parts for body in part]


def installed(release: Release | None) -> list[Json]:
    return _flat(parse(release.manifest, release)) if release else []


def hooks(release: Release | None) -> list[Json]:
    return (
        _flat(body for hook in release.hooks for body in parse(hook.get("manifest") or "", release)) if release else []
    )


def of_subcharts(release: Release) -> list[Json]:
    """The objects and hooks that come from charts/."""
    texts = [text for text in re.split(r"^---\n", release.manifest, flags=re.MULTILINE) if _OF_SUBCHART.match(text)]
    texts += [hook.get("manifest") or "" for hook in release.hooks if "/charts/" in str(hook.get("path"))]
    return [body for text in texts for body in parse(text, release)]


def teach(redactor: Redactor, release: Release | None) -> None:
    for body in [*installed(release), *hooks(release)]:
        redactor.learn_object(body)


def is_kept(body: Json) -> bool:
    return str(dig(body, "metadata", "annotations", "helm.sh/resource-policy")).strip().lower() == "keep"


def diffs(before: Release | None, after: Release | None, with_hooks: bool = True) -> list[Json]:
    """One for each object that is added, changed or deleted. helm deletes no hook and no object that is to be kept."""

    def by_identity(bodies: list[Json], note: str = "") -> dict[tuple[str, str], Json]:
        return {(_label(body) + note, group_of(body)): body for body in bodies}

    old, new = by_identity(installed(before)), by_identity(installed(after))
    old = {identity: body for identity, body in old.items() if identity in new or not is_kept(body)}
    if with_hooks:
        new_hooks = by_identity(hooks(after), " (hook)")
        old |= {
            identity: body for identity, body in by_identity(hooks(before), " (hook)").items() if identity in new_hooks
        }
        new |= new_hooks
    return [
        diff(identity[0], old.get(identity), new.get(identity))
        for identity in {**new, **old}
        if not same(old.get(identity), new.get(identity))
    ]


def diff(label: str, before: Json | None, after: Json | None) -> Json:
    old, new = with_short_schemas(before or {}, after or {})
    return comparison.diff(label, old or None, new or None, [])


def moment(text: str) -> datetime.datetime:
    """A time of helm's or the server's, to the second."""
    return datetime.datetime.fromisoformat(re.sub(r"\.[0-9]+", "", text).replace("Z", "+00:00"))


def _label(body: Json) -> str:
    place = filter(None, [dig(body, "metadata", "namespace"), dig(body, "metadata", "name")])
    return f"{body.get('kind')} {'/'.join(map(str, place))}"
