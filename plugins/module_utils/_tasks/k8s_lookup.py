"""The k8s lookup."""

from __future__ import annotations

from typing import Any

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .k8s_cluster_info import server_versions
from .k8s_info import find, select

OPTIONS = {
    **options.CLUSTER,
    **options.KIND,
    **options.DEFINITION,
    "name": {"type": "str", "aliases": ["resource_name"]},
    "namespace": {"type": "str"},
    "label_selector": {"type": "str"},
    "field_selector": {"type": "str"},
    "cluster_info": {"type": "str", "choices": ["version", "api_groups"]},
}


def run(task: Task) -> Outcome:
    return Outcome(values={"found": _look_up(task)})


def _look_up(task: Task) -> list[Any]:
    given = task.options
    if given["cluster_info"] == "version":
        return [server_versions(task.cluster)]
    if given["cluster_info"] == "api_groups":
        return [["", *task.cluster.discovery.everything().preference]]
    if not given["kind"] and not inputs.has_documents(task):
        raise Failure("The k8s lookup needs kind, resource_definition, src or cluster_info.")
    labels, fields = ([given[name]] if given[name] else [] for name in ("label_selector", "field_selector"))
    found = []
    for manifest in inputs.read_manifests(task):
        resource = task.cluster.resolve(manifest.kind, manifest.api_version, ("get",) if manifest.name else ("list",))
        found += find(task.cluster, select(resource, manifest.namespace, manifest.name, labels, fields), manifest.name)
    return found


MODULE = Module("k8s", OPTIONS, run)
