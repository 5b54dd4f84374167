"""The values of a task, as helm gets them. Only helm merges them."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .._base import documents
from .._base.data import Json
from .._base.errors import Failure
from .._base.files import read_file
from .._base.wording import public_url
from .._objects import paths
from .._objects.redaction import Redactor
from . import assignments
from .assignments import Assignment, Key
from .charts import digest_of
from .program import Helm
from .sources import split_login

# helm reads JSON as YAML, to which these are line breaks or not allowed.
_NOT_PLAIN_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True, repr=False)
class File:
    """Without `text`, `name` is a URL that helm fetches."""

    name: str
    text: str | None = None

    @classmethod
    def at(cls, place: str) -> File:
        if "://" in place:
            if split_login(place)[1]:
                raise Failure(
                    f"The URL {public_url(place)} in values_files holds a login, which helm takes only on its command "
                    "line. Download the file first, or pass its content in values."
                )
            return cls(place)
        content = read_file(os.path.expanduser(place), "values file", "Check values_files.")
        if content.startswith(b"$ANSIBLE_VAULT;"):
            raise Failure(
                f"The values file {place} is vaulted, which works only in a task that runs on the controller."
            )
        return cls(place, documents.decode(content, place))


@dataclass(frozen=True, repr=False)
class Values:
    """In Helm's order: `files`, then `given`, then `assignments`, which are pairs of a type and Helm's syntax."""

    files: Sequence[File]
    given: Json
    assignments: Sequence[tuple[str, str]]

    def digest(self) -> str | None:
        """Of all the input. None where a part of it is out of sight, such as a URL."""
        assigned = [_file_digests(text) for kind, text in self.assignments if kind == "file"]
        texts = [file.text for file in self.files]
        return None if None in assigned or None in texts else digest_of([texts, self.given, self.assignments, assigned])

    def arguments(self, helm: Helm) -> list[str]:
        parsed = assignments.parse(self.assignments)
        keyed = [one for one in parsed if one.key]
        mappings = [self.given, *(one.value for one in parsed if not one.key)]
        files = [*self.files, *(File("(values)", _as_yaml(mapping)) for mapping in mappings if mapping)]
        self._teach(helm.redactor, parsed)
        places = []
        for file in files:
            if file.text is None:
                helm.show_as(file.name, public_url(file.name))
                places.append(file.name.replace(",", "%2C"))  # The flag takes a list.
            else:
                places.append(helm.file(file.text.encode(errors="replace"), file.name))
        return [
            *(f"--values={place}" for place in places),
            *(one.shape for one in keyed),
            *(
                f"--set-file={one.name}={helm.file(one.value.encode(errors='replace'), '(value)')}"
                for one in assignments.surviving_texts(keyed)
            ),
            *(f"--set-file={text}" for kind, text in self.assignments if kind == "file"),
        ]

    def check_files(self) -> None:
        """Raise the project's own report of a malformed file, which names the likely slip and quotes nothing."""
        for file in self.files:
            for document in documents.parse(file.text or "", file.name):
                if not isinstance(document.value, dict):
                    raise Failure(f"{document.origin}: a values file must be a mapping of names to values.")

    def _teach(self, redactor: Redactor, parsed: Sequence[Assignment]) -> None:
        """Only the values whose names say so are secrets: an image's name must stay readable in a message."""
        trees = [self.given]
        for file in self.files:
            with contextlib.suppress(Failure):  # helm is the judge of the file.
                trees += [document.value for document in documents.parse(file.text or "", file.name)]
        for whole in [Assignment((), trees), *parsed]:
            for secret in _secrets(whole.value, whole.key):
                redactor.learn(secret)


def _as_yaml(values: Json) -> str:
    text = json.dumps(values, ensure_ascii=False)
    return _NOT_PLAIN_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def _file_digests(assignments: str) -> list[str] | None:
    """Of the files in `key=path,key=path`. None for Helm's rarer syntax, and for what is no plain file."""
    paths = [part.partition("=")[2] for part in re.split(r"(?<!\\),", assignments)]
    if not all(os.path.isfile(path) and not re.search(r"[\\{=]", path) for path in paths):
        return None
    return [hashlib.sha256(read_file(path, "file of set_values")).hexdigest() for path in paths]


def _secrets(value: Any, key: Key) -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for step, item in paths.children(value):
            yield from _secrets(item, (*key, step))
    elif type(value) in (str, int) and assignments.names_a_secret(key):
        yield str(value)
