"""Read a file by oslo.config's rules. Only what concerns the scheduler is kept: the rest holds passwords."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._base.wording import nearest
from . import block
from .releases import OLD_NAMES, OPTIONS, SECTIONS, Key

_NAMES = {name for _section, name in OPTIONS} | set(OLD_NAMES)
_ASSIGNMENT = re.compile(r"([^=:]+)[=:](.*)")


@dataclass(frozen=True)
class Assignment:
    """`managed` is true inside our marked block."""

    key: Key
    text: str
    source: Path
    line: int
    managed: bool = False


@dataclass(frozen=True)
class SyntaxFault:
    source: Path
    line: int
    cause: str
    is_certain: bool = True


@dataclass
class Parsed:
    assignments: list[Assignment] = field(default_factory=list)
    faults: list[SyntaxFault] = field(default_factory=list)


def unquoted(text: str) -> str:
    return text[1:-1] if text[:1] in ("'", '"') and text[0] == text[-1] else text


@functools.cache
def meant_section(section: str) -> str:
    """The scheduler's section that this one is, or is a misspelling of. Otherwise nothing."""
    return "".join(nearest(section, SECTIONS, cutoff=0.8))


class _Parser:
    """Goes on after a fault, since an override of kolla-ansible is a template."""

    def __init__(self, source: Path) -> None:
        self.parsed = Parsed()
        self._source = source
        self._section = ""
        self._managed = self._in_option = self._in_kept_option = False

    def read(self, line: str, number: int) -> str:
        """What Nova would refuse in the line."""
        if line.startswith((" ", "\t")):
            return self._continue(line.lstrip())
        self._in_option = self._in_kept_option = False
        if not line or line.startswith(("#", ";")):
            self._managed = block.is_inside_after(line, self._managed)
        elif line.startswith("["):
            if len(line) < 3 or not line.endswith("]"):
                return "A section line must be [name], with nothing after the bracket."
            self._section = "DEFAULT" if line == "[DEFAULT]" else line[1:-1].lower()
        elif pair := _ASSIGNMENT.fullmatch(line):
            return self._assign(pair[1].strip(), unquoted(pair[2].strip()), number)
        else:
            return "The line is not a [section], a comment or name = value. Correct or remove it."
        return ""

    def _assign(self, name: str, text: str, number: int) -> str:
        self._in_option = True
        if not self._section:
            return "An option comes before the first section. Put a [section] line above it."
        if name in _NAMES or meant_section(self._section):
            self.parsed.assignments.append(Assignment((self._section, name), text, self._source, number, self._managed))
            self._in_kept_option = True
        return ""

    def _continue(self, text: str) -> str:
        if self._in_kept_option:
            last = self.parsed.assignments[-1]
            if not last.text.endswith(",") and (pair := _ASSIGNMENT.fullmatch(text)) and not text.startswith(","):
                text = f"{pair[1]}= ********"  # Another option, indented by mistake.
            self.parsed.assignments[-1] = replace(last, text=f"{last.text}\n{text}")
        return "" if self._in_option else "The line is indented, but continues no option. Remove the indentation."


def parse(text: str, source: Path) -> Parsed:
    parser = _Parser(source)
    faults = parser.parsed.faults
    if text.startswith("\ufeff"):
        faults.append(SyntaxFault(source, 1, "The file starts with a byte order mark. Save it as plain UTF-8."))
    # A result cannot carry bytes that are not UTF-8.
    readable = text.removeprefix("\ufeff").encode("utf-8", "replace").decode()
    for number, line in enumerate(re.split(r"\r\n?|\n", readable), 1):
        # Nova stops at the first fault, and the others often follow from it.
        if (cause := parser.read(line.rstrip(), number)) and not faults:
            faults.append(SyntaxFault(source, number, cause))
    if odd_byte := re.search(r"[\udc80-\udcff]", text):
        cause = "The line is not UTF-8, which stops Nova unless its locale has that encoding. Save the file as UTF-8."
        faults.append(SyntaxFault(source, text.count("\n", 0, odd_byte.start()) + 1, cause, is_certain=False))
    return parser.parsed
