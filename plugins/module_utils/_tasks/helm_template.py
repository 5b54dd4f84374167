"""The helm_template module."""

from __future__ import annotations

import contextlib
import os
from dataclasses import replace

from .._ansible.module import Outcome
from .._ansible.options import text_list
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._base.files import read_file
from .._helm import complaints, objects, placing, sources
from .._helm.program import HelmFailed, flags
from .._helm.records import Release
from . import helm_options
from .helm_options import switch

OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.CHART,
    "chart_ref": {"type": "path", "required": True},
    "disable_hook": switch(),
    "include_crds": switch(),
    "insecure_registry": switch(),
    "output_dir": {"type": "path"},
    "release_name": {"type": "str", "aliases": ["name"]},
    "release_namespace": {"type": "str"},
    "kube_version": {"type": "str"},
    "api_versions": text_list(default=[]),
    "show_only": text_list(default=[]),
}


def run(task: Task) -> Outcome:
    options, values = task.options, helm_options.values(task)
    destination = options["output_dir"]
    if destination and options["show_only"]:
        raise Failure("helm cannot write show_only's templates to output_dir. Leave output_dir out, and save stdout.")
    with helm_options.program(task) as helm:
        if options["update_repo_cache"]:
            sources.update_repositories(helm)
        chart = helm_options.chart_path(task, helm, options["insecure_registry"])
        scratch = helm.folder() if destination else ""
        if scratch:
            helm.show_as(scratch, destination)
        switches = {
            "namespace": options["release_namespace"],
            "no-hooks": options["disable_hook"],
            "include-crds": options["include_crds"],
            "kube-version": options["kube_version"],
            "api-versions": ",".join(options["api_versions"] or ()),
            "output-dir": scratch,
        }
        arguments = [*flags(switches), *(f"--show-only={one}" for one in options["show_only"]), *values.arguments(helm)]
        try:
            ran = helm.run(["template", *arguments, "--", *filter(None, [options["release_name"], chart])])
        except HelmFailed as error:
            if complaints.is_unparsed_values(error.said):
                values.check_files()
            raise error.within("Cannot render the chart") from None
        if not destination:
            return Outcome(values=ran.result)
        names = placing.outdated(scratch, destination)
        diff = [one for name in names for one in _diffs(name, destination, scratch)] if task.diff_mode else None
        if not task.check_mode:
            placing.place(scratch, destination, names)
    return Outcome(bool(names), replace(ran, stdout=ran.stdout.replace(scratch, destination)).result, diff)


def _diffs(name: str, destination: str, scratch: str) -> list[Json]:
    """By objects rather than by lines, so that Secrets are masked."""

    def rendering(folder: str) -> Release | None:
        with contextlib.suppress(Failure):  # The old file may be missing, or be anything.
            text = read_file(os.path.join(folder, name), "file").decode(errors="replace")
            release = Release({"name": name, "manifest": text})
            objects.installed(release)
            return release
        return None

    return objects.diffs(rendering(destination), rendering(scratch))


MODULE = Module("helm_template", OPTIONS, run)
