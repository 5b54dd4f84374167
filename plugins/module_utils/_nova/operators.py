"""The language of an extra spec's value, with the results that Nova's scheduler gives."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any, Callable

from .errors import SpecError

_Comparison = tuple[Callable[[Any, Any], Any], str]

NUMERIC: dict[str, _Comparison] = {
    "=": (operator.ge, "at least"),
    "==": (operator.eq, "equal to"),
    "!=": (operator.ne, "different from"),
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
}
TEXTUAL: dict[str, _Comparison] = {
    "s==": (operator.eq, "the text"),
    "s!=": (operator.ne, "different from"),
    "s<": (operator.lt, "sorted before"),
    "s<=": (operator.le, "sorted before or equal to"),
    "s>": (operator.gt, "sorted after"),
    "s>=": (operator.ge, "sorted after or equal to"),
}
IN, ALL_IN, OR = "<in>", "<all-in>", "<or>"
OPERATORS = (*NUMERIC, *TEXTUAL, IN, ALL_IN, OR)
_LONGEST_QUOTATION = 120


def quote(value: object) -> str:
    """A value for a message. A host's list of CPU flags would bury the rest."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[:_LONGEST_QUOTATION]}..."


@dataclass(frozen=True)
class Requirement:
    """A parsed requirement. Without an operator, the whole text has to equal the value."""

    text: str
    operator: str | None
    words: tuple[str, ...]

    @classmethod
    def parse(cls, text: object) -> Requirement:
        if not isinstance(text, str):
            raise SpecError(f"A requirement is text, such as '>= 4', but this is {quote(text)}. Put it in quotes.")
        words = text.split()
        if words and words[0] in OPERATORS:
            return cls(text, words[0], tuple(words[1:]))
        return cls(text, None, tuple(words))

    @property
    def operands(self) -> tuple[str, ...]:
        """The words that Nova reads. It takes every second word after <or> for a separator, unseen."""
        if self.operator == OR:
            return self.words[::2]
        return self.words if self.operator == ALL_IN else self.words[:1]

    def matches(self, value: Any) -> bool:
        if self.operator is None:
            return bool(value == self.text)
        if value is None:
            return False
        if not self.words:
            if self.operator == OR:
                raise self._error("it names no choice. Write '<or> a <or> b'")
            return False
        if self.operator in NUMERIC:
            found, wanted = self._number(value, "value"), self._number(self.words[0], "operand")
            return bool(NUMERIC[self.operator][0](found, wanted))
        if self.operator == OR:
            return value in self.operands
        try:
            if self.operator in TEXTUAL:
                return bool(TEXTUAL[self.operator][0](value, self.words[0]))
            return all(word in value for word in self.operands)
        except TypeError:
            raise self._error(f"the value {quote(value)} is not text. Pass it through the string filter") from None

    def why_not(self, value: str) -> str:
        """Why a value that does not match fails."""
        if self.operator is None:
            return f"{quote(value)} is not the text {quote(self.text)} (the requirement starts with no operator)"
        if not self.words:
            return f"nothing follows {self.operator}, so no value matches"
        if self.operator in NUMERIC:
            return f"{value} is not {NUMERIC[self.operator][1]} {self.words[0]}"
        if self.operator in TEXTUAL:
            unread = " (only the first word counts)" if len(self.words) > 1 else ""
            return f"{quote(value)} is not {TEXTUAL[self.operator][1]} {quote(self.words[0])}{unread}"
        if self.operator == OR:
            return f"{quote(value)} is none of {', '.join(map(quote, self.operands))}"
        absent = ", ".join(quote(word) for word in self.operands if word not in value)
        return f"{quote(value)} does not contain {absent}"

    def _number(self, value: Any, role: str) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            raise self._error(
                f"{self.operator} compares numbers, and the {role} {quote(value)} cannot be read as one. "
                "Use a plain number with no unit, or s== for text"
            ) from None

    def _error(self, cause: str) -> SpecError:
        return SpecError(f"Nova raises an error on {quote(self.text)}: {cause}.")
