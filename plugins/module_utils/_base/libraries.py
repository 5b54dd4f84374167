"""Third-party packages that only some tasks need."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

from .errors import MissingLibrary

_PACKAGE_OF_MODULE = {"yaml": "PyYAML", "requests_oauthlib": "requests-oauthlib"}


def require(module: str) -> Any:
    """Import `module`, or fail with the name of the package to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        top = module.partition(".")[0]
        raise MissingLibrary(_PACKAGE_OF_MODULE.get(top, top)) from error


def require_installed(package: str) -> None:
    """Fail as `require` does, without paying for the import."""
    found = importlib.util.find_spec(package)
    if found is None or not found.submodule_search_locations:
        raise MissingLibrary(package)
