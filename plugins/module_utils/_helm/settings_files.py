"""Read the small YAML and JSON files in which helm keeps its settings."""

from __future__ import annotations

import os

from .._base import documents
from .._base.data import Json
from .._base.errors import Failure
from .._base.files import read_file


def read_mapping(path: str, what: str) -> Json:
    """Empty where there is no such file."""
    found = documents.parse(documents.decode(read_file(path, what), path), path) if os.path.exists(path) else []
    if found and not isinstance(found[0].value, dict):
        raise Failure(f"{path} is not a {what}: it must be a mapping. Correct the file, or remove it.")
    return found[0].value if found else {}
