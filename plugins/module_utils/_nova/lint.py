"""Extra specs that Nova refuses, or that do not say what they seem to."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from .._base.wording import nearest
from .capabilities import ADDRESS_BITS, ADDRESS_BITS_CAPABILITY, SCOPE, UNSCOPED_BY_DESIGN, spec_mapping, stored_text
from .errors import SpecError
from .hypervisors import HOST_STATE_FIELDS, LISTING_ONLY
from .operators import ALL_IN, IN, NUMERIC, OPERATORS, OR, Requirement
from .spec_values import key_problem, value_problem

_MATCHED_SCOPES = (SCOPE, "aggregate_instance_extra_specs")
_OTHER_SCOPES = ("accel", "hw", "hw_rng", "hw_video", "os", "pci_passthrough", "quota", "resources", "trait", "vmware")
_SCOPES = (*_MATCHED_SCOPES, *_OTHER_SCOPES)
_REQUEST_GROUP = re.compile(r"(resources|trait)[\w-]{1,64}")
_QUANTITY = re.compile(r"\d+(\.\d+)? ?([KMGTPE]iB?|[kKMGTPE]B|[kKMGT]|m|[MG]Hz)")
_LOOKS_LIKE_OPERATOR = re.compile(r"<[A-Za-z_-]+>|[sS]?(?:[<>=]+|!=+)|~=|[≥≤≠]")
_MEANT = {"=>": ">=", "=<": "<=", "≥": ">=", "≤": "<=", "≠": "!=", "<>": "!=", "===": "==", "!==": "!=", "s=": "s=="}


class _Finding(NamedTuple):
    severity: str
    code: str
    message: str


def _error(code: str, message: str) -> _Finding:
    return _Finding("error", code, message)


def _warning(code: str, message: str) -> _Finding:
    return _Finding("warning", code, message)


def _is_number(word: str) -> bool:
    try:
        return not math.isnan(float(word))
    except ValueError:
        return False


def _meant_scope(scope: str) -> str | None:
    """The scope of Nova's that this one is a slip for. Any other may belong to an out-of-tree filter."""
    if scope in _SCOPES or _REQUEST_GROUP.fullmatch(scope):
        return None
    if len(scope) > 2 and (whole := [known for known in _MATCHED_SCOPES if known.startswith(scope.lower())]):
        return whole[0]
    return next(iter(nearest(scope.strip(), _SCOPES, cutoff=0.78)), None)


def _lint_field(name: str) -> Iterator[_Finding]:
    """Any other name may be among a host's stats."""
    if meant := LISTING_ONLY.get(name):
        message = f"Nova's API shows {name}, but the scheduler's hosts have no such field. See {SCOPE}:{meant}."
        yield _error("unknown_field", message)
    elif name not in HOST_STATE_FIELDS and (near := nearest(name.strip(), HOST_STATE_FIELDS, cutoff=0.85)):
        yield _warning("unknown_field", f"The scheduler's hosts have no {name}. Did you mean {SCOPE}:{near[0]}?")


def _lint_key(key: str) -> Iterator[_Finding]:
    scope, *path = key.split(":")
    if not path:
        if joined := re.match(rf"({'|'.join(_MATCHED_SCOPES)})[./_ ]", key):
            yield _error("misspelt_scope", f"A scope ends in a colon, so this key has none. Write {joined[1]}:NAME.")
        elif key in LISTING_ONLY:
            yield from _lint_field(key)
        elif key not in UNSCOPED_BY_DESIGN:
            yield _warning(
                "no_scope",
                f"A host that lacks {key} passes ComputeCapabilitiesFilter. "
                f"Write {SCOPE}:{key} to require it, or {_MATCHED_SCOPES[1]}:{key} for an aggregate's metadata.",
            )
    elif meant := _meant_scope(scope):
        fixed = ":".join([meant, *path])
        yield _error("misspelt_scope", f"Nova ignores the scope {scope!r}. Did you mean {fixed}?")
    elif scope == "traits":
        yield _warning("misspelt_scope", f"Nova reads this as a request group named s. Did you mean trait:{path[0]}?")
    elif key != ADDRESS_BITS and (problem := key_problem(key)):  # The scheduler reads that one all the same.
        yield _warning("unknown_key", problem)
    if path and scope in _MATCHED_SCOPES and any(not name or name != name.strip() for name in path):
        yield _error("empty_name", "A name in this key is empty or has a space at an end, so no host has it.")
    elif path and scope == SCOPE:
        yield from _lint_field(path[0])


def _lint_lookalike(text: str, symbol: str) -> _Finding:
    rest = text.strip()[len(symbol) :].strip()
    effect = "so Nova compares the whole text with the host's value"
    if symbol in OPERATORS:
        return _error("missing_space", f"No space follows {symbol}, {effect}. Write '{symbol} {rest}'.")
    if symbol in ("<", ">"):
        step = 1 if symbol == ">" else -1
        bound = str(int(rest) + step) if re.fullmatch(r"-?\d{1,30}", rest) else None
        remedy = f"For whole numbers, write '{symbol}= {bound}'." if bound else f"Use {symbol}= instead."
    elif meant := _MEANT.get(symbol) or "".join(nearest(symbol, OPERATORS, cutoff=0.75)):
        remedy = f"Write '{meant} {rest}'."
    else:
        remedy = f"The operators are {' '.join(OPERATORS)}."
    return _error("unknown_operator", f"{symbol} is not an operator, {effect}. {remedy}")


