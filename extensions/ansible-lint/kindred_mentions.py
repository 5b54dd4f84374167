"""Find where a repository names a Kubernetes kind. Nothing here judges one, or runs a template or a lookup."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Union

import kindred_jinja as jinja
import kindred_yaml as tree
from yaml import MappingNode, Node, ScalarNode

_COLLECTION = r"((kubernetes\.core|community\.(kubernetes|okd)|redhat\.openshift|kindred\.cluster)\.)?"
_MODULE = re.compile(
    _COLLECTION + r"(k8s(_(info|facts|scale|json_patch|rollback|restart|status|log|bundle))?|openshift_process)"
)
_LOOKUP = re.compile(_COLLECTION + "k8s")
_INCLUDE = re.compile(r"(ansible\.builtin\.)?(include|include_tasks|import_tasks)")
_FOLDER_OF_LOOKUP = {"template": "templates", "file": "files"}
_TASK_LISTS = ("pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always")
_API_VERSION = ("api_version", "api", "version")
_DEFINITION = ("definition", "resource_definition", "inline")
_LITERAL = re.compile(r"[A-Za-z][A-Za-z0-9./-]*")
_ENDINGS = (".yaml", ".yml", ".json", ".j2")
Steps = tuple[Union[str, int], ...]


@dataclass(frozen=True)
class Mention:
    kind: str
    api_version: str | None
    path: Path
    line: int
    # The lines of the task that leads to it, in the file that is being linted.
    task_lines: range = range(0)
    # The groups of prefer_groups.
    favourites: tuple[str, ...] = ()
    # The way to the mapping that lacks an API version, and the key to give it.
    gap: tuple[Steps, str] | None = None


@dataclass(frozen=True)
class _Place:
    """What a node is part of."""

    path: Path
    # The lines before the text that the node was read from.
    offset: int = 0
    # What the task's options give to a document that lacks it.
    defaults: dict[str, Node | None] = field(default_factory=dict)


def mentions(path: Path, content: str, holds_tasks: bool) -> Iterator[Mention]:
    if not re.search("k8s|openshift_process", content) or _is_chosen_by_the_cluster(path):
        return
    for top in tree.documents(content):
        if not holds_tasks:
            yield from _in_lookups(top, path)
            continue
        for steps, task, defaults in _tasks(top, (), {}):
            options = {
                **defaults,
                **{key: one for part in tree.entries(task).values() for key, one in tree.entries(part).items()},
            }
            favourites = tuple(one.value for one in tree.scalars(options.get("prefer_groups")))
            is_open = defaults.keys() & _API_VERSION or any("{" in group for group in favourites)
            lines = range(
                task.start_mark.line + 1,
                max(tree.line(one) + one.value.strip().count("\n") for one in tree.scalars(task)) + 1,
            )
            for found in (*_Task(path, task, steps).mentions(), *_in_lookups(task, path, skip=_TASK_LISTS)):
                if found.api_version or not is_open:
                    yield replace(found, task_lines=lines, favourites=favourites)


def _asks_the_cluster(task: Node) -> bool:
    return any(jinja.ASKS_THE_CLUSTER.search(one.value) for one in tree.scalars(tree.entries(task).get("when")))


def _tasks(listed: Node, steps: Steps, inherited: dict[str, Node]) -> Iterator[tuple[Steps, Node, dict[str, Node]]]:
    """Each play, block and task, with the options that module_defaults may give it."""
    for number, task in enumerate(tree.items(listed)):
        given = tree.entries(task)
        is_skipped = any(one.value == "skip_ansible_lint" for one in tree.scalars(given.get("tags")))
        if any(tree.scalars(task)) and given and not is_skipped and not _asks_the_cluster(task):
            defaults = tree.entries(given.get("module_defaults")).values()
            defaulted = {**inherited, **{key: value for one in defaults for key, value in tree.entries(one).items()}}
            yield (*steps, number), task, defaulted
            for key in _TASK_LISTS:
                if key in given:
                    yield from _tasks(given[key], (*steps, number, key), defaulted)


def _is_chosen_by_the_cluster(path: Path) -> bool:
    """Whether a file beside it, or in its role, includes it under a condition on the cluster's version."""
    folder = next((one for one in path.parents if one.name == "tasks"), path.parent)
    return path.name in _included_by_version(folder)


@functools.cache
def _included_by_version(folder: Path) -> set[str]:
    def included(listed: Node | None, is_chosen: bool) -> Iterator[str]:
        for task in tree.items(listed):
            asks = is_chosen or _asks_the_cluster(task)
            for key, value in tree.entries(task).items():
                if key in _TASK_LISTS:
                    yield from included(value, asks)
                elif asks and _INCLUDE.fullmatch(key):
                    yield os.path.basename(tree.text(tree.entries(value).get("file", value)) or "")

    texts = map(read, folder.glob("**/*.y*ml" if folder.name == "tasks" else "*.y*ml"))
    likely = (text for text in texts if re.search("include|import_tasks", text) and jinja.ASKS_THE_CLUSTER.search(text))
    return {name for text in likely for top in tree.documents(text) for name in included(top, False)}


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _first(given: dict[str, Node], names: tuple[str, ...]) -> Node | None:
    return next((given[name] for name in names if name in given), None)


def _mention(kind: Node | None, api_version: Node | None, place: _Place) -> Iterator[Mention]:
    written = [one for one in (api_version, kind) if one]
    if kind and all(_LITERAL.fullmatch(tree.text(one) or "") for one in written) and not kind.value.endswith("List"):
        own = next((one for one in written if one not in place.defaults.values()), None)
        if own:
            yield Mention(kind.value, tree.text(api_version), place.path, place.offset + tree.line(own))


