"""The base of every action, and that of the cluster modules, which run here or as a module."""

from __future__ import annotations

import os
import shutil
import sys
from typing import Any, ClassVar

from ansible.utils.display import Display

from ..module_utils._ansible.module import HostModule
from ..module_utils._base import controller
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure, MissingLibrary
from ..module_utils._base.tls import client_context
from . import in_process, module_defaults
from .ansible_core import CoreAction, worker_task
from .controller_files import ControllerFiles
from .worker import Worker, is_switched_on

# OpenSSL sets itself up with its first context. Done here, every worker inherits that and saves 3 ms.
client_context(verify=False, authority=None, certificate_and_key=None)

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

    module: ClassVar[HostModule]
    reads_subfolders: ClassVar[bool] = False

    def act(self) -> Json:
        environment = self.environment()
        # A retried task waits for the cluster to change, so it reads the kinds anew each time.
        with controller.serving(Worker(self.playbook, environment, remembers_items=not self.is_retried)):
            arguments = self.prepare(self._with_defaults(in_process.plain(self.arguments)), environment)
            obstacle = self._obstacle(environment)
            if not obstacle:
                try:
                    return self._run_here(arguments, environment)
                except MissingLibrary:
                    obstacle = "the controller's Python lacks a package that it needs"
        Display().v(f"{self.module.name} runs as a module, which is slower, because {obstacle}", host=self.host)
        return self.run_module(self.module.name, arguments)

    def prepare(self, arguments: Json, environment: Json) -> Json:
        """The arguments, with the work done that only the controller can do. May raise a Failure."""
        if "template" in self.module.options:
            arguments = self.files.render_templates(arguments, self.reads_subfolders)
        return self.files.locate(arguments, self.module.options) if self.is_local else arguments

    def _with_defaults(self, arguments: Json) -> Json:
        task, module = worker_task(), self.module
        defaults = (
            module_defaults.of_a_task(self.playbook, task, module.name, module.options, arguments) if task else {}
        )
        return {**defaults, **arguments}

    def _run_here(self, arguments: Json, environment: Json) -> Json:
        Display().vvv(f"{self.module.name} runs in-process", host=self.host)
        with in_process.as_in_a_module(environment, self.playbook.folder):
            return in_process.run(
                self.module,
                arguments,
                self.check_mode,
                self.diff_mode,
                warn=self.warn,
                no_log=self.no_log,
                may_hand_over=not self.chosen_interpreter(),
            )

    def _obstacle(self, environment: Json) -> str | None:
        """Why this process cannot take the module's place."""
        if not self.is_local:
            return "its connection is not local"
        interpreter = self.chosen_interpreter()
        variables = [str(name) for name in environment if str(name).startswith(_INTERPRETER_VARIABLES)]
        obstacles = {
            f"{_SWITCH} is false": not is_switched_on(_SWITCH, self.playbook, environment),
            "the system libraries of macOS are not safe to use after a fork": sys.platform == "darwin",
            "it uses become": self.becomes,
            "it uses async": self.is_async,
            f"its environment sets {', '.join(variables)}": variables,
            f"the interpreter is set to {interpreter}, and the controller's is {sys.executable}": (
                interpreter and not _is_this_interpreter(interpreter, environment)
            ),
        }
        return next((words for words, applies in obstacles.items() if applies), None)


def _is_this_interpreter(command: str, environment: Json) -> bool:
    """The folder counts too: every virtual environment's python links to the same program."""

    def identity(program: str) -> Any:
        return os.path.realpath(os.path.dirname(program)), os.path.realpath(program)

    name = command.removeprefix("/usr/bin/env ")
    path = name if os.sep in name else shutil.which(name, path=environment.get("PATH")) or ""
    return path == sys.executable or (os.path.isabs(path) and identity(path) == identity(sys.executable))
