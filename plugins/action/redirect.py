from __future__ import annotations

import os
from pathlib import Path

from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from ..module_utils._redirect import writing
from ..plugin_utils.action import Action
from ..plugin_utils.ansible_core import StepwiseAction, collection_paths, configured_collection_paths
from ..plugin_utils.in_process import plain

_OPTIONS = {"dest": {"type": "path", "required": True}}


class ActionModule(Action, StepwiseAction):
    def act(self) -> Json:
        given = plain(self.validate_argument_spec(_OPTIONS)[1])["dest"]
        if not given.strip() or os.pathsep in given:
            raise Failure(f'The folder must be a path with no "{os.pathsep}", which separates collections paths.')
        dest = os.path.abspath(given)
        search = [Path(os.path.abspath(path)) for path in collection_paths()]
        plans = writing.plans(Path(dest), Path(__file__).parents[2], search)
        if not self.check_mode:
            writing.carry_out(plans)
        diffs = [plan.diff for plan in plans if plan.changed]
        return {
            "changed": bool(diffs),
            "collections_path": os.pathsep.join(dict.fromkeys([dest, *configured_collection_paths()])),
            "originals": {plan.peer: plan.original and str(plan.original) for plan in plans},
            **({"diff": diffs} if self.diff_mode and diffs else {}),
        }
