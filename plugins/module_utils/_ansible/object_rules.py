"""Options whose items pick some of a task's objects, as a bundle and a Helm release take them."""

from __future__ import annotations

from .._base.data import Json
from .._objects import paths
from .._operations.shared_fields import IgnoreRule, Picker
from .options import text_list
from .task import Task

PICKER: Json = {"kind": {"type": "str", "required": True}, "name": {"type": "str"}, "namespace": {"type": "str"}}
_IGNORE_RULE = {**PICKER, "paths": text_list(required=True)}
IGNORE_FIELDS: Json = {"ignore_fields": {"type": "list", "elements": "dict", "default": [], "options": _IGNORE_RULE}}


def picker(item: Json) -> Picker:
    return Picker(item["kind"], item["name"], item["namespace"])


def ignore_rules(task: Task) -> list[IgnoreRule]:
    return [
        IgnoreRule(picker(item), [paths.parse(path, "ignore_fields") for path in item["paths"]])
        for item in task.options["ignore_fields"] or ()
    ]
