"""The k8s module."""

from __future__ import annotations

from dataclasses import replace

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.results import run_batch
from .._ansible.task import Module, Task
from .._base.data import with_metadata
from .._base.errors import Failure
from .._client.errors import Unreachable
from .._objects import manifests, selectors
from .._objects.manifests import Manifest
from .._operations import read, strategies, subresources
from .._operations.batch import Intent
from .._operations.cluster import DELETE, WRITE, NoSuchKind
from .._operations.ownership import Owner
from .._operations.server_side import ServerSideApply
from .._operations.turns import Item

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.DEFINITION,
    **options.TEMPLATE,
    **options.WAIT,
    **options.WAIT_FIELDS,
    **options.DELETE_OPTIONS,
    **options.HIDDEN_FIELDS,
    "state": {"type": "str", "default": "present", "choices": ["absent", "created", "present", "patched"]},
    "subresource": {"type": "str", "choices": list(subresources.NAMES)},
    "force": {"type": "bool", "default": False},
    "apply": {"type": "bool", "default": False},
    "server_side_apply": {
        "type": "dict",
        "options": {
            "field_manager": {"type": "str", "required": True},
            "force_conflicts": {"type": "bool", "default": False},
        },
    },
    "merge_type": options.text_list(choices=["merge", "strategic-merge"]),
    "append_hash": {"type": "bool", "default": False},
    "hash_content": {"type": "str", "choices": ["data", "all"], "default": "all"},
    "generate_name": {"type": "str"},
    "label_selectors": options.text_list(),
    "delete_all": {"type": "bool", "default": False, "aliases": ["all"]},
    "continue_on_error": {"type": "bool", "default": False},
    "write_concurrency": {"type": "int", "default": 1},
    "validate": {
        "type": "dict",
        "options": {
            "fail_on_error": {"type": "bool"},
            "strict": {"type": "bool", "default": True},
            "version": {"type": "str"},
        },
    },
}
_EXCLUSIVE = [
    ("resource_definition", "src"),
    ("template", "resource_definition"),
    ("template", "src"),
    ("merge_type", "apply"),
    ("name", "generate_name"),
]


def run(task: Task) -> Outcome:
    given = task.options
    intent = _intent(task)
    deletes_all = (
        given["state"] == "absent" and given["delete_all"] and not given["name"] and not inputs.has_documents(task)
    )
    if deletes_all and not given["kind"]:
        raise Failure("'kind' option is required to specify the resource type.")
    wanted = [_as_named(task, one) for one in inputs.read_manifests(task)]
    for manifest in wanted:
        if given["namespace"] and manifest.namespace != given["namespace"]:
            task.warn(
                f"namespace: {given['namespace']} is ignored for objects that name their own, as in {manifest.namespace}."
            )
    if given["state"] == "absent":
        items = [item for manifest in wanted for item in _to_delete(task, manifest, deletes_all)]
        by_selectors = bool(given["label_selectors"]) and not deletes_all and len(wanted) == 1 and not wanted[0].name
        return run_batch(task, items, intent, as_one_list=by_selectors and all(item.note is None for item in items))
    requirements = selectors.parse(given["label_selectors"] or ())
    items = [_to_write(task, manifest, requirements) for manifest in wanted]
    if given["validate"] is not None:
        _validate(task, [item.manifest for item in items if item.note is None])
    return run_batch(task, items, intent)


def _intent(task: Task) -> Intent:
    given = task.options
    server_side = given["server_side_apply"]
    if server_side and not given["apply"]:
        task.warn("server_side_apply is ignored, since apply is not true.")
    strategy: strategies.Strategy | None
    if given["state"] == "absent":
        strategy = None
    elif given["state"] == "created":
        strategy = strategies.CreateOnly(records_itself=given["apply"])
    elif given["apply"]:
        owner = server_side and Owner(server_side["field_manager"], server_side["force_conflicts"])
        strategy = ServerSideApply(owner) if owner else strategies.ClientSideApply()
    else:
        strategy = strategies.Replace() if given["force"] else strategies.Patch(given["merge_type"])
    if given["subresource"]:
        if strategy is None or given["state"] == "created":
            raise Failure(f"subresource goes with state: present or patched, and not with {given['state']}.")
        if given["subresource"] == "token" and (given["wait"] or given["wait_condition"] or given["wait_fields"]):
            raise Failure("A token is there at once, so there is nothing to wait for. Leave wait out.")
        strategy = subresources.strategy_for(given["subresource"], strategy)
    return Intent(
        strategy,
        may_create=given["state"] in ("present", "created"),
        delete_options=options.given(given["delete_options"]),
        patience=options.patience(task),
        continue_on_error=given["continue_on_error"],
        write_concurrency=given["write_concurrency"],
    )


