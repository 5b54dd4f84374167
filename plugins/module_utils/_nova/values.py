"""An option's value: from what a user wrote to its type, and from there to text that Nova reads back unchanged."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any, Callable

from .errors import ConfigError, did_you_mean
from .releases import Option

_BOOLEANS = {**dict.fromkeys(("true", "yes", "on", "1"), True), **dict.fromkeys(("false", "no", "off", "0"), False)}


def _boolean(value: object) -> bool:
    if str(value).lower() not in _BOOLEANS:
        raise ConfigError(f"is true or false, not {value!r}.")
    return _BOOLEANS[str(value).lower()]


def _integer(value: object) -> int:
    if not (digits := re.fullmatch(r"([-+]?[0-9]{1,30})(\.0+)?", str(value).strip())):
        raise ConfigError(f"is a whole number, not {value!r}.")
    return int(digits[1])


def _number(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ConfigError(f"is a number, such as 1.5, not {value!r}.")
    return number


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise ConfigError(f"takes text, not {value!r}. Put it in quotes.")
    return str(value)


def _list(value: object) -> list[str]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if not isinstance(value, list):
        raise ConfigError(f"is a list, not {value!r}.")
    items = [_text(item).strip() for item in value]
    for item in items:
        if not item or "," in item:
            raise ConfigError(f"cannot hold {item!r}: Nova splits the list at commas. Give one name an item.")
    return items


def _weights(value: object) -> list[str]:
    items = _list([f"{name}={weight}" for name, weight in value.items()] if isinstance(value, Mapping) else value)
    for item in items:
        name, weight = item.partition("=")[::2]
        try:
            _number(weight if name else None)
        except ConfigError:
            raise ConfigError(f"takes items of the form name=number. Nova would ignore {item!r}.") from None
    return items


_READERS: dict[str, Callable[[object], Any]] = {
    "boolean": _boolean,
    "integer": _integer,
    "number": _number,
    "text": _text,
    "list": _list,
    "lines": _list,
    "weights": _weights,
}


def typed(value: object, option: Option, release: int) -> Any:
    """The value in the option's type. An error's message continues a sentence that starts with the option's name."""
    return _within_limits(_READERS[option.kind](value), value, option, release)


def _within_limits(result: Any, value: object, option: Option, release: int) -> Any:
    if option.minimum is not None and release >= option.minimum_since and result < option.minimum:
        raise ConfigError(f"is at least {option.minimum}, not {value!r}.")
    if option.choices and result not in option.choices:
        hint = did_you_mean(result, option.choices) or f" It is one of {', '.join(option.choices)}."
        raise ConfigError(f"cannot be {value!r}.{hint}")
    return result


def literal(text: str) -> str | None:
    """A file's text with its escapes undone. None if it is a template, or refers to another option."""
    parts = text.replace("\\$", "$$").split("$$")
    return None if "{{" in text or any("$" in part for part in parts) else "$".join(parts)


def as_nova_reads(text: str, option: Option, release: int) -> Any:
    """Like `typed`, but by oslo.config's rules, which let more pass in some places and less in others."""
    if option.kind in ("list", "weights"):
        items = text.strip().rstrip(",")
        return [item.strip() for item in items.split(",")] if items else []
    if option.kind == "boolean":
        return _boolean(text)
    if option.kind not in ("integer", "number"):
        return _within_limits(text, text, option, release)
    if not text.strip():
        return None
    try:
        number = int(text) if option.kind == "integer" else float(text)
    except ValueError:
        raise ConfigError(f"is a {'whole ' if option.kind == 'integer' else ''}number, not {text!r}.") from None
    _within_limits(number, text, option, release)
    return number if isinstance(number, int) or math.isfinite(number) else str(number)  # JSON has no infinity.


def untyped(value: object) -> Any:
    """The value of an option that only an out-of-tree class knows."""
    if isinstance(value, (bool, int, float)):
        return value
    return _list(value) if isinstance(value, list) else _text(value)


def spelt(value: object, kolla: bool) -> str:
    """What follows the equals sign."""
    if isinstance(value, bool):
        return str(value).lower()
    text = ",".join(value) if isinstance(value, list) else str(value)
    if not text.isprintable():
        raise ConfigError(f"cannot hold {text!r}: remove the line break or control character.")
    if "\\$" in text:
        raise ConfigError(f"cannot hold {text!r}: Nova drops a backslash before $. Write the $ alone.")
    needs_quotes = text != text.strip() or (text[:1] in ("'", '"') and text[0] == text[-1])
    if kolla and (needs_quotes or re.search(r"\{[{%#]", text)):
        raise ConfigError(
            f"cannot hold {text!r}: kolla-ansible reads the file as a template, and drops the quotes and spaces "
            "around a value. Choose a value without them."
        )
    text = text.replace("$", "$$")
    return f'"{text}"' if needs_quotes else text