def _lint_plain_text(requirement: Requirement) -> Iterator[_Finding]:
    text = requirement.text
    if lookalike := _LOOKS_LIKE_OPERATOR.match(text.strip()):
        yield _lint_lookalike(text, lookalike[0])
    elif late := [word for word in requirement.words if word in OPERATORS]:
        yield _error("misplaced_operator", f"{late[0]} counts only as the first word. Start the requirement with it.")
    elif _QUANTITY.fullmatch(text):
        yield _warning("unit", f"Nova knows no units: only the very text {text!r} matches. Write '>= NUMBER'.")
    elif text != text.strip():
        yield _warning("stray_space", "The white space around the text is compared too. Remove it.")


def _lint_number(word: str) -> Iterator[_Finding]:
    if _QUANTITY.fullmatch(word):
        yield _error("unit", f"Nova knows no units, and raises on {word!r}. Write a number in the host's own unit.")
    elif not _is_number(word):
        yield _error("not_a_number", f"{word!r} is not a number. Write one, or compare text with s== or s!=.")


def _lint_words(requirement: Requirement) -> Iterator[_Finding]:
    operator, words = requirement.operator, requirement.words
    if operator == OR:
        if len(words) % 2 == 0 or set(words[1::2]) - {OR} or any(OR in word for word in words[::2]):
            choices = ", ".join(requirement.operands)
            yield _error("bad_separator", f"Nova reads the choices as: {choices}. Write '<or> a <or> b', a word each.")
    elif operator == ALL_IN:
        if set(words) & set(OPERATORS):
            yield _error("bad_separator", "Nova looks for the later operator as a word. Write '<all-in> a b'.")
    elif len(words) > 1:
        remedy = {IN: "Use <all-in> for several words.", "s==": "Drop the operator to compare the whole text."}
        advice = remedy.get(str(operator), "A spec holds one comparison with one word.")
        yield _error("extra_words", f"Nova reads {words[0]!r} and drops {' '.join(words[1:])!r}. {advice}")
    if operator in (IN, ALL_IN, OR) and any("," in word for word in requirement.operands):
        yield _warning("comma", "A comma separates nothing: it is part of the word. Write '<all-in> a b' or use <or>.")


def _lint_requirement(requirement: Requirement) -> Iterator[_Finding]:
    operator, words = requirement.operator, requirement.words
    if operator is None:
        yield from _lint_plain_text(requirement)
        return
    if not words:
        yield _error("missing_operand", f"Nothing follows {operator}, so no host passes. Add a value.")
        return
    yield from _lint_words(requirement)
    if operator in NUMERIC:
        yield from _lint_number(words[0])
    if operator == "=" and _is_number(words[0]):
        yield _warning("at_least", f"= means at least. Write '>= {words[0]}' for that, or '== {words[0]}' for equal.")
    if operator in ("s<", "s<=", "s>", "s>=") and _is_number(words[0]):
        yield _warning("text_order", f"{operator} sorts as text, where 10 comes before 9. Use >= or <= for numbers.")


def _lint_value(key: str, value: object) -> Iterator[_Finding]:
    try:
        requirement = Requirement.parse(stored_text(key, value))
    except SpecError as error:
        yield _error("not_text", str(error))
        return
    scope, *path = key.split(":")
    if key == ADDRESS_BITS:
        yield from _lint_number(requirement.text)
    elif not requirement.operator and (problem := value_problem(key, requirement.text)):
        yield _error("invalid_value", problem)
    elif key in UNSCOPED_BY_DESIGN:
        if requirement.operator:
            yield _error("misplaced_operator", f"{key} has no operators. Give the value alone.")
    elif not path or (_meant_scope(scope) or scope) in _MATCHED_SCOPES:
        if isinstance(value, bool):
            yield _warning("not_text", f"YAML made a boolean of this, which is compared as '{value}'. Quote it.")
        yield from _lint_requirement(requirement)
    elif requirement.operator and (scope in _SCOPES or _REQUEST_GROUP.fullmatch(scope)):
        yield _error("misplaced_operator", f"The scope {scope} has no operators. Give the value alone.")


def lint_extra_specs(extra_specs: object) -> list[dict[str, str]]:
    specs = {str(key): value for key, value in spec_mapping(extra_specs).items()}
    report = []
    for key, value in specs.items():
        findings = [*_lint_key(key), *_lint_value(key, value)]
        if key == ADDRESS_BITS_CAPABILITY and ADDRESS_BITS in specs:
            findings.append(_error("overridden", f"Nova puts {ADDRESS_BITS} in the place of this spec. Keep one."))
        report += [{"key": key, "requirement": str(value), **finding._asdict()} for finding in findings]
    return report
