"""Slips that an author could make in a manifest, and a real server's word on whether its schema forbids them."""

from __future__ import annotations

import copy
import functools
import operator

# What the server says of a body that it cannot decode. Its other refusals come from rules that no schema holds.
_SCHEMA_REFUSALS = ("unknown field", "cannot unmarshal", "must be of type")


def _fields(value, steps=()):
    for step, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if isinstance(step, str) and item is not None:
            yield (*steps, step)
        yield from _fields(item, (*steps, step))


def damaged(body):
    """Each field misspelt, of another type, and left out: what was done, where, and the new body."""
    for steps in _fields(body):
        for slip in ("misspelt", "retyped", "dropped") if steps[0] not in ("apiVersion", "kind") else ():
            changed = copy.deepcopy(body)
            holder = functools.reduce(operator.getitem, steps[:-1], changed)
            value = holder.pop(steps[-1])
            if slip == "misspelt":
                holder[steps[-1] + "x"] = value
            elif slip == "retyped":
                holder[steps[-1]] = "three" if isinstance(value, (bool, list, dict)) else True
            yield slip, steps, changed


def verdict(plane, path, body):
    """accepted, schema (it cannot be decoded), or rule (refused for another reason)."""
    reply = plane.open("POST", f"{path}?dryRun=All&fieldValidation=Strict", body)
    if reply.status < 300 or reply.status == 409:
        return "accepted"
    return "schema" if any(words in reply.data.decode() for words in _SCHEMA_REFUSALS) else "rule"
