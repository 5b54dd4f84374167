"""Every private name of ansible-core that the controller uses, and all that differs between its versions."""

from __future__ import annotations

import importlib.util
import multiprocessing
import re
import secrets
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ansible import constants, template
from ansible.errors import AnsibleError
from ansible.module_utils.common import parameters
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import module_loader
from ansible.plugins.lookup import LookupBase
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from ..module_utils._base.data import Json

# Newer versions mask no_log values themselves, wherever they are printed.
_MASKS_SECRETS = importlib.util.find_spec("ansible.module_utils.secrets") is not None
# From 2.19 only text that is marked as trusted is a template. Before, all text is but what is marked as unsafe, and
# Ansible itself marks the results of actions and lookups so.
_HAS_TRUST = hasattr(template, "trust_as_template")
_ONE_EXPRESSION = re.compile(r"\{\{((?!\{\{).)*\}\}\s*", re.DOTALL)


def collection_paths() -> list[str]:
    """Where this run looks for collections, in order."""
    return [str(path) for path in AnsibleCollectionConfig.collection_paths]


def configured_collection_paths() -> list[str]:
    """The part of those that ANSIBLE_COLLECTIONS_PATH or ansible.cfg sets."""
    return [str(path) for path in constants.COLLECTIONS_PATHS]


def remote_user_of(connection: Any) -> str | None:
    """What ansible_user, the keyword remote_user or --user says."""
    return connection._play_context.remote_user or None


def unshown_warnings(validation: Any) -> list[str]:
    """Before 2.19, the warnings of an argument spec's validation reach nobody on the controller."""
    found = [] if _HAS_TRUST else validation._warnings
    return [f"Both option {one['option']} and its alias {one['alias']} are set." for one in found]


def no_log_masker(validation: Any) -> Callable[[Any], Any] | None:
    """What takes the values of no_log options out of a result, where that is left to the plugin."""
    values = None if _MASKS_SECRETS else validation._no_log_values
    return (lambda result: parameters.remove_values(result, values)) if values else None


@dataclass(frozen=True)
class WorkerTask:
    """The task that this worker runs, as it was written."""

    # Workers are numbered in the order of their start.
    number: int
    host: str
    # The module's full name; empty if it is a template.
    action: str
    module_defaults: Json
    repeats: bool
    is_local: bool
    # Whether all hosts finish a task before the next starts.
    keeps_step: bool


def worker_task() -> WorkerTask | None:
    """None in ansible-playbook's own process."""
    worker: Any = multiprocessing.current_process()
    task = getattr(worker, "_task", None)
    if task is None:
        return None
    # Not the task's resolved_action: in 2.16 that of a redirected task is our action, whatever the task calls it.
    module = module_loader.find_plugin_with_context(
        task.action, ignore_deprecated=True, collection_list=task.collections
    )
    connection = worker._task_vars.get("ansible_connection") or task.connection
    return WorkerTask(
        number=worker._identity[-1],
        host=worker._host.name,
        action=module.resolved_fqcn or "",
        module_defaults={key: entry for layer in task.module_defaults or () for key, entry in layer.items()},
        repeats=bool(task.loop or task.loop_with or task.until or task.retries),
        is_local=task.delegate_to in constants.LOCALHOST if task.delegate_to else _is_named(connection, "local"),
        keeps_step=_is_named(task.get_play().strategy, "linear"),
    )


def workers_of_the_same_task() -> set[int]:
    """The numbers of those that were started just before this one, for other hosts.

    A worker is a fork, so the strategy that started it is still on its stack.
    """
    own: Any = multiprocessing.current_process()
    starts = (frame for frame, _line in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "_queue_task")
    workers = [one for frame in starts for one in getattr(frame.f_locals.get("self"), "_workers", ()) if one]
    return {one._identity[-1] for one in workers if one._task._uuid == own._task._uuid}


def _is_named(plugin: Any, name: str) -> bool:
    return str(plugin).rpartition(".")[2] == name


