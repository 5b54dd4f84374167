"""Download a chart into a folder, as an archive or unpacked, unless it is there."""

from __future__ import annotations

import contextlib
import os
import shutil
import tarfile
import tempfile
from dataclasses import dataclass

from .._base.errors import Failure
from . import charts, placing, sources
from .charts import Chart
from .program import Helm, Ran
from .sources import Source


@dataclass(frozen=True)
class Pulled:
    """`before` and `after` say what is at `path`."""

    changed: bool
    path: str
    before: str
    after: str
    chart: Chart
    ran: Ran


def pull(helm: Helm, source: Source, destination: str, unpack: bool, force: bool, check_mode: bool) -> Pulled:
    present = None if force else _pinned_and_present(source, destination, unpack)
    if present:
        return Pulled(False, present.path, _described(present), _described(present), present, Ran())
    scratch = helm.folder()
    helm.show_as(scratch, destination)
    ran = sources.download(helm, source, scratch)
    chart = charts.read(sources.archive_in(scratch))
    if unpack:
        if not chart.name or chart.name.startswith(".") or os.sep in chart.name:
            raise Failure(f'The chart {source.label} is named "{chart.name}", which cannot be the name of a folder.')
        path = os.path.join(destination, chart.name)
        old = _chart_at(path)
        changed = _unpack(helm, chart, old, path, force, check_mode)
    else:
        path = os.path.join(destination, os.path.basename(chart.path))
        old, names = _chart_at(path), placing.outdated(scratch, destination)
        changed = bool(names)
        if not check_mode:
            placing.place(scratch, destination, names)
    return Pulled(changed, path, _described(old), _described(chart), chart, ran)


def _described(chart: Chart | None) -> str:
    return f"{chart.name} {chart.version} (content {chart.digest[:12]})\n" if chart else ""


def _chart_at(path: str) -> Chart | None:
    with contextlib.suppress(Failure):
        return charts.read(path)
    return None


def _pinned_and_present(source: Source, destination: str, unpack: bool) -> Chart | None:
    """The chart at its place, if it has the very version that is asked for. A signature is checked every time."""
    name = source.reference.rstrip("/").rpartition("/")[2]
    path = os.path.join(destination, name if unpack else f"{name}-{source.version}.tgz")
    lacks_provenance = source.switches.get("prov") and not unpack and not os.path.exists(f"{path}.prov")
    if not source.version or source.switches.get("verify") or lacks_provenance:
        return None
    chart = _chart_at(path)
    return chart if chart and (chart.name, chart.version) == (name, source.version) else None


def _unpack(helm: Helm, chart: Chart, old: Chart | None, path: str, force: bool, check_mode: bool) -> bool:
    if old and (old.name, old.version) == (chart.name, chart.version) and not force:
        return False
    is_in_the_way = os.path.lexists(path) and not (os.path.isdir(path) and not os.listdir(path))
    if is_in_the_way and not force and not (old and old.name == chart.name):
        raise Failure(f"{path} is there, and is not the chart {chart.name}. Move it away, or set force to replace it.")
    scratch = helm.folder()
    extract(chart.path, scratch)
    if (
        os.path.isdir(path)
        and placing.files_in(path) == placing.files_in(scratch)
        and not placing.outdated(scratch, path)
    ):
        return False
    if not check_mode:
        _swap(scratch, os.path.abspath(path))
    return True


def extract(path: str, folder: str) -> None:
    """Plain files only, and all inside `folder`, as helm unpacks a chart."""
    with tarfile.open(path) as archive:
        for member in archive:
            steps = member.name.replace("\\", "/").split("/")[1:]
            if ".." in steps:
                raise Failure(f"The chart's archive holds {member.name}, which leads out of its folder.")
            if member.isfile() and steps and (content := archive.extractfile(member)):
                target = os.path.join(folder, *steps)
                os.makedirs(os.path.dirname(target), exist_ok=True)
                with open(target, "wb") as file:
                    shutil.copyfileobj(content, file)


def _swap(scratch: str, path: str) -> None:
    """The old folder goes only once the new one is whole, and on the same file system."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".kindred-", dir=os.path.dirname(path)) as beside:
            new = os.path.join(beside, "new")
            placing.place(scratch, new, placing.files_in(scratch))
            if os.path.lexists(path):
                os.rename(path, os.path.join(beside, "old"))
            os.rename(new, path)
    except OSError as error:
        raise Failure(f"Cannot unpack the chart into {path}: {error.strerror}.") from None
