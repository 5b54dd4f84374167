"""The record that a rollout stores before its first change, so that a later run can finish or undo it."""

from __future__ import annotations

import json

from ..findings import Config, SchedulerError

FORMAT = 1


def load(text: str | bytes, place: str) -> Config:
    try:
        record: Config = json.loads(text)
        found = record.get("format", "(none)")
    except (ValueError, AttributeError):
        raise SchedulerError(f"{place} is not a rollout's record. Restore it, or remove it to start afresh.") from None
    if found != FORMAT:
        raise SchedulerError(
            f"{place} has format {found}, and this version of kindred.cluster reads format {FORMAT}. "
            "Use the version that wrote it."
        )
    return record
