"""Copy files out of a container. Only names from the checked listing are written, never those of the archive."""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import hashlib
import io
import os
import shutil
import tarfile
from collections.abc import Iterable, Iterator
from shlex import quote
from typing import Any

from .._base.errors import Failure
from .._base.files import PRIVATE, replacing
from . import remote_files, trees
from .container import MAX_OUTPUT_BYTES, Broken, Container, Process
from .remote_files import Place
from .trees import FILE, CopyPlan, FileFacts, Tree


def stays_inside(name: str, link: str) -> bool:
    """Whether a link leads to a place in the copy. Once it has gone down, perhaps through a link, it may not go up."""
    steps = [step for step in link.split("/") if step not in ("", ".")]
    ups = steps.count("..")
    return bool(link) and not link.startswith("/") and ups <= name.count("/") and ".." not in steps[ups:]


def plan_for(container: Container, origin: str, source: Tree, root: str) -> CopyPlan:
    present: Tree = {}
    for name in source:
        if not name or name.rpartition("/")[0] in present:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                present[name] = trees.local_entry(trees.below(root, name))
    plan = CopyPlan(root, source, present)
    return trees.compare(
        plan,
        lambda names: [trees.digest_of(trees.local_chunks(plan.path(name))) for name in names],
        lambda names: remote_files.digests(container, [trees.below(origin, name) for name in names]),
        with_modes=False,
    )


def result_of(plan: CopyPlan, name: str) -> FileFacts:
    """What the entry will be here: a file that exists keeps its mode, and nothing new is writable by others."""
    entry, there = plan.source[name], plan.present.get(name)
    mode = (
        there.mode
        if there and there.kind == entry.kind
        else entry.mode & 0o755 | (0o600 if entry.kind == FILE else 0o700)
    )
    return FileFacts(entry.kind, mode, entry.size, link=entry.link)


def read_file(container: Container, path: str, listed_size: int) -> bytes:
    def attempt() -> bytes:
        content, digest = bytearray(), trees.new_digest(trees.SHA256)
        with contextlib.closing(_cat(container, path)) as chunks:
            for chunk in chunks:
                content += chunk
                digest.update(chunk)
                if len(content) > MAX_OUTPUT_BYTES:
                    raise too_large(path)
        _verify(container, path, listed_size, len(content), digest, *remote_files.digests(container, [path]))
        return bytes(content)

    return remote_files.retried(attempt)


def too_large(path: str) -> Failure:
    return Failure(f"{path} is larger than {MAX_OUTPUT_BYTES // 2**20} MiB, too large to return. Set local_path.")


def carry_out(container: Container, place: Place, plan: CopyPlan) -> None:
    os.makedirs(os.path.dirname(plan.root), exist_ok=True)
    if "" not in plan.folders:
        _fill(container, place, plan)
        return
    # A new folder appears whole, so that a failed run leaves nothing for the next one to mistake.
    draft = trees.draft_beside(plan.root)
    try:
        _fill(container, place, dataclasses.replace(plan, root=draft))
        os.rename(draft, plan.root)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    plan.begun = True


def _fill(container: Container, place: Place, plan: CopyPlan) -> None:
    for name in plan.folders:
        os.mkdir(plan.path(name), result_of(plan, name).mode)
        plan.begun = True
    pending = dict.fromkeys(plan.files)
    remote_files.retried(lambda: _fetch(container, place, plan, pending))
    # Last, so that no file is written through one.
    for name in plan.links:
        draft = trees.draft_beside(plan.path(name))
        os.symlink(plan.source[name].link, draft)
        os.rename(draft, plan.path(name))
        plan.begun = True


