from __future__ import annotations

import difflib
from typing import ClassVar

import yaml
from ansible.utils.display import Display

from ..module_utils._ansible.inputs import TEXT_OF_FILE
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from ..module_utils._base.wording import public_url
from ..module_utils._tasks.k8s_bundle import INPUTS, MODULE, NOTHING_PLANNED
from ..plugin_utils import kustomize
from ..plugin_utils.action import ClusterAction
from ..plugin_utils.in_process import plain

_INPUT_NAMES = (*INPUTS, *MODULE.options["resource_definition"]["aliases"])


def _as_text(diff: Json) -> str:
    if "prepared" in diff:
        return str(diff["prepared"]).rstrip()
    old, new = (
        yaml.safe_dump(plain(diff[side])).splitlines(True) if diff[side] else [] for side in ("before", "after")
    )
    return "".join(difflib.unified_diff(old, new, f"before: {diff['before_header']}", f"after: {diff['after_header']}"))


class ActionModule(ClusterAction):
    module = MODULE
    after_failure: ClassVar[Json] = NOTHING_PLANNED

    def act(self) -> Json:
        result = super().act()
        # Ansible prints no diff for a task that fails, and a plan with a conflict is the one most worth reading.
        if result.get("failed") and self.check_mode and not self.no_log:
            for diff in result.get("diff") or []:
                Display().display(_as_text(diff), stderr=True)
        return result

    def prepare(self, arguments: Json, environment: Json) -> Json:
        # A removal needs only the record, and the files may be gone by then.
        ignored = [name for name in _INPUT_NAMES if arguments.get("state") == "absent" or arguments.get(name) is None]
        arguments = without(arguments, *ignored)
        # Beside a definition or a template it stays, and the argument spec words the refusal.
        if [name for name in _INPUT_NAMES if name in arguments and name != "src"] == ["kustomize"]:
            built = self._build(arguments["kustomize"], environment)
            arguments = {**without(arguments, "kustomize"), "resource_definition": built}
        if self.is_local and (src := arguments.get("src")):
            arguments["src"] = list(map(self._locate, src if isinstance(src, list) else [src]))
        return super().prepare(arguments, environment)

    def _locate(self, source: object) -> object:
        """The absolute path of an item of `src`, or its text if it is vaulted."""
        located = self.files.locate({"src": source}, MODULE.options)
        return located.get("resource_definition") or located["src"]

    def _build(self, target: object, environment: Json) -> Json:
        if not isinstance(target, str) or not target:
            raise Failure("kustomize must be the path of a folder, or a git URL.")
        text = kustomize.build(self.files.find_kustomization(target), environment=environment)
        return {TEXT_OF_FILE: f"kustomize {public_url(target) if '://' in target else target}", "text": text}
