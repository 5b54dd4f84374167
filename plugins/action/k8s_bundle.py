from __future__ import annotations

from typing import ClassVar

from ..module_utils._ansible.inputs import TEXT_OF_FILE
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from ..module_utils._base.wording import public_url
from ..module_utils._tasks.k8s_bundle import INPUTS, MODULE
from ..plugin_utils import kustomize
from ..plugin_utils.action import ClusterAction

_INPUT_NAMES = (*INPUTS, *MODULE.options["resource_definition"]["aliases"])


class ActionModule(ClusterAction):
    module = MODULE
    after_failure: ClassVar[Json] = {"objects": [], "unavailable_kinds": []}

    def prepare(self, arguments: Json, environment: Json) -> Json:
        # A removal needs only the record, and the files may be gone by then.
        ignored = [name for name in _INPUT_NAMES if arguments.get("state") == "absent" or arguments.get(name) is None]
        arguments = without(arguments, *ignored)
        # Beside another input it stays, and the argument spec words the refusal.
        if [name for name in _INPUT_NAMES if name in arguments] == ["kustomize"]:
            built = self._build(arguments["kustomize"], environment)
            arguments = {**without(arguments, "kustomize"), "resource_definition": built}
        return super().prepare(arguments, environment)

    def _build(self, target: object, environment: Json) -> Json:
        if not isinstance(target, str) or not target:
            raise Failure("kustomize must be the path of a folder, or a git URL.")
        text = kustomize.build(self.files.find_kustomization(target), environment=environment)
        return {TEXT_OF_FILE: f"kustomize {public_url(target) if '://' in target else target}", "text": text}
