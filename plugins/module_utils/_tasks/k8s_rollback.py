"""The k8s_rollback module."""

from __future__ import annotations

from .._ansible import edits, inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._operations import read, wait
from .._operations.cluster import PATCH, Target
from .._operations.edit import edit
from .._operations.turns import Item
from .._workloads import rollback
from .._workloads.deployment_configs import has_automatic_triggers

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.WAIT,
    "kind": {"type": "str", "required": True},
    "label_selectors": options.text_list(default=[]),
    "field_selectors": options.text_list(default=[]),
    "to_revision": {"type": "int"},
}


def run(task: Task) -> Outcome:
    given, patience, cluster = task.options, options.patience(task), task.cluster
    edits.refuse_empty_name(task)
    rollback.check_kind(cluster.resolve(given["kind"], given["api_version"], PATCH))
    items = edits.select(task, inputs.read_manifests(task)[0], given["label_selectors"], given["field_selectors"])
    if given["to_revision"] and len(items) > 1:
        raise Failure(f"to_revision is for one object, and {len(items)} match. Give name.")
    details: dict[int, Json] = {}

    def act(item: Item, target: Target) -> None:
        live = read.get_live(cluster, target)
        if live is None:
            if not task.check_mode:
                raise Failure(
                    f"{target.label} does not exist, so it cannot be rolled back. Check its name and namespace."
                )
            cluster.assume(target.label)
            return
        revision = rollback.choose(cluster, target, live, given["to_revision"])
        if revision is None:
            item.note = f"No rollout history found for resource {target.resource.kind}/{target.name}"
            # Among several, some may never have changed. In check mode, an earlier task may be what changes it.
            if all(one.note for one in items) and not task.check_mode:
                raise Failure(f"{item.note}, so there is nothing to go back to.")
            return
        step = revision.restore(cluster, target, live)
        details[id(item)] = {"method": "patch", "body": step.patch if step else {}, "revision": revision.number}
        item.change = edit(cluster, target, lambda now: revision.restore(cluster, target, now))
        if has_automatic_triggers(live) and not has_automatic_triggers(item.change.after):
            task.warn(
                f"The image triggers of {target.label} are now manual, so that they do not undo the rollback. "
                "Apply its manifest again to switch them on."
            )
        item.goal = wait.until_ready(target, item.change.after, patience.condition) if patience else None

    work = edits.Edits(task, items, act)
    work.run(patience)
    entries = [
        work.entry(item, "resources") | ({"warnings": [item.note]} if item.note else details[id(item)])
        for item in items
        if item.change or item.note
    ]
    return work.outcome({"rollback_info": entries})


MODULE = Module("k8s_rollback", OPTIONS, run)
