from __future__ import annotations

from ..module_utils._tasks.kube_scheduler_canary import MODULE
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE
