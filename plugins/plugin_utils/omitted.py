"""Let `omit` in a manifest's template drop the key or the list item that it stands for."""

from __future__ import annotations

import json
import re
from typing import Any

from ..module_utils._base import documents


def dropped(text: str, marker: str, source: str) -> str:
    """`text`, where `omit` was rendered as `marker`, without what is omitted. Each document keeps its line."""
    if marker not in text:
        return text
    text = re.sub(rf"(?m)^([ \t]*){re.escape(marker)}(?=[ \t]*\r?$)", r"\1", text)
    parts, line = [], 1
    for document in documents.parse(text, source):
        start = max(line, document.line)
        parts += ["\n" * (start - line), json.dumps(_without(document.value, marker))]
        line = start
    return "".join(parts)


def _without(value: Any, marker: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, marker) for key, item in value.items() if marker not in (key, item)}
    if isinstance(value, list):
        return [_without(item, marker) for item in value if item != marker]
    return value.replace(marker, "") if isinstance(value, str) else value
