"""What can be told from Jinja text without running it."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import jinja2
from jinja2 import nodes

# A condition that may ask what the cluster is or serves. To be silent too often is the lesser evil.
ASKS_THE_CLUSTER = re.compile(r"(?i)version|minor|api_?(found|groups|resources)|\bapis\b|capabilities")
# It stands for an expression, and is no part of any kind.
UNKNOWN = "~jinja~"
_TAG = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\})", re.DOTALL)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w*)")
_PARSER = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
Variables = Mapping[str, Sequence[str]]


def as_yaml(text: str) -> str:
    """A template's own text on its own lines, without the branches that the cluster's version chooses."""
    parts: list[str] = []
    branches: list[list[int]] = []  # Where each open `if` starts, and whether one of its conditions asks the cluster.
    for number, part in enumerate(_TAG.split(text)):
        word = found[1] if number % 2 and (found := _STATEMENT.match(part)) else None
        if word == "if":
            branches.append([len(parts), False])
        if word in ("if", "elif") and branches and ASKS_THE_CLUSTER.search(part):
            branches[-1][1] = True
        if word == "endif" and branches:
            start, asks = branches.pop()
            parts[start:] = ["\n" * one.count("\n") if asks else one for one in parts[start:]]
        parts.append(UNKNOWN * part.startswith("{{") + "\n" * part.count("\n") if number % 2 else part)
    return re.sub(rf"(?m)^[ \t]*{UNKNOWN}[ \t]*$", "", "".join(parts))


def parsed(text: str) -> nodes.Node | None:
    with contextlib.suppress(jinja2.TemplateError, RecursionError):
        return _PARSER.parse(text)
    return None


def lookups(node: nodes.Node | None) -> Iterator[tuple[str, nodes.Call]]:
    """The name and the call of each lookup."""
    if node is None or (isinstance(node, (nodes.If, nodes.CondExpr)) and ASKS_THE_CLUSTER.search(repr(node.test))):
        return
    if isinstance(node, nodes.Call) and getattr(node.node, "name", None) in ("lookup", "query", "q"):
        yield from ((name, node) for first in node.args[:1] for name in values(first, {}))
    for child in node.iter_child_nodes():
        yield from lookups(child)


def values(node: nodes.Node | None, variables: Variables) -> list[str]:
    """Each text that it can stand for. None, unless it joins only constants and `variables`."""
    if isinstance(node, nodes.Const):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, nodes.TemplateData):
        return [node.data]
    if isinstance(node, nodes.Name):
        return list(variables.get(node.name, ()))
    if isinstance(node, (nodes.Template, nodes.Output, nodes.Concat, nodes.Add)):
        parts = [values(child, variables) for child in node.iter_child_nodes()]
        # One variable in two places has one value, which a product would not respect.
        if sum(len(part) > 1 for part in parts) <= 1:
            return ["".join(one) for one in itertools.product(*parts)]
    return []
