"""Schemas of Kubernetes' own kinds, from the generated models of the kubernetes package."""

from __future__ import annotations

import re
import types
from typing import Any, Callable

from .._base.data import Json
from .._base.libraries import require
from .._discovery.catalog import Resource
from .._objects.schemas import Schema

_SCALARS = {
    **dict.fromkeys(["str", "datetime", "date", "bytes", "bytearray"], "string"),
    "int": "integer",
    "float": "number",
    "bool": "boolean",
}
_CONTAINER = re.compile(r"(?i)(list|dict)[\[(](?:str, )?(.*)[\])]")
# The models call a quantity a string, but the server takes a number too.
_QUANTITIES = re.compile(
    r"((ResourceRequirements|CapacityRequirements)\.(limits|requests)|ResourceQuota\w+\.(hard|used)|LimitRangeItem\.(?!type)\w+"
    r"|(Metric\w+|Counter|DeviceCapacity)\.(value|averageValue)|CapacityRequestPolicy\w*\.\w+|HPAScalingRules\.tolerance"
    r"|\.(capacity|allocatable|allocatedResources|consumedCapacity|maximumVolumeSize|sizeLimit|overhead|podFixed|divisor))$"
)
_INTEGER_OR_STRING = ("port", "targetPort", "maxSurge", "maxUnavailable", "minAvailable")


class Models:
    """`is_too_new` tells, from a model's name and a field's, that the release to check for lacks the field."""

    def __init__(self, is_too_new: Callable[[str, str], bool]) -> None:
        self._is_too_new = is_too_new
        self.release = int(require("kubernetes").__version__.partition(".")[0])
        self._models = require("kubernetes.client")
        self._schemas: dict[str, Json] = {}

    def schema(self, resource: Resource) -> Schema | None:
        """Each object's schema has the name of its model as `title`."""
        name = resource.served_at.version.capitalize() + resource.kind
        # Only a name that two groups share has its group in front.
        for candidate in ((resource.group.partition(".")[0] or "core").capitalize() + name, name):
            if hasattr(self._models, candidate):
                return Schema(self.of_type(candidate))
        return None

    def of_type(self, name: str, field: str = "") -> Json:
        if container := _CONTAINER.fullmatch(name):
            inner = self.of_type(container[2], field)
            is_list = container[1].lower() == "list"
            return {"type": "array", "items": inner} if is_list else {"type": "object", "additionalProperties": inner}
        if name == "str" and _QUANTITIES.search(field):
            return {"type": ["string", "number"]}
        if name == "object" and field.partition(".")[2] in _INTEGER_OR_STRING:
            return {"type": ["integer", "string"]}
        if name in _SCALARS:
            return {"type": _SCALARS[name]}
        return self._of_model(name) if hasattr(self._models, name) else {}

    def _of_model(self, name: str) -> Json:
        if name not in self._schemas:
            model = getattr(self._models, name)
            # Stored before it is filled, since the schema of a CRD's schema holds itself.
            schema = self._schemas[name] = {"type": "object", "title": name}
            keys = {one: key for one, key in model.attribute_map.items() if not self._is_too_new(name, key)}
            schema["properties"] = {
                key: self.of_type(model.openapi_types[one], f"{name}.{key}") for one, key in keys.items()
            }
            if required := [key for attribute, key in keys.items() if _is_required(model, attribute)]:
                schema["required"] = required
        return self._schemas[name]


def _is_required(model: Any, attribute: str) -> bool:
    if hasattr(model, "model_fields"):  # Newer packages build on pydantic.
        return attribute in model.model_fields and bool(model.model_fields[attribute].is_required())
    blank = object.__new__(model)
    blank.local_vars_configuration = types.SimpleNamespace(client_side_validation=True)
    try:
        setattr(blank, attribute, None)
    except ValueError:
        return True
    return False
