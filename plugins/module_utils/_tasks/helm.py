"""The helm module."""

from __future__ import annotations

import re

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, without
from .._base.errors import Failure
from .._helm import charts, deploying, objects, releases, removing, sources
from .._helm.changes import Change, duration
from .._helm.program import Helm
from .._helm.releases import Slot
from . import helm_options
from .helm_options import switch

# The options that are flags of both Helm 3 and 4 under the same name.
_SWITCHES = (
    *("cleanup_on_fail", "create_namespace", "force_conflicts", "skip_crds", "skip_schema_validation"),
    *("take_ownership", "wait", "wait_for_jobs"),
)
OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.RELEASE,
    **helm_options.CHART,
    **{name: switch() for name in (*_SWITCHES, "atomic", "disable_hook", "force", "replace")},
    "chart_ref": {"type": "path"},
    "release_state": {"type": "str", "choices": ["present", "absent"], "default": "present", "aliases": ["state"]},
    "history_max": {"type": "int"},
    "insecure_skip_tls_verify": switch(aliases=["skip_tls_certs_check"]),
    "post_renderer": {"type": "str"},
    "purge": switch(True),
    "reset_values": switch(True),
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
    timeout = duration(options["timeout"] or options["wait_timeout"])
    with helm_options.program(task) as helm:
        slot = Slot(task.cluster, options["release_namespace"], options["release_name"], lambda: helm)
        if options["update_repo_cache"]:
            sources.update_repositories(helm)
        if options["release_state"] == "absent":
            change = removing.remove(slot, not options["purge"], options["wait"], timeout, options["disable_hook"])
        else:
            change = deploying.Deployment(slot, _wanted(task, helm, timeout)).run()
    return _outcome(task, change)


def _refuse_contradictions(options: Json) -> None:
    if options["force"] and (options["force_conflicts"] or options["server_side"] == "true"):
        raise Failure("force replaces objects, so it cannot go with force_conflicts or server_side. Leave one out.")
    if options["force_conflicts"] and options["server_side"] == "false":
        raise Failure("force_conflicts needs server-side apply, which server_side=false turns off. Leave one out.")


def _wanted(task: Task, helm: Helm, timeout: str | None) -> deploying.Wanted:
    options = task.options
    values = helm_options.values(task)
    chart = charts.read(helm_options.chart_path(task, helm, options["insecure_skip_tls_verify"]))
    version = (options["chart_version"] or "").lstrip("v")
    if re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", version) and chart.version.lstrip("v").partition("+")[0] != version:
        task.warn(f"chart_version is {version}, but the chart that chart_ref names is {chart.version}. That is used.")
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
    )


def _old_values(task: Task) -> str | None:
    """The one of the three options that helm heeds."""
    given = [name for name in ("reset_values", "reuse_values", "reset_then_reuse_values") if task.options[name]]
    for ignored in given[1:]:
        task.warn(f"{ignored} has no effect while {given[0]} is true. Set {given[0]} to false.")
    return given[0].replace("_", "-") if given else None


def _outcome(task: Task, change: Change) -> Outcome:
    status = releases.summary(change.latest) if change.latest else {}
    if change.latest and not change.failure:  # Ansible prints the whole result of a failed task.
        status.update(appversion=status["app_version"], values=change.latest.values)
        status["release_values"] = change.latest.values
    with_hooks = not task.options["disable_hook"]
    diff = objects.diffs(change.before, change.after, with_hooks) if task.diff_mode else None
    return Outcome(change.changed, {**without(change.ran.result, "rc"), "status": status}, diff, change.failure)


MODULE = Module("helm", OPTIONS, run, RULES)
