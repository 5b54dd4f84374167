"""The errors that every layer raises. Their text is for the playbook's author."""

from __future__ import annotations

import os
import sys
from typing import Any

# Debian's names where they are not pip's. Fedora's always are.
_APT_NAMES = {"PyYAML": "yaml", "PySocks": "socks", "jsonpointer": "json-pointer", "websocket-client": "websocket"}


class Failure(Exception):
    """Ends a task with `message`. `details` join the task's result."""

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details
        self._is_uncertain = False
        self._follows_a_write = False
        self._cause: str | None = None

    def __str__(self) -> str:
        return self.message

    @property
    def cause(self) -> str:
        """The message without what was being done."""
        return self._cause or self.message

    @property
    def uncertain(self) -> bool:
        """A write or a command went out and its reply was lost, so the cluster may have changed."""
        return self._is_uncertain

    def in_doubt(self) -> Failure:
        """This failure, as uncertain. For a request only the client says so; others can pass that on, or settle it."""
        self._is_uncertain = True
        return self

    def settled(self) -> Failure:
        """This failure, once the caller has found out or reports itself what was carried out."""
        self._is_uncertain = self._follows_a_write = False
        return self

    @property
    def may_have_changed(self) -> bool:
        return self.uncertain or self._follows_a_write

    def after_a_write(self) -> Failure:
        """This failure, of work whose first part was carried out."""
        self._follows_a_write = True
        return self

    def following(self, *earlier: Failure | None) -> Failure:
        """This failure, in doubt if any of the `earlier` ones is."""
        return self.in_doubt() if any(one and one.uncertain for one in earlier) else self

    def within(self, context: str) -> Failure:
        """This failure, with what was being done put before its message."""
        self._cause = self.cause
        self.message = f"{context}: {self.message}"
        return self


class MissingLibrary(Failure):
    def __init__(self, package: str) -> None:
        # The first sentence is Ansible's own, which users search for.
        super().__init__(
            f"Failed to import the required Python library ({package}) on {os.uname().nodename}'s Python {sys.executable}. "
            f"Install it there with `apt install python3-{_APT_NAMES.get(package, package)}`, "
            f"`dnf install python3-{package.lower()}` or `{sys.executable} -m pip install {package}`, "
            "or set ansible_python_interpreter to a Python that has it."
        )