class Playbook:
    """The files and variables that a task or a lookup can see."""

    def __init__(self, search_path: list[str], loader: Any, templar: Any, variables: Json) -> None:
        self.search_path = list(search_path)
        self.folder: str = loader.get_basedir()
        self.variables = variables
        # What `omit` is in a template. From 2.19 it is no text, and would leave its key behind with a null.
        self.omit_marker = f"__omit_place_holder__{secrets.token_hex(20)}" if _HAS_TRUST else str(variables.get("omit"))
        self._loader = loader
        self._templar = templar

    def find(self, folder: str, name: str) -> str | None:
        try:
            return str(self._loader.path_dwim_relative_stack(self.search_path, folder, name))
        except AnsibleError:
            return None

    def read(self, path: str) -> bytes:
        """A file's content, decrypted in memory if it is vaulted."""
        return bytes(self._loader._get_file_contents(path)[0])

    def evaluate(self, value: Any) -> Any:
        return self._templar.template(value)

    def evaluate_each(self, values: Json) -> Json:
        """Without those that are `omit`."""
        return {name: value for name, value in self.evaluate(values).items() if value != self.omit_marker}

    def render(self, source: str, folders: list[str], variables: Json, overrides: Json) -> Any:
        settings = {"searchpath": folders, "available_variables": {**variables, "omit": self.omit_marker}}
        if _HAS_TRUST:
            templar = self._templar.copy_with_new_env(**settings)
            return templar.template(template.trust_as_template(source), escape_backslashes=False, overrides=overrides)
        # Whatever jinja2_native says, only a template that is one expression may give other than text.
        templar = self._templar.copy_with_new_env(environment_class=template.AnsibleEnvironment, **settings)
        is_data = bool(_ONE_EXPRESSION.fullmatch(source))
        return templar.template(source, escape_backslashes=False, overrides=overrides, convert_data=is_data)


class CoreLookup(LookupBase):
    def playbook(self, variables: Json) -> Playbook:
        return Playbook(variables.get("ansible_search_path", []), self._loader, self._templar, variables)


class CoreAction(ActionBase):
    _supports_check_mode = True
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> Json:
        self.playbook = Playbook(self._task.get_search_path(), self._loader, self._templar, task_vars or {})
        self.arguments: Json = self._task.args
        self.check_mode, self.diff_mode = bool(self._task.check_mode), bool(self._task.diff)
        self.is_async, self.becomes = bool(self._task.async_val), bool(self._connection.become)
        self.is_local = _is_named(self._connection.transport, "local")
        self.no_log = bool(self._task.no_log)
        self.host = self._play_context.remote_addr
        self.is_retried = bool(self._task.until or self._task.retries)
        self._unshown: list[str] = []
        try:
            result = {**super().run(tmp, task_vars), **self.outcome()}
            return {**result, "warnings": [*result.get("warnings", ()), *self._unshown]} if self._unshown else result
        finally:
            if not self._wraps_async:
                self._remove_tmp_path(self._connection._shell.tmpdir)

    def outcome(self) -> Json:
        raise NotImplementedError

    def warn(self, message: str) -> None:
        """Warn as a module does. Before 2.19, a warning belongs to its task only if it is in the result."""
        if _HAS_TRUST:
            Display().warning(message)
        else:
            self._unshown.append(message)

    def environment(self) -> Json:
        """The task's `environment` keyword."""
        variables: Json = {}
        self._compute_environment_string(variables)
        return variables

    def chosen_interpreter(self) -> str | None:
        """The interpreter that the user set for the module's host; None where Ansible would discover one."""
        variables = self.playbook.variables
        if self._task.delegate_to:
            variables = variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        configured = str(
            self.playbook.evaluate(constants.config.get_config_value("INTERPRETER_PYTHON", variables=variables))
        )
        return None if configured.startswith("auto") else configured

    def run_module(self, name: str, arguments: Json) -> Json:
        result: Json = self._execute_module(
            f"kindred.cluster.{name}", arguments, task_vars=self.playbook.variables, wrap_async=self._wraps_async
        )
        result.pop("invocation", None)
        return result

    @property
    def _wraps_async(self) -> bool:
        return self.is_async and not self._connection.has_native_async


class StepwiseAction(CoreAction):
    """An action that reads its module's answers, and so cannot be `async`."""

    _supports_async = False
