"""The parameters of an OpenShift Template: their values, their generators, and the files that give them."""

from __future__ import annotations

import re
import secrets
import string
from dataclasses import dataclass
from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import nearest, some

_GENERATOR = re.compile(r"\[([a-zA-Z0-9\\-]+)\]\{([0-9]+)\}")
_CHARACTERS = re.compile(r"\\[wdaA]|[a-zA-Z0-9]-[a-zA-Z0-9]")
# A range runs through this order, so a-Z is one and A-z is not.
_ALPHANUMERIC = string.ascii_letters + string.digits
_CLASSES = {r"\w": _ALPHANUMERIC + "_", r"\d": string.digits, r"\a": _ALPHANUMERIC, r"\A": string.punctuation}
_LONGEST_RUN = 255

_ASSIGNMENT = re.compile(r"\s*(?:export\s+)?([A-Za-z0-9_]+)\s*[=:](.*)")
_BEFORE_COMMENT = re.compile(r"""(?:[^#"']|"(?:\\.|[^"\\])*(?:"|\\?$)|'(?:\\.|[^'\\])*(?:'|\\?$))*""")
_ESCAPES = {"n": "\n", "r": "\r"}


@dataclass(frozen=True)
class Expression:
    """What `from` says, as runs of (alphabet, length). A character that stands for itself is a run of its own."""

    runs: tuple[tuple[str, int], ...]

    def generate(self) -> str:
        return "".join(secrets.choice(alphabet) for alphabet, length in self.runs for _position in range(length))

    @property
    def pattern(self) -> str:
        return "".join(f"[{re.escape(alphabet)}]{{{length}}}" for alphabet, length in self.runs)


@dataclass(frozen=True)
class Parameters:
    fixed: dict[str, str]
    generated: dict[str, Expression]

    def values(self) -> dict[str, str]:
        return {**self.fixed, **{name: expression.generate() for name, expression in self.generated.items()}}


def settle(declared: list[Json], given: dict[str, str], warn: Callable[[str], None]) -> Parameters:
    """Which value each declared parameter has, or how it gets one. No message quotes a value."""
    by_name = {str(one.get("name") or ""): one for one in declared}
    if unknown := [name for name in given if name not in by_name]:
        hints = [
            f'"{name}"' + "".join(f" (did you mean {near}?)" for near in nearest(name, by_name)) for name in unknown
        ]
        raise Failure(
            f"The Template has no such parameter: unknown parameter name {some(hints)}. "
            f"Its parameters: {some(list(by_name), 40) or 'none'}."
        )
    fixed, generated = {}, {}
    for name, parameter in by_name.items():
        for key in ("value", "from"):
            if not isinstance(parameter.get(key), (str, type(None))):
                raise Failure(f'In the Template\'s parameter {name}, "{key}" must be text. Put it in quotes.')
        if name in given or parameter.get("value") or not parameter.get("generate"):
            fixed[name] = given.get(name, parameter.get("value") or "")
        elif (expression := _expression(name, parameter, warn)).runs:
            generated[name] = expression
        else:
            fixed[name] = ""
    if missing := [name for name, value in fixed.items() if not value and by_name[name].get("required")]:
        raise Failure(
            f"The Template's required parameters have no value: {some(missing, 40)}. "
            "Give them in parameters or parameter_file."
        )
    return Parameters(fixed, generated)


def _expression(name: str, parameter: Json, warn: Callable[[str], None]) -> Expression:
    if parameter["generate"] != "expression":
        raise Failure(f'The Template\'s parameter {name} has an unknown generator. Write "generate: expression".')
    text = parameter.get("from") or ""
    if re.search(r"\[.+\]", _GENERATOR.sub("", text)):
        if not _GENERATOR.search(text):
            raise Failure(
                f'In the Template\'s parameter {name}, "from" has nothing random. '
                "Write a generator such as [a-z0-9]{8}, or give the value in parameters."
            )
        warn(
            f'In the Template\'s parameter {name}, part of "from" is no generator such as [a-z0-9]{{8}}, and is not random.'
        )
    pieces = [*_GENERATOR.split(text), "", ""]
    runs: list[tuple[str, int]] = []
    for literal, characters, length in zip(pieces[::3], pieces[1::3], pieces[2::3]):
        runs += [(character, 1) for character in literal]
        if characters:
            alphabets = [_alphabet(one) for one in _CHARACTERS.findall(characters)]
            if _CHARACTERS.sub("", characters) or not all(alphabets) or not 0 < int(length[:9]) <= _LONGEST_RUN:
                raise Failure(
                    f"The Template's parameter {name} cannot be generated from [{characters}]{{{length}}}. "
                    rf"Use rising ranges such as a-z or one of \w, \d, \a and \A, and a length from 1 to {_LONGEST_RUN}."
                )
            runs.append(("".join(dict.fromkeys("".join(alphabets))), int(length[:9])))
    return Expression(tuple(runs))


def _alphabet(characters: str) -> str:
    if characters in _CLASSES:
        return _CLASSES[characters]
    return _ALPHANUMERIC[_ALPHANUMERIC.index(characters[0]) : _ALPHANUMERIC.index(characters[2]) + 1]


def parse_file(text: str, source: str) -> dict[str, str]:
    """The NAME=value lines of a parameter file, as oc reads them."""
    values = {}
    for number, line in enumerate(re.split(r"\r\n|\n|\r", text), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        assignment = _ASSIGNMENT.fullmatch(line)
        if not assignment:
            raise Failure(f"Cannot read {source}, line {number}: write NAME=value, and a line break in quotes as \\n.")
        name, rest = assignment.groups()
        kept = _BEFORE_COMMENT.match(rest)[0]  # type: ignore[index]
        value = kept.strip(" ")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
        elif kept != rest and not kept[-1:].isspace():
            raise Failure(
                f"Cannot read {source}, line {number}: the value of {name} would end at the #. "
                "Put the value in quotes, or a space before a comment."
            )
        values[name] = value
    return values
