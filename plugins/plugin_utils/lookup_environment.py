"""A lookup does not get its task's `environment`. Say so where that makes it read another cluster than the task."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Mapping

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ..module_utils._base.data import Json
from ..module_utils._tasks.k8s_lookup import ADDRESS
from . import in_process
from .ansible_core import Playbook

_CHOOSE_THE_CLUSTER = ("KUBECONFIG", "K8S_AUTH_KUBECONFIG", "K8S_AUTH_CONTEXT", "K8S_AUTH_HOST")
# The environment may itself hold this lookup.
_evaluating = threading.Lock()


def warn_of_another_cluster(playbook: Playbook, arguments: Json) -> None:
    environment = _environment(playbook)
    if not environment:
        return
    own = _server(arguments)
    with in_process.as_in_a_module(environment, playbook.folder):
        of_the_task = _server(arguments)
    if of_the_task and of_the_task != own:
        Display().warning(
            f"The k8s lookup reads {own or 'no cluster'}, although the task's environment ({', '.join(environment)}) "
            f"names {of_the_task}. Lookups do not get that environment: pass kubeconfig, context or host to the lookup."
        )


def _server(arguments: Json) -> str | None:
    return in_process.run(ADDRESS, arguments, warn=lambda _text: None).get("server")


def _environment(playbook: Playbook) -> Json:
    layers = playbook.variables.get("environment")
    if not layers or _evaluating.locked():
        return {}
    found = {}
    with _evaluating:
        for layer in layers if isinstance(layers, list) else [layers]:
            with contextlib.suppress(AnsibleError):  # The task reports what is wrong with it.
                variables = playbook.evaluate(layer) if isinstance(layer, str) else layer
                names = [name for name in _CHOOSE_THE_CLUSTER if isinstance(variables, Mapping) and name in variables]
                found.update({name: in_process.plain(playbook.evaluate(variables[name])) for name in names})
    return found
