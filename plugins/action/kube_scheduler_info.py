from __future__ import annotations

from ..module_utils._base.data import Json
from ..module_utils._kube_scheduler.options import INFO_OPTIONS, INFO_RULES
from ..module_utils._kube_scheduler.reading import check_previous, reading, wanted_config
from ..plugin_utils.action import Action
from ..plugin_utils.ansible_core import StepwiseAction
from ..plugin_utils.in_process import plain

_FOR_CONTROLLER = ("config", "previous")


class ActionModule(Action, StepwiseAction):
    def act(self) -> Json:
        options = plain(self.validate_argument_spec(INFO_OPTIONS, **INFO_RULES)[1])
        wanted = wanted_config(options["config"])
        check_previous(options["previous"])
        given = {
            name: value for name, value in self.arguments.items() if name not in _FOR_CONTROLLER and value is not None
        }
        answers = self.run_module("kube_scheduler_info", given)
        return answers if answers.get("failed") else reading(answers, wanted, options["previous"])
