"""The k8s_info module."""

from __future__ import annotations

import time
from dataclasses import replace

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import ApiError
from .._discovery.catalog import Resource
from .._objects import hidden_fields
from .._operations import crds, read, wait
from .._operations.cluster import Cluster, NoSuchKind

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    **options.WAIT,
    **options.WAIT_FIELDS,
    **options.HIDDEN_FIELDS,
    "kind": {"type": "str", "required": True},
    "label_selectors": options.text_list(default=[]),
    "field_selectors": options.text_list(default=[]),
    "metadata_only": {"type": "bool", "default": False},
}


def run(task: Task) -> Outcome:
    given, cluster = task.options, task.cluster
    hidden, patience, name = hidden_fields.parse(given["hidden_fields"]), options.patience(task), given["name"]
    started, verbs = time.monotonic(), ("get",) if name else ("list",)
    try:
        resource = crds.resolve_once_served(
            cluster,
            given["kind"],
            given["api_version"],
            verbs,
            patience.timeout if patience and not task.check_mode else 0,
        )
    except NoSuchKind as miss:
        if patience and not task.check_mode:
            raise miss.within(f"Timed out waiting on resource after {patience.timeout} s") from None
        task.warn(miss.message)
        return Outcome(values={"api_found": False, "resources": [], "msg": miss.message})
    selection = select(resource, given["namespace"], name, given["label_selectors"], given["field_selectors"])
    try:
        if patience:  # Readiness is not in the metadata, so a wait reads the whole objects.
            left = replace(patience, timeout=max(patience.timeout - int(time.monotonic() - started), 0))
            found = _wait(task, selection, name, left)
        else:
            found = find(cluster, replace(selection, metadata_only=given["metadata_only"]), name)
    except ApiError as error:
        raise error.within(f"Failed to read {resource.plural}") from None
    if given["metadata_only"]:  # As the server names them.
        found = [
            {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": one["metadata"]}
            for one in found
        ]
    return Outcome(values={"api_found": True, "resources": [hidden_fields.hide(one, hidden) for one in found]})


def select(
    resource: Resource, namespace: str | None, name: str | None, labels: list[str], fields: list[str]
) -> read.Selection:
    namespace = namespace if resource.namespaced and namespace else None
    if name:
        resource.path(namespace, name)  # Refuses a name that no object can have.
        fields = [*read.Selection.named(resource, namespace, name).fields, *fields]
    return read.Selection(resource, namespace, labels, fields)


def _is_one_object(selection: read.Selection) -> bool:
    """For a selection by name: whether a get can stand in for the list."""
    is_placed = bool(selection.namespace) or not selection.resource.namespaced
    return is_placed and not selection.labels and len(selection.fields) == 1


def find(cluster: Cluster, selection: read.Selection, name: str | None) -> list[Json]:
    resource = selection.resource
    if not name or not _is_one_object(selection):
        return read.list_objects(cluster, selection)
    if not resource.supports("get"):
        raise Failure(read.why_unreadable(cluster, resource, "get"))
    found = read.get(cluster, resource, selection.namespace, name, selection.metadata_only)
    return [found] if found else []


def _wait(task: Task, selection: read.Selection, name: str | None, patience: wait.Patience) -> list[Json]:
    kind = selection.resource.kind
    if task.check_mode and not find(task.cluster, selection, name):
        task.cluster.assume(f"A matching {kind}")
        return []
    goals = wait.wait_for_selection(task.cluster, selection, patience, name if _is_one_object(selection) else None)
    if not goals:
        raise Failure(
            f"Timed out waiting on resource: no matching {kind} appeared within {task.options['wait_timeout']} s.",
            resources=[],
        )
    if missed := wait.missed(goals):
        heading = f"Failed to gather information about {kind}(s) even after waiting for {missed[0].seconds} seconds"
        raise Failure(f"{heading}.\n{wait.report_missed(task.cluster, goals, patience.log_lines)}")
    return [goal.latest for goal in goals if goal.latest]


MODULE = Module("k8s_info", OPTIONS, run)
