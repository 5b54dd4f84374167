"""YAML as nodes, which know their lines."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HEADS = re.compile(r"(apiVersion|kind):")


def documents(text: str) -> list[Node]:
    """Of a document that is no YAML, as a template's may not be, only apiVersion and kind are read."""
    with contextlib.suppress(yaml.YAMLError):
        return list(yaml.compose_all(text, Loader=_LOADER))
    found: list[Node] = []
    before = 0
    for part in re.split(r"(?m)^---(?=\s|$)", text):
        heads = "\n".join(line if _HEADS.match(line) else "" for line in part.split("\n"))
        for attempt in (part, heads):
            with contextlib.suppress(yaml.YAMLError):
                found += filter(None, [yaml.compose("\n" * before + attempt, Loader=_LOADER)])
                break
        before += part.count("\n")
    return found


def entries(node: Node | None) -> dict[str, Node]:
    """With merged keys. A key that stands twice, as in two branches of a template, holds no value."""
    own: dict[str, Node] = {}
    for key, value in node.value if isinstance(node, MappingNode) else ():
        name = str(text(key))
        own[name] = SequenceNode("", [], key.start_mark, key.end_mark) if name in own else value
    merged = [one for one in items(own.pop("<<", None)) if one is not node]
    return {**{key: value for one in reversed(merged) for key, value in entries(one).items()}, **own}


def items(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else [node] if node else []


def text(node: Node | None) -> str | None:
    return node.value if isinstance(node, ScalarNode) else None


def line(node: Node) -> int:
    """That of a block of text is the first of its content."""
    return node.start_mark.line + 1 + (getattr(node, "style", None) in ("|", ">"))


def scalars(top: Node | None) -> Iterator[Node]:
    """Each value once, however many aliases lead to it."""
    seen, waiting = set(), [top] if top else []
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            if isinstance(node, ScalarNode):
                yield node
            else:
                waiting += [pair[1] for pair in node.value] if isinstance(node, MappingNode) else node.value
