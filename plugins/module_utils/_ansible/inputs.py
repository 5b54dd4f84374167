"""Read the documents that `definition`, `src`, `template` or `kustomize` gives."""

from __future__ import annotations

import contextlib
import http.client
import os
import urllib.error
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .._base import documents
from .._base.documents import Document
from .._base.errors import Failure
from .._base.files import files_in, read_file
from .._base.wording import public_url, some
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .task import Task

URL_SCHEMES = ("http://", "https://", "ftp://")
# How the controller hands over text that it rendered or decrypted, so that messages can name its file.
TEXT_OF_FILE = "kindred.cluster/text-of-file"
IF_MEANT_TO_BE_BLANK = "If it is meant to be empty, put a comment in it."
_MANIFEST_ENDINGS = (".yaml", ".yml", ".json")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml")


@dataclass(frozen=True)
class Problem:
    message: str
    file: str
    line: int


@dataclass(frozen=True)
class Input:
    """All that the options of options.MANIFESTS give."""

    manifests: list[Manifest] = field(default_factory=list)
    # What is wrong with each file or document that gave no manifest.
    problems: list[Problem] = field(default_factory=list)
    # The files that are blank, as a failed download leaves them.
    blank: list[str] = field(default_factory=list)

    def refuse_problems(self) -> None:
        if self.problems:
            raise Failure("\n".join(one.message for one in self.problems))

    def refuse_gaps(self) -> None:
        if self.blank:
            raise blank(self.blank)
        if not self.manifests:
            raise Failure("The input holds no object. Give manifests in definition, src, template or kustomize.")


def has_documents(task: Task) -> bool:
    others = ("resource_definition", "template", "kustomize")
    return any(task.options.get(name) is not None for name in others) or bool(task.options.get("src"))


def read_input(task: Task, is_check: bool = False) -> Input:
    """A check also reads subfolders, and goes on after a file that it cannot parse."""
    if task.options["kustomize"] is not None:
        raise Failure("kustomize is built by this module's action plugin, which did not run.")
    found, defaults = Input(), _defaults(task) if "kind" in task.options else Defaults()
    parsed: list[Document] = []

    @contextlib.contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except documents.Unreadable as failure:
            if not is_check:
                raise
            found.problems.append(Problem(failure.message, failure.source, failure.line))

    for name, content in _files(task, is_check) if task.options["src"] else ():
        with reading():
            if (in_file := _parse(content, name)) is None:
                found.blank.append(name)
            parsed += in_file or []
    for part, origin in _parts(_definition(task), "definition"):
        with reading():
            parsed += from_definition(part, origin)
    for document in parsed:
        try:
            found.manifests.extend(manifests.manifests([document], defaults))
        except Failure as failure:
            found.problems.append(Problem(failure.message, document.source, document.line))
    for manifest in found.manifests:
        task.redactor.learn_object(manifest.body)
    return found


def _definition(task: Task) -> Any:
    if task.options.get("template") is not None:
        raise Failure("template is rendered by this module's action plugin, which did not run.")
    return task.options.get("resource_definition")


def _parts(definition: Any, origin: str) -> list[tuple[Any, str]]:
    if not isinstance(definition, list):
        return [(definition, origin)]
    return [(item, f"{origin}, item {number}") for number, item in enumerate(definition, 1)]


def read_documents(task: Task) -> list[Document]:
    if task.options.get("src"):
        sources = [(name, _parse(content, name)) for name, content in _files(task)]
        if all(content is None for _name, content in sources):
            raise blank([name for name, _content in sources])
        found = [document for _name, content in sources for document in content or []]
        if not found:
            task.warn("src holds no documents.")
        return found
    return from_definition(_definition(task))


def read_manifests(task: Task) -> list[Manifest]:
    """The manifests of the task; without `definition` or `src`, the one that its options describe."""
    found = read_documents(task) if has_documents(task) else [Document({}, "")]
    complete = manifests.manifests(found, _defaults(task))
    for manifest in complete:
        task.redactor.learn_object(manifest.body)
    return complete


def from_definition(definition: Any, origin: str = "definition") -> list[Document]:
    if isinstance(definition, str):
        return documents.parse(definition, origin, unique_keys=True)
    if isinstance(definition, list):
        return [document for part in _parts(definition, origin) for document in from_definition(*part)]
    if isinstance(definition, dict) and TEXT_OF_FILE in definition:
        return documents.parse(definition["text"], definition[TEXT_OF_FILE], unique_keys=True)
    documents.check_depth(definition, origin)
    return [] if definition is None else [Document(definition, origin)]


def _defaults(task: Task) -> Defaults:
    given = {key: task.options.get(key) for key in ("api_version", "kind", "name", "namespace", "generate_name")}
    return Defaults(**given, has_kind_option="kind" in task.options)


def blank(names: list[str]) -> Failure:
    return Failure(f"src is blank, as a failed download leaves it: {some(names)}. {IF_MEANT_TO_BE_BLANK}")


def _files(task: Task, is_check: bool = False) -> Iterator[tuple[str, bytes | str]]:
    """The name and content of each file of `src`, which is a file, a folder or a URL, or a list of those."""
    given, timeout = task.options["src"], task.options.get("request_timeout") or 60
    for source in given if isinstance(given, list) else [given]:
        if isinstance(source, dict) and TEXT_OF_FILE in source:
            yield source[TEXT_OF_FILE], source["text"]
        elif not source or not isinstance(source, str):
            raise Failure("src must be a file, a folder or a URL, or a list of those with no empty item.")
        elif source.startswith(URL_SCHEMES):
            yield public_url(source), _download(source, timeout)
        else:
            for path in paths_of(os.path.expanduser(os.path.expandvars(source)), is_check):
                yield path, read_file(path, "src file")


def paths_of(source: str, is_check: bool = False) -> list[str]:
    """A file itself, or a folder's YAML and JSON files in name order."""
    if not os.path.isdir(source):
        return [source]
    paths = [path for path in files_in(source, below=is_check) if path.endswith(_MANIFEST_ENDINGS)]
    paths = [path for path in paths if not (is_check and os.path.basename(path) in _KUSTOMIZATIONS)]
    if not paths:
        below = "" if is_check else " Folders below it are not read."
        raise Failure(f"The src folder {source} holds no .yaml, .yml or .json file.{below}")
    return paths


def _parse(content: bytes | str, name: str) -> list[Document] | None:
    """None for a blank file."""
    text = content if isinstance(content, str) else documents.decode(content, name)
    return documents.parse(text, name, unique_keys=True) if text.replace("\ufeff", "").strip() else None


def _download(url: str, timeout: float) -> bytes:
    from ansible.module_utils import urls  # Slow to import, and few tasks need it.

    try:
        with urls.open_url(url, timeout=timeout, unredirected_headers=["Authorization"]) as response:
            content: bytes = response.read(documents.MAX_BYTES + 1)
            is_cut_off = len(content) <= documents.MAX_BYTES and getattr(response, "length", None)
    except (OSError, ValueError, http.client.HTTPException, urls.ConnectionError) as error:
        cause = error if isinstance(error, urllib.error.HTTPError) else getattr(error, "reason", type(error).__name__)
        raise Failure(f"Cannot fetch src {public_url(url)}: {cause}.") from None
    if is_cut_off:
        raise Failure(f"Cannot fetch src {public_url(url)}: the reply was cut off.")
    if content.lstrip()[:1] == b"<":
        raise Failure(f"src {public_url(url)} is an HTML page, not a manifest. Use the address of the raw file.")
    return content
