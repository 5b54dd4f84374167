"""The base of every action, and that of the cluster modules, which run here or as a module."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

from ..module_utils._ansible.task import Module
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from . import in_process
from .ansible_core import CoreAction
from .controller_files import ControllerFiles

_SWITCH = "kindred_cluster_in_process"
# These change what a new interpreter would load, which this one cannot imitate.
_INTERPRETER_VARIABLES = ("PYTHON", "LD_")


class Action(CoreAction):
    """A subclass needs a file named after its module, so that Ansible imports it once and not for each task."""

    # What a failed task returns even where its module never ran, so that a rescue can count on it.
    after_failure: ClassVar[Json] = {}

    def outcome(self) -> Json:
        try:
            result = self.act()
        except Failure as failure:
            result = {"changed": False, **failure.details, "failed": True, "msg": failure.message}
        return {**self.after_failure, **result} if result.get("failed") else result

    def act(self) -> Json:
        """The task's result. May raise a Failure."""
        raise NotImplementedError

    @property
    def files(self) -> ControllerFiles:
        return ControllerFiles(self.playbook)


class ClusterAction(Action):
    """Runs its `module` in this process where it can."""

    module: ClassVar[Module]

    def act(self) -> Json:
        environment = self.environment()
        arguments = self.prepare(in_process.plain(self.arguments), environment)
        if not self._can_run_here(environment):
            return self.run_module(self.module.name, arguments)
        Display().vvv(f"{self.module.name} runs in-process", host=self.host)
        with in_process.as_in_a_module(environment, self.playbook.folder):
            return in_process.run(self.module, arguments, self.check_mode, self.diff_mode)

    def prepare(self, arguments: Json, environment: Json) -> Json:
        """The arguments, with the work done that only the controller can do. May raise a Failure."""
        if "template" in self.module.options:
            arguments = self.files.render_templates(arguments)
        return self.files.locate(arguments, self.module.options) if self.is_local else arguments

    def _can_run_here(self, environment: Json) -> bool:
        """Whether nobody could tell this process from the module's."""
        default = environment.get(_SWITCH.upper(), os.environ.get(_SWITCH.upper(), True))
        return (
            boolean(self.playbook.evaluate(self.playbook.variables.get(_SWITCH, default)), strict=False)
            and self.is_local
            and sys.platform != "darwin"  # Its system libraries are not safe to use after a fork.
            and not self.becomes
            and not self.is_async
            and not any(str(name).startswith(_INTERPRETER_VARIABLES) for name in environment)
            and _is_this_interpreter(self.interpreter())
        )


def _is_this_interpreter(path: str) -> bool:
    """The folder counts too: every virtual environment's python links to the same program."""

    def identity(program: str) -> Any:
        return os.path.realpath(os.path.dirname(program)), os.path.realpath(program)

    return os.path.isabs(path) and identity(path) == identity(sys.executable)
