from __future__ import annotations

from ..module_utils._tasks.helm_registry_auth import MODULE
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE
