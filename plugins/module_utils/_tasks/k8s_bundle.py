"""The k8s_bundle module."""

from __future__ import annotations

from dataclasses import replace

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, with_metadata
from .._base.errors import Failure
from .._base.wording import some
from .._bundle import applyset, bundle_members, markers, report
from .._bundle.applyset import Bundle
from .._bundle.entries import IgnoreRule, Settings
from .._bundle.record import CONFIG_MAPS
from .._bundle.run import Run
from .._objects import manifests, paths
from .._objects.manifests import Defaults, Manifest
from .._operations.wait import Patience

INPUTS = ("resource_definition", "src", "template", "kustomize")
_DESTRUCTIBLE = [kind for _group, kind in (*bundle_members.CONTAINERS, bundle_members.PROJECT)]
_IGNORE_RULE = {
    "kind": {"type": "str", "required": True},
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "paths": options.text_list(required=True),
}
OPTIONS = {
    **options.CLUSTER,
    **options.DEFINITION,
    **options.TEMPLATE,
    "src": {"type": "raw"},
    "kustomize": {"type": "str"},
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["absent", "present"]},
    "prune": {"type": "bool", "default": True},
    "force_conflicts": {"type": "bool", "default": False},
    "recreate": {"type": "bool", "default": False},
    "allow_destroy": options.text_list(choices=_DESTRUCTIBLE, default=[]),
    "keep_kinds": options.text_list(default=[]),
    "adopt_from": options.text_list(default=[]),
    "ignore_fields": {"type": "list", "elements": "dict", "default": [], "options": _IGNORE_RULE},
    "wait": {"type": "bool", "default": True},
    "wait_timeout": options.WAIT["wait_timeout"],
    "wait_sleep": options.WAIT["wait_sleep"],
    "lock_timeout": {"type": "int", "default": 300},
}


def run(task: Task) -> Outcome:
    given = task.options
    bundle, work, failure = None, None, None
    try:
        settings = _settings(given)
        wanted, problems, is_whole = _read(task) if given["state"] == "present" else ([], [], True)
        namespace = str(task.cluster.namespace_for(CONFIG_MAPS, given["namespace"]))
        bundle = Bundle(given["name"], namespace, tuple(given["adopt_from"] or ()))
        work = Run(task.cluster, bundle, replace(settings, prune=settings.prune and is_whole))
        if given["state"] == "present":
            work.apply([_placed(manifest, bundle.namespace) for manifest in wanted], problems)
        else:
            work.remove()
    except Failure as error:
        failure = error
    entries = work.entries if work else []
    if failure:
        failure.uncertain |= any(entry.error and entry.error.uncertain for entry in entries)
    values = {
        "objects": list(map(report.described, entries)),
        "summary": report.summary(bundle, entries),
        "unavailable_kinds": sorted(map(applyset.spelt, work.unavailable if work else ())),
    }
    diff = report.diffs(entries, with_planned=task.check_mode) if task.diff_mode else []
    return Outcome(bool(work and work.changed), values, diff, failure)


def _settings(given: Json) -> Settings:
    names = ("prune", "wait", "force_conflicts", "recreate", "lock_timeout")
    rules = [
        IgnoreRule(
            one["kind"], one["name"], one["namespace"], [paths.parse(path, "ignore_fields") for path in one["paths"]]
        )
        for one in given["ignore_fields"] or ()
    ]
    return Settings(
        patience=Patience(given["wait_timeout"], given["wait_sleep"]),
        allow_destroy=given["allow_destroy"] or (),
        keep_kinds=(given["keep_kinds"] or ()) if given["state"] == "absent" else (),
        ignore_fields=rules,
        **{name: given[name] for name in names},
    )


def _read(task: Task) -> tuple[list[Manifest], list[str], bool]:
    """The manifests, what is wrong with each document that is none, and whether no file is empty."""
    if task.options["kustomize"] is not None:
        raise Failure("kustomize is built by this module's action plugin, which did not run.")
    sources = inputs.read_sources(task) if task.options["src"] else [("", inputs.read_documents(task))]
    wanted: list[Manifest] = []
    problems = []
    for document in (document for _name, found in sources for document in found or []):
        try:
            wanted += manifests.manifests([document], Defaults())
        except Failure as failure:
            problems.append(failure.message.replace(", or set the kind option", ""))
    empty = [name for name, found in sources if found is None]
    if empty:
        task.warn(
            f"Nothing is pruned, since src has a file with no bytes, as a failed download leaves: {some(empty)}. "
            "If it is meant to be empty, put a comment in it."
        )
    if not problems and all(markers.helm_hook_to_leave_out(manifest.body) for manifest in wanted):
        raise Failure(
            f"The input holds no object{' but Helm hooks' if wanted else ''}, so nothing was written or pruned. Give "
            "manifests in definition, src, template or kustomize. To remove the bundle, set state to absent."
        )
    for manifest in wanted:
        task.redactor.learn_object(manifest.body)
    return wanted, problems, not empty


def _placed(manifest: Manifest, namespace: str) -> Manifest:
    return Manifest(with_metadata(manifest.body, namespace=manifest.namespace or namespace), manifest.origin)


MODULE = Module("k8s_bundle", OPTIONS, run, {"mutually_exclusive": [INPUTS]})
