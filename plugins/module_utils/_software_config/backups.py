# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The backup folder: format.json, and each saved file under its own path with a number added."""

from __future__ import annotations

import posixpath

from . import names
from .documents import canonical, serialize
from .errors import Refusal
from .steps import Step, StepKind
from .tree import Kind, PathState, Tree

FORMAT = {"format": "kindred.cluster.software_config.backup", "version": 1}


def checked_folder(tree: Tree, folder: str, cache: str) -> str:
    normal = posixpath.normpath("/" + folder.lstrip("/"))
    if not folder.startswith("/") or normal == "/":
        raise Refusal(f"backup_dir {folder!r} is not the absolute path of a folder inside the root. Give one.")
    for taken in (*names.AGENT_FOLDERS, cache):
        if names.is_within(normal, taken) or names.is_within(
            tree.resolve(normal) or normal, tree.resolve(taken) or taken
        ):
            raise Refusal(f"backup_dir lies in {taken}, where the agents would read or delete it. Choose another.")
    return normal


def plan_backups(tree: Tree, folder: str, entries: list[PathState]) -> tuple[list[Step], dict[str, str]]:
    """The steps that save `entries`, and where each then is. A copy that an earlier run made is used again."""
    if not entries:
        return [], {}
    steps, places = _plan_format(tree, folder), {}
    for entry in entries:
        if entry.kind is not Kind.FILE:
            raise Refusal(f"{entry.path} {entry.kind.value}, so it cannot be backed up. Use become, or move it away.")
        number = 1
        while (copy := _read(tree, f"{folder}{entry.path}.{number}")).exists and not _same_file(copy, entry):
            number += 1
        places[entry.path] = copy.path
        if not copy.exists:
            steps.append(Step(StepKind.BACK_UP, copy.path, f"a copy of {entry.path}", entry.content))
    return steps, places


def _same_file(copy: PathState, entry: PathState) -> bool:
    return copy.kind is Kind.FILE and copy.content == entry.content


def _read(tree: Tree, path: str) -> PathState:
    if obstacle := tree.obstacle(path):
        raise Refusal(obstacle)
    entry = tree.read(path)
    if entry.kind is Kind.UNREADABLE:
        raise Refusal(f"{path} cannot be read. Run the task with become, or choose another backup_dir.")
    return entry


def _plan_format(tree: Tree, folder: str) -> list[Step]:
    mark = _read(tree, f"{folder}/format.json")
    if not mark.exists:
        return [Step(StepKind.BACK_UP, mark.path, "the format of the backups", serialize(FORMAT))]
    if canonical(mark.document) != canonical(FORMAT):
        raise Refusal(
            f"{mark.path} does not name version 1 of the backup format, the only one that this release knows. "
            "Upgrade kindred.cluster, or choose another backup_dir."
        )
    return []
