"""The kube_scheduler_deployment module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.results import diff_of
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._kube_scheduler.names import is_dns_subdomain, is_label_value
from .._kube_scheduler.options import CANARY_OPTIONS, SOURCE_OPTIONS
from .._kube_scheduler.rollout import second_checks, second_removal
from .._kube_scheduler.rollout.canary import Canary
from .._kube_scheduler.rollout.second import SecondScheduler
from .._kube_scheduler.rollout.undoing import LEAST_ROLLBACK_SECONDS, undone
from .kube_scheduler_config import feature_gates

_MAPPINGS = {"type": "list", "elements": "dict", "default": []}
OPTIONS = {
    **options.CLUSTER,
    **SOURCE_OPTIONS,
    "content": {"type": "str"},
    "state": {"type": "str", "default": "present", "choices": ["present", "absent", "rolled_back"]},
    "name": {"type": "str", "default": "second-scheduler"},
    "namespace": {"type": "str", "default": "kube-system"},
    "image": {"type": "str"},
    "replicas": {"type": "int", "default": 1},
    "resources": {"type": "dict", "default": {"requests": {"cpu": "100m", "memory": "128Mi"}}},
    "extra_args": options.text_list(default=[]),
    "volumes": _MAPPINGS,
    "volume_mounts": _MAPPINGS,
    "kubeconfig_secret": {"type": "str", "no_log": False},
    "pod_spec": {"type": "dict", "default": {}},
    "canary": {"type": "dict", "options": CANARY_OPTIONS},
    "timeout": {"type": "int", "default": 180},
    "finish": {"type": "bool", "default": True},
}


def run(task: Task) -> Outcome:
    given = task.options
    if given["timeout"] < 1 or given["replicas"] < 1:
        raise Failure("timeout and replicas must be at least 1.")
    if not (is_dns_subdomain(given["name"]) and is_label_value(given["name"]) and given["namespace"]):
        raise Failure("Give a namespace, and a name of at most 63 lower-case letters, digits and '-'.")
    scheduler = SecondScheduler(task.cluster, given["namespace"], given["name"], given["timeout"])
    if given["state"] == "present":
        return _roll_out(task, scheduler)
    if given["state"] == "absent":
        changes = second_removal.remove(scheduler)
        return Outcome(bool(changes), {"unfinished": False}, [diff_of(change) for change in changes])
    if scheduler.record is None or task.check_mode:
        return Outcome(scheduler.record is not None, {"unfinished": False, "msg": "Nothing was rolled back."})
    lines = [*scheduler.last_words(), scheduler.roll_back(max(given["timeout"], LEAST_ROLLBACK_SECONDS))]
    return Outcome(True, {"unfinished": False, "msg": "\n".join(lines)})


def _roll_out(task: Task, scheduler: SecondScheduler) -> Outcome:
    given = {**task.options, "feature_gates": feature_gates(task.options)}
    wanted = second_checks.checked(task.cluster, given, None if given["content"] is None else given["content"].encode())
    predicted = scheduler.predict(wanted)
    values = {"config": wanted.expected, "image": wanted.image, "unfinished": False}
    if not scheduler.is_due(predicted):
        return Outcome(False, values)
    canary = None if given["canary"] is None else Canary(**given["canary"], scheduler=given["name"])
    if canary:
        canary.rehearse(task.cluster, wanted.profiles)
    diffs = [diff_of(change) for change in predicted if change.changed]
    if task.check_mode:
        return Outcome(True, values, diffs)
    scheduler.begin(predicted)
    try:
        scheduler.roll_out(wanted, canary)
    except Failure as failure:
        cause = [failure.message, *scheduler.last_words()]
        return Outcome(True, values, failure=undone(cause, scheduler.roll_back, given["timeout"]))
    if given["finish"]:
        scheduler.finish(wanted)
    return Outcome(True, {**values, "unfinished": not given["finish"]}, diffs)


MODULE = Module("kube_scheduler_deployment", OPTIONS, run)
