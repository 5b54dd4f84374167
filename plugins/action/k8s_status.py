from __future__ import annotations

from ..module_utils._tasks.k8s_status import MODULE
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE
