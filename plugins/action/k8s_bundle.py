from __future__ import annotations

import difflib
from typing import ClassVar

import yaml
from ansible.utils.display import Display

from ..module_utils._base.data import Json, without
from ..module_utils._tasks.k8s_bundle import MODULE, NOTHING_PLANNED
from ..plugin_utils.in_process import plain
from ..plugin_utils.manifests_action import INPUT_NAMES, ManifestsAction


def _as_text(diff: Json) -> str:
    if "prepared" in diff:
        return str(diff["prepared"]).rstrip()
    old, new = (
        yaml.safe_dump(plain(diff[side])).splitlines(True) if diff[side] else [] for side in ("before", "after")
    )
    return "".join(difflib.unified_diff(old, new, f"before: {diff['before_header']}", f"after: {diff['after_header']}"))


class ActionModule(ManifestsAction):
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
        ignored = INPUT_NAMES if arguments.get("state") == "absent" else ()
        return super().prepare(without(arguments, *ignored), environment)
