"""All that is wrong with a set of manifests, each with its file and line."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from dataclasses import dataclass

from .._base.data import Json
from .._base.wording import some
from .._discovery.question import Policy
from .._objects.manifests import Manifest, is_crd
from .._operations.cluster import WRITE
from .._upgrade import mistakes
from .._upgrade.findings import ERROR, WARNING
from .._upgrade.outlook import Outlook
from .fields import Fields


@dataclass(frozen=True)
class Problem:
    severity: str
    message: str
    file: str | None = None
    line: int | None = None
    kind: str | None = None
    name: str | None = None
    field: str | None = None

    def __str__(self) -> str:
        if self.kind is None:  # The reader's messages name their place.
            return f"{self.severity}: {self.message}"
        place = f"{self.file}:{self.line}" if self.line else self.file
        parts = [self.severity, place, f"{self.kind} {self.name or ''}".strip(), self.field, self.message]
        return ": ".join(filter(None, parts))


class Review:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.checked = 0
        self._gaps: dict[tuple[str, str], list[str]] = collections.defaultdict(list)

    def check(self, manifests: Sequence[Manifest], outlook: Outlook, policy: Policy, fields: Fields) -> None:
        for crd in filter(is_crd, (one.body for one in manifests)):
            outlook.expect(crd)
        kinds = {(one.kind, one.api_version) for one in manifests}
        judgements = {key: mistakes.judge(outlook, *key, WRITE, policy) for key in kinds}
        for manifest in manifests:
            judged = judgements[manifest.kind, manifest.api_version]
            what = f"{manifest.api_version or ''} {manifest.kind}".strip()
            if judged.mistake:
                severity = ERROR if judged.mistake.stops_a_task else WARNING
                self._add(severity, judged.report, manifest, ["apiVersion"], None)
            if judged.resource is None:
                if not (judged.mistake and judged.mistake.stops_a_task):
                    self._gaps[what, judged.report].append(manifest.origin)
                continue
            result = fields.check(manifest.body, judged.resource)
            self.checked += all(path for path, _reason in result.gaps)
            for fault in result.faults:
                self._add(ERROR, fault.problem, manifest, fault.steps, fault.path)
            for path, reason in result.gaps:
                self._gaps[f"{what} {path}".strip(), reason].append(manifest.origin)

    def _add(self, severity: str, said: str, manifest: Manifest, steps: Sequence[str | int], path: str | None) -> None:
        text = manifest.document if manifest.document and manifest.document.line else None
        file, line = (text.source, text.line_of(steps)) if text else (manifest.origin, None)
        self.problems.append(Problem(severity, said, file, line, manifest.kind, manifest.name, path))

    def count(self, severity: str) -> int:
        return sum(one.severity == severity for one in self.problems)

    @property
    def unchecked(self) -> list[Json]:
        return [{"what": what, "reason": reason, "origins": origins} for (what, reason), origins in self._gaps.items()]

    @property
    def report(self) -> str:
        counts = {"error": self.count(ERROR), "warning": self.count(WARNING), "object": self.checked}
        errors, warnings, objects = (f"{count} {word}{'' if count == 1 else 's'}" for word, count in counts.items())
        gaps = [f"unchecked: {what} ({some(origins, 3)}): {reason}" for (what, reason), origins in self._gaps.items()]
        return "\n".join(
            [f"{errors} and {warnings}; the fields of {objects} were checked.", *map(str, self.problems), *gaps]
        )
