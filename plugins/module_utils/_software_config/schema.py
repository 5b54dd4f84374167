# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The controller's checks of software-config documents, for the layout module and the filters."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping
from typing import Any

from . import names
from .documents import dotted
from .errors import Refusal
from .wanted import Wanted, read_wanted

try:
    import jsonschema
except ImportError:
    HAS_JSONSCHEMA = False
else:
    HAS_JSONSCHEMA = True

# Heat sets what a transport does not use to null, and local data may do so to switch a setting off.
_TEXT = {"type": ["string", "null"]}
_SECONDS = {"type": ["number", "string", "null"], "minimum": 0, "pattern": r"^\d+(\.\d*)?$"}
_SECTION = {"type": ["object", "null"], "properties": {"metadata_url": _TEXT, "auth_url": _TEXT}}
SCHEMA = {
    "type": "object",
    "properties": {
        names.DEPLOYMENTS: {
            "type": ["array", "null"],
            "items": {"type": "object", "properties": {"id": _TEXT, "name": _TEXT, "group": _TEXT}},
        },
        names.AGENT_KEY: {
            "type": "object",
            "properties": {
                "collectors": {"type": ["array", "null"], "items": {"enum": list(names.COLLECTORS)}},
                "command": _TEXT,
                "cachedir": _TEXT,
                **dict.fromkeys(("polling_interval", "min_polling_interval", "splay"), _SECONDS),
                **dict.fromkeys(names.COLLECTORS, _SECTION),
            },
        },
    },
}
_TYPE_NAMES = {"object": "a mapping", "array": "a list", "string": "a string", "number": "a number", "null": "null"}


def checked(init_data: Any, local_data: Any, allow_shadowing: bool) -> Wanted:
    if not HAS_JSONSCHEMA:
        raise Refusal("The controller lacks the Python package jsonschema. Install the collection's requirements.txt.")
    wanted = read_wanted(plain(init_data, "init_data"), plain(local_data, "local_data"), allow_shadowing)
    documents = {f"local_data[{name!r}]": document for name, document in wanted.local_files.items()}
    validator = jsonschema.Draft202012Validator(SCHEMA)
    problems = [
        f"In {label}, {dotted(map(str, error.absolute_path))} must be {_requirement(error)}."
        for label, document in {"init_data": wanted.init_data or {}, **documents}.items()
        for error in validator.iter_errors(document)
    ]
    if problems:
        raise Refusal(" ".join(problems))
    return wanted


def _requirement(error: Any) -> str:
    """jsonschema's own message quotes the value."""
    expected = error.validator_value
    if error.validator == "enum":
        return f"one of {', '.join(expected)}"
    if error.validator == "type":
        return " or ".join(_TYPE_NAMES[name] for name in ([expected] if isinstance(expected, str) else expected))
    return "a number of seconds, 0 or more"


def plain(value: Any, label: str) -> Any:
    """The value as it would come back from a JSON file, without Ansible's tags."""
    if isinstance(value, Mapping):
        return {_key(key, label): plain(item, label) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item, label) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    if value is None or isinstance(value, (str, int, float)):
        return json.loads(json.dumps(value))
    str(value)  # Before ansible-core 2.19, an undefined variable gets this far. This raises the error that names it.
    raise Refusal(f"{label} holds a value of type {type(value).__name__}, which JSON does not have. Make it a string.")


def _key(key: Any, label: str) -> str:
    value = plain(key, label)
    return value if isinstance(value, str) else json.dumps(value)
