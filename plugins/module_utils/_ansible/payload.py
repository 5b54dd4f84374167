"""A module comes to its host as a zip of sources, and compiling those is most of what it costs.

zipimport compiles each one twice: once to run it, and once before only to learn its file name.
"""

from __future__ import annotations

import os
import sys
import zipimport

_MODULE_UTILS = os.path.dirname(os.path.dirname(__file__))


class _CompilesOnce(zipimport.zipimporter):
    def get_filename(self, fullname: str) -> str:
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else f"{stem}.py"


def _importer_for(folder: str) -> _CompilesOnce:
    if not folder.startswith(_MODULE_UTILS):
        raise ImportError(folder)
    return _CompilesOnce(folder)


def compile_once() -> None:
    """For this collection's later imports, where they come from a zip."""
    if isinstance(__spec__.loader, zipimport.zipimporter):
        sys.path_hooks.insert(0, _importer_for)
        sys.path_importer_cache.pop(os.path.dirname(__file__), None)
