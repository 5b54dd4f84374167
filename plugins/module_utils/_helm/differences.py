"""Tell whether an upgrade would bring something new, where the release's stamp cannot."""

from __future__ import annotations

import time
from typing import Any, Callable

from .._base.data import Json, dig, same, without
from . import objects
from .records import Release

# So that a template's `now` shows another second.
_PAUSE_BETWEEN_RENDERS = 1.0


def in_values(deployed: Release, planned: Release, reuses_defaults: bool) -> bool:
    """With reuse_values, helm replaces the chart's defaults by the release's, so these say nothing."""
    if not same(deployed.values, planned.values):
        return True
    if reuses_defaults or not has_chart(deployed):
        return False
    return not same(*(_without_nulls(dig(one.body, "chart", "values") or {}) for one in (deployed, planned)))


def has_chart(release: Release) -> bool:
    """A release that helm printed comes without."""
    return "templates" in (release.body.get("chart") or {})


def in_annotations(deployed: Release, metadata: Json) -> bool:
    """In the names of the annotations in Chart.yaml."""
    old, new = (one.get("annotations") for one in (deployed.chart, metadata))
    return has_chart(deployed) and set(old or ()) != set(new if isinstance(new, dict) else ())


def in_recorded_chart(deployed: Release, planned: Release) -> bool:
    """In the parts of a chart that Helm's record holds: all but the subcharts."""
    if not has_chart(deployed):
        return any(deployed.chart.get(key) != planned.chart.get(key, "") for key in ("name", "version", "appVersion"))
    return not same(_recorded(deployed), _recorded(planned))


def in_rendering(deployed: Release, planned: Release, render_again: Callable[[], Release], whole: bool) -> bool:
    """In the objects of the subcharts, or of the `whole` chart. What two renders disagree on is random, or a time."""

    def bodies(release: Release) -> list[Json]:
        return [*objects.installed(release), *objects.hooks(release)] if whole else objects.of_subcharts(release)

    old, new = bodies(deployed), bodies(planned)
    if same(old, new) or len(old) != len(new):
        return len(old) != len(new)
    time.sleep(_PAUSE_BETWEEN_RENDERS)
    return _differs_steadily(old, new, bodies(render_again()))


def _differs_steadily(old: Any, new: Any, again: Any) -> bool:
    trio = (old, new, again)
    if all(isinstance(one, dict) for one in trio) and new.keys() == again.keys():
        return old.keys() != new.keys() or any(_differs_steadily(old[key], new[key], again[key]) for key in new)
    if all(isinstance(one, list) for one in trio) and len(new) == len(again):
        return len(old) != len(new) or any(map(_differs_steadily, old, new, again))
    if all(isinstance(one, str) and "\n" in one for one in trio):  # A config file with one random line.
        return _differs_steadily(*(one.split("\n") for one in trio))
    return same(new, again) and not same(old, new)


def _recorded(release: Release) -> Json:
    chart = release.body["chart"]
    files = {
        file["name"]: file.get("data") or ""
        for file in [*(chart.get("templates") or []), *(chart.get("files") or [])]
        if file["name"] != "requirements.lock"
    }
    dependencies = [without(one, "enabled") for one in release.chart.get("dependencies") or []]
    return {"metadata": {**release.chart, "dependencies": dependencies}, "files": files, "schema": chart.get("schema")}


def _without_nulls(value: Any) -> Any:
    """Helm's versions differ in which nulls of the defaults they record."""
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}
