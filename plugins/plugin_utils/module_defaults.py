"""The `module_defaults` that Ansible does not apply: those for a task's other name, before or after a rename."""

from __future__ import annotations

from typing import Any

from ..module_utils._ansible.options import CLUSTER
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from .ansible_core import Playbook, WorkerTask
from .in_process import plain

OURS, CORE, OKD = "kindred.cluster", "kubernetes.core", "community.okd"
_OUR_GROUP, _OKD_GROUP = f"group/{OURS}.k8s", f"group/{OKD}.okd"
# Ansible spells group/k8s as the second.
_CORE_GROUPS = (f"group/{CORE}.k8s", "group/ansible.builtin.k8s")
# The members of kubernetes.core's group, beside k8s itself.
_IN_CORE_GROUP = (
    *("k8s_cluster_info", "k8s_cp", "k8s_drain", "k8s_exec", "k8s_info", "k8s_json_patch", "k8s_log"),
    *("k8s_rollback", "k8s_scale", "k8s_service", "k8s_taint"),
)


def names_a_cluster(arguments: Json) -> bool:
    return any(name in arguments for name in ("kubeconfig", "kubeconfig_path", "context", "kube_context", "host"))


def of_a_task(playbook: Playbook, task: WorkerTask, module: str, options: Json, arguments: Json) -> Json:
    """What to add to `arguments`, which hold the defaults that Ansible applied."""
    if not task.module_defaults:
        return {}
    is_helm, is_okd = module.startswith("helm"), module.startswith("openshift")
    our_groups = [_OUR_GROUP] if "on_ambiguity" in options else []
    their_groups = [_OKD_GROUP] if is_okd else [*_CORE_GROUPS] if our_groups else []
    if is_helm and "kubeconfig" not in options:
        # As a member of the group it would refuse the cluster's options, or take its host for a registry.
        ranks = [[f"group/{CORE}.helm"], [f"group/{OURS}.helm"]]
        shared = options if module == "helm_template" else {"binary_path": options["binary_path"]}
        renamed = [f"{OURS if task.action.startswith(CORE) else CORE}.{module}"]
        return {
            **_merged(playbook, task, ranks, shared, arguments),
            **_merged(playbook, task, [renamed], options, arguments),
        }
    if is_helm:
        our_groups.append(f"group/{OURS}.helm")
        their_groups = [f"group/{CORE}.helm"]
    elif module == "k8s":
        their_groups.append(_OKD_GROUP)
    elif their_groups and not is_okd and module not in _IN_CORE_GROUP:
        options = CLUSTER  # The group's other options were not written for a module that the original lacks.
    ours, theirs = [our_groups, [f"{OURS}.{module}"]], [their_groups, [f"{CORE}.{module}", f"{OKD}.{module}"]]
    applied, others = (theirs, ours) if task.action.startswith((CORE, OKD)) else (ours, theirs)
    if not any(key in task.module_defaults for keys in others for key in keys):
        return {}
    # Defaults under both names that each choose a cluster must not be mixed.
    if any(names_a_cluster(_entry(playbook, task, key)) for keys in applied for key in keys):
        return {}
    return _merged(playbook, task, others, options, arguments)


def of_a_lookup(playbook: Playbook, task: WorkerTask, options: Json, arguments: Json) -> Json:
    is_ours = names_a_cluster(_entry(playbook, task, _OUR_GROUP))
    return _merged(playbook, task, [[] if is_ours else [*_CORE_GROUPS], [_OUR_GROUP]], options, arguments)


def _entry(playbook: Playbook, task: WorkerTask, key: str) -> Any:
    entry = task.module_defaults.get(key)
    return (playbook.evaluate_each({key: entry}).get(key) if isinstance(entry, str) else entry) or {}


def _merged(playbook: Playbook, task: WorkerTask, ranks: list[list[str]], options: Json, arguments: Json) -> Json:
    """The defaults for the options that `arguments` leave out. A later rank wins, and within one all must agree."""
    proper = {alias: name for name, spec in options.items() for alias in (name, *spec.get("aliases", ()))}
    missing = options.keys() - {proper.get(name) for name in arguments}
    merged = {}
    for keys in ranks:
        found = {}
        for key in keys:
            entry = _entry(playbook, task, key)
            wanted = {proper[name]: entry[name] for name in entry if proper.get(name) in missing}
            if values := plain(playbook.evaluate_each(wanted)):
                found[key] = values
        clusters = [
            {name: one[name] for name in one if name in CLUSTER} for one in found.values() if names_a_cluster(one)
        ]
        if any(one != clusters[0] for one in clusters):
            raise Failure(
                f"The module_defaults for {' and '.join(found)} name different clusters or users, and this task "
                f"could mean either. Set the ones that you mean for {_OUR_GROUP}."
            )
        for values in found.values():
            merged.update(values)
    return merged
