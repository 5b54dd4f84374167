"""Ansible gives a lookup neither its task's `environment` nor `module_defaults`. It must still read the task's cluster."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._ansible.options import CLUSTER
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from . import module_defaults
from .ansible_core import Playbook, WorkerTask, worker_task
from .in_process import plain

_CHOOSE_THE_CLUSTER = ("KUBECONFIG", "K8S_AUTH_")
# In a task on another host these describe that host, while the lookup runs on the controller.
_OF_THE_HOST = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
# While the settings are evaluated: the arguments of this lookup, then of each that the settings themselves call.
_calls: list[Json] = []


def inherited(playbook: Playbook, arguments: Json) -> tuple[Json, Json]:
    """The lookup's environment, and its arguments with their defaults."""
    is_nested = bool(_calls)
    _calls.append(arguments)
    if is_nested:
        return {}, arguments
    try:
        task, is_told = worker_task(), module_defaults.names_a_cluster(arguments)
        environment = _environment(playbook, task, is_told)
        defaults = {} if is_told or not task else module_defaults.of_a_lookup(playbook, task, CLUSTER, arguments)
        # A lookup that the settings are made from, such as one that reads a token, cannot depend on them.
        return ({}, arguments) if arguments in _calls[1:] else (environment, {**defaults, **arguments})
    except AnsibleError as error:
        raise Failure(
            "The k8s lookup cannot tell which cluster to read, since the task's environment or module_defaults "
            f"cannot be evaluated yet. Pass kubeconfig, context or host to the lookup. The cause: {error}"
        ) from None
    finally:
        _calls.clear()


def _environment(playbook: Playbook, task: WorkerTask | None, is_told: bool) -> Json:
    def evaluated(name: str, value: Any, is_needed: bool) -> Json:
        try:
            return playbook.evaluate_each({name: value})
        except AnsibleError:  # Such as `item`, while the lookup is making the loop.
            if is_needed and not is_told:
                raise
            return {}

    layers = playbook.variables.get("environment") or []
    skipped = _OF_THE_HOST if task and not task.is_local else ()
    found = {}
    for layer in layers if isinstance(layers, list) else [layers]:
        variables: Any = evaluated("all", layer, True).get("all") if isinstance(layer, str) else layer
        for name in variables if isinstance(variables, Mapping) else ():
            if str(name).upper() not in skipped:
                found.update(plain(evaluated(name, variables[name], str(name).startswith(_CHOOSE_THE_CLUSTER))))
    return found
