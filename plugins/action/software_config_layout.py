# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Check the documents on the controller, where jsonschema is, then run the module."""

from __future__ import annotations

import json
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils._software_config.errors import Refusal
from ..module_utils._software_config.schema import checked


def _as_text(document: Any) -> str | None:
    # no_log masks each value of a mapping wherever it occurs in the result: the collector "local" would ruin every
    # path. As one text, a document is masked whole.
    return None if document is None else json.dumps(document)


class ActionModule(ActionBase):
    _supports_async = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        arguments = dict(self._task.args)
        try:
            allowed = boolean(arguments.get("allow_shadowing"), strict=False)
            wanted = checked(arguments.get("init_data"), arguments.get("local_data"), allowed)
        except Refusal as refusal:
            nothing = {"changed": False, "steps": [], "backups": {}, "init_data_source": None}
            return {**result, **nothing, "failed": True, "msg": f"{refusal} Nothing was changed."}
        arguments["init_data"] = _as_text(wanted.init_data)
        arguments["local_data"] = {name: _as_text(document) for name, document in wanted.local_data.items()}
        is_async = bool(self._task.async_val) and not self._connection.has_native_async
        result.update(self._execute_module(module_args=arguments, task_vars=task_vars, wrap_async=is_async))
        if not is_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result
