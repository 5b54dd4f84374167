"""Read YAML and JSON text into the documents that kubectl would read from it."""

from __future__ import annotations

import contextlib
import copy
import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from . import scalars
from .data import without
from .errors import Failure

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import yaml

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 128
MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = MAX_BYTES

_TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels"
_NO_KEY, _MERGE_KEY = object(), object()
_SLIPS = (
    (r"^ *\t", "Indent with spaces, not tabs"),
    ("\u00a0", "Replace the no-break space with a plain one"),
    (r"^```", "Remove the Markdown fence"),
    (r"^\s*//", "Remove the // comment"),
)
_JSON_COMMENT = re.compile(r"\s*(//|/\*)")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Document:
    value: Any
    origin: str
    # Where it starts, if it was read from text.
    line: int = 0
    source: str = field(default="", compare=False)
    text: str = field(default="", compare=False, repr=False)
    # For an item of a list, the way to it from the top of its document.
    steps: tuple[str | int, ...] = field(default=(), compare=False)

    def line_of(self, steps: Sequence[str | int]) -> int:
        """The line of a field, or of the nearest one above it that is there. The text is parsed again for this."""
        node, line = _trees(self.text).get(self.line), self.line
        for step in (*self.steps, *steps):
            if isinstance(node, yaml.MappingNode):
                start, node = {str(key.value): (key, value) for key, value in node.value}.get(str(step), (None, None))
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                start = node = node.value[step]
            else:
                break
            line = start.start_mark.line + 1 if start else line
        return line


class Unreadable(Failure):
    def __init__(self, source: str, line: int, problem: str) -> None:
        super().__init__(f"Cannot read {source}, line {line}: {problem}.")
        self.source, self.line = source, line


@functools.lru_cache(maxsize=1)
def _trees(text: str) -> dict[int, Any]:
    """The nodes of each document, by its first line."""
    found = {}
    with contextlib.suppress(yaml.YAMLError):  # A stream of JSON values is no YAML.
        for node in yaml.compose_all(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            found[node.start_mark.line + 1] = node
    return found


def decode(content: bytes, source: str) -> str:
    check_size(len(content), source)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(source, line, "the text is not UTF-8. Save it as UTF-8") from None


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise Failure(f"Cannot read {source}: it is larger than the limit of {MAX_BYTES >> 20} MiB. Split it up.")


def check_depth(value: Any, source: str) -> None:
    level = [value]
    for _depth in range(MAX_DEPTH + 1):
        containers = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, (dict, list))]
        if not containers:
            return
        level = [child for container in containers for child in container]
    raise Failure(f"Cannot read {source}: {_TOO_DEEP}.")


def parse(text: str, source: str, unique_keys: bool = False) -> list[Document]:
    """The documents in `text`, without the empty ones. No error quotes a value, which may be secret.

    `unique_keys` refuses a key that stands twice at the top of a document, as after two files were joined.
    """
    check_size(len(text), source)
    text = text.lstrip("\ufeff")
    json_failure: Failure | None = None
    if _JSON_COMMENT.match(text):
        raise Unreadable(
            source,
            text.count("\n", 0, text.index("/")) + 1,
            "neither JSON nor YAML has such comments. Remove the // comment",
        )
    if text.lstrip()[:1] in ("{", "["):
        try:
            return _parse_json(text, source, unique_keys)
        except json.JSONDecodeError as error:  # YAML's flow style starts the same way.
            problem = (
                "JSON has no comments. Remove the // comment" if _JSON_COMMENT.match(text, error.pos) else error.msg
            )
            json_failure = Unreadable(source, error.lineno, f"invalid JSON: {problem}")
            if problem != error.msg:  # YAML would read the comment as part of the next key.
                raise json_failure from None
        except ValueError:
            json_failure = Failure(f"Cannot read {source}: a number is out of range; put it in quotes.")
    try:
        return _parse_yaml(text, source, unique_keys)
    except Failure as failure:
        raise (json_failure if json_failure and re.match(r'[\s\[{]*"', text) else failure) from None


