"""The k8s_log module."""

from __future__ import annotations

from collections.abc import Sequence

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._operations.cluster import READ, Target
from .._pods import choice, logs

OPTIONS = {
    **options.CLUSTER,
    **options.NAME,
    "kind": {"type": "str", "default": "Pod"},
    "label_selectors": options.text_list(default=[]),
    "container": {"type": "str"},
    "all_containers": {"type": "bool"},
    "init_containers": {"type": "bool", "default": False},
    "previous": {"type": "bool", "default": False},
    "since_seconds": {"type": "str"},
    "tail_lines": {"type": "int"},
}


def run(task: Task) -> Outcome:
    given = task.options
    if given["container"] and given["all_containers"]:
        raise Failure("parameters are mutually exclusive: container|all_containers")
    if given["init_containers"] and not given["all_containers"]:
        raise Failure("init_containers needs all_containers: true. To read one init container, name it in container.")
    query = _query(given)
    pod, cluster = _pod(task), task.cluster
    containers: Sequence[str | None]
    if given["all_containers"]:
        containers = logs.containers_of(cluster, pod, given["init_containers"])
    else:
        containers = [given["container"] or logs.default_container(cluster, pod)]
    parts = cluster.each(lambda container: logs.read_log(cluster, pod, container, query), containers)
    # One container's last line must not run into the next one's first.
    log = "".join(part + "\n" if part and not part.endswith("\n") else part for part in parts[:-1]) + parts[-1]
    return Outcome(values={"log": log, "log_lines": log.split("\n"), "pod": pod.name})


def _query(given: Json) -> Json:
    since, tail = given["since_seconds"], given["tail_lines"]
    if since and not (since.isascii() and since.isdecimal() and since.strip("0")):
        raise Failure("since_seconds must be a whole number of seconds greater than 0, such as 300.")
    return {
        "sinceSeconds": since,
        "tailLines": None if tail is None or tail < 0 else tail,
        "previous": "true" if given["previous"] else None,
    }


def _pod(task: Task) -> Target:
    given, labels = task.options, task.options["label_selectors"]
    if bool(given["name"]) == bool(labels):
        raise Failure("Only one of name or label_selectors can be provided, and one of them is needed.")
    if given["name"]:
        target = task.cluster.target(inputs.read_manifests(task)[0], READ)
        return choice.pod_with_latest_log(task.cluster, target, given["container"], given["init_containers"])
    if given["kind"].lower() not in ("pod", "pods", "po"):
        task.warn(f"kind: {given['kind']} is ignored, since label_selectors select Pods.")
    return choice.pod_matching(task.cluster, given["namespace"], labels)


MODULE = Module("k8s_log", OPTIONS, run)
