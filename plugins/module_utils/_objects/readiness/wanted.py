"""What wait_condition and wait_fields ask for."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Any, Union

from ..._base.data import LAST_APPLIED, Json
from ..._base.wording import some
from .. import paths, redaction
from ..manifests import is_secret
from ..paths import MISSING, Path
from .conditions import condition
from .rows import Condition
from .verdict import READY, Verdict, pending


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


@dataclass(frozen=True)
class WantedCondition:
    type: str
    status: str = "True"
    reason: str | None = None

    def __str__(self) -> str:
        return f"condition {self.type}={self.status}" + (f" with reason {self.reason}" if self.reason else "")

    def judge(self, body: Json) -> Verdict:
        sign = Condition(self.type, self.status, (self.reason,) if self.reason else ())
        return READY if sign.holds(body) else pending(sign.describe(body))

    def is_dated_apart(self, body: Json) -> bool:
        """Whether the observedGeneration of the status as a whole, which some controllers hold back, does not matter."""
        return condition(body, self.type).get("observedGeneration") is not None


@dataclass(frozen=True)
class WantedFields:
    fields: tuple[WantedField, ...]
    condition: WantedCondition | None = None

    def __str__(self) -> str:
        return " and ".join(map(str, filter(None, [*self.fields, self.condition])))

    def judge(self, body: Json) -> Verdict:
        if unmet := [why for field in self.fields if (why := field.why_unmet(body))]:
            return pending("; ".join(unmet))
        return self.condition.judge(body) if self.condition else READY

    def is_dated_apart(self, body: Json) -> bool:
        in_status = [field.path for field in self.fields if field.path[0] == "status"]
        if ("status", "observedGeneration") in in_status:
            return True
        return not in_status and (not self.condition or self.condition.is_dated_apart(body))


Wanted = Union[WantedCondition, WantedFields]
