"""Bring the CRDs in a chart's crds folders up to date. helm 3 never updates one, and helm 4 only in an install."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from .._base.data import PART_OF, Json, dig
from .._base.errors import Failure
from .._objects.differences import lost_from_crd
from .._objects.manifests import is_crd, is_going
from .._operations.changes import Action, Change
from .._operations.cluster import Target
from . import drift, objects, repairs
from .charts import Chart
from .records import Release
from .releases import Slot


@dataclass(frozen=True)
class Update:
    """`is_due` says that the cluster lacks something of the chart's CRD, which counts even for an unchanged release."""

    change: Change
    is_due: bool


def updates(slot: Slot, chart: Chart, options: Sequence[str], force: bool) -> list[Update]:
    """`options` are those of `helm template`. This is also where the chart's schema judges the values."""
    targets = {one.key: one for one in map(slot.target, _enabled(slot, chart, options))}

    def judge(pair: tuple[Target, Json | None]) -> Update | None:
        target, live = pair
        if live is None or is_going(live):
            return Update(Change(target, Action.CREATED, live, target.body), is_due=True)
        if not is_crd(live):
            return None
        of_a_bundle = "it belongs to a bundle" if dig(live, "metadata", "labels", PART_OF) else None
        if not force and (reason := drift.crd_loss(target, live) or drift.others_claim(slot, live) or of_a_bundle):
            return Update(drift.kept(target, live, f"{reason}. {drift.FORCE_CRDS}"), is_due=False)
        try:
            trial = drift.difference(slot.cluster, target, live, repairs.HELM)
        except Failure as error:
            error.message += "\nSet skip_crds to leave the chart's CRDs as they are."
            raise
        return Update(trial, is_due=force or bool(lost_from_crd(target.body, live))) if trial else None

    return [one for one in slot.cluster.each(judge, drift.readable(slot.cluster, list(targets.values()))) if one]


def _enabled(slot: Slot, chart: Chart, options: Sequence[str]) -> list[Json]:
    """Only helm knows which subcharts the values turn on. It gets no templates, since those may need the CRDs."""
    folder = slot.helm.folder()
    slot.helm.show_as(folder, chart.path)
    for name, content in chart.skeleton.items():
        os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
        with open(os.path.join(folder, name), "wb") as file:
            file.write(content)
    printed = slot.run(slot.arguments(["template"], ["--include-crds", *options], folder)).stdout
    return objects.installed(Release({"name": f"the CRDs of {chart.name}", "manifest": printed}))
