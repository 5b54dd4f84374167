"""JSON patches (RFC 6902). No message here quotes a value, which may be a Secret's."""

from __future__ import annotations

import copy

from .._base.data import Json
from .._base.errors import Failure
from .._base.libraries import require

_NEEDS = {"add": "value", "remove": "path", "replace": "value", "move": "from", "copy": "from", "test": "value"}


def check(patch: list[Json]) -> None:
    for number, operation in enumerate(patch, 1):
        subject, name = f"Operation {number} of patch", str(operation.get("op"))
        if name not in _NEEDS:
            raise Failure(f"{subject} needs op to be one of {', '.join(_NEEDS)}.")
        for key in ("path", _NEEDS[name]):
            if key not in operation:
                raise Failure(f'{subject} ({name}) needs "{key}".')
            if key != "value" and not (isinstance(operation[key], str) and operation[key][:1] in ("", "/")):
                raise Failure(f'{subject} ({name}): "{key}" must be a JSON pointer, such as /spec/replicas.')


def apply(patch: list[Json], body: Json) -> Json:
    jsonpatch, jsonpointer = require("jsonpatch"), require("jsonpointer")
    patched = copy.deepcopy(body)
    for number, operation in enumerate(patch, 1):
        subject = f"Operation {number} of patch ({operation['op']} {operation['path']})"
        try:
            patched = jsonpatch.apply_patch(patched, [copy.deepcopy(operation)], in_place=True)
        except jsonpatch.JsonPatchTestFailed:
            raise Failure(f"{subject} does not hold: the object has another value there, or none.") from None
        except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError):
            raise Failure(
                f"{subject} names a place that the object does not have. "
                'A parent must exist before its child is added, and a "/" within a key is written "~1".'
            ) from None
    return patched
