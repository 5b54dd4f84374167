"""Parts of messages."""

from __future__ import annotations

import difflib
import re
import urllib.parse
from collections.abc import Iterable

# Compiled here, so that Ansible's workers inherit it. Each would spend a millisecond on it.
_SCHEME_AND_REST = re.compile(r"([\w+.:-]*://)?(.*)", re.DOTALL)


def nearest(word: str, names: Iterable[str], count: int = 1, cutoff: float = 0.7) -> list[str]:
    """The names most like `word`, whatever their letter case."""
    by_lower = {name.lower(): name for name in sorted(names)}
    return [by_lower[name] for name in difflib.get_close_matches(word.lower(), by_lower, count, cutoff)]


def some(names: list[str], limit: int = 10) -> str:
    """A list for a message, cut short where it is long."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def did_you_mean(word: str, names: Iterable[str], otherwise: str = "", cutoff: float = 0.7) -> str:
    """A remedy that names the closest of `names`."""
    return next((f"Did you mean {name}?" for name in nearest(word, names, cutoff=cutoff)), otherwise)


def public_url(url: str) -> str:
    """`url` without the parts that may hold a credential."""
    # Split off by hand, since urlsplit knows neither git::https:// nor an address with no scheme.
    scheme, rest = _SCHEME_AND_REST.fullmatch(url).groups("")  # type: ignore[union-attr]
    try:
        parts = urllib.parse.urlsplit(f"//{rest}")
        if "@" in parts.netloc or parts.port != 0:
            return scheme + parts.netloc.rpartition("@")[2] + parts.path
    except ValueError:  # What stands for the port may be the start of a password with a "/" in it.
        pass
    return scheme + re.split("[?#]", rest.rpartition("@")[2])[0]