def _as_named(task: Task, manifest: Manifest) -> Manifest:
    given, body = task.options, manifest.body
    if given["subresource"] == "token" and manifest.kind == "TokenRequest":
        return replace(manifest, body={**body, "apiVersion": "v1", "kind": "ServiceAccount"})
    if not given["append_hash"] or manifest.kind not in ("ConfigMap", "Secret") or not manifest.name:
        return manifest
    return replace(manifest, body=with_metadata(body, name=manifests.hashed_name(body, given["hash_content"] == "all")))


def _to_write(task: Task, manifest: Manifest, requirements: list[selectors.Requirement]) -> Item:
    if not selectors.matches(requirements, manifest.body["metadata"].get("labels")):
        subject = f"kind={manifest.kind},name={manifest.name},namespace={manifest.namespace}"
        return Item(manifest, note=f"resource '{subject}' filtered by label_selectors.")
    if not manifest.name and (task.options["apply"] or task.options["state"] == "patched"):
        verb = "apply" if task.options["apply"] else "patch"
        raise Failure(f"Failed to {verb} object: name is required to {verb} {manifest.label}.")
    return Item(manifest)


def _to_delete(task: Task, manifest: Manifest, deletes_all: bool) -> list[Item]:
    labels = task.options["label_selectors"] or []
    if manifest.name and not labels:
        return [Item(manifest)]
    # A blank selector selects all, and is more likely an empty variable than a wish.
    requirements = selectors.parse(labels)
    cluster = task.cluster
    try:
        resource = cluster.resolve(manifest.kind, manifest.api_version, DELETE)
    except NoSuchKind as miss:
        if not miss.truly_gone:
            raise
        return []
    if manifest.name:
        live = read.get_live(cluster, cluster.target(manifest, DELETE))
        is_meant = live is None or selectors.matches(requirements, live["metadata"].get("labels"))
        return [Item(manifest, note=None if is_meant else f"{manifest.label} does not match label_selectors.")]
    if not labels and not deletes_all:
        raise Failure(f"Nothing is deleted: {manifest.label} has no name. Give name, label_selectors or delete_all.")
    selection = read.Selection(resource, cluster.namespace_for(resource, manifest.namespace), labels)
    # By plural, which is certain to resolve to this very resource again.
    identity = {"apiVersion": resource.api_version, "kind": resource.plural}
    names = [found["metadata"]["name"] for found in read.list_objects(cluster, selection)]
    return [
        Item(Manifest({**identity, "metadata": {"name": name, "namespace": selection.namespace}}, "")) for name in names
    ]


def _validate(task: Task, wanted: list[Manifest]) -> None:
    from .._operations.validate import Validator

    settings, cluster = task.options["validate"], task.cluster
    if settings["version"] and not f"{cluster.version.get('gitVersion')}.".startswith(
        f"v{settings['version'].lstrip('v')}."
    ):
        task.warn(
            f"validate.version is ignored: the schemas are those of the cluster, {cluster.version.get('gitVersion')}."
        )
    validator = Validator(cluster, wanted, settings["strict"], partial=task.options["state"] == "patched")
    problems = []
    with cluster.expecting(one.body for one in wanted):
        for manifest in wanted:
            try:
                resource = cluster.resolve(manifest.kind, manifest.api_version, WRITE)
            except Failure as failure:
                is_assumed = task.check_mode and isinstance(failure, NoSuchKind) and failure.may_come
                if (settings["fail_on_error"] and not is_assumed) or isinstance(failure, Unreachable):
                    raise
                continue  # It fails when its turn comes.
            problems += validator.problems(manifest, resource)
    if problems and settings["fail_on_error"]:
        raise Failure("\n".join(["Validation failed, so nothing was written.", *problems]))
    for problem in problems:
        task.warn(f"Validation: {problem}")


MODULE = Module("k8s", OPTIONS, run, {"mutually_exclusive": _EXCLUSIVE})
