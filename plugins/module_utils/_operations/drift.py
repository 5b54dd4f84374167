"""The fields that a person set by hand on an object that a manifest manages. No I/O."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .._base.data import LAST_APPLIED, Json
from .._objects import field_sets, paths
from .._objects.paths import Path

# Command lines and consoles. Controllers add fields as their job, and installers also hold the server's defaults.
_BY_HAND = re.compile(r"kubectl-(?!create$|last-applied$).*|oc|k9s|Mozilla|dashboard|headlamp.*|node-fetch|curl")
_HARMLESS: list[Path] = [
    ("status",),
    ("metadata", "annotations", LAST_APPLIED),
    ("metadata", "annotations", "kubernetes.io/change-cause"),
    ("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"),
]


def by_hand(live: Json, manager: str, left_alone: Sequence[Path] = ()) -> list[Json]:
    """The `path`, `manager` and `time` of each such field that `manager` does not hold too."""
    entries = [
        one
        for one in field_sets.entries(live)
        if _BY_HAND.fullmatch(str(one.get("manager")))
        or (one.get("manager"), one.get("subresource")) == ("kubectl", "scale")
    ]
    watched = paths.remove(live, [*_HARMLESS, *left_alone]) if entries else live
    own = field_sets.of(field_sets.applied_by(live, manager))
    return [
        {"path": path, "manager": entry["manager"], "time": entry.get("time")}
        for entry in entries
        for path in field_sets.beyond(entry.get("fieldsV1") or {}, own, watched)
    ]
