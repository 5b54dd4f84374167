"""The label that says from which chart and which input a revision was made.

Helm's record has no subcharts, so it cannot tell an edited chart by itself. It is vFORMAT.REVISION.CHART.INPUT.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._base.data import dig
from .records import Release

LABEL = "kindred.cluster/digest"
FORMAT = 2
_DIGITS = 24
_UNKNOWN = "0"


@dataclass(frozen=True)
class Stamp:
    chart: str
    # None where the task's values cannot be known without helm.
    values: str | None
    format: int = FORMAT

    @classmethod
    def of_digests(cls, chart: str, values: str | None, number: int) -> Stamp:
        return cls(chart[:_DIGITS], values and values[:_DIGITS], number)

    def label(self, revision: int) -> str:
        return f"{LABEL}=v{self.format}.{revision}.{self.chart}.{self.values or _UNKNOWN}"


def of(release: Release) -> Stamp | None:
    """The release's stamp, if it speaks of this revision: `helm upgrade` carries labels over, whatever it changes."""
    found = re.fullmatch(r"v([12])\.([0-9]+)\.([0-9a-f]+)\.([0-9a-f]+)", str(release.labels.get(LABEL)))
    if not found:
        return None
    is_copy = dig(release.body, "info", "description") == f"Rollback to {found[2]}"
    if int(found[2]) != release.revision and not is_copy:
        return None
    return Stamp(found[3], None if found[4] == _UNKNOWN else found[4], int(found[1]))
