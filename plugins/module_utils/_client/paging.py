"""Follow a list's continue tokens to its end, whatever the server says."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable, Optional

from .._base.data import Json, dig
from .errors import ApiError, Unreachable

_MOST_EMPTY_PAGES = 1000

# From a limit and a continue token to a page.
Fetch = Callable[[Optional[int], Optional[str]], Json]


def pages(fetch: Fetch, size: int | None, resumes: bool = True) -> Iterator[Json]:
    """No object comes twice. If it `resumes`, a list that expires goes on in a newer state of the cluster."""
    token: str | None = None
    tokens: set[str | None] = set()
    known: set[int] = set()
    empty = 0
    while empty < _MOST_EMPTY_PAGES:
        tokens.add(token)
        try:
            page = fetch(size, token)
        except ApiError as error:
            token = dig(error.body, "metadata", "continue") or None
            if error.status != 410 or not resumes or token in tokens:
                raise
            empty += 1
            continue
        new, token = _unknown(page, known), dig(page, "metadata", "continue") or None
        if token and (token in tokens or (page["items"] and not new)):
            # The server ignores its own tokens, so only a list in one piece is sure to be whole.
            whole = fetch(None, None)
            yield {**whole, "items": _unknown(whole, known)}
            return
        yield {**page, "items": new}
        if not token:
            return
        known.update(map(_identity, new))
        empty = 0 if new else empty + 1
    raise Unreachable(f"A list has not ended after {_MOST_EMPTY_PAGES} empty pages. Check any proxy before the server.")


def _unknown(page: Json, known: set[int]) -> list[Json]:
    return [item for item in page["items"] or [] if not known or _identity(item) not in known]


def _identity(item: Json) -> int:
    return hash((dig(item, "metadata", "namespace"), dig(item, "metadata", "name"), dig(item, "metadata", "uid")))
