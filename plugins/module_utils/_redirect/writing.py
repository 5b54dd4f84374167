"""Find the originals, and put the stand-ins in a folder without touching a collection that is not ours."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .._base.data import Json
from .._base.errors import Failure
from . import stand_in
from .stand_in import Tree

MARK = "kindred-redirect.json"
_FORMAT = 1


@dataclass(frozen=True)
class RedirectPlan:
    peer: str
    folder: Path
    original: Path | None
    before: Tree
    after: Tree

    @property
    def changed(self) -> bool:
        return self.before != self.after

    @property
    def diff(self) -> Json:
        def listing(tree: Tree, note: str) -> str:
            differs = {name for name in tree if name in self.before and self.before[name] != self.after.get(name)}
            return "".join(
                f"{name}{f' -> {entry}' if isinstance(entry, Path) else note if name in differs else ''}\n"
                for name, entry in sorted(tree.items())
            )

        headers = dict.fromkeys(("before_header", "after_header"), str(self.folder))
        return {**headers, "before": listing(self.before, ""), "after": listing(self.after, " (rewritten)")}


def plans(dest: Path, ours: Path, search: list[Path]) -> list[RedirectPlan]:
    """What `dest` is to hold. `search` are the collections paths in which the originals may be."""
    try:
        return [_plan(peer, _folder(dest, peer), ours, search) for peer in stand_in.PEERS]
    except OSError as error:
        raise Failure(f"Cannot read {error.filename}: {error.strerror}. Nothing was changed.") from None


def carry_out(work: list[RedirectPlan]) -> None:
    """All stand-ins are written in full before the first takes its place."""
    try:
        with contextlib.ExitStack() as stack:
            drafts = [(plan, _draft(plan, stack)) for plan in work if plan.changed]
            for plan, draft in drafts:
                if plan.folder.exists():
                    plan.folder.rename(draft.with_name("old"))
                draft.rename(plan.folder)
    except OSError as error:
        raise Failure(
            f"Cannot write {error.filename}: {error.strerror}. Choose a folder that you may write to."
        ) from None


def _folder(path: Path, peer: str) -> Path:
    """Like Ansible, take a collections path with or without its last part."""
    root = path if path.name == "ansible_collections" else path / "ansible_collections"
    return root.joinpath(*peer.split("."))


def _plan(peer: str, folder: Path, ours: Path, search: list[Path]) -> RedirectPlan:
    candidates = [_folder(path, peer) for path in search]
    before = _read(folder)
    # The folder may since have taken the original's place on the collections path.
    if (before or folder.is_symlink()) and (earlier := _mark(peer, folder).get("original")):
        candidates.append(Path(earlier))
    original = next((one for one in candidates if (one / "plugins").is_dir() and not (one / MARK).exists()), None)
    mark = {"format": _FORMAT, "original": original and str(original)}
    after = {**stand_in.tree_of(peer, ours, original), MARK: json.dumps(mark).encode() + b"\n"}
    return RedirectPlan(peer, folder, original, before, after)


def _mark(peer: str, folder: Path) -> Json:
    with contextlib.suppress(FileNotFoundError, ValueError):
        mark = json.loads((folder / MARK).read_bytes())
        if isinstance(mark, dict) and mark.get("format") == _FORMAT and not folder.is_symlink():
            return mark
    raise Failure(
        f"{folder} holds a {peer} that this version of the redirect did not write, so nothing was changed. "
        "Choose a folder of its own, and put that first on the collections path."
    )


def _read(folder: Path) -> Tree:
    tree: Tree = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for path in (Path(parent, name) for name in [*folders, *files]):
            if path.is_symlink():
                tree[str(path.relative_to(folder))] = path.readlink()
            elif path.is_file():
                tree[str(path.relative_to(folder))] = path.read_bytes()
    return tree


def _draft(plan: RedirectPlan, stack: contextlib.ExitStack) -> Path:
    plan.folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(prefix=".kindred-", dir=plan.folder.parent)
    stack.callback(shutil.rmtree, scratch, ignore_errors=True)
    for name, entry in plan.after.items():
        path = Path(scratch, "new", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(entry, Path):
            path.symlink_to(entry)
        else:
            path.write_bytes(entry)
    return Path(scratch, "new")
