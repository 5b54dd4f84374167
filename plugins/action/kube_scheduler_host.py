from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..module_utils._base import progress
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from ..module_utils._kube_scheduler.options import HOST_OPTIONS
from ..module_utils._kube_scheduler.rollout.host_steps import HostSteps
from ..module_utils._tasks.kube_scheduler_config import feature_gates
from ..plugin_utils.action import Action
from ..plugin_utils.ansible_core import StepwiseAction
from ..plugin_utils.in_process import plain
from ..plugin_utils.kube_scheduler import read_source

# These go to the host as they were given, since it expands its own paths.
_FOR_HOST = ("setup", "endpoint", "config_path", "state_dir", "manifest_path", "service", "log_command")


class ActionModule(Action, StepwiseAction):
    def act(self) -> Json:
        options = plain(self.validate_argument_spec(HOST_OPTIONS)[1])
        options["feature_gates"] = feature_gates(options)
        needs_source = options["src"] and options["step"] in ("check", "write")
        steps = HostSteps(
            self.playbook.variables["inventory_hostname"],
            options,
            read_source(self.playbook, options["src"]) if needs_source else None,
            self._ask,
            lambda arguments: self.run_module("kube_scheduler_config", arguments),
            self.warn,
            self.check_mode,
        )
        with progress.reported_to(self._tell):
            return steps.take()

    def _tell(self, text: str) -> None:
        if not self.no_log:
            Display().display(text, stderr=True)

    def _ask(self, name: str, **arguments: Any) -> Any:
        given = {option: self.arguments[option] for option in _FOR_HOST if self.arguments.get(option) is not None}
        result = self.run_module("kube_scheduler_host", {**given, "request": {"name": name, **arguments}})
        if result.get("failed"):
            raise Failure(f"{result.get('msg')} {result.get('module_stderr', '')}".strip())
        return plain(result["answer"])
