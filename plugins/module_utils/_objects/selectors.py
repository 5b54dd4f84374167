"""Label selectors, in kubectl's text form and in the LabelSelector form of the API."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .._base.data import Json
from .._base.errors import Failure

_WORD = r"[^\s,()!=<>]"
_TERM = re.compile(
    rf"!\s*(?P<absent>{_WORD}+)|(?P<key>{_WORD}+)"
    rf"(?:\s*(?P<operator>==|!=|=|<|>)\s*(?P<value>{_WORD}*)|\s+(?P<set>in|notin)\s*\((?P<values>[^()]*)\))?"
)
_COMMA_OUTSIDE_PARENTHESES = re.compile(r",(?![^()]*\))")
_OPERATORS = {"=": "in", "==": "in", "!=": "notin", None: "exists"}
_NUMBER = re.compile(r"-?[0-9]{1,18}")


@dataclass(frozen=True)
class Requirement:
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: Json) -> bool:
        value = str(labels[self.key]) if self.key in labels else None
        if self.operator in ("exists", "absent"):
            return (value is not None) == (self.operator == "exists")
        if self.operator in ("in", "notin"):
            return (value in self.values) == (self.operator == "in")
        if value is None or not _NUMBER.fullmatch(value):
            return False
        return int(value) > int(self.values[0]) if self.operator == ">" else int(value) < int(self.values[0])


def parse(selectors: Iterable[str]) -> list[Requirement]:
    return [
        _requirement(term, selector) for selector in selectors for term in _COMMA_OUTSIDE_PARENTHESES.split(selector)
    ]


def _requirement(term: str, selector: str) -> Requirement:
    match = _TERM.fullmatch(term.strip())
    if not match or (match["operator"] in ("<", ">") and not _NUMBER.fullmatch(match["value"])):
        raise Failure(
            f'"{selector}" is not a label selector. '
            "Write key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)."
        )
    if match["absent"]:
        return Requirement(match["absent"], "absent")
    if match["set"]:
        return Requirement(match["key"], match["set"], tuple(value.strip() for value in match["values"].split(",")))
    values = (match["value"],) if match["operator"] else ()
    return Requirement(match["key"], _OPERATORS.get(match["operator"], match["operator"]), values)


def matches(requirements: Iterable[Requirement], labels: Json | None) -> bool:
    return all(requirement.holds(labels or {}) for requirement in requirements)


def text_of(selector: Json) -> str:
    """A workload's `spec.selector`, which is a LabelSelector or a plain mapping of labels, as text."""
    if not selector.keys() & {"matchLabels", "matchExpressions"}:
        selector = {"matchLabels": selector}
    forms = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for rule in selector.get("matchExpressions") or []:
        terms.append(forms.get(rule.get("operator"), "{}").format(rule.get("key"), ",".join(rule.get("values") or [])))
    return ",".join(terms)
