from __future__ import annotations

from ..module_utils._base import documents
from ..module_utils._base.data import Json, without
from ..module_utils._tasks.kube_scheduler_deployment import MODULE
from ..plugin_utils.action import ClusterAction
from ..plugin_utils.kube_scheduler import read_source


class ActionModule(ClusterAction):
    module = MODULE

    def prepare(self, arguments: Json, environment: Json) -> Json:
        src, prepared = arguments.get("src"), super().prepare(without(arguments, "src"), environment)
        if not src or arguments.get("state", "present") != "present":
            return prepared
        return {**prepared, "src": src, "content": documents.decode(read_source(self.playbook, src), src)}
