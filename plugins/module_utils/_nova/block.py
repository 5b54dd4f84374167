"""The marked block that holds our settings. The rest of its file belongs to the user."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .errors import ConfigError
from .releases import SECTIONS, Key

FORMAT = 1
_OWNER = "kindred.cluster.nova_scheduler"
_BEGIN = re.compile(rf"^# BEGIN {re.escape(_OWNER)} format (\d+)\b.*\n", re.MULTILINE)
_END = re.compile(rf"^# END {re.escape(_OWNER)}\b.*\n?", re.MULTILINE)


def render(lines: Mapping[Key, Sequence[str]]) -> str:
    """The block, in an order that does not depend on the order of the user's variables."""
    body = []
    for section in SECTIONS:
        if keys := sorted(key for key in lines if key[0] == section):
            body += [f"[{section}]", *(f"{key[1]} = {text}".rstrip() for key in keys for text in lines[key])]
    if not body:
        return ""
    return "\n".join([f"# BEGIN {_OWNER} format {FORMAT} (Ansible rewrites this block)", *body, f"# END {_OWNER}", ""])


def is_inside_after(line: str, inside: bool) -> bool:
    """Whether what follows this line of a file lies in the block."""
    return not _END.match(line) if inside else bool(_BEGIN.match(f"{line}\n"))


@dataclass(frozen=True)
class Document:
    before: str
    block: str
    after: str

    @classmethod
    def split(cls, text: str, path: str) -> Document:
        begins, ends = list(_BEGIN.finditer(text)), list(_END.finditer(text))
        if not begins and not ends:
            return cls(text, "", "")
        if begins and int(begins[0][1]) != FORMAT:
            raise ConfigError(
                f"{path} has a block of format {begins[0][1]}, and this version reads format {FORMAT}. "
                "Upgrade kindred.cluster."
            )
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
            raise ConfigError(f"{path} must have one '# BEGIN {_OWNER}' line and then one '# END' line. Repair them.")
        start, end = begins[0].start(), ends[0].end()
        following = [line for line in text[end:].splitlines() if line.strip() and not line.startswith(("#", ";", "{"))]
        if following and not following[0].startswith("["):
            raise ConfigError(
                f"In {path}, the option after the '# END {_OWNER}' line would change section with the block. "
                "Put a [section] line above it."
            )
        return cls(text[:start], text[start:end], text[end:])

    def with_block(self, block: str) -> str:
        line_break = "\n" if block and self.before and not self.before.endswith("\n") else ""
        return self.before + line_break + block + self.after
