"""What the controller offers a task that runs in its process."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from .data import Json


class Controller:
    """This base offers nothing, which is what a module gets."""

    # The task's place in the run, and the tasks that it can share a login with at all.
    turn = 0
    login_scope: str | None = None

    def may_reuse_login(self, turn: int) -> bool:
        """Whether a credential that a task got in `turn` may serve this one."""
        return False

    def is_gone(self) -> bool:
        """Whether ansible-playbook has ended and left this worker behind."""
        return False

    def show(self, text: str) -> None:
        """Print `text` for the user now, not at the task's end."""

    @contextlib.contextmanager
    def memory(self, *key: Any) -> Iterator[Json]:
        """A mapping that lasts for the run. One task at a time holds it, and it may hold secrets. `key` is JSON."""
        yield {}

    def connections(self) -> dict[Any, Any] | None:
        """Where open connections wait for the next item of a loop; None if they must be closed."""
        return None

    def loop_memory(self) -> dict[Any, Any]:
        """What an item of a loop leaves for the next, such as resolved kinds."""
        return {}


# A process runs one task at a time.
_controllers = [Controller()]


def current() -> Controller:
    return _controllers[-1]


@contextlib.contextmanager
def serving(controller: Controller) -> Iterator[None]:
    _controllers.append(controller)
    try:
        yield
    finally:
        _controllers.pop()
