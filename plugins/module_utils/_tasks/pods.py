"""The options with which k8s_exec and k8s_cp choose a container."""

from __future__ import annotations

import json
from typing import Any

from .._ansible import inputs, options
from .._ansible.task import Task
from .._base.data import Json
from .._base.errors import Failure
from .._operations.cluster import READ
from .._pods import choice
from .._pods.container import Container

OPTIONS: Json = {
    **options.CLUSTER,
    **options.NAME,
    "name": {"type": "str", "requires": ["kind"]},
    "pod": {"type": "str"},
    "label_selectors": options.text_list(),
    "container": {"type": "str"},
}


def check(task: Task) -> None:
    given = task.options
    if sum(bool(given[name]) for name in ("pod", "name", "label_selectors")) != 1:
        raise Failure("Choose the Pod in one way: give pod, or kind and name, or label_selectors.")
    if given["kind"] and not given["name"]:
        raise Failure("kind goes with name. With pod or label_selectors, leave it out.")
    kind, slash, name = (given["pod"] or "").partition("/")
    if slash:
        raise Failure(f"pod is the name of a Pod alone. For a workload, give kind: {kind} and name: {name}.")


def bytes_of(value: Any) -> bytes:
    """Text as it is, and data as JSON: before version 2.19, Ansible parses a template's result that looks like JSON."""
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="surrogateescape")


def container_of(task: Task) -> Container:
    given, cluster = task.options, task.cluster
    namespace = given["namespace"] or cluster.client.context.namespace
    if not namespace:
        raise Failure("Neither the task nor the kubeconfig's context gives a namespace. Set namespace.")
    if given["pod"]:
        return Container(cluster.client, namespace, given["pod"], given["container"])
    if given["name"]:
        pod = choice.pod_of(cluster, cluster.target(inputs.read_manifests(task)[0], READ))
    else:
        pod = choice.pod_matching(cluster, namespace, given["label_selectors"])
    body = pod.body if "spec" in pod.body else None
    return Container(cluster.client, namespace, str(pod.name), given["container"], body)
