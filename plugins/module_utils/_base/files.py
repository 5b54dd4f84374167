"""Read a file, replace one in a single step, and hold bytes that must not reach a disk."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from typing import IO, Callable

from .documents import MAX_BYTES
from .errors import Failure

PRIVATE = 0o600


def read_file(path: str | os.PathLike[str], what: str, remedy: str = "") -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Failure(f"Cannot read the {what} {path}: {error.strerror}. {remedy}".strip()) from None


def files_in(top: str, below: bool) -> Iterator[str]:
    """A folder's files in name order. With `below`, then those of its subfolders that are not hidden, once each."""

    def refuse(error: OSError) -> None:
        raise Failure(f"Cannot read the folder {error.filename}: {error.strerror}.")

    seen = set()
    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        is_new = os.path.realpath(folder) not in seen
        seen.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if below and is_new and not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(names) if is_new)


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str],
    mode: int = PRIVATE,
    *,
    like: os.stat_result | None = None,
    prepare: Callable[[str], object] | None = None,
    draft: str | None = None,
    sync: bool = True,
) -> Iterator[IO[bytes]]:
    """A stream that becomes the file when the block ends. A failure or a crash leaves the old file whole.

    A link is followed. A file that is there keeps its owner, mode, ACL and SELinux context; a new one gets the owner
    and mode of `like`, or else `mode`. `prepare` gets the finished draft's path before it takes the file's place.
    A caller that holds a lock can name the `draft`, so as to clear one that a crash left. It then gets a new file
    exactly at `path`, which takes nothing from the old one. Without `sync` nothing waits for the disk, which suits a
    new file that can be made again. Raises OSError.
    """
    if draft:
        target, descriptor = os.fspath(path), os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE)
    else:
        target = os.path.realpath(path)
        like = os.stat(target) if os.path.exists(target) else like
        # Named so that neither a kubelet nor oslo.config reads it, should this be their folder.
        descriptor, draft = tempfile.mkstemp(".tmp", ".kindred-", os.path.dirname(target))
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            if like:
                _inherit(descriptor, target, like)
            os.fchmod(descriptor, stat.S_IMODE(like.st_mode) if like else mode)
            if prepare:
                prepare(draft)
            if sync:
                os.fsync(descriptor)
        os.rename(draft, target)
    except BaseException:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
        raise
    if sync:
        sync_folder(os.path.dirname(target))


def _inherit(descriptor: int, old: str, like: os.stat_result) -> None:
    try:
        os.fchown(descriptor, like.st_uid, like.st_gid)
    except PermissionError:
        if not like.st_mode & stat.S_IROTH:  # Under another owner, its readers would be shut out.
            raise
    for name in ("security.selinux", "system.posix_acl_access"):
        with contextlib.suppress(OSError, AttributeError):  # The file or the system has none.
            os.setxattr(descriptor, name, os.getxattr(old, name))


def sync_folder(folder: str) -> None:
    with contextlib.suppress(PermissionError):  # A folder can be writable without being readable.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextlib.contextmanager
def fleeting_file(content: bytes = b"") -> Iterator[tuple[IO[bytes], str]]:
    """An open file and a path to it. On Linux it is in memory and has no name; a child needs it in `pass_fds`."""
    in_memory = hasattr(os, "memfd_create") and os.path.isdir("/proc/self/fd")
    with open(os.memfd_create("kindred"), "w+b") if in_memory else tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file, f"/proc/self/fd/{file.fileno()}" if in_memory else file.name
