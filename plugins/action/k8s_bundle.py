from __future__ import annotations

from ..module_utils._ansible.inputs import TEXT_OF_FILE
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from ..module_utils._client.settings import public_url
from ..module_utils._tasks.k8s_bundle import INPUTS, MODULE
from ..plugin_utils import kustomize
from ..plugin_utils.action import ClusterAction
from ..plugin_utils.controller_files import ControllerFiles

_INPUT_NAMES = (*INPUTS, *MODULE.options["resource_definition"]["aliases"])


class ActionModule(ClusterAction):
    module = MODULE

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> Json:
        result = super().run(tmp, task_vars)
        # A rescue can count on these even where a template or an option was at fault.
        return {"objects": [], "unavailable_kinds": [], **result} if result.get("failed") else result

    def prepare(self, arguments: Json, task_vars: Json, environment: Json) -> Json:
        # A removal needs only the record, and the files may be gone by then.
        ignored = [name for name in _INPUT_NAMES if arguments.get("state") == "absent" or arguments.get(name) is None]
        arguments = without(arguments, *ignored)
        # Beside another input it stays, and the argument spec words the refusal.
        if [name for name in _INPUT_NAMES if name in arguments] == ["kustomize"]:
            built = self._build(arguments["kustomize"], task_vars, environment)
            arguments = {**without(arguments, "kustomize"), "resource_definition": built}
        return super().prepare(arguments, task_vars, environment)

    def _build(self, target: object, task_vars: Json, environment: Json) -> Json:
        if not isinstance(target, str) or not target:
            raise Failure("kustomize must be the path of a folder, or a git URL.")
        files = ControllerFiles(self._task.get_search_path(), self._loader, self._templar, task_vars)
        text = kustomize.build(files.find_kustomization(target), environment=environment)
        return {TEXT_OF_FILE: f"kustomize {public_url(target) if '://' in target else target}", "text": text}
