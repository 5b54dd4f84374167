"""Read back, from a live object, the values that a Template's generated parameters had when it was made."""

from __future__ import annotations

import base64
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._base.data import Json, dig
from .._objects.manifests import is_secret
from .template_parameters import Parameters
from .templates import AS_JSON, AS_TEXT, as_text


@dataclass(frozen=True)
class Sighting:
    """A live field that holds a generated parameter. `value` is None where it cannot be told from the text around it."""

    parameter: str
    field: str
    value: str | None


def names_in(value: Any, parameters: Parameters) -> set[str]:
    """The generated parameters that `value` refers to."""
    text = json.dumps(value)
    return {*AS_TEXT.findall(text), *AS_JSON.findall(text)} & parameters.generated.keys()


def sightings(source: Json, live: Json, parameters: Parameters) -> list[Sighting]:
    """`source` is the object as the Template has it, with its references."""
    if is_secret(live):
        live = {**live, "stringData": _decoded(live.get("data") or {})}
    return list(_walk(source, live, "", parameters))


def _decoded(data: Json) -> Json:
    texts = {}
    for key, value in data.items():
        with contextlib.suppress(ValueError, TypeError):
            texts[key] = base64.b64decode(value).decode(errors="replace")
    return texts


def _walk(source: Any, live: Any, field: str, parameters: Parameters) -> Iterator[Sighting]:
    if live in (None, "") or not names_in(source, parameters):
        return
    if isinstance(source, dict):
        for key, item in source.items():
            key = as_text(key, parameters.fixed)
            yield from _walk(item, dig(live, key), f"{field}.{key}".lstrip("."), parameters)
    elif isinstance(source, list) and isinstance(live, list):
        for position, item in enumerate(source):
            for counterpart in _counterparts(item, position, live, parameters):
                yield from _walk(item, counterpart, f"{field}[{position}]", parameters)
    elif isinstance(source, str):
        found = _read_back(source, live if isinstance(live, str) else json.dumps(live), parameters)
        yield from (Sighting(name, field, found.get(name)) for name in sorted(names_in(source, parameters)))


def _counterparts(item: Any, position: int, live: list[Any], parameters: Parameters) -> list[Any]:
    """The live item that a list's item became. Its position is the last resort, since items come and go."""
    name = dig(item, "name")
    if isinstance(name, str) and not names_in(name, parameters):
        return [one for one in live if dig(one, "name") == as_text(name, parameters.fixed)]
    if isinstance(item, str):
        fitting = [one for one in live if isinstance(one, str) and _match(item, one, parameters, *_READINGS[0])]
        if len(fitting) == 1:
            return fitting
    return live[position : position + 1]


# Whether a generated value must fit its expression, and whether the other parameters must have their present values.
_READINGS = [(True, True), (True, False), (False, True)]


def _read_back(source: str, live: str, parameters: Parameters) -> dict[str, str]:
    if whole := AS_JSON.fullmatch(source):
        return {whole[1]: live}
    if "\n" not in source.rstrip("\n"):
        return _read_line(source.rstrip("\n"), [live.rstrip("\n") if source.endswith("\n") else live], parameters)
    if found := _match(source, live, parameters, *_READINGS[0]):
        return found
    # A file is read line by line, so that its other lines are free to change.
    for line in source.split("\n"):
        if names_in(line, parameters):
            found = _read_line(line, live.split("\n"), parameters) | found
    return found


def _read_line(source: str, candidates: list[str], parameters: Parameters) -> dict[str, str]:
    for reading in _READINGS:
        matches = [found for live in candidates if (found := _match(source, live, parameters, *reading))]
        if matches:
            return matches[0] if all(one == matches[0] for one in matches) else {}
    return {}


def _match(source: str, live: str, parameters: Parameters, as_generated: bool, as_given: bool) -> dict[str, str]:
    """The values, if `live` can be read as `source` in one way only: taking as much as can be, or as little."""
    longest, shortest = (
        re.fullmatch(_pattern(source, parameters, as_generated, as_given, repeat), live, re.DOTALL)
        for repeat in ("", "?")
    )
    if not longest or not shortest or longest.groupdict() != shortest.groupdict():
        return {}
    return {group.removeprefix("_"): value for group, value in longest.groupdict().items()}


def _pattern(source: str, parameters: Parameters, as_generated: bool, as_given: bool, repeat: str) -> str:
    parts: list[str] = []
    anything, seen = f".*{repeat}", set()
    for position, piece in enumerate(AS_TEXT.split(source)):
        if position % 2 == 0:
            parts.append(re.escape(piece))
        elif piece in seen:
            parts.append(f"(?P=_{piece})")
        elif piece in parameters.generated:
            seen.add(piece)
            parts.append(f"(?P<_{piece}>{parameters.generated[piece].pattern if as_generated else f'.+{repeat}'})")
        elif as_given or piece not in parameters.fixed:
            parts.append(re.escape(parameters.fixed.get(piece, f"${{{piece}}}")))
        elif parts[-2:-1] == [anything]:  # A row of wildcards would take exponential time, so they are joined.
            parts.pop()
        else:
            parts.append(anything)
    return "".join(parts)
