# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Read and write os-collect-config.conf. configparser cannot: a list is an option that is repeated."""

from __future__ import annotations

import re
from typing import Any

from . import names
from .documents import dotted
from .errors import Refusal

# (section, option) -> one value for each line
Options = dict[tuple[str, str], list[str]]

_SECTION = re.compile(r"\[(.+)\]")
_OPTION = re.compile(r"([^#;\s][^=:]*?)\s*[=:]\s*(.*)")
# Those that the template of heat-agents writes under [DEFAULT].
_GENERAL = ("command", "polling_interval", "cachedir", "splay", "collectors")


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


def options_from(document: dict[str, Any]) -> Options:
    """What os-apply-config would put in the file for this merged data."""
    settings = document.get(names.AGENT_KEY)
    if not isinstance(settings, dict):
        return {}
    given = {("default", name): settings.get(name) for name in _GENERAL}
    for section in names.TRANSPORTS:
        if isinstance(settings.get(section), dict):
            given.update({(section, name): value for name, value in settings[section].items()})
    return {
        key: [str(item) for item in (value if isinstance(value, list) else [value])]
        for key, value in given.items()
        if value not in (None, "", [])
    }


def transports(options: Options) -> set[str]:
    return {section for (section, _name), lines in options.items() if section in names.TRANSPORTS and any(lines)}


def names_a_source(options: Options) -> bool:
    return ("default", "collectors") in options or bool(transports(options))


def render(options: Options) -> bytes:
    sections: dict[str, list[str]] = {}
    for (section, name), values in {("default", "command"): [names.HOOK_RUNNERS[0]], **options}.items():
        if not (name.replace("-", "_").isidentifier() and all(value.isprintable() for value in values)):
            keys = (names.AGENT_KEY, *([] if section == "default" else [section]), name)
            raise Refusal(f"{dotted(keys)} cannot be written as one line of {names.CONFIG}. Remove any line break.")
        header = f"[{'DEFAULT' if section == 'default' else section}]\n"
        sections.setdefault(section, [header]).extend(f"{name} = {value}\n" for value in values)
    return "".join(line for lines in sections.values() for line in lines).encode()
