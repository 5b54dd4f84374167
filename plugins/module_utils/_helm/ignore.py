"""Which files of a chart's folder .helmignore leaves out. The rules are Helm's, which are not git's."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._base.errors import Failure

_ALWAYS = "templates/.?*"
_TOKEN = re.compile(r"\\(?P<escaped>.)|\[(?P<set>(?:\\.|[^\]\\])+)\]|(?P<other>.)", re.DOTALL)
_WILDCARDS = {"*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class _Rule:
    pattern: re.Pattern[str]
    spans_path: bool
    only_folders: bool
    negated: bool

    def ignores(self, path: str, is_folder: bool) -> bool:
        subject = path if self.spans_path else path.rpartition("/")[2]
        matches = bool(self.pattern.fullmatch(subject)) and (is_folder or not self.only_folders)
        # A rule with ! brings nothing back: it leaves out all that it does not match.
        return matches != self.negated


class Rules:
    def __init__(self, text: str) -> None:
        lines = [line.strip() for line in [*text.split("\n"), _ALWAYS]]
        self._rules = [_rule(line) for line in lines if line and not line.startswith("#")]

    def ignores(self, path: str, is_folder: bool) -> bool:
        return any(rule.ignores(path, is_folder) for rule in self._rules)


def _rule(line: str) -> _Rule:
    glob = line.removeprefix("!").removesuffix("/")
    try:
        pattern = re.compile(_TOKEN.sub(_translate, glob.removeprefix("/")))
    except re.error:
        raise Failure(f"The line {line} of the chart's .helmignore is not a valid pattern. Correct it.") from None
    return _Rule(pattern, "/" in glob, line.endswith("/"), line.startswith("!"))


def _translate(token: re.Match[str]) -> str:
    """One piece of a pattern of Go's filepath.Match, as a regular expression."""
    if token["set"]:
        members = re.findall(r"(\\?)(.)", token["set"].removeprefix("^"))
        inside = "".join("-" if (escape, one) == ("", "-") else re.escape(one) for escape, one in members)
        return f"[{'^' if token['set'].startswith('^') else ''}{inside}]"
    return _WILDCARDS.get(token["other"]) or re.escape(token["escaped"] or token["other"])
