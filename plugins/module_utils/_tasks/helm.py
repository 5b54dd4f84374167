"""The helm module."""

from __future__ import annotations

import re
from dataclasses import replace

from .._ansible import object_rules
from .._ansible.module import Outcome
from .._ansible.options import WAIT_LOGS
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._helm import charts, deploying, removing, sources
from .._helm.program import Helm
from .._helm.releases import Slot
from .._helm.waiting import Waits
from . import helm_options, helm_results
from .helm_options import switch

# The options that are flags of both Helm 3 and 4 under the same name.
_SWITCHES = (
    *("cleanup_on_fail", "create_namespace", "force_conflicts", "skip_schema_validation"),
    *("take_ownership", "wait", "wait_for_jobs"),
)
OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.RELEASE,
    **helm_options.CHART,
    **{
        name: switch() for name in (*_SWITCHES, "atomic", "disable_hook", "force", "force_crds", "replace", "skip_crds")
    },
    **WAIT_LOGS,
    **object_rules.IGNORE_FIELDS,
    "repair_drift": switch(True),
    "chart_ref": {"type": "path"},
    "release_state": {"type": "str", "choices": ["present", "absent"], "default": "present", "aliases": ["state"]},
    "history_max": {"type": "int"},
    "insecure_skip_tls_verify": switch(aliases=["skip_tls_certs_check"]),
    "post_renderer": {"type": "str"},
    "purge": switch(True),
    "reset_values": {"type": "bool"},
    "reuse_values": {"type": "bool"},
    "reset_then_reuse_values": switch(),
    "server_side": {"type": "str", "choices": ["auto", "true", "false"]},
    "timeout": {"type": "str"},
    "wait_timeout": {"type": "str"},
}
RULES = {
    "required_if": [("release_state", "present", ["chart_ref"])],
    "mutually_exclusive": [("wait_timeout", "timeout")],
}


def run(task: Task) -> Outcome:
    options = task.options
    _refuse_contradictions(options)
    timeout, waits = helm_options.waits(task, options["timeout"] or options["wait_timeout"])
    with helm_options.program(task) as helm:
        slot = Slot(task.cluster, options["release_namespace"], options["release_name"], lambda: helm)
        if options["update_repo_cache"]:
            sources.update_repositories(helm)
        if options["release_state"] == "absent":
            change = removing.remove(
                slot, not options["purge"], replace(waits, is_on=options["wait"]), timeout, options["disable_hook"]
            )
        else:
            change = deploying.Deployment(slot, _wanted(task, helm, timeout, waits)).run()
    outcome = helm_results.outcome(task, change)
    rows = {"crds": change.crds, "drift": change.repairs}
    listed = {name: [helm_results.row(task, one) for one in changes] for name, changes in rows.items()}
    return replace(outcome, values={**outcome.values, **listed})


def _refuse_contradictions(options: Json) -> None:
    if options["force"] and (options["force_conflicts"] or options["server_side"] == "true"):
        raise Failure("force replaces objects, so it cannot go with force_conflicts or server_side. Leave one out.")
    if options["force_conflicts"] and options["server_side"] == "false":
        raise Failure("force_conflicts needs server-side apply, which server_side=false turns off. Leave one out.")


def _wanted(task: Task, helm: Helm, timeout: str | None, waits: Waits) -> deploying.Wanted:
    options = task.options
    values = helm_options.values(task)
    chart = charts.read(helm_options.chart_path(task, helm, options["insecure_skip_tls_verify"]))
    version = (options["chart_version"] or "").lstrip("v")
    if re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", version) and chart.version.lstrip("v").partition("+")[0] != version:
        raise Failure(
            f"chart_version is {version}, but the chart that chart_ref names is {chart.version}. "
            "Name the chart of that version, or leave chart_version out."
        )
    switches = {name.replace("_", "-"): options[name] for name in (*_SWITCHES, "history_max")}
    return deploying.Wanted(
        chart,
        values,
        _old_values(task),
        options["post_renderer"],
        options["atomic"],
        options["force"],
        options["replace"],
        options["server_side"],
        {**switches, "timeout": timeout, "no-hooks": options["disable_hook"]},
        waits,
        options["skip_crds"],
        options["force_crds"],
        options["repair_drift"],
        object_rules.ignore_rules(task),
    )


def _old_values(task: Task) -> str | None:
    given = [name for name in ("reset_values", "reuse_values", "reset_then_reuse_values") if task.options[name]]
    if len(given) > 1:
        raise Failure(f"{given[0]} and {given[1]} contradict each other. Leave one out.")
    if given:
        return given[0].replace("_", "-")
    return deploying.RESET if task.options["reset_values"] is None else None


MODULE = Module("helm", OPTIONS, run, RULES)
