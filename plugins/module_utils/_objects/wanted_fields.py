"""One entry of wait_fields."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Any

from .._base.data import LAST_APPLIED, Json
from .._base.wording import some
from . import paths, redaction
from .manifests import is_secret
from .paths import MISSING, Path


@dataclass(frozen=True)
class WantedField:
    """With no `value` the field only has to exist. `is_hidden`: it lies in, or holds, one of hidden_fields."""

    text: str
    path: Path
    value: Any = None
    is_hidden: bool = False

    def __str__(self) -> str:
        is_quiet = self.value is None or self.is_hidden or self.path[0] == "data"
        return self.text if is_quiet else f"{self.text}={paths.as_text(self.value)}"

    def why_unmet(self, body: Json) -> str | None:
        found = paths.values(body, self.path)
        if all(map(self._fits, found)):
            return None
        if all(one is MISSING or one is None for one in found):
            return f"{self.text} is not set"
        if self.is_hidden or (is_secret(body) and self.path[0] != "metadata"):
            return f"{self.text} has another value"
        public = paths.remove(redaction.mask(body), [("metadata", "annotations", LAST_APPLIED)], keep_emptied=True)
        shown = ["not set" if one is MISSING else paths.as_text(one) for one in paths.values(public, self.path)]
        return f"{self.text} is {some([textwrap.shorten(one, 200) or repr(one) for one in shown])}"

    def _fits(self, found: Any) -> bool:
        if found is MISSING or found is None:
            return False
        texts = [paths.as_text(one) for one in (found, self.value)]
        if isinstance(found, bool) or isinstance(self.value, bool):  # YAML makes a boolean of a condition's True.
            texts = [text.lower() for text in texts]
        return self.value is None or texts[0] == texts[1]
