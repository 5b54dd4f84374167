"""Read and merge kubeconfig files as kubectl does."""

from __future__ import annotations

import base64
import os
from dataclasses import dataclass, field
from typing import Any

from .._base import documents
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.files import read_file
from .._base.tls import is_pem, pem_bytes
from .._base.wording import some
from .kubeconfig_shapes import misfits

_SECTIONS = ("cluster", "user", "context")


@dataclass(frozen=True)
class Entry:
    """A named cluster, user or context. Its relative paths start at the folder of its `file`."""

    name: str = ""
    fields: Json = field(default_factory=dict, repr=False)
    file: str | None = None

    def text(self, key: str) -> str | None:
        value = self.fields.get(key)
        return None if value in (None, "") else str(value)

    def locate(self, path: str) -> str:
        return os.path.join(os.path.dirname(self.file or ""), path)

    def path(self, key: str) -> str | None:
        value = self.text(key)
        return self.locate(value) if value and not is_pem(value) else None

    def pem(self, key: str) -> bytes | None:
        """A certificate or key, given inline as KEY-data, or as KEY: PEM text or the path of a file."""
        inline, path = self.text(f"{key}-data"), self.path(key)
        if not inline and not path and (text := self.text(key)):
            return pem_bytes(text)
        try:
            return base64.b64decode(inline) if inline else read_file(path, key) if path else None
        except ValueError:
            raise Failure(f'{key}-data of "{self.name}" in the kubeconfig is not base64.') from None


@dataclass(frozen=True)
class Context:
    cluster: Entry
    user: Entry
    namespace: str | None = None


def existing_files(paths: str) -> list[str]:
    expanded = [os.path.abspath(os.path.expanduser(path)) for path in paths.split(os.pathsep) if path]
    return [path for path in expanded if os.path.exists(path)]


def parse(content: bytes, path: str) -> Json:
    found = documents.parse(documents.decode(content, path), path)
    if found and not isinstance(found[0].value, dict):
        raise Failure(f"{path} is not a kubeconfig: it must be a mapping with clusters, users and contexts.")
    return found[0].value if found else {}


def load(source: Any, context_name: str | None, needs_user: bool = True) -> Context:
    """The named or current context of `source`: a mapping, or paths joined as in KUBECONFIG."""
    if isinstance(source, dict):
        return _select([(source, None)], context_name, "the kubeconfig option", needs_user)
    if not isinstance(source, str) or "\n" in source or source.lstrip().startswith("{"):
        raise Failure("kubeconfig must be a path or a mapping. For a file's text, pass it through from_yaml.")
    paths = existing_files(source)
    if not paths:
        raise Failure(
            f"There is no kubeconfig at {source}. Set kubeconfig or KUBECONFIG to one, or give host and api_key."
        )
    configs = [(parse(read_file(path, "kubeconfig"), path), path) for path in paths]
    return _select(list(configs), context_name, ", ".join(paths), needs_user)


def _select(configs: list[tuple[Json, str | None]], name: str | None, source: str, needs_user: bool) -> Context:
    entries: dict[str, dict[str, Entry]] = {section: {} for section in _SECTIONS}
    for config, path in configs:  # The first file to give a value wins.
        name = name or config.get("current-context")
        for section in _SECTIONS:
            for entry in _entries(config, section, path):
                entries[section].setdefault(entry.name, entry)

    def find(section: str, wanted: Any) -> Entry:
        if not entries[section]:
            raise Failure(f"The kubeconfig ({source}) has no {section}s. Export it again, or log in to the cluster.")
        if str(wanted) not in entries[section]:
            known = some(sorted(entries[section]))
            missing = f'has no {section} "{wanted}"' if wanted else f"does not say which {section} to use"
            raise Failure(f"The kubeconfig ({source}) {missing}. Its {section}s: {known}. Name one of them.")
        entry = entries[section][str(wanted)]
        if wrong := misfits(section, entry.fields):
            raise Failure(f'In the {section} "{entry.name}" of the kubeconfig {entry.file or "option"}, {some(wrong)}.')
        return entry

    context = find("context", name)
    user = find("user", context.text("user")) if needs_user and context.text("user") else Entry()
    return Context(find("cluster", context.text("cluster")), user, context.text("namespace"))


def _entries(config: Json, section: str, path: str | None) -> list[Entry]:
    items = config.get(f"{section}s") or []
    if not isinstance(items, list) or not all(isinstance(dig(item, section) or {}, dict) for item in items):
        raise Failure(f"In the kubeconfig {path or 'option'}, {section}s must be a list of {{name, {section}}}.")
    return [Entry(str(dig(item, "name")), dig(item, section) or {}, path) for item in items]
