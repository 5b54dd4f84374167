# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Check the documents on the controller, where jsonschema is, then run the module."""

from __future__ import annotations

import json
from typing import Any, ClassVar

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._base.data import Json
from ..module_utils._software_config.errors import Refusal
from ..module_utils._software_config.schema import checked
from ..plugin_utils.action import Action


def _as_text(document: Any) -> str | None:
    # no_log masks each value of a mapping wherever it occurs in the result: the collector "local" would ruin every
    # path. As one text, a document is masked whole.
    return None if document is None else json.dumps(document)


class ActionModule(Action):
    after_failure: ClassVar[Json] = {"steps": [], "backups": {}, "init_data_source": None}

    def act(self) -> Json:
        given = self.arguments
        try:
            allowed = boolean(given.get("allow_shadowing"), strict=False)
            wanted = checked(given.get("init_data"), given.get("local_data"), allowed)
        except Refusal as refusal:
            raise Refusal(f"{refusal} Nothing was changed.") from None
        local_data = {name: _as_text(document) for name, document in wanted.local_data.items()}
        return self.run_module(
            "software_config_layout", {**given, "init_data": _as_text(wanted.init_data), "local_data": local_data}
        )
