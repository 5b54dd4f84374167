"""Read the documents that `definition` or `src` gives."""

from __future__ import annotations

import http.client
import os
import urllib.error
from typing import Any, Optional

from .._base import documents
from .._base.documents import Document
from .._base.errors import Failure
from .._base.files import read_file
from .._base.wording import public_url
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .task import Task

URL_SCHEMES = ("http://", "https://", "ftp://")
# How the controller hands over text that it rendered or decrypted, so that messages can name its file.
TEXT_OF_FILE = "kindred.cluster/text-of-file"
IF_MEANT_TO_BE_BLANK = "If it is meant to be empty, put a comment in it."
_MANIFEST_ENDINGS = (".yaml", ".yml", ".json")

# A file's name and its documents; None for a blank file, as a failed download leaves.
Source = tuple[str, Optional[list[Document]]]


def has_documents(task: Task) -> bool:
    return task.options.get("resource_definition") is not None or bool(task.options.get("src"))


def read_definition(task: Task) -> list[Document]:
    if task.options.get("template") is not None:
        raise Failure("template is rendered by this module's action plugin, which did not run.")
    return from_definition(task.options.get("resource_definition"))


def read_documents(task: Task) -> list[Document]:
    if task.options.get("src"):
        sources = read_sources(task)
        if all(content is None for _name, content in sources):
            raise Failure(f"src is blank, as a failed download leaves it: {sources[0][0]}. {IF_MEANT_TO_BE_BLANK}")
        found = [document for _name, content in sources for document in content or []]
        if not found:
            task.warn("src holds no documents.")
        return found
    return read_definition(task)


def read_manifests(task: Task) -> list[Manifest]:
    """The manifests of the task; without `definition` or `src`, the one that its options describe."""
    given = {key: task.options.get(key) for key in ("api_version", "kind", "name", "namespace", "generate_name")}
    defaults = Defaults(**given, has_kind_option="kind" in task.options)
    found = read_documents(task) if has_documents(task) or task.options.get("template") else [Document({}, "")]
    complete = manifests.manifests(found, defaults)
    for manifest in complete:
        task.redactor.learn_object(manifest.body)
    return complete


def from_definition(definition: Any, origin: str = "definition") -> list[Document]:
    if isinstance(definition, str):
        return documents.parse(definition, origin, unique_keys=True)
    if isinstance(definition, list):
        parts = [from_definition(item, f"{origin}, item {number}") for number, item in enumerate(definition, 1)]
        return [document for part in parts for document in part]
    if isinstance(definition, dict) and TEXT_OF_FILE in definition:
        return documents.parse(definition["text"], definition[TEXT_OF_FILE], unique_keys=True)
    documents.check_depth(definition, origin)
    return [] if definition is None else [Document(definition, origin)]


def read_sources(task: Task) -> list[Source]:
    """Each file of `src`, which is a file, a folder or a URL, or a list of those."""
    given, timeout = task.options["src"], task.options.get("request_timeout") or 60
    found: list[Source] = []
    for source in given if isinstance(given, list) else [given]:
        if isinstance(source, dict) and TEXT_OF_FILE in source:
            found.append(_source(source["text"], source[TEXT_OF_FILE]))
        elif not source or not isinstance(source, str):
            raise Failure("src must be a file, a folder or a URL, or a list of those with no empty item.")
        elif source.startswith(URL_SCHEMES):
            found.append(_parse(_download(source, timeout), public_url(source)))
        else:
            files = _files_of(os.path.expanduser(os.path.expandvars(source)))
            found += [_parse(read_file(path, "src file"), path) for path in files]
    return found


def _files_of(source: str) -> list[str]:
    """A file itself, or a folder's YAML and JSON files in name order."""
    if not os.path.isdir(source):
        return [source]
    try:
        paths = [os.path.join(source, name) for name in sorted(os.listdir(source)) if name.endswith(_MANIFEST_ENDINGS)]
    except OSError as error:
        raise Failure(f"Cannot read the src folder {source}: {error.strerror}.") from None
    files = [path for path in paths if not os.path.isdir(path)]
    if not files:
        raise Failure(f"The src folder {source} holds no .yaml, .yml or .json file. Folders below it are not read.")
    return files


def _parse(content: bytes, source: str) -> Source:
    return _source(documents.decode(content, source), source)


def _source(text: str, name: str) -> Source:
    return name, documents.parse(text, name, unique_keys=True) if text.replace("\ufeff", "").strip() else None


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
