"""The kube_scheduler_cluster_info module."""

from __future__ import annotations

from dataclasses import asdict

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._kube_scheduler import build
from .._kube_scheduler.check import form_faults
from .._kube_scheduler.effective import effective
from .._kube_scheduler.options import CANARY_OPTIONS, CONFIG_OPTIONS
from .._kube_scheduler.release import NEWEST, Release, minor_of
from .._kube_scheduler.rollout import checks, kubeadm, node_check
from .._kube_scheduler.rollout.canary import Canary

OPTIONS = {
    **options.CLUSTER,
    "config": {"type": "dict", "required": True},
    "kubernetes_version": {"type": "str", "default": f"1.{NEWEST}"},
    "ignore": CONFIG_OPTIONS["ignore"],
    "canary": {"type": "dict", "options": CANARY_OPTIONS},
    "kubeadm": {"type": "bool", "default": False},
}


def run(task: Task) -> Outcome:
    given = task.options
    config, release = build.from_options(given["config"], []), Release(minor_of(given["kubernetes_version"]))
    # A later release may have fields that only its binary knows.
    if release.minor <= NEWEST and (faults := form_faults(config, release)):
        raise Failure("\n".join(["`config` is malformed:", *map(str, faults)]))
    if given["kubeadm"]:
        kubeadm.read(task.cluster)
    if given["canary"] is not None:
        profiles = [profile.get("schedulerName", "") for profile in effective(config, release)["profiles"]]
        Canary(**given["canary"]).rehearse(task.cluster, profiles)
    try:
        findings = node_check.findings(task.cluster, config, release)
    except Failure:  # There is no kubeconfig.
        findings = None
    kept = checks.report(findings or [], given["ignore"], task.warn)
    return Outcome(values={"nodes_checked": findings is not None, "findings": [asdict(one) for one in kept]})


MODULE = Module("kube_scheduler_cluster_info", OPTIONS, run)
