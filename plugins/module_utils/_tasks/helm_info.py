"""The helm_info module."""

from __future__ import annotations

import contextlib
import functools
import json

from .._ansible.module import Outcome
from .._ansible.options import text_list
from .._ansible.task import Module, Task
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import did_you_mean
from .._helm import objects, releases
from .._helm.releases import Slot
from . import helm_options

_STATES = ("all", "deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling")
OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.RELEASE,
    "release_name": {"type": "str", "aliases": ["name"], "requires": ["release_namespace"]},
    "release_namespace": {"type": "str", "aliases": ["namespace"]},
    "get_all_values": helm_options.switch(),
    "release_state": text_list(default=[]),
}


def run(task: Task) -> Outcome:
    options = task.options
    states = options["release_state"] or ["deployed", "failed"]
    for state in set(states) - set(_STATES):
        raise Failure(f"release_state has no {state}. {did_you_mean(state, _STATES, 'It takes ' + ', '.join(_STATES))}")

    def is_wanted(status: str) -> bool:
        return bool({"all", status.partition("-")[0]} & set(states))

    with contextlib.ExitStack() as stack:
        helm = functools.cache(lambda: stack.enter_context(helm_options.program(task)))
        if options["release_name"] is None:
            rows = releases.listed(task.cluster, options["release_namespace"], helm)
            return Outcome(values={"releases": [row for row in rows if is_wanted(row["status"])]})
        slot = Slot(task.cluster, options["release_namespace"], options["release_name"], helm)
        release = slot.revision()
        if not release or not is_wanted(release.status):
            return Outcome()
        values = release.values
        if options["get_all_values"]:
            asked = ["--all", f"--revision={release.revision}", "--output=json"]
            values = json.loads(slot.run(slot.arguments(["get", "values"], asked)).stdout) or {}
    notes = dig(release.body, "info", "notes")
    status = {
        **releases.summary(release),
        "values": values,
        "release_values": values,
        "manifest": objects.parse(release.manifest, release),
        "hooks": objects.hooks(release),
        "notes": f"NOTES:\n{notes}\n" if notes else "",
    }
    return Outcome(values={"status": status})


MODULE = Module("helm_info", OPTIONS, run)
