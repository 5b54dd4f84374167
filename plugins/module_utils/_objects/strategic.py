"""What the server's strategic merge will do with a patch: when it is certain to do nothing, and when to do harm."""

from __future__ import annotations

from typing import Any

from .._base.data import Json, dig, group_of, same
from . import keyed_lists, kinds, merging
from .keyed_lists import Lists, by_identity

_REPLACE = {"$patch": "replace"}


def changes_nothing(live: Json, patch: Json) -> bool:
    """True only if it is certain, also for a resource that takes the patch as a JSON merge patch instead."""
    # A CRD can have no such group, so these are sure to be merged strategically.
    lists = kinds.of(patch).lists if "." not in group_of(patch) else {}
    return _holds(lists, "", "", live, patch)


def _holds(lists: Lists, parent: str, field: str, live: Any, patch: Any) -> bool:
    if isinstance(patch, dict) and isinstance(live, dict) and field != "selector":  # Some kinds replace a selector.
        return all(key[:1] != "$" and _holds(lists, field, key, live.get(key), value) for key, value in patch.items())
    identity = lists.get((parent, field))
    if identity and isinstance(patch, list) and isinstance(live, list):
        in_step = list(by_identity(live, identity)) == list(by_identity(patch, identity))
        return in_step and all(_holds(lists, "", field, old, new) for old, new in zip(live, patch))
    return same(live, patch)


def unambiguous(patch: Json, live: Json) -> Json:
    """`patch`, with each list that the server would get wrong merged here.

    The server tells ports apart by number alone, so it folds 53/TCP into 53/UDP, and keeps `web` on 80 beside `web`
    on 8080, which it then refuses.
    """
    return _mapping(kinds.of(patch).lists, "", patch, live)


def _mapping(lists: Lists, field: str, patch: Json, live: Any) -> Json:
    if not isinstance(live, dict) or "$patch" in patch:
        return patch
    safe = dict(patch)
    for key, value in patch.items():
        old, identity = live.get(key), lists.get((field, key))
        if isinstance(value, dict):
            safe[key] = _mapping(lists, key, value, old)
        elif not (identity and isinstance(value, list) and old and all(isinstance(item, dict) for item in value)):
            continue
        elif not _confuses(key, old, value, identity) or f"$setElementOrder/{key}" in patch:
            known = by_identity(old, identity)
            safe[key] = [
                _mapping(lists, key, item, known.get(name)) for name, item in by_identity(value, identity).items()
            ]
        elif same(merged := merging.merged_list(lists, field, key, old, value), old):
            del safe[key]
        else:
            safe[key] = [*merged, _REPLACE]
    return safe


def _confuses(field: str, live: list[Any], wanted: list[Json], identity: tuple[str, ...]) -> bool:
    if any("$patch" in item for item in wanted):  # The author is steering the merge.
        return False
    repeats = any(len({repr(dig(item, identity[0])) for item in items}) < len(items) for items in (live, wanted))
    numbers = [item.get(identity[0]) for item in wanted]
    displaced = keyed_lists.displaced(field, live, wanted, identity)
    return repeats or any(port.get(identity[0]) not in numbers for port in displaced)
