from __future__ import annotations

from ..module_utils._base.data import Json
from ..module_utils._tasks.k8s import MODULE
from ..plugin_utils.action import ClusterAction

_DEFINITION_NAMES = ("resource_definition", *MODULE.options["resource_definition"]["aliases"])


class ActionModule(ClusterAction):
    module = MODULE

    def prepare(self, arguments: Json, environment: Json) -> Json:
        # Only here can a definition that rendered to null be told from none at all.
        if all(arguments.get(name) is None for name in ("kind", "src", "template", *_DEFINITION_NAMES)):
            arguments = {name: [] if name in _DEFINITION_NAMES else value for name, value in arguments.items()}
        return super().prepare(arguments, environment)
