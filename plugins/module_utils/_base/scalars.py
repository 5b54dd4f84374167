"""What a YAML scalar means to kubectl, whose rules are neither PyYAML's nor those of YAML 1.2."""

from __future__ import annotations

import base64
import math
import re
import struct
from typing import Any

_STANDARD_TAG = "tag:yaml.org,2002:"
_WORDS: dict[str, Any] = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"], False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
}
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_TAG_TYPES: dict[str, tuple[type, ...]] = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}


def plain_value(text: str) -> Any:
    """The value of an unquoted scalar. Raises ValueError for one that JSON cannot hold."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _NOT_FINITE.fullmatch(text):
        raise ValueError("JSON has no infinity and no NaN; put the value in quotes")
    digits = text if text[0] == "." else text.replace("_", "")
    integer = _INTEGER.fullmatch(digits)
    if integer:
        whole = int(digits, 8 if integer["octal"] else 0)
        if -(2**63) <= whole < 2**64:
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return json_number(digits)
    return text


def json_number(text: str) -> int | float:
    """Go writes a whole float without its point, so the server takes 1e3 and 2.0 as integers."""
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("JSON has no infinity and no NaN; put the value in quotes")
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def tagged_value(tag: str, text: str) -> Any:
    name = tag.removeprefix(_STANDARD_TAG)
    if name == "binary":
        return base64.b64decode(text).decode(errors="replace")
    if name not in _TAG_TYPES:
        return text
    value = plain_value(text)
    if type(value) not in _TAG_TYPES[name]:
        raise ValueError(f"the value does not fit its tag !!{name}")
    return value


def key_text(key: Any) -> str:
    """A mapping key as JSON needs it."""
    if isinstance(key, bool):
        return str(key).lower()
    if isinstance(key, float) and abs(key) < 1e38:
        return f"{struct.unpack('f', struct.pack('f', key))[0]:.7g}"  # kubectl prints it as a 32-bit float.
    if isinstance(key, (str, int, float)):
        return str(key)
    raise ValueError("a key must be text, a number or a boolean; quote a value that starts with a brace")