def _fetch(container: Container, place: Place, plan: CopyPlan, pending: dict[str, None]) -> None:
    """Each file that is in place leaves `pending`."""
    if not pending:
        return
    paths = {name: trees.below(place.path, name) for name in pending}
    arrivals = [("", _cat(container, place.path))] if "" in paths else _unpack(container, place.path, plan, [*paths])
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        # The container computes the checksums while the files travel.
        digests = pool.submit(
            lambda: dict(zip(paths, remote_files.digests(container, [*paths.values()], place.checksum)))
        )
        for name, chunks in arrivals:
            with _writing(plan, name) as file:
                digest = trees.new_digest(place.checksum)
                for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
                _verify(container, paths[name], plan.source[name].size, file.tell(), digest, digests.result()[name])
            plan.begun = True
            del pending[name]


def _writing(plan: CopyPlan, name: str) -> Any:
    there, path = plan.present.get(name), plan.path(name)
    if "" in plan.folders:  # The whole folder is a draft, and has no links yet.
        file = open(path, "wb", opener=lambda path, flags: os.open(path, flags, PRIVATE))  # noqa: SIM115
        os.fchmod(file.fileno(), result_of(plan, name).mode)
        return file
    # With a draft, a link at the path is replaced and not followed.
    draft = None if there and there.kind == FILE else trees.draft_beside(path)
    # Waiting for the disk takes most of a small file's time, and a crash can cost nothing where there was no file.
    return replacing(path, result_of(plan, name).mode, draft=draft, sync=there is not None or not name)


def _verify(container: Container, path: str, listed_size: int, size: int, received: hashlib._Hash, whole: str) -> None:
    digest = received.hexdigest()
    if digest == whole:
        return
    # A log that is being written never has the same checksum twice, but its start does.
    if size < listed_size or digest != remote_files.digest_of_start(container, path, size, received.name):
        raise Broken(f"{path} in {container.label} changed while it was copied, or arrived damaged. Try again.")


def _cat(container: Container, path: str) -> Any:
    process = container.shell(f"exec cat {quote(path)}")
    yield from process.stdout
    if process.code:
        raise _unreadable(container, path, process)


def _unpack(
    container: Container, origin: str, plan: CopyPlan, names: list[str]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    # tar also fails for a file that grew meanwhile, so the checksums judge, and not its exit code.
    # GNU tar would take a backslash in a name for an escape. Other tars refuse the option, but ignore the variable.
    archives = remote_files.over("TAR_OPTIONS=--no-unquote tar cf -", (f"./{name}" for name in names), "|| :")
    process = container.shell(f"{remote_files.needing('tar')}cd {quote(origin)}\n{archives}")
    awaited, done = set(names), set()
    with contextlib.closing(process.stdout), contextlib.suppress(tarfile.TarError):
        reader = io.BufferedReader(_Reader(process.stdout))
        with tarfile.open(fileobj=reader, mode="r|", ignore_zeros=True, bufsize=2**16, encoding="utf-8") as archive:
            for member in archive:
                name, twin = member.name.removeprefix("./"), member.linkname.removeprefix("./")
                if name not in awaited or not (member.isreg() or (member.islnk() and twin in done)):
                    raise Failure(f"The archive from {container.label} holds {member.name!r}, which was not asked for.")
                yield name, trees.local_chunks(plan.path(twin)) if member.islnk() else _content(archive, member)
                awaited.remove(name)
                done.add(name)
    if awaited:
        raise _unreadable(container, trees.below(origin, min(awaited)), process)


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    file: Any = archive.extractfile(member)
    try:
        for start in range(0, member.size, trees.CHUNK_BYTES):
            yield file.read(min(member.size - start, trees.CHUNK_BYTES))
    except tarfile.TarError:
        raise Broken(f"The archive from the Pod ends in the middle of {member.name}. Try again.") from None


def _unreadable(container: Container, path: str, process: Process) -> Failure:
    remote_files.check_programs(container, process.complaint)
    if process.stderr or process.code:
        return Failure(f"Cannot read {path} in {container.label}: {process.complaint}")
    return Broken(f"Cannot read {path} in {container.label}: it is not in the archive")


class _Reader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
