from __future__ import annotations

from ..module_utils._tasks.k8s_bundle_info import MODULE
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE
