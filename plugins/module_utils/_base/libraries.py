"""Third-party packages that only some tasks need."""

from __future__ import annotations

import importlib
from typing import Any

from .errors import MissingLibrary

_PACKAGE_OF_MODULE = {"yaml": "PyYAML", "requests_oauthlib": "requests-oauthlib", "websocket": "websocket-client"}


def require(module: str) -> Any:
    """Import `module`, or fail with the name of the package to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        top = module.partition(".")[0]
        raise MissingLibrary(_PACKAGE_OF_MODULE.get(top, top)) from error
