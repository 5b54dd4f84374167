"""Reading and atomic writing. Bytes that are not UTF-8, and line ends, pass through unchanged."""

from __future__ import annotations

import os
from pathlib import Path

from .._base.files import replacing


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
    with replacing(path, 0o644, like=like) as stream:
        stream.write(text.encode("utf-8", "surrogateescape"))
