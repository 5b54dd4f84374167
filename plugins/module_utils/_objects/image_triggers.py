"""OpenShift's image triggers write to a workload's containers. A manifest that asks for one must not undo its work."""

from __future__ import annotations

import copy
import json
import re
from typing import Any

from .._base.data import Json, dig
from . import kinds

_ANNOTATION = "image.openshift.io/triggers"
_CONTROLLER = "openshift-controller-manager"
_FIELD_PATH = re.compile(r"""((?:\w+\.)+(?:containers|initContainers))\[\?\(@\.name==["']([^"']+)["']\)\]\.image""")
_CONTAINER_LISTS = [("spec", "template", "spec", field) for field in ("containers", "initContainers")]
# The path of a list of containers, and the name of one of them.
_Place = tuple[tuple[str, ...], str]


def keep_filled_in(update: Json, wanted: Json, live: Json) -> Json:
    """`update`, a patch or a whole object that brings `live` to `wanted`, with what the triggers have filled in."""
    places = _places(wanted, has_fired=False) & _places(live, has_fired=True)
    if not places:
        return update
    update = copy.deepcopy(update)
    for path, name in places:
        images = [one.get("image") for one in _mappings(live, *path) if one.get("name") == name]
        for container in _mappings(update, *path):
            if container.get("name") == name and images and str(images[0] or "").strip():
                container["image"] = images[0]
    namespace = dig(live, "metadata", "namespace")
    stored = {_identity(one, namespace): one for one in _image_changes(live)}
    for trigger in _image_changes(update):
        known = stored.get(_identity(trigger, namespace), {})
        if known.get("lastTriggeredImage") and isinstance(trigger.get("from"), dict):
            # The list is owned whole, so to share it with the controller it must be spelt as it is stored.
            trigger |= {"lastTriggeredImage": known["lastTriggeredImage"], "from": {**known["from"], **trigger["from"]}}
            if trigger.get("automatic") is False:
                del trigger["automatic"]
    return update


def is_their_work(manager: str, field: str, wanted: Json) -> bool:
    """Whether a manager holds a field only because a trigger fired. A manifest that changes the triggers takes it back."""
    states_them = kinds.of(wanted).has_image_triggers and dig(wanted, "spec", "triggers") is not None
    return states_them and manager == _CONTROLLER and (field == "spec.triggers" or field.endswith("].image"))


def _mappings(body: Any, *path: str) -> list[Json]:
    found = dig(body, *path)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def _image_changes(body: Json) -> list[Json]:
    parameters = [one.get("imageChangeParams") for one in _mappings(body, "spec", "triggers")]
    return [one for one in parameters if isinstance(one, dict) and isinstance(one.get("containerNames"), list)]


def _identity(trigger: Json, namespace: str | None) -> str:
    source = dig(trigger, "from", "namespace") or namespace, dig(trigger, "from", "name")
    return repr((source, trigger["containerNames"]))


def _places(body: Json, has_fired: bool) -> set[_Place]:
    """The containers that a trigger fills. `has_fired` leaves out manual triggers that were never used."""
    places = _annotated_places(body)
    if kinds.of(body).has_image_triggers:
        for trigger in _image_changes(body):
            if not has_fired or trigger.get("automatic") or trigger.get("lastTriggeredImage"):
                places |= {(path, str(name)) for path in _CONTAINER_LISTS for name in trigger["containerNames"]}
    return places


def _annotated_places(body: Json) -> set[_Place]:
    text = dig(body, "metadata", "annotations", _ANNOTATION)
    try:
        triggers = _mappings(json.loads(text)) if isinstance(text, str) else []
    except (ValueError, RecursionError):
        return set()
    active = [one for one in triggers if one.get("paused") not in (True, "true")]
    matches = [_FIELD_PATH.fullmatch(str(one.get("fieldPath"))) for one in active]
    return {(tuple(match[1].split(".")), match[2]) for match in matches if match}
