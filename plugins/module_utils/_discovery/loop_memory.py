"""What the earlier items of a loop found out."""

from __future__ import annotations

import time
from collections.abc import Hashable
from typing import Callable, TypeVar

from .._base import controller
from .._client.client import Client

# Others can change the cluster's kinds too. One task without a loop holds its answers no less long.
_LONGEST_SECONDS = 5.0
_GIVEN_UP = "given up"
_Answer = TypeVar("_Answer")


class LoopMemory:
    """Of discovery only answers are kept, never a miss or a catalog: an item that finds none reads it itself."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._kept = controller.current().loop_memory()
        self._born = time.monotonic()

    def answer(self, question: Hashable, find: Callable[[], _Answer]) -> _Answer:
        if _GIVEN_UP in self._kept or self._client.has_changed_kinds:
            return find()
        key = self._key(question)
        if key not in self._kept or time.monotonic() - self._kept[key][0] > _LONGEST_SECONDS:
            # `find` may answer from what this item read at its start.
            self._kept[key] = self._born, find()
        found: _Answer = self._kept[key][1]
        return found

    def give_up(self) -> None:
        """For the rest of the loop, since a CRD's kind comes or goes some time after the write."""
        self._kept.clear()
        self._kept[_GIVEN_UP] = True

    def _key(self, question: Hashable) -> Hashable:
        """What a user may see depends on who it is."""
        client = self._client
        return client.server, client.credential.certificate_and_key, *client.headers(), question
