from __future__ import annotations

from ..module_utils._tasks.k8s_validate import MODULE
from ..plugin_utils.manifests_action import CheckAction


class ActionModule(CheckAction):
    module = MODULE
