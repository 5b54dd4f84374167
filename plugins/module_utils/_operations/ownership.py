"""Field managers: what a server-side apply takes over first, and what it will make of an object. No I/O."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable

from .._base.data import LAST_APPLIED, Json, dig, with_metadata, without
from .._base.errors import Failure
from .._client.client import USER_AGENT
from .._client.refusals import Rival
from .._objects import field_sets, kinds, merging
from .._objects.left_alone import with_live_values
from .._objects.manifests import as_stored, last_applied
from .._objects.paths import Path

# The second is the kubernetes package's, under which kubernetes.core wrote for the same playbook.
MODULE_MANAGERS = (USER_AGENT, "OpenAPI-Generator")
# A rollback restores whole lists, so a bundle takes over all of its fields, and not only those in conflict.
ROLLBACK_MANAGER = f"{USER_AGENT}/rollback"


class Conflict(Failure):
    """Other managers hold fields that the manifest sets to something else."""

    def __init__(self, message: str, rivals: Sequence[Rival], **details: Any) -> None:
        super().__init__(message, **details)
        self.rivals = rivals


@dataclass(frozen=True)
class Inheritance:
    """Entries of managedFields that end. Of their fields, `fields` become the owner's and the rest nobody's."""

    entries: Sequence[Json]
    fields: Json

    @classmethod
    def whole(cls, entries: Sequence[Json]) -> Inheritance:
        return cls(entries, field_sets.of(entries))


def _updates_by(live: Json, managers: Sequence[str]) -> list[Json]:
    return [
        entry
        for entry in field_sets.entries(live)
        if entry.get("manager") in managers and entry.get("operation") == "Update" and not entry.get("subresource")
    ]


def from_client_side_apply(live: Json) -> Inheritance:
    """What our own tasks last applied is inherited. What other tasks patched in becomes nobody's, and so stays."""
    entries = _updates_by(live, MODULE_MANAGERS)
    fields = field_sets.of(entries)
    if dig(fields, "f:metadata", "f:annotations", f"f:{LAST_APPLIED}") is None:
        return Inheritance([], {})
    recorded = merging.with_last_applied(as_stored(with_metadata(last_applied(live))))
    return Inheritance(entries, field_sets.covering(fields, recorded))


@dataclass(frozen=True)
class Takeover:
    """The managers of an object once the owner holds all that its apply must be able to remove."""

    own: Json
    others: Sequence[Json]
    # The managers whose entries end.
    predecessors: Sequence[str]
    # Those who lose the other side of an either-or field.
    rivals: Sequence[Rival]
    is_due: bool


@dataclass(frozen=True)
class Owner:
    """A field manager, and its terms."""

    manager: str
    force: bool = False
    inherits: Callable[[Json], Inheritance] = from_client_side_apply
    # The conflicts that it wins without `force`.
    overrides: Callable[[Rival], bool] = lambda _rival: False
    # Raises for an object that it must not touch. It sees the very version that a write is tied to.
    guard: Callable[[Json], None] | None = None
    # The fields that keep their live values.
    left_alone: Sequence[Path] = ()
    # Unknown fields are refused.
    is_strict: bool = False
    # Behind an operator's proxy, what it creates belongs to the operator's custom resource.
    serves_an_operator: bool = True

    def to_send(self, body: Json, live: Json | None) -> Json:
        """stringData goes as data: the server would note the former as ours and store the latter, so no key could go."""
        body = as_stored(body)
        if not (live and self.left_alone):
            return body
        held = [*field_sets.applied_by(live, self.manager), *self.inherits(live).entries]
        return with_live_values(body, live, held, self.left_alone)

    def takeover(self, body: Json, live: Json) -> Takeover:
        body = self.to_send(body, live)
        applied, inherited = field_sets.applied_by(live, self.manager), self.inherits(live)
        # An object that the owner had to create by a POST.
        posted = [] if applied else _updates_by(live, [self.manager])
        ending = [*inherited.entries, *posted]
        held = field_sets.of(applied)
        fields = field_sets.union(
            _as_stored(held) if body.get("kind") == "Secret" else held,
            inherited.fields,
            field_sets.covering(field_sets.of(posted), body),
        )
        others = [entry for entry in field_sets.entries(live) if entry not in applied and entry not in ending]
        displaced = kinds.displaced_by(body, live, field_sets.minus(fields, field_sets.of(others)))
        rivals = [
            Rival(path, str(entry.get("manager")), entry.get("subresource") or "")
            for entry in others
            for path in field_sets.held(entry.get("fieldsV1") or {}, displaced)
        ]
        if len(field_sets.held(fields, displaced)) < len(field_sets.held(displaced, displaced)):
            fields = field_sets.union(fields, displaced)
        # Field paths belong to an API version, and one entry can name only one.
        model = max([*applied, *ending], key=lambda entry: len(str(entry)), default=None)
        own = {**(model or {"apiVersion": body["apiVersion"], "fieldsType": "FieldsV1"}), "fieldsV1": fields}
        return Takeover(
            {**own, "manager": self.manager, "operation": "Apply"},
            [{**one, "fieldsV1": field_sets.minus(one.get("fieldsV1") or {}, displaced)} for one in others],
            [str(entry.get("manager")) for entry in ending],
            rivals,
            is_due=bool(ending or rivals) or fields != held,
        )

    def foreseen_rivals(self, body: Json, live: Json, after: Json) -> list[Rival]:
        """Whom an apply that leads to `after` would meet, where the server cannot be asked."""
        return [
            Rival(path, str(entry.get("manager")), entry.get("subresource") or "")
            for entry in self.takeover(body, live).others
            for path in field_sets.altered(entry["fieldsV1"], live, after)
        ]

    def forecast(self, body: Json, live: Json | None) -> Json:
        """The likely outcome of an apply, without asking the server."""
        if live is None:
            return self.to_send(body, None)
        managers = self.takeover(body, live)
        rest = field_sets.strip(live, managers.own["fieldsV1"], field_sets.of(managers.others))
        return merging.three_way(rest, self.to_send(body, live), {})


def _as_stored(fields: Json) -> Json:
    """The fields of a manager that applied a Secret's stringData, as those of the stored object."""
    strings = fields.get("f:stringData")
    return field_sets.union(without(fields, "f:stringData"), {"f:data": strings}) if strings else fields
