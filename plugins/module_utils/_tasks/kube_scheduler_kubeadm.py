"""The kube_scheduler_kubeadm module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.results import diff_of
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._base.wording import some
from .._kube_scheduler.rollout import kubeadm

OPTIONS = {
    **options.CLUSTER,
    "config_path": {"type": "str", "required": True},
    "updated_hosts": {"type": "int", "default": 0},
}


def run(task: Task) -> Outcome:
    if not task.options["config_path"].startswith("/"):
        raise Failure("config_path must start with '/'.")
    change, behind = kubeadm.update(task.cluster, task.options["config_path"], task.options["updated_hosts"])
    if behind:
        task.warn(
            "kubeadm-config is left as it is, so `kubeadm upgrade` would drop the scheduler's config. "
            f"Run the role on {some(behind)} too."
        )
    return Outcome(change is not None, {"nodes_without_config": behind}, diff_of(change) if change else None)


MODULE = Module("kube_scheduler_kubeadm", OPTIONS, run)
