"""Reading and atomic writing. Bytes that are not UTF-8, and line ends, pass through unchanged."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile
from pathlib import Path


def read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode("utf-8", "surrogateescape")
    except FileNotFoundError:
        return None


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        # Under a strict umask, Nova's user could not enter it.
        folder.chmod(0o755)


def write(path: Path, text: str | None, like: os.stat_result | None = None) -> None:
    """Replace the file in one step, with the owner and mode of `like`. No text removes it."""
    if text is None:
        path.unlink(missing_ok=True)
        return
    _make_folder(path.parent)
    # Nova reads every *.conf in the folder, so the draft must not be named like one.
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(text.encode("utf-8", "surrogateescape"))
            stream.flush()
            if like:
                os.fchown(descriptor, like.st_uid, like.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(like.st_mode) if like else 0o644)
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
