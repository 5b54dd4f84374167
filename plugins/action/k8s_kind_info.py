from __future__ import annotations

from ..module_utils._base.data import Json
from ..module_utils._tasks.k8s_kind_info import MODULE
from ..module_utils._upgrade import saved_catalog
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE

    def prepare(self, arguments: Json, environment: Json) -> Json:
        catalog = arguments.get("catalog")
        if self.is_local and catalog and saved_catalog.is_path(catalog):
            arguments = {**arguments, "catalog": self.files.find("files", catalog) or catalog}
        return super().prepare(arguments, environment)
