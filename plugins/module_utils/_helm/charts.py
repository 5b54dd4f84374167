"""Read a chart's folder or archive for a digest of its content, which is the same for both."""

from __future__ import annotations

import codecs
import collections
import contextlib
import hashlib
import io
import json
import os
import posixpath
import re
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .._base.data import Json
from .._base.errors import Failure
from .ignore import Rules

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import yaml

# Helm's own limit for an unpacked archive.
MOST_BYTES = 100 * 2**20
_DEEPEST_SUBCHART = 20
# They bear the time of their making, and what they pin is in charts/.
_LOCKS = ("Chart.lock", "requirements.lock")
# What `helm package` keeps of Chart.yaml.
_METADATA = (
    *("name", "home", "sources", "version", "description", "keywords", "maintainers", "icon", "condition", "tags"),
    *("appVersion", "deprecated", "annotations", "kubeVersion", "dependencies", "type"),
)
_SETTINGS = ("Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json")
_IN_CRDS = re.compile(r"(charts/[^/]+/)*crds/")

Files = dict[str, bytes]


@dataclass(frozen=True)
class Chart:
    """`metadata` is Chart.yaml, with every value as text. The rest takes in the subcharts."""

    path: str
    metadata: Json
    digest: str
    # As a label of format 1 has it, which missed the annotations that are blank, "false" or "null".
    first_digest: str
    # The files that say which CRDs the chart has, with the subcharts unpacked.
    skeleton: Files = field(repr=False)

    @property
    def has_crds(self) -> bool:
        return any(_IN_CRDS.match(name) for name in self.skeleton)

    @property
    def name(self) -> str:
        return str(self.metadata.get("name"))

    @property
    def version(self) -> str:
        return str(self.metadata.get("version"))


def read(path: str) -> Chart:
    return _Reader(path).chart()


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._bytes_left = MOST_BYTES
        self._skeleton: Files = {}

    def chart(self) -> Chart:
        try:
            if os.path.isdir(self._path):
                files = self._folder()
            else:
                with open(self._path, "rb") as archive:
                    files = self._archive(archive)
            digest, first_digest = self._digests(files, "")
        except (tarfile.TarError, EOFError, zlib.error):
            raise self._unreadable("it, or an archive in its charts/, is not a whole gzipped tar file") from None
        except OSError as error:
            raise self._unreadable(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
        return Chart(self._path, self._metadata(files), digest, first_digest, self._skeleton)

    def _unreadable(self, reason: str) -> Failure:
        return Failure(f"Cannot read the chart {self._path}: {reason}.")

    def _spend(self, size: int) -> None:
        self._bytes_left -= size + 512
        if self._bytes_left < 0:
            raise self._unreadable(
                f"it is larger than {MOST_BYTES >> 20} MiB. List what it does not need in .helmignore"
            )

    def _folder(self) -> Files:
        if not os.path.isfile(os.path.join(self._path, "Chart.yaml")):
            raise self._unreadable("it has no Chart.yaml. Give the folder that holds that file")
        text = ""
        with contextlib.suppress(FileNotFoundError), open(os.path.join(self._path, ".helmignore"), "rb") as file:
            text = file.read().decode("utf-8-sig", errors="surrogateescape")
        return dict(self._walk("", Rules(text)))

    def _walk(self, prefix: str, rules: Rules) -> Iterator[tuple[str, bytes]]:
        for entry in list(os.scandir(os.path.join(self._path, prefix))):
            name = prefix + entry.name
            if rules.ignores(name, entry.is_dir()):
                continue
            self._spend(entry.stat().st_size)
            if entry.is_dir():
                yield from self._walk(f"{name}/", rules)
            elif not entry.is_file():
                raise self._unreadable(f"{name} is not a regular file. List it in .helmignore")
            else:
                with open(entry.path, "rb") as file:
                    yield name, file.read().removeprefix(codecs.BOM_UTF8)

    def _archive(self, stream: Any) -> Files:
        files = {}
        with tarfile.open(fileobj=stream, mode="r:gz") as archive:
            for member in archive:
                self._spend(member.size)
                if member.isfile() and (content := archive.extractfile(member)):
                    name = posixpath.normpath(member.name.replace("\\", "/").partition("/")[2])
                    files[name] = content.read().removeprefix(codecs.BOM_UTF8)
        return files

    def _digests(self, files: Files, place: str) -> tuple[str, str]:
        if place.count("/") // 2 > _DEEPEST_SUBCHART:
            raise self._unreadable(f"its subcharts are nested more than {_DEEPEST_SUBCHART} deep")
        own, subcharts = {}, collections.defaultdict[str, Files](dict)
        for name, content in files.items():
            if name in _SETTINGS or name.startswith("crds/"):
                self._skeleton[place + name] = content
            if name.startswith("charts/") and not name.endswith(".prov"):
                subchart, _slash, inner = name.removeprefix("charts/").partition("/")
                if not subchart.startswith(("_", ".")) and (inner or subchart.endswith(".tgz")):
                    subcharts[subchart].update({inner: content} if inner else self._archive(io.BytesIO(content)))
            elif name not in ("Chart.yaml", *_LOCKS):
                own[name] = hashlib.sha256(content).hexdigest()
        below = [self._digests(inner, f"{place}charts/{number}/") for number, inner in enumerate(subcharts.values())]
        metadata = self._metadata(files)
        # `helm package` copies requirements.yaml into Chart.yaml.
        kept = [key for key in _METADATA if key != "dependencies" or "requirements.yaml" not in files]
        filled, annotations = _filled({key: metadata.get(key) for key in kept}), metadata.get("annotations")
        names = sorted(annotations) if isinstance(annotations, dict) else []
        return (
            digest_of([filled, names, own, sorted(digest for digest, _first in below)]),
            digest_of([filled, own, sorted(first for _digest, first in below)]),
        )

    def _metadata(self, files: Files) -> Json:
        try:
            metadata = yaml.load(files.get("Chart.yaml", b""), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise self._unreadable(
                f"a Chart.yaml is not valid YAML{f' at line {mark.line + 1}' if mark else ''}"
            ) from None
        if not isinstance(metadata, dict):
            raise self._unreadable("it, or a folder in its charts/, has no Chart.yaml with a name and a version")
        return metadata


def _filled(value: Any) -> Any:
    """Without the empty fields, and the spacing, that packing drops."""
    if isinstance(value, dict):
        filled = {key: _filled(item) for key, item in value.items()}
        return {key: item for key, item in filled.items() if item and item not in ("false", "null")}
    if isinstance(value, list):
        return [_filled(item) for item in value]
    return " ".join(value.split()) if isinstance(value, str) else value


def digest_of(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
