"""Put users' text into URL paths without letting it change which path is reached."""

from __future__ import annotations

import urllib.parse

from .._base.errors import Failure


def segment(text: str, what: str) -> str:
    # The server decodes %2F before it routes, so quoting alone would not do.
    if text in ("", ".", "..") or "/" in text or "%" in text:
        raise Failure(f'"{text}" cannot be a {what}: it may not be empty, "." or "..", nor hold "/" or "%".')
    return urllib.parse.quote(text, safe=":@", errors="replace")


def escaped(value: str) -> str:
    """As a field selector takes it."""
    return value.translate({ord(character): f"\\{character}" for character in "\\,="})
