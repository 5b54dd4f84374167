from __future__ import annotations

import os

from ..module_utils._base.data import Json
from ..module_utils._tasks.k8s_cp import MODULE
from ..plugin_utils.action import ClusterAction


class ActionModule(ClusterAction):
    module = MODULE

    def prepare(self, arguments: Json, environment: Json) -> Json:
        prepared = super().prepare(arguments, environment)
        path = prepared.get("local_path")
        if not self.is_local or prepared.get("state") == "from_pod" or not isinstance(path, str):
            return prepared
        # "." would be found as the `files` folder itself. The last part decides where the copy goes, so it is kept.
        found = None if os.path.normpath(path) == "." else self.files.find("files", path)
        if not found or os.path.isabs(os.path.expanduser(path)):
            return prepared
        return {**prepared, "local_path": os.path.join(found, "") if path.endswith(("/", "/.", "..")) else found}
