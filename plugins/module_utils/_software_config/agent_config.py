# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Read os-collect-config.conf. configparser cannot: a list is an option that is repeated."""

from __future__ import annotations

import re

# (section, option) -> one value for each line
Options = dict[tuple[str, str], list[str]]

_SECTION = re.compile(r"\[(.+)\]")
_OPTION = re.compile(r"([^#;\s][^=:]*?)\s*[=:]\s*(.*)")


def parse_options(content: bytes) -> Options:
    options: Options = {}
    section = "default"
    for line in map(str.rstrip, content.decode("utf-8", "replace").splitlines()):
        if header := _SECTION.fullmatch(line):
            section = header[1].lower()
        elif option := _OPTION.fullmatch(line):
            options.setdefault((section, option[1].replace("-", "_")), []).append(_unquoted(option[2]))
    return options


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
