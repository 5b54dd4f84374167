"""Keep credentials and the values of Secrets out of messages, warnings and diffs."""

from __future__ import annotations

import base64
import collections
import contextlib
import json
import re
import threading
from collections.abc import Iterator
from typing import Any

from .._base.data import LAST_APPLIED, Json, dig, with_metadata
from .manifests import is_secret
from .paths import remove

HIDDEN = "(hidden)"
HIDDEN_AND_CHANGED = "(hidden, changed)"
_PUBLIC_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")
# Shorter values would match inside ordinary words, so they are hidden only where they stand alone in quotes.
_SHORTEST_MATCHED_ANYWHERE = 4
# The length of the shortest text that is looked for: one character in quotes.
_START = 3
_DUMPED_STRUCTURE = re.compile(r"(\{|map\[).*[}\]]", re.DOTALL)


class Redactor:
    """Learns secret values during a task, and takes them out of its texts at the end."""

    def __init__(self) -> None:
        self._unindexed: list[str] = []
        # Each spelling of a secret, with what takes its place; and their lengths by their first characters.
        self._hidden_as: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = collections.defaultdict(set)
        self._indexing = threading.Lock()

    def learn(self, value: str | None) -> None:
        if value:
            self._unindexed.append(value)

    def _index(self) -> None:
        with self._indexing:
            while self._unindexed:
                for spelling in _spellings(self._unindexed.pop()):
                    quote = "" if len(spelling) >= _SHORTEST_MATCHED_ANYWHERE else '"'
                    text = quote + spelling + quote
                    self._hidden_as[text] = quote + HIDDEN + quote
                    self._lengths[text[:_START]].add(len(text))

    def learn_object(self, body: Json | None) -> None:
        self.learn(_route_key(body))
        if not body or not is_secret(body):
            return
        for value in _leaves(body.get("stringData")):
            self.learn(value)
            self.learn(base64.b64encode(value.encode(errors="replace")).decode())
        for value in _leaves(body.get("data")):
            self.learn(value)
            with contextlib.suppress(ValueError):
                self.learn(base64.b64decode(value, validate=True).decode())

    def scrub(self, value: Any) -> Any:
        """`value` with no learnt secret left in any of its strings."""
        if isinstance(value, dict):
            return {key: self.scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if not isinstance(value, str):
            return value
        self._index()
        kept, end, at = [], 0, 0
        while self._lengths and at < len(value):
            if length := self._match(value, at):
                secret = value[at : at + length]
                kept += [value[end:at], self._hidden_as[secret]]
                end = at + length
            at += length or 1
        return "".join([*kept, value[end:]])

    def _match(self, text: str, at: int) -> int:
        """The length of the longest secret that starts at `at`, or 0."""
        lengths = self._lengths.get(text[at : at + _START], ())
        found = [length for length in lengths if text[at : at + length] in self._hidden_as and at + length <= len(text)]
        return max(found, default=0)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield value if isinstance(value, str) else json.dumps(value)


def _spellings(secret: str) -> list[str]:
    """The value as it is, and as it looks once quoted."""
    if secret.isascii() and secret.isalnum():
        return [secret]
    quoted = [json.dumps(secret, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
    as_go_quotes = re.sub(r"\\u00([01].)", r"\\x\1", quoted[1])
    return [*quoted, as_go_quotes, secret, secret.strip() or secret]


def without_dumps(message: str) -> str:
    """A server's message about a Secret, less the copy of the object or patch that some of them quote."""
    return _DUMPED_STRUCTURE.sub(HIDDEN, message)


def without_program_output(reason: Any, message: Any) -> str:
    """A kubelet's message, less the output of a probe or a hook: that can hold a Secret from the Pod's environment."""
    if reason in ("Unhealthy", "ProbeWarning"):
        return f"{str(message).partition(':')[0]} (its output is not shown; see kubectl describe pod)"
    return "(the hook's output is not shown; see kubectl describe pod)" if "Hook" in str(reason) else str(message)


def _route_key(body: Json | None) -> str | None:
    key = dig(body, "spec", "tls", "key")
    return key if dig(body, "kind") == "Route" and isinstance(key, str) else None


def mask(body: Json, earlier: Json | None = None) -> Json:
    """An object without a Secret's values or a Route's key, marking those that differ from `earlier`."""
    if key := _route_key(body):
        shown = _keys_only({"key": key}, dig(earlier, "spec", "tls"))
        metadata = remove(body.get("metadata") or {}, [("annotations", LAST_APPLIED)])
        return {**body, "metadata": metadata, "spec": {**body["spec"], "tls": {**body["spec"]["tls"], **shown}}}
    if body.get("kind") == "TokenRequest" and dig(body, "status", "token"):
        return {**body, "status": {**body["status"], "token": HIDDEN}}
    if body.get("kind") == "Template" and "objects" in body:
        return {**body, "objects": mask_everywhere(body["objects"])}
    if not is_secret(body):
        return body
    masked = {
        key: value if key in _PUBLIC_FIELDS else _keys_only(value, dig(earlier, key)) for key, value in body.items()
    }
    # kubectl and other tools keep copies of the object, old ones too, in annotations.
    if annotations := dig(body, "metadata", "annotations"):
        return with_metadata(masked, annotations=_keys_only(annotations, dig(earlier, "metadata", "annotations")))
    return masked


def _keys_only(values: Any, earlier: Any) -> Any:
    if not isinstance(values, dict):
        return values and HIDDEN
    return {key: HIDDEN if dig(earlier, key) in (None, value) else HIDDEN_AND_CHANGED for key, value in values.items()}


def mask_everywhere(value: Any) -> Any:
    """`value` with every Secret and Route inside it masked."""
    if isinstance(value, list):
        return [mask_everywhere(item) for item in value]
    if not isinstance(value, dict):
        return value
    if (is_secret(value) or _route_key(value) or value.get("kind") == "TokenRequest") and "metadata" in value:
        return mask(value)
    return {key: mask_everywhere(item) for key, item in value.items()}
