from __future__ import annotations

from ..module_utils._tasks.helm_rollback import MODULE
from ..plugin_utils.helm_action import HelmAction


class ActionModule(HelmAction):
    module = MODULE
