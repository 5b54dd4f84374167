"""What an upgrade check found, and what it could not look at."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some

ERROR, WARNING = "error", "warning"
_NO_FACTS = dict.fromkeys(["deprecated_in", "removed_in", "replacement", "replacement_kind", "replacement_since"])
_PLACES_IN_A_REPORT = 5


@dataclass(frozen=True)
class Concern:
    """What is wrong with one way of writing a kind, wherever it is found."""

    severity: str
    api_version: str | None
    kind: str
    problem: str
    remedy: str
    facts: Json = field(default_factory=dict)

    def advising(self, more: str) -> Concern:
        return replace(self, remedy=f"{self.remedy} {more}".strip())

    def as_warning(self) -> Concern:
        return replace(self, severity=WARNING)


@dataclass(frozen=True)
class Place:
    source: str
    namespace: str | None = None
    name: str | None = None
    origin: str | None = None
    written_by: tuple[str, ...] = ()

    def __str__(self) -> str:
        notes = filter(None, [self.origin, self.written_by and f"written by {', '.join(self.written_by)}"])
        where, said = "/".join(filter(None, [self.namespace, self.name])), "; ".join(map(str, notes))
        return f"{where} ({said})" if where and said else where or said


class Findings:
    """Counts every finding but keeps only `limit` of them, errors first, so that memory does not grow with a cluster."""

    def __init__(self, limit: int) -> None:
        self.counts = {ERROR: 0, WARNING: 0}
        self.unchecked: list[Json] = []
        # What is no matter of one API.
        self.notes: list[str] = []
        self._limit = limit
        self._kept: dict[str, list[tuple[Concern, Place]]] = {ERROR: [], WARNING: []}

    def add(self, concern: Concern, place: Place) -> None:
        self.counts[concern.severity] += 1
        if len(self._kept[concern.severity]) < self._limit:
            self._kept[concern.severity].append((concern, place))

    def skip(self, source: str, what: str, reason: str) -> None:
        self.unchecked.append({"source": source, "what": what, "reason": reason})

    @contextlib.contextmanager
    def reading(self, source: str, what: str) -> Iterator[None]:
        """A failure inside is listed as unchecked, and the check goes on."""
        try:
            yield
        except Failure as failure:
            self.skip(source, what, failure.message)

    @property
    def all_clear(self) -> bool:
        return not self.counts[ERROR] and not self.unchecked

    @property
    def listed(self) -> list[tuple[Concern, Place]]:
        return (self._kept[ERROR] + self._kept[WARNING])[: self._limit]

    @property
    def omitted(self) -> int:
        return sum(self.counts.values()) - len(self.listed)

    def as_data(self) -> list[Json]:
        return [
            {
                "severity": concern.severity,
                "source": place.source,
                "api_version": concern.api_version,
                "kind": concern.kind,
                "namespace": place.namespace,
                "name": place.name,
                "origin": place.origin,
                "written_by": list(place.written_by),
                "problem": concern.problem,
                "remedy": concern.remedy,
                **_NO_FACTS,
                **concern.facts,
            }
            for concern, place in self.listed
        ]

    def report(self, release: int) -> str:
        errors, warnings = (f"{count} {word}{'' if count == 1 else 's'}" for word, count in self.counts.items())
        verdict = "All clear" if self.all_clear else "Not ready" if self.counts[ERROR] else "Not fully checked"
        lines = [f"{verdict} for Kubernetes 1.{release}: {errors}, {warnings}.", *self.notes]
        groups: dict[tuple[str, ...], list[str]] = collections.defaultdict(list)
        for concern, place in self.listed:
            groups[concern.severity, place.source, concern.problem, concern.remedy].append(str(place))
        for (severity, source, problem, remedy), places in groups.items():
            where = some(list(filter(None, places)), _PLACES_IN_A_REPORT)
            lines += [f"{severity} ({source}): {problem}", *(f"  {line}" for line in (where, remedy) if line)]
        if self.omitted:
            lines.append(f"{self.omitted} more findings are counted but not listed. Raise max_findings to see them.")
        lines += [f"unchecked ({one['source']}): {one['what']}: {one['reason']}" for one in self.unchecked]
        return "\n".join(lines)
