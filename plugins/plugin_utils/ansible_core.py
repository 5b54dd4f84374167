"""Every private name of ansible-core that the controller uses, and all that differs between its versions."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.common import parameters
from ansible.plugins.action import ActionBase
from ansible.plugins.lookup import LookupBase
from ansible.template import trust_as_template

from ..module_utils._base.data import Json

# Newer versions mask no_log values themselves, wherever they are printed.
_MASKS_SECRETS = importlib.util.find_spec("ansible.module_utils.secrets") is not None


def no_log_masker(validation: Any) -> Callable[[Any], Any] | None:
    """What takes the values of no_log options out of a result, where that is left to the plugin."""
    values = None if _MASKS_SECRETS else validation._no_log_values
    return (lambda result: parameters.remove_values(result, values)) if values else None


class Playbook:
    """The files and variables that a task or a lookup can see."""

    def __init__(self, search_path: list[str], loader: Any, templar: Any, variables: Json) -> None:
        self.search_path = list(search_path)
        self.folder: str = loader.get_basedir()
        self.variables = variables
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

    def render(self, source: str, folders: list[str], variables: Json, overrides: Json) -> Any:
        templar = self._templar.copy_with_new_env(searchpath=folders, available_variables=variables)
        return templar.template(trust_as_template(source), escape_backslashes=False, overrides=overrides)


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
        self.is_local = str(self._connection.transport).rpartition(".")[2] == "local"
        self.no_log = bool(self._task.no_log)
        self.host = self._play_context.remote_addr
        try:
            return {**super().run(tmp, task_vars), **self.outcome()}
        finally:
            if not self._wraps_async:
                self._remove_tmp_path(self._connection._shell.tmpdir)

    def outcome(self) -> Json:
        raise NotImplementedError

    def environment(self) -> Json:
        """The task's `environment` keyword."""
        variables: Json = {}
        self._compute_environment_string(variables)
        return variables

    def interpreter(self) -> str:
        """The interpreter that the module would get; empty while it is still to be discovered."""
        variables = self.playbook.variables
        if self._task.delegate_to:
            variables = variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        configured = str(
            self.playbook.evaluate(constants.config.get_config_value("INTERPRETER_PYTHON", variables=variables))
        )
        if configured.startswith("auto"):
            return str(variables.get("ansible_facts", {}).get("discovered_interpreter_python", ""))
        return configured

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
