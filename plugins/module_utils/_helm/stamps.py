"""The label that says from which chart and which input a revision was made.

Helm's record has no subcharts, so it cannot tell an edited chart by itself. Format 1: v1.REVISION.CHART.INPUT.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._base.data import dig
from .records import Release

LABEL = "kindred.cluster/digest"
_DIGITS = 24
_UNKNOWN = "0"


@dataclass(frozen=True)
class Stamp:
    chart: str
    # None where the task's values cannot be known without helm.
    values: str | None

    @classmethod
    def of_digests(cls, chart: str, values: str | None) -> Stamp:
        return cls(chart[:_DIGITS], values and values[:_DIGITS])

    def label(self, revision: int) -> str:
        return f"{LABEL}=v1.{revision}.{self.chart}.{self.values or _UNKNOWN}"


def of(release: Release) -> Stamp | None:
    """The release's stamp, if it speaks of this revision: `helm upgrade` carries labels over, whatever it changes."""
    found = re.fullmatch(r"v1\.([0-9]+)\.([0-9a-f]+)\.([0-9a-f]+)", str(release.labels.get(LABEL)))
    if not found:
        return None
    is_copy = dig(release.body, "info", "description") == f"Rollback to {found[1]}"
    if int(found[1]) != release.revision and not is_copy:
        return None
    return Stamp(found[2], None if found[3] == _UNKNOWN else found[3])
