# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Tell whether a deployment is running, and wait for it: a restart of the agent would kill its hook."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._base import progress
from .._base.wording import some
from . import names
from .tree import Kind, Tree

_POLL_SECONDS = 0.5
_RESULT = ".notify.json"


@dataclass(frozen=True)
class Activity:
    running: bool
    deployments: list[str]
    runs_this_task: bool = False

    def __str__(self) -> str:
        return f"the hook of the deployment {some(self.deployments)}" if self.deployments else "a deployment's hook"


def _unfinished(tree: Tree) -> Iterator[str]:
    """heat-config marks a deployment before its hook starts, and adds the result when the hook has ended."""
    folder = next((entry for entry in map(tree.read, names.DEPLOYED) if entry.exists), None)
    files = set(folder.children if folder else ())
    for file in sorted(files):
        identifier = file.removesuffix(".json")
        if folder and file.endswith(".json") and not file.endswith(_RESULT) and identifier + _RESULT not in files:
            mark = tree.read(f"{folder.path}/{file}")
            if mark.kind is Kind.FILE:
                name = mark.document.get("name") if isinstance(mark.document, dict) else None
                yield str(name or identifier)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:  # The process has ended.
        return ""


def _is_runner(process: Path) -> bool:
    """A script's name follows its interpreter's. Later words, and a pager's or an editor's, are just arguments."""
    words = [os.path.basename(word) for word in _text(process / "cmdline").split("\0") if not word.startswith("-")]
    script = words[1:2] if words and words[0].startswith(("python", "platform-python")) else words[:1]
    return any(name in names.HOOK_RUNNERS for name in script)


def _ancestors(proc: Path) -> Iterator[Path]:
    process = proc / "self"
    while fields := _text(process / "stat").rpartition(")")[2].split():
        process = proc / fields[1]
        yield process


def look(tree: Tree) -> Activity:
    """Processes decide where the root shows any. A mark outlives a hook that was killed, and the result is written
    before Heat has been told."""
    deployments = list(_unfinished(tree))
    proc = Path(tree.real("/proc"))
    if not (proc / "self").exists():
        return Activity(bool(deployments), deployments)
    if any(_is_runner(process) for process in proc.iterdir() if process.name.isdecimal()):
        return Activity(True, deployments, any(map(_is_runner, _ancestors(proc))))
    return Activity(False, [])


def wait(tree: Tree, timeout: float) -> Activity:
    """What is still running at the end. A hook that runs this very task cannot end first."""
    deadline = time.monotonic() + timeout
    activity = look(tree)
    with progress.waiting(lambda: str(activity)):
        while activity.running and not activity.runs_this_task and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            activity = look(tree)
    return activity
