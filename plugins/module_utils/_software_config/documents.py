# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""JSON documents as the agents parse and merge them. No I/O."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .errors import InvalidJson
from .names import AGENT_KEY, DEPLOYMENTS, TRANSPORTS

KeyPath = tuple[str, ...]

_PLAIN_KEY = re.compile(r"[A-Za-z0-9_:-]+")
_CREDENTIAL_KEY = re.compile(
    r"passw|passphrase|secret|token|credential|(private|access|api)[_-]?key|metadata_url", re.I
)


def parse(content: bytes) -> Any:
    if not content.strip():
        raise InvalidJson("is empty")
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InvalidJson("starts with a byte order mark")
    try:
        return json.loads(content.decode("utf-8"))
    except UnicodeDecodeError as error:
        raise InvalidJson(f"is not UTF-8 (byte {error.start})") from None
    except json.JSONDecodeError as error:
        raise InvalidJson(f"is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg})") from None
    except (RecursionError, ValueError):
        raise InvalidJson("is nested too deeply or holds too long a number") from None


def serialize(document: Any) -> bytes:
    """ASCII only, since the agents read files in the locale's encoding."""
    return (json.dumps(document, indent=2) + "\n").encode("ascii")


def canonical(document: Any) -> str:
    """Equal for equal documents. Python's own comparison takes true for 1."""
    return json.dumps(document, sort_keys=True)


def merge(documents: Iterable[Any]) -> dict[str, Any]:
    """Merge as os-apply-config does: lowest first, mappings key by key, and anything else by replacement."""
    merged: dict[str, Any] = {}
    for document in documents:
        if isinstance(document, dict):
            _merge_into(merged, document)
    return merged


def _merge_into(target: dict[str, Any], document: dict[str, Any]) -> None:
    for key, value in document.items():
        if isinstance(value, dict):
            if not isinstance(target.get(key), dict):
                target[key] = {}
            _merge_into(target[key], value)
        else:
            target[key] = value


def leaves(document: Any, prefix: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value that merges as a whole, with its keys. An empty mapping counts as one."""
    for key, value in document.items() if isinstance(document, dict) else ():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*prefix, key))
        else:
            yield (*prefix, key), value


def has_key(document: Any, keys: KeyPath) -> bool:
    for key in keys:
        if not isinstance(document, dict) or key not in document:
            return False
        document = document[key]
    return True


def dotted(keys: Iterable[str]) -> str:
    return ".".join(key if _PLAIN_KEY.fullmatch(key) else json.dumps(key) for key in keys)


def key_changes(before: Any, after: Any) -> list[str]:
    """A line for each key path that is added (+), removed (-) or changed (~)."""
    old, new = ({keys: canonical(value) for keys, value in leaves(document)} for document in (before, after))
    return [
        f"{'+' if keys not in old else '-' if keys not in new else '~'} {dotted(keys)}"
        for keys in sorted({*old, *new})
        if old.get(keys) != new.get(keys)
    ]


def sets_deployments(document: Any) -> bool:
    return has_key(document, (DEPLOYMENTS,))


def has_boot_data_shape(document: Any) -> bool:
    """Heat's boot data has no deployments yet, and tells the agent where to get them."""
    return (
        sets_deployments(document)
        and document[DEPLOYMENTS] == []
        and any(has_key(document, (AGENT_KEY, key)) for key in ("collectors", *TRANSPORTS))
    )


def holds_credentials(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(_CREDENTIAL_KEY.search(key) or holds_credentials(item) for key, item in value.items())
    return isinstance(value, list) and any(holds_credentials(item) for item in value)


def printable(value: Any) -> Any:
    """Escape the lone surrogates of odd file names and JSON strings, which a task's result cannot carry."""
    if isinstance(value, dict):
        return {printable(key): printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [printable(item) for item in value]
    return value.encode("utf-8", "backslashreplace").decode("utf-8") if isinstance(value, str) else value
