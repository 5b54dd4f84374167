"""The k8s_bundle module."""

from __future__ import annotations

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, with_metadata
from .._base.errors import Failure
from .._bundle import applyset, bundle_members
from .._bundle.applyset import Bundle
from .._bundle.entries import Action, Entry, Settings
from .._bundle.record import CONFIG_MAPS
from .._bundle.run import Run
from .._objects import comparison, field_sets, manifests
from .._objects.manifests import Defaults, Manifest
from .._operations.wait import Patience

INPUTS = ("resource_definition", "src", "template", "kustomize")
OPTIONS = {
    **options.CLUSTER,
    **options.DEFINITION,
    **options.TEMPLATE,
    "kustomize": {"type": "str"},
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["absent", "present"]},
    "prune": {"type": "bool", "default": True},
    "force_conflicts": {"type": "bool", "default": False},
    "recreate": {"type": "bool", "default": False},
    "allow_destroy": options.text_list(choices=[kind for _group, kind in bundle_members.CONTAINERS], default=[]),
    "wait": {"type": "bool", "default": True},
    "wait_timeout": options.WAIT["wait_timeout"],
    "wait_sleep": options.WAIT["wait_sleep"],
    "lock_timeout": {"type": "int", "default": 300},
}


def run(task: Task) -> Outcome:
    given = task.options
    work, failure = None, None
    try:
        wanted, problems = _read(task) if given["state"] == "present" else ([], [])
        bundle = Bundle(given["name"], str(task.cluster.namespace_for(CONFIG_MAPS, given["namespace"])))
        work = Run(task.cluster, bundle, _settings(given))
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
        "objects": [_described(entry) for entry in entries],
        "unavailable_kinds": sorted(map(applyset.spelt, work.unavailable if work else ())),
    }
    diff = [_diff(entry) for entry in entries if task.diff_mode and entry.done and entry.changed]
    return Outcome(bool(work and work.changed), values, diff, failure)


def _settings(given: Json) -> Settings:
    names = ("prune", "wait", "force_conflicts", "recreate", "lock_timeout")
    return Settings(
        patience=Patience(given["wait_timeout"], given["wait_sleep"]),
        allow_destroy=given["allow_destroy"] or (),
        **{name: given[name] for name in names},
    )


def _read(task: Task) -> tuple[list[Manifest], list[str]]:
    """The manifests, and what is wrong with each document that is none."""
    if task.options["kustomize"] is not None:
        raise Failure("kustomize is built by this module's action plugin, which did not run.")
    wanted: list[Manifest] = []
    problems = []
    for document in inputs.read_documents(task):
        try:
            wanted += manifests.manifests([document], Defaults())
        except Failure as failure:
            problems.append(failure.message.replace(", or set the kind option", ""))
    if not wanted and not problems:
        raise Failure(
            "The input holds no object, so nothing was written or pruned. Give manifests in definition, src, template "
            "or kustomize. To remove the bundle, set state to absent."
        )
    for manifest in wanted:
        task.redactor.learn_object(manifest.body)
    return wanted, problems


def _placed(manifest: Manifest, namespace: str) -> Manifest:
    return Manifest(with_metadata(manifest.body, namespace=manifest.namespace or namespace), manifest.origin)


def _described(entry: Entry) -> Json:
    target = entry.target
    patched = entry.action in (Action.ADOPTED, Action.UPDATED)
    return {
        "api_version": target.resource.api_version,
        "kind": target.resource.kind,
        "namespace": target.namespace,
        "name": target.name,
        "action": entry.action.value,
        "removed_fields": field_sets.vanished(entry.live or {}, entry.after or {}) if patched else [],
    }


def _diff(entry: Entry) -> Json:
    return comparison.diff(entry.target.label, entry.live, entry.after, [])


MODULE = Module("k8s_bundle", OPTIONS, run, {"mutually_exclusive": [INPUTS]})
