"""The k8s_bundle module."""

from __future__ import annotations

from .._ansible import inputs, object_rules, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, with_metadata
from .._base.errors import Failure
from .._base.wording import some
from .._bundle import report
from .._bundle.applyset import Bundle
from .._bundle.decide import markers
from .._bundle.record import CONFIG_MAPS
from .._bundle.run import run as run_bundle
from .._bundle.settings import DESTRUCTIBLE, Settings
from .._objects import kinds
from .._objects.manifests import Manifest
from .._objects.readiness import Wanted
from .._operations.shared_fields import Picker
from .._operations.wait import Patience

NOTHING_PLANNED: Json = {"objects": [], "summary": {"counts": {}, "changes": []}, "unavailable_kinds": [], "drift": []}
_WAIT_RULE = {**object_rules.PICKER, "wait_condition": options.WAIT["wait_condition"], **options.WAIT_FIELDS}
OPTIONS = {
    **options.CLUSTER,
    **options.MANIFESTS,
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["absent", "present"]},
    "prune": {"type": "bool", "default": True},
    "force_conflicts": {"type": "bool", "default": False},
    "recreate": {"type": "bool", "default": False},
    "allow_destroy": options.text_list(choices=[kind for _group, kind in DESTRUCTIBLE], default=[]),
    "keep_kinds": options.text_list(default=[]),
    "adopt_from": options.text_list(default=[]),
    **object_rules.IGNORE_FIELDS,
    "wait": {"type": "bool", "default": True},
    "wait_timeout": options.WAIT["wait_timeout"],
    "wait_sleep": options.WAIT["wait_sleep"],
    **options.WAIT_LOGS,
    "wait_for": {"type": "list", "elements": "dict", "default": [], "options": _WAIT_RULE},
    "atomic": {"type": "bool", "default": False},
    "restart_on_change": {"type": "bool", "default": False},
    "diff_created": {"type": "bool", "default": False},
    "lock_timeout": {"type": "int", "default": 300},
}


def run(task: Task) -> Outcome:
    try:
        wanted, problems, is_whole = _read(task) if task.options["state"] == "present" else ([], [], True)
        settings = _settings(task, is_whole)
    except Failure as error:
        return Outcome(values=NOTHING_PLANNED, failure=error)
    placed = [_placed(manifest, settings.bundle.namespace) for manifest in wanted]
    ending = run_bundle(task.cluster, settings, placed, problems)
    for warning in report.warnings(ending, settings):
        task.warn(warning)
    if drifted := report.drifted(ending, settings):
        task.warn(report.drift_warning(drifted))
    values = {
        **({"predicted": True} if ending.is_predicted else {}),
        "drift": drifted,
        "objects": report.objects(ending),
        "summary": report.summary(ending, settings),
        "unavailable_kinds": sorted(map(kinds.spelt, ending.plan.unavailable)),
    }
    failure = ending.changes.failure
    return Outcome(
        ending.changed,
        values,
        report.diffs(ending, settings) if task.diff_mode else [],
        failure and failure.following(*(change.error for change in ending.changes if change.error)),
    )


def _wait_rule(item: Json) -> tuple[Picker, Wanted]:
    wanted = options.wanted_state(item["wait_condition"], item["wait_fields"])
    if wanted is None:
        raise Failure(
            f"The item of wait_for for {object_rules.picker(item)} needs a wait_condition with a type, or wait_fields."
        )
    return object_rules.picker(item), wanted


def _settings(task: Task, is_whole: bool) -> Settings:
    given = task.options
    namespace = str(task.cluster.namespace_for(CONFIG_MAPS, given["namespace"]))
    return Settings(
        Bundle(given["name"], namespace, tuple(given["adopt_from"] or ())),
        is_removal=given["state"] == "absent",
        check_mode=task.check_mode,
        prune=given["prune"] and is_whole,
        patience=Patience(given["wait_timeout"], given["wait_sleep"], log_lines=given["wait_log_lines"]),
        allow_destroy=given["allow_destroy"] or (),
        keep_kinds=given["keep_kinds"] or (),
        ignore_fields=object_rules.ignore_rules(task),
        wait_for=list(map(_wait_rule, given["wait_for"] or ())),
        shows_created_objects=given["diff_created"],
        **{
            name: given[name]
            for name in ("wait", "atomic", "restart_on_change", "force_conflicts", "recreate", "lock_timeout")
        },
    )


def _read(task: Task) -> tuple[list[Manifest], list[str], bool]:
    """The manifests, what is wrong with each document that is none, and whether no file is empty."""
    given = inputs.read_input(task)
    wanted, problems, empty = given.manifests, [one.message for one in given.problems], given.blank
    if empty:
        task.warn(
            f"Nothing is pruned, since src has a blank file, as a failed download leaves: {some(empty)}. "
            + inputs.IF_MEANT_TO_BE_BLANK
        )
    if not problems and all(markers.hook_to_leave_out(manifest.body) for manifest in wanted):
        raise Failure(
            f"The input holds no object{' but Helm hooks' if wanted else ''}, so nothing was written or pruned. Give "
            "manifests in definition, src, template or kustomize. To remove the bundle, set state to absent."
        )
    return wanted, problems, not empty


def _placed(manifest: Manifest, namespace: str) -> Manifest:
    return Manifest(with_metadata(manifest.body, namespace=manifest.namespace or namespace), manifest.origin)


MODULE = Module("k8s_bundle", OPTIONS, run)