def _in_lookups(top: Node, path: Path, skip: tuple[str, ...] = ()) -> Iterator[Mention]:
    parts = [value for key, value in tree.entries(top).items() if key not in skip]
    for node in (one for part in parts for one in tree.scalars(part) if "k8s" in one.value):
        # A condition has no braces.
        for found in _in_jinja(
            node.value if "{{" in node.value or "{%" in node.value else f"{{{{ {node.value} }}}}", path
        ):
            yield replace(found, line=tree.line(node) + (found.line - 1) * (getattr(node, "style", None) == "|"))


def _in_jinja(text: str, path: Path) -> Iterator[Mention]:
    for name, call in jinja.lookups(jinja.parsed(text) if "k8s" in text else None):
        given = {one.key: "".join(jinja.values(one.value, {})) for one in call.kwargs}
        written = [given.get("kind", ""), *(given[key] for key in _API_VERSION if key in given)]
        if _LOOKUP.fullmatch(name) and not call.dyn_kwargs and all(map(_LITERAL.fullmatch, written)):
            yield Mention(written[0], written[1] if written[1:] else None, path, call.lineno)


class _Task:
    def __init__(self, path: Path, task: Node, steps: Steps) -> None:
        self._path, self._given, self._steps = path, tree.entries(task), steps
        role = next((one.parent for one in path.parents if one.name in ("tasks", "handlers")), None)
        self._folders = [role, path.parent] if role else [path.parent]
        looped = tree.items(_first(self._given, ("loop", "with_items", "with_list")))
        self._variables = {
            "role_path" if role else "playbook_dir": [str(self._folders[0].absolute())],
            "item": [one.value for one in looped if tree.text(one) and "{" not in one.value],
        }

    def mentions(self) -> Iterator[Mention]:
        module = next((key for key in self._given if _MODULE.fullmatch(key)), None)
        if module is None:
            return
        action, more = self._given[module], self._given.get("args")
        if isinstance(more, ScalarNode) or (tree.text(action) or "").lstrip().startswith("{"):
            return  # The options come from a variable.
        words = re.findall(r"(\w+)=[\"']?([^\s\"']*)", tree.text(action) or "")
        inline = {key: ScalarNode("", value, action.start_mark, action.end_mark) for key, value in words}
        options = {**tree.entries(more), **tree.entries(action), **inline}
        kind, api_version = options.get("kind"), _first(options, _API_VERSION)
        place = _Place(self._path, defaults={"kind": kind, "apiVersion": api_version})
        name = next((key for key in _DEFINITION if key in options), None)
        body = tree.entries(options[name]) if name else {}
        has_hidden_documents = bool(options.keys() & {"src", "template"} or (name and not body))
        # A document's own kind and version win over the options.
        if not body.keys() & {"kind", "apiVersion"} and (api_version or not has_hidden_documents):
            gap = ((*self._steps, module), "api_version") if "kind" in tree.entries(action) else None
            yield from (replace(one, gap=gap) for one in _mention(kind, api_version, _Place(self._path)))
        if name:
            yield from self._in_definition(
                options[name], place, (*self._steps, module, name) if name in tree.entries(action) else None
            )
        for option, folder in (("src", "files"), ("template", "templates")):
            for node in tree.items(options.get(option)):
                written = tree.text(tree.entries(node).get("path", node)) or ""
                yield from self._in_files(jinja.values(jinja.parsed(written), self._variables), folder, place)

    def _in_definition(self, node: Node, place: _Place, steps: Steps | None) -> Iterator[Mention]:
        if isinstance(node, MappingNode):
            yield from _in_object(node, place, steps)
        elif isinstance(node, ScalarNode):
            for name, call in jinja.lookups(jinja.parsed(node.value) if "(" in node.value else None):
                # A filter such as combine may change what the file says, so only a plain reading counts.
                folder = _FOLDER_OF_LOOKUP.get(name.removeprefix("ansible.builtin."))
                if folder and call.args[1:] and not re.search(r"combine|replace", node.value):
                    yield from self._in_files(jinja.values(call.args[1], self._variables), folder, place)
            if node.style == "|":
                yield from _in_text(jinja.as_yaml(node.value), replace(place, offset=tree.line(node) - 1))
        else:
            for number, item in enumerate(node.value):
                yield from self._in_definition(item, place, steps and (*steps, number))

    def _in_files(self, names: list[str], folder: str, place: _Place) -> Iterator[Mention]:
        for name in filter(None, names):
            tried = (os.path.join(base, below, name) for base in self._folders for below in (folder, ""))
            found = next((Path(os.path.normpath(one)) for one in tried if os.path.exists(one)), None)
            listed = (
                sorted(one for one in found.iterdir() if one.suffix in _ENDINGS)
                if found and found.is_dir()
                else [found]
            )
            for path in filter(None, listed):
                text = read(path)
                if folder == "templates":
                    yield from _in_jinja(text, path)
                yield from _in_text(jinja.as_yaml(text), replace(place, path=path))


def _in_text(text: str, place: _Place) -> Iterator[Mention]:
    for top in tree.documents(text):
        # Without an apiVersion of its own, one may come from a part that is not known.
        found = (one for node in tree.items(top) for one in _in_object(node, place, None))
        yield from (one for one in found if one.api_version)


def _in_object(node: Node, place: _Place, steps: Steps | None) -> Iterator[Mention]:
    given = tree.entries(node)
    kind, api_version = (given.get(key) or place.defaults.get(key) for key in ("kind", "apiVersion"))
    yield from (
        replace(one, gap=(steps, "apiVersion") if steps else None) for one in _mention(kind, api_version, place)
    )
    inner = {"List": "items", "Template": "objects"}.get(tree.text(kind) or "", "")
    for item in tree.items(given.get(inner)):
        yield from _in_object(item, replace(place, defaults={}), None)
