"""Turn set_values into arguments that hold no text of the user's.

A values file cannot stand in for --set: it makes a float of a whole number, and it replaces a list where --set edits
one item. So each text goes to --set-file, and the arguments keep only keys, shapes, numbers and booleans.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Union

from .._base.errors import Failure

Key = tuple[Union[str, int], ...]

_SECRET_NAME = re.compile(r"(passw(or)?d|passphrase|secret|token|credentials?|(api|access|private|secret).?key)$", re.I)
# As helm orders its flags. `file` comes last, and holds only paths.
_ORDER = ("json", "raw", "string")
_NAME = r"(?:\\.|[^\\=\[,.])+"
_KEY = re.compile(rf"({_NAME}(?:\[[0-9]+\]|\.{_NAME})*)=", re.DOTALL)
_STEP = re.compile(rf"\[([0-9]+)\]|({_NAME})", re.DOTALL)
_VALUE = re.compile(r"\{((?:\\.|[^\\}])*)\},?|(?!\{)((?:\\.|[^\\,])*)(?:,|\\?\Z)", re.DOTALL)
_ITEM = re.compile(r"((?:\\.|[^\\,])*),", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None, "0": 0}


@dataclass(frozen=True, repr=False)
class Assignment:
    """With an empty `key`, `value` is a mapping that helm merges as it does a values file."""

    key: Key
    value: Any
    is_json: bool = False

    @property
    def name(self) -> str:
        steps = [f"[{one}]" if isinstance(one, int) else "." + re.sub(r"([\\=\[,.])", r"\\\1", one) for one in self.key]
        return "".join(steps)[1:]

    @property
    def shape(self) -> str:
        """The argument that sets all of the value but its texts."""
        blank = self._without_texts(self.value, self.key)
        if self.is_json:
            return f"--set-json={self.name}={json.dumps(blank)}"
        words = ",".join(json.dumps(one).strip('"') for one in (blank if isinstance(blank, list) else [blank]))
        # Without the comma, helm takes a blank value for the end of its input, and drops it inside a list's item.
        return f"--set={self.name}={{{words}}}" if isinstance(blank, list) else f"--set={self.name}={words},"

    def texts(self) -> Iterator[Assignment]:
        if isinstance(self.value, (dict, list)):
            for step, item in self.value.items() if isinstance(self.value, dict) else enumerate(self.value):
                yield from Assignment((*self.key, step), item).texts()
        elif self.value != "" and _is_text(self.key, self.value):
            if "" in self.key:
                raise Failure("helm cannot take a text under an empty key from set_values. Put it in values.")
            yield Assignment(self.key, str(self.value))

    def _without_texts(self, value: Any, key: Key) -> Any:
        if isinstance(value, dict):
            return {step: self._without_texts(item, (*key, step)) for step, item in value.items()}
        if isinstance(value, list):
            return [self._without_texts(item, key) for item in value]
        return "" if _is_text(key, value) else value


def names_a_secret(key: Key) -> bool:
    name = next((step for step in reversed(key) if isinstance(step, str)), "")
    return bool(_SECRET_NAME.search(name)) and not name.startswith("existing")


def _is_text(key: Key, value: Any) -> bool:
    """A password of digits is a text too."""
    return isinstance(value, str) or (isinstance(value, int) and not isinstance(value, bool) and names_a_secret(key))


def parse(given: Sequence[tuple[str, str]]) -> list[Assignment]:
    """Pairs of a type and Helm's syntax, in the order in which helm applies them."""
    return [
        one
        for kind in _ORDER
        for number, (its_kind, text) in enumerate(given, 1)
        if its_kind == kind
        for one in _parse(kind, text, number)
    ]


def surviving_texts(assignments: Sequence[Assignment]) -> list[Assignment]:
    """helm reads files last, so a text that a later assignment replaces must be left out."""
    later: set[Key] = set()
    texts = []
    for one in reversed(assignments):
        texts += [text for text in one.texts() if not any(text.key[: end + 1] in later for end in range(len(text.key)))]
        later.add(one.key)
    return texts


def _parse(kind: str, text: str, number: int) -> Iterator[Assignment]:
    malformed = Failure(
        f"Item {number} of set_values is not like key=value,other.key[0]=value"
        + (", with JSON as each value." if kind == "json" else ". Put a backslash before a comma in a value.")
    )
    at = 0
    try:
        if kind == "json" and text.lstrip().startswith("{"):
            yield Assignment((), json.loads(text), is_json=True)
            return
        while at < len(text):
            if not (found := _KEY.match(text, at)):
                raise malformed
            key = tuple(int(index) if index else _unescaped(name) for index, name in _STEP.findall(found[1]))
            value, at = _json_at(text, found.end()) if kind == "json" else _value_at(text, found.end(), kind == "raw")
            yield Assignment(key, value, kind == "json")
    except ValueError:
        raise malformed from None


def _json_at(text: str, at: int) -> tuple[Any, int]:
    rest = text[at:].lstrip()
    value, end = json.JSONDecoder().raw_decode(rest) if rest[:1] not in ("", ",") else (None, 0)
    return value, len(text) - len(rest[end:].lstrip().removeprefix(","))


def _value_at(text: str, at: int, is_typed: bool) -> tuple[Any, int]:
    if not (found := _VALUE.match(text, at)):
        raise ValueError
    items = [_unescaped(one) for one in ([found[2]] if found[1] is None else _ITEM.findall(f"{found[1]},"))]
    values = list(map(_typed, items)) if is_typed else items
    return values[0] if found[1] is None else values, found.end()


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _typed(text: str) -> Any:
    if re.fullmatch(r"(?!0)[-+]?[0-9]{1,19}", text) and -(2**63) <= int(text) < 2**63:
        return int(text)
    return _WORDS.get(text.lower(), text)
