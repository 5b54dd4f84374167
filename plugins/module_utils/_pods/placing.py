"""Whether a copy becomes its destination or goes inside it. One task must reach one place on every run."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import Callable

from .._base.errors import Failure
from .trees import FOLDER, Clash, CopyPlan, Tree


@dataclass(frozen=True)
class Spelling:
    """A path as the task gives it."""

    option: str
    text: str


@dataclass(frozen=True)
class Destination:
    spelling: Spelling
    path: str
    is_folder: bool
    is_empty: Callable[[], bool]
    # The plan for a copy whose root is at this path.
    plan_at: Callable[[str], CopyPlan]


def place(source: Spelling, tree: Tree, destination: Destination) -> CopyPlan:
    """As cp does, but stop where an earlier or a later run of the same task could choose the other place."""
    name, has_slash = posixpath.basename(source.text), destination.spelling.text.endswith("/")
    if name in ("", ".", "..", "~"):
        return destination.plan_at(destination.path)
    inside = posixpath.join(destination.path, name)
    if tree[""].kind != FOLDER:
        return destination.plan_at(inside if destination.is_folder or has_slash else destination.path)
    if destination.is_folder:
        plan = _in_existing_folder(tree, name, destination, has_slash)
    else:
        # A later run would take an empty folder, or one written with a slash, for one to go inside.
        plan = destination.plan_at(destination.path) if len(tree) > 1 and not has_slash else None
    if plan:
        return plan
    both = f"{source.option}: {source.text}/ and {destination.spelling.option}:"
    raise Failure(
        f"Cannot tell whether {destination.spelling.text} is to be the copy of {source.text}, or to hold it. "
        "Write one of these, with the slash after the source:\n"
        f"  To be the copy, {both} {destination.spelling.text}\n"
        f"  To hold the copy, {both} {posixpath.join(destination.spelling.text, name)}"
    )


def _in_existing_folder(tree: Tree, name: str, destination: Destination, has_slash: bool) -> CopyPlan | None:
    """None if the folder may be the copy that an earlier run made, and the source has changed since."""
    try:
        direct = destination.plan_at(destination.path)
    except Clash:
        direct = None
    shares_names = not direct or len(direct.present) > 1
    is_current = shares_names and direct is not None and not direct.names and not has_slash
    if is_current and name in tree:
        return direct
    nested = destination.plan_at(posixpath.join(destination.path, name))
    if has_slash:
        return nested if nested.present or not shares_names else None
    if not direct or shares_names:
        return direct if is_current and not nested.present else None
    # No copy is more open than its source, as /tmp and most volumes are.
    is_more_open = direct.present[""].mode & ~tree[""].mode & 0o077
    return nested if nested.present or is_more_open or destination.is_empty() else None
