"""Bring the files that helm wrote into a scratch folder to their place, each in one step and only if it differs."""

from __future__ import annotations

import filecmp
import os
import shutil
import stat

from .._base.errors import Failure
from .._base.files import replacing


def files_in(folder: str) -> list[str]:
    """Their paths from `folder` on."""
    paths = (os.path.join(parent, name) for parent, _folders, names in os.walk(folder) for name in names)
    return sorted(os.path.relpath(path, folder) for path in paths)


def outdated(scratch: str, destination: str) -> list[str]:
    """The files of `scratch` that `destination` lacks, or has with another content."""
    if os.path.exists(destination) and not os.path.isdir(destination):
        raise Failure(f"{destination} is not a folder. Name a folder, or a path that does not exist yet.")
    names = files_in(scratch)
    filecmp.clear_cache()
    alike = set(filecmp.cmpfiles(scratch, destination, names, shallow=False)[0])
    return [name for name in names if name not in alike]


def place(scratch: str, destination: str, names: list[str]) -> None:
    for name in names:
        source, target = os.path.join(scratch, name), os.path.join(destination, name)
        try:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with open(source, "rb") as content, replacing(target, stat.S_IMODE(os.stat(source).st_mode)) as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            failure = Failure(f"Cannot write {target}: {error.strerror}.")
            raise (failure if name == names[0] else failure.after_a_write()) from None