def _parse_json(text: str, source: str, unique_keys: bool) -> list[Document]:
    latest_size = 0

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal latest_size
        latest_size = len(pairs)
        return dict(pairs)

    number = scalars.json_number
    decoder = json.JSONDecoder(parse_float=number, parse_constant=number, object_pairs_hook=mapping)
    documents: list[Document] = []
    start, end, line = 0, 0, 1
    while True:
        previous, start = start, _SPACE.match(text, end).end()  # type: ignore[union-attr]
        if start == len(text):
            return documents
        line += text.count("\n", previous, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise Unreadable(source, line, _TOO_DEEP) from None
        check_depth(value, source)
        if unique_keys and isinstance(value, dict) and len(value) < latest_size:
            _parse_yaml("\n" * (line - 1) + text[start:end], source, unique_keys)  # It knows the lines of keys.
        documents.append(Document(value, f"{source}, line {line}", line, source, text))


def _parse_yaml(text: str, source: str, unique_keys: bool) -> list[Document]:
    builder, documents, line = _Builder(unique_keys), [], 1
    # Files that were joined with `cat` keep their byte order marks.
    text = text.replace("---\n\ufeff", "---\n").replace("---\r\n\ufeff", "---\r\n")
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line = event.start_mark.line + 1 if event.start_mark else line
            finished = builder.take(event, line)
            if finished is not None and finished.value is not None:
                origin = f"{source}, line {finished.line}"
                documents.append(Document(finished.value, origin, finished.line, source, text))
    except yaml.MarkedYAMLError as error:
        context = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        line = error.problem_mark.line + 1 if error.problem_mark else line
        # Newer versions of libyaml have a limit of their own, which they meet while reading ahead.
        problem = _TOO_DEEP if "nesting depth" in str(error.problem) else f"invalid YAML: {error.problem}{context}"
        raise Unreadable(source, line, problem + _likely_cause(text, line)) from None
    except (yaml.YAMLError, UnicodeError):
        control = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else line
        raise Unreadable(source, line, "YAML allows no control characters; save the text as UTF-8") from None
    except ValueError as error:
        raise Unreadable(source, line, str(error)) from None
    return documents


def _likely_cause(text: str, line: int) -> str:
    """The slips that are hard to see in an editor. The parser may stumble only on the line after."""
    nearby = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    return next((f". {advice}" for pattern, advice in _SLIPS if re.search(pattern, nearby, re.MULTILINE)), "")


@dataclass
class _Node:
    value: Any
    line: int
    anchor: str | None = None
    values: int = 1
    characters: int = 0
    depth: int = 0
    key: Any = _NO_KEY
    # The keys that a mapping spells out, with their lines. They win over merged ones, wherever they stand.
    spelt_out: dict[str, int] | None = None


class _Builder:
    """Builds values from parser events, without recursion, so that the limits hold before memory is spent."""

    def __init__(self, unique_keys: bool) -> None:
        self._unique_keys = unique_keys
        self._open: list[_Node] = []
        self._anchors: dict[str, _Node] = {}
        self._aliased_values = self._aliased_characters = 0

    def take(self, event: Any, line: int) -> _Node | None:
        """Returns a document's root once it is complete."""
        if isinstance(event, yaml.ScalarEvent):
            return self._add(_Node(self._scalar(event), line, event.anchor, characters=len(event.value)))
        if isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) >= MAX_DEPTH:
                raise ValueError(_TOO_DEEP)
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self._open.append(_Node(empty, line, event.anchor, depth=1))
        elif isinstance(event, yaml.CollectionEndEvent):
            return self._add(self._open.pop())
        elif isinstance(event, yaml.AliasEvent):
            return self._add(self._expand(str(event.anchor), line))
        elif isinstance(event, yaml.DocumentEndEvent):
            self._anchors.clear()
        return None

    def _scalar(self, event: Any) -> Any:
        if event.tag:
            return scalars.tagged_value(event.tag, event.value)
        if event.style:
            return event.value
        parent = self._open[-1] if self._open else None
        if event.value == "<<" and parent and isinstance(parent.value, dict) and parent.key is _NO_KEY:
            return _MERGE_KEY
        return scalars.plain_value(event.value)

    def _expand(self, anchor: str, line: int) -> _Node:
        node = self._anchors.get(anchor)
        if node is None or node.value is _MERGE_KEY:
            raise ValueError("an alias names no earlier anchor; quote a value that starts with *")
        self._aliased_values += node.values
        self._aliased_characters += node.characters
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise ValueError(f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values or {MAX_BYTES >> 20} MiB")
        if len(self._open) + node.depth > MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        return _Node(copy.copy(node.value), line, None, node.values, node.characters, node.depth)

    def _add(self, node: _Node) -> _Node | None:
        if node.anchor:
            self._anchors[node.anchor] = node
        if not self._open:
            return node
        parent = self._open[-1]
        parent.values += node.values
        parent.characters += node.characters
        parent.depth = max(parent.depth, node.depth + 1)
        if isinstance(parent.value, list):
            parent.value.append(node.value)
        elif parent.key is _NO_KEY:
            parent.key = node.value if node.value is _MERGE_KEY else self._note_key(parent, node)
        elif parent.key is _MERGE_KEY:
            parent.value.update(without(_merged(node.value), *parent.spelt_out or ()))
            parent.key = _NO_KEY
        else:
            parent.value[parent.key], parent.key = node.value, _NO_KEY
        return None

    def _note_key(self, parent: _Node, node: _Node) -> str:
        key, lines = scalars.key_text(node.value), parent.spelt_out or {}
        if self._unique_keys and len(self._open) == 1 and key in lines:
            raise ValueError(f"the key {key} is already on line {lines[key]}. Put a line of --- between two objects")
        lines[key], parent.spelt_out = node.line, lines
        return key


def _merged(value: Any) -> dict[str, Any]:
    mappings = value if isinstance(value, list) else [value]
    if not all(isinstance(mapping, dict) for mapping in mappings):
        raise ValueError("<< takes a mapping or a list of mappings")
    return {key: item for mapping in reversed(mappings) for key, item in mapping.items()}
