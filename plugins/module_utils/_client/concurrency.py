"""Run requests side by side."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Callable, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_concurrently(function: Callable[[_Item], _Result], items: Iterable[_Item], limit: int) -> list[_Result]:
    """The results in the order of `items`. After an exception no new call starts, and the earliest item's is raised."""
    work = list(items)
    if limit <= 1 or len(work) <= 1:
        return [function(item) for item in work]
    queue = iter(enumerate(work))
    results: dict[int, _Result] = {}
    errors: dict[int, BaseException] = {}

    def drain() -> None:
        for index, item in queue:
            if errors:
                return
            try:
                results[index] = function(item)
            except BaseException as error:  # noqa: BLE001 - raised again below, in the caller's thread
                errors[index] = error

    # Unlike an executor's threads, daemon threads do not hold up Ctrl-C or a task's timeout.
    threads = [threading.Thread(target=drain, daemon=True) for _slot in range(min(limit, len(work)))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    except BaseException as error:
        errors[-1] = error
        raise
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(work))]
