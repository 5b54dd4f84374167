from __future__ import annotations

from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from ..module_utils._kube_scheduler.configuring import Configuring
from ..module_utils._kube_scheduler.options import CONFIG_OPTIONS, CONFIG_RULES
from ..module_utils._tasks.kube_scheduler_config import feature_gates
from ..plugin_utils.action import Action
from ..plugin_utils.ansible_core import StepwiseAction
from ..plugin_utils.in_process import plain
from ..plugin_utils.kube_scheduler import read_source

# The host expands its own paths.
_OPTIONS = {**CONFIG_OPTIONS, **{name: {"type": "str"} for name in ("dest", "src", "binary")}}


class ActionModule(Action, StepwiseAction):
    def act(self) -> Json:
        options = plain(self.validate_argument_spec(_OPTIONS, **CONFIG_RULES)[1])
        work = Configuring(lambda arguments: self.run_module("kube_scheduler_config", arguments))
        try:
            work.run(self._source(options), {**options, "feature_gates": feature_gates(options)})
        except Failure as failure:
            work.result.update(failed=True, msg=failure.message)
        for warning in work.warnings:
            self.warn(warning)
        if self.diff_mode and work.diffs:
            work.result["diff"] = work.diffs[0] if len(work.diffs) == 1 else work.diffs
        return work.result

    def _source(self, options: Json) -> bytes | None:
        if options["src"] is None:
            return None if options["content"] is None else str(options["content"]).encode()
        return read_source(self.playbook, options["src"])
