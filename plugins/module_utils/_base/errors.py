"""The errors that every layer raises. Their text is for the playbook's author."""

from __future__ import annotations

from typing import Any


class Failure(Exception):
    """Ends a task with `message`. `details` join the task's result."""

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details
        # A write went out and its reply was lost, so the cluster may have changed.
        self.uncertain = False

    def __str__(self) -> str:
        return self.message

    def within(self, context: str) -> Failure:
        """This failure, with what was being done put before its message."""
        self.message = f"{context}: {self.message}"
        return self


class MissingLibrary(Failure):
    def __init__(self, package: str) -> None:
        super().__init__(f"The Python package {package} is missing.")
        self.package = package
