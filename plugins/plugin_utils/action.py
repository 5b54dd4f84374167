"""The action behind every cluster module: it prepares the task's files, then runs the logic here or as a module."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils._ansible.task import Module
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from . import in_process
from .controller_files import ControllerFiles

_SWITCH = "kindred_cluster_in_process"
# These change what a new interpreter would load, which this one cannot imitate.
_INTERPRETER_VARIABLES = ("PYTHON", "LD_")


class ClusterAction(ActionBase):
    """A subclass names its `module`. It needs a file of its own, so that Ansible imports it once and not per task."""

    module: ClassVar[Module]
    _supports_check_mode = True
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> Json:
        task_vars = task_vars or {}
        result: Json = super().run(tmp, task_vars)
        environment: Json = {}
        self._compute_environment_string(environment)
        try:
            arguments = self.prepare(in_process.plain(self._task.args), task_vars, environment)
        except Failure as failure:
            return {**result, "failed": True, "changed": False, "msg": failure.message}
        if self._can_run_here(task_vars, environment):
            self._display.vvv(f"{self.module.name} runs in-process", host=self._play_context.remote_addr)
            with in_process.as_in_a_module(environment, self._loader.get_basedir()):
                return {**result, **in_process.run(self.module, arguments, self._task.check_mode, self._task.diff)}
        return {**result, **self._run_as_module(arguments, task_vars)}

    def prepare(self, arguments: Json, task_vars: Json, environment: Json) -> Json:
        """The arguments, with the work done that only the controller can do. May raise a Failure."""
        files = ControllerFiles(self._task.get_search_path(), self._loader, self._templar, task_vars)
        if "template" in self.module.options:
            arguments = files.render_templates(arguments)
        return files.locate(arguments, self.module.options) if self._is_local else arguments

    @property
    def _is_local(self) -> bool:
        return str(self._connection.transport).rpartition(".")[2] == "local"

    def _can_run_here(self, task_vars: Json, environment: Json) -> bool:
        """Whether nobody could tell this process from the module's."""
        switch = task_vars.get(_SWITCH, environment.get(_SWITCH.upper(), os.environ.get(_SWITCH.upper(), True)))
        return (
            boolean(self._templar.template(switch), strict=False)
            and self._is_local
            and sys.platform != "darwin"  # Its system libraries are not safe to use after a fork.
            and not self._connection.become
            and not self._task.async_val
            and not any(str(name).startswith(_INTERPRETER_VARIABLES) for name in environment)
            and _is_this_interpreter(self._interpreter(task_vars))
        )

    def _interpreter(self, task_vars: Json) -> str:
        """The interpreter that the module would get; empty while it is still to be discovered."""
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        configured = str(
            self._templar.template(constants.config.get_config_value("INTERPRETER_PYTHON", variables=task_vars))
        )
        if configured.startswith("auto"):
            return str(task_vars.get("ansible_facts", {}).get("discovered_interpreter_python", ""))
        return configured

    def _run_as_module(self, arguments: Json, task_vars: Json) -> Json:
        wrap_async = self._task.async_val and not self._connection.has_native_async
        result: Json = self._execute_module(
            f"kindred.cluster.{self.module.name}", arguments, task_vars=task_vars, wrap_async=wrap_async
        )
        if not wrap_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        result.pop("invocation", None)
        return result


def _is_this_interpreter(path: str) -> bool:
    """The folder counts too: every virtual environment's python links to the same program."""

    def identity(program: str) -> Any:
        return os.path.realpath(os.path.dirname(program)), os.path.realpath(program)

    return os.path.isabs(path) and identity(path) == identity(sys.executable)
