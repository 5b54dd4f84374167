# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The steps of a repair, and how each is carried out so that a crash leaves the old state or the new."""

from __future__ import annotations

import contextlib
import os
import posixpath
import shutil
from dataclasses import dataclass, field
from enum import Enum

from .._base.files import replacing, sync_folder
from .tree import Tree

PRIVATE_FILE = 0o600
PRIVATE_DIRECTORY = 0o700
# The agent skips a name that starts with a dot. It is fixed, so the next run clears what a crash left.
_STAGED = ".kindred-staged"


class StepKind(Enum):
    BACK_UP = "back_up"
    WRITE = "write"
    RESTRICT = "restrict"
    CREATE_DIRECTORY = "create_directory"
    REPLACE_WITH_DIRECTORY = "replace_with_directory"
    REMOVE = "remove"


@dataclass(frozen=True, repr=False)
class Step:
    action: StepKind
    path: str
    reason: str
    content: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)
    mode: int = PRIVATE_FILE
    diff: tuple[str, ...] = ()

    def summary(self) -> dict[str, str]:
        return {"action": self.action.value, "path": self.path, "reason": self.reason}


def _place(tree: Tree, step: Step) -> str:
    """Only a change of mode follows a link at the path's end: local-data may be one."""
    if step.action is StepKind.RESTRICT:
        return tree.reached(step.path)
    return os.path.join(tree.reached(posixpath.dirname(step.path)), posixpath.basename(step.path))


def is_permitted(tree: Tree, step: Step) -> bool:
    real = _place(tree, step)
    if step.action is StepKind.RESTRICT:
        return os.geteuid() in (0, os.stat(real).st_uid) and not os.statvfs(real).f_flag & os.ST_RDONLY
    folder = os.path.dirname(real)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK | os.X_OK)


def carry_out(tree: Tree, step: Step) -> None:
    real = _place(tree, step)
    if step.action is StepKind.REMOVE:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(real)
    elif step.action is StepKind.RESTRICT:
        if os.path.isdir(real):
            os.chown(real, os.geteuid(), -1)
        os.chmod(real, step.mode)
    else:
        _make_folders(tree, posixpath.dirname(step.path), is_private=step.action is StepKind.BACK_UP)
        _put_in_place(real, step)
    sync_folder(os.path.dirname(real))


def _put_in_place(real: str, step: Step) -> None:
    staged = os.path.join(os.path.dirname(real), _STAGED)
    _discard(staged)
    if step.action in (StepKind.BACK_UP, StepKind.WRITE):
        with replacing(real, draft=staged) as file:
            file.write(step.content)
        return
    try:
        os.mkdir(staged, PRIVATE_DIRECTORY)
        for name, content in step.files.items():
            with replacing(os.path.join(staged, name)) as file:
                file.write(content)
        if step.action is StepKind.REPLACE_WITH_DIRECTORY:  # rename() does not put a directory over a file.
            os.unlink(real)
        os.rename(staged, real)
    finally:
        _discard(staged)


def _discard(real: str) -> None:
    if os.path.isdir(real) and not os.path.islink(real):
        shutil.rmtree(real)
    elif os.path.lexists(real):
        os.unlink(real)


def _make_folders(tree: Tree, folder: str, is_private: bool) -> None:
    real = tree.reached(folder)
    if os.path.isdir(real):
        return
    _make_folders(tree, posixpath.dirname(folder), is_private)
    # Other programs need /var and /var/backups, even where a backup is the first thing in them.
    is_shared = not is_private or folder.count("/") <= 2
    os.mkdir(real, 0o755 if is_shared else PRIVATE_DIRECTORY)
    sync_folder(os.path.dirname(real))
