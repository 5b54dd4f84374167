"""Copy files into a container. Each is written beside its place, checked, and then renamed."""

from __future__ import annotations

import collections
import contextlib
import posixpath
import secrets
import tarfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote
from typing import Callable

from .._base.errors import Failure
from . import remote_files, trees
from .container import Container, Input
from .remote_files import needing, over
from .trees import FILE, FOLDER, Entry, Plan, Tree

PROGRAMS = ("cat", "chmod", "chown", "id", "mkdir", "mv", "rm")
_CLEAN_UP_SECONDS = 10
_NO_CHOWN = "kindred-no-chown"


@dataclass(frozen=True)
class Source:
    """`read` gives the content of the file of that name."""

    tree: Tree
    read: Callable[[str], Iterator[bytes]]

    @classmethod
    def of_bytes(cls, data: bytes) -> Source:
        return cls({"": Entry(FILE, 0o600, len(data))}, lambda _name: iter([data]))

    @classmethod
    def of_path(cls, path: str) -> Source:
        return cls(trees.local_tree(path), lambda name: trees.local_chunks(trees.below(path, name)))


def plan_for(container: Container, source: Source, root: str, preserve: bool) -> Plan:
    folders = [name for name, entry in source.tree.items() if entry.kind == FOLDER]
    plan = Plan(root, source.tree, remote_files.look(container, root, list(source.tree), folders))
    return trees.compare(
        plan,
        lambda names: [trees.digest_of(source.read(name)) for name in names],
        lambda names: remote_files.digests(container, [plan.path(name) for name in names]),
        preserve,
    )


def result_of(plan: Plan, name: str, preserve: bool) -> Entry:
    """What the entry will be in the container."""
    entry, there = plan.source[name], plan.present.get(name)
    if preserve:
        return entry
    if there and there.kind == entry.kind == FILE:
        return Entry(FILE, there.mode, entry.size, there.owner)
    return Entry(entry.kind, entry.mode & 0o755, entry.size, "", entry.link)


class Upload:
    def __init__(self, container: Container, source: Source, plan: Plan, preserve: bool, checksum: str) -> None:
        self._container, self._source, self._plan, self._preserve = container, source, plan, preserve
        self._checksum = checksum
        self._names = [*plan.files, *plan.links]
        # A staging folder in each folder that gets files, because a rename cannot cross into another mount.
        self._stage = f".kindred-{secrets.token_hex(6)}"
        self._by_folder: dict[str, list[str]] = collections.defaultdict(list)
        for name in self._names:
            self._by_folder[posixpath.dirname(plan.path(name))].append(self._draft(name))
        self._stages = [posixpath.join(folder, self._stage) for folder in self._by_folder]
        self._sent: dict[str, str] = {}

    def carry_out(self, warn: Callable[[str], None]) -> None:
        plan = self._plan
        try:
            self._run(self._preparation())
            plan.begun = bool(plan.folders)
            if self._names:
                self._send()
                self._verify()
            plan.begun = True
            if _NO_CHOWN in self._run(self._commit()):
                warn(f"The {self._container.label} may not change owners, so the files belong to its own user.")
        except BaseException as error:
            # One file is renamed in one step, so a refusal has changed nothing.
            if plan.files == [""] and isinstance(error, remote_files.ScriptFailed):
                plan.begun = False
            self._container.deadline = time.monotonic() + _CLEAN_UP_SECONDS
            with contextlib.suppress(Failure):
                self._run(over("rm -rf", self._stages) or ":")
            raise

    def _run(self, script: str, stdin: Input | None = None) -> str:
        return remote_files.run(self._container, f"write {self._plan.root}", script, stdin)

    def _draft(self, name: str) -> str:
        folder, last = posixpath.split(self._plan.path(name))
        return posixpath.join(folder, self._stage, last)

    def _preparation(self) -> str:
        plan = self._plan
        needs_tar = self._names not in ([], [""])
        return (
            (needing("tar") if needs_tar else "set -e\n")
            + f"umask 022; mkdir -p {quote(posixpath.dirname(plan.root))}; umask 077\n"
            + over("mkdir -p", map(plan.path, plan.folders))
            + over("mkdir", self._stages)
            # The owner has to be able to fill a new folder, whatever its final mode.
            + self._attributes({plan.path(name): name for name in plan.folders}, extra_bits=0o700)
        )

    def _send(self) -> None:
        if self._names == [""]:
            self._run(f"cat >{quote(self._draft(''))}", Input(self._content(""), self._plan.source[""].size))
            return
        size = sum(len(self._header(name)) + _padded(self._plan.source[name].size) for name in self._names)
        archive = Input(self._archive(), size + 2 * tarfile.BLOCKSIZE)
        self._run(f"cd {quote(self._plan.root)} && tar xof -", archive)

    def _archive(self) -> Iterator[bytes]:
        """In chunks of a good size, however small the files are."""
        pending = bytearray()
        for name in self._names:
            entry = self._plan.source[name]
            pending += self._header(name)
            for chunk in self._content(name) if entry.kind == FILE else ():
                pending += chunk
                if len(pending) >= trees.CHUNK_BYTES:
                    yield bytes(pending)
                    pending.clear()
            pending += bytes(_padded(entry.size) - entry.size)
        yield bytes(pending) + bytes(2 * tarfile.BLOCKSIZE)

    def _header(self, name: str) -> bytes:
        entry = self._plan.source[name]
        member = tarfile.TarInfo(posixpath.join(".", posixpath.dirname(name), self._stage, posixpath.basename(name)))
        member.type = tarfile.REGTYPE if entry.kind == FILE else tarfile.SYMTYPE
        member.size, member.linkname, member.mode, member.mtime = entry.size, entry.link, 0o600, int(time.time())
        return member.tobuf(tarfile.GNU_FORMAT, "utf-8", "surrogateescape")

    def _content(self, name: str) -> Iterator[bytes]:
        """Exactly the bytes that the file had when it was listed; what is appended later is left out."""
        digest, left = trees.new_digest(self._checksum), self._plan.source[name].size
        for whole in self._source.read(name):
            chunk = whole[:left]
            left -= len(chunk)
            digest.update(chunk)
            yield chunk
            if not left:
                break
        if left:
            raise Failure(f"The file for {self._plan.path(name)} shrank while it was copied. Try again.")
        self._sent[name] = digest.hexdigest()

    def _verify(self) -> None:
        files = self._plan.files
        digests = remote_files.digests(self._container, [self._draft(name) for name in files], self._checksum)
        of_nothing = trees.digest_of(iter(()), self._checksum)
        for name, digest in zip(files, digests):
            expected = self._sent.get(name) if self._plan.source[name].size else of_nothing
            if digest != expected:
                raise Failure(
                    f"The copy of {self._plan.path(name)} in {self._container.label} does not match what was sent, "
                    "so it was not put in place. Check that the container's disk is not full."
                )

    def _commit(self) -> str:
        plan = self._plan
        paths = {self._draft(name): name for name in plan.files}
        paths.update({plan.path(name): name for name in plan.modes})
        moves = (over("mv -f", drafts, quote(posixpath.join(folder, ""))) for folder, drafts in self._by_folder.items())
        folders = {plan.path(name): name for name in plan.folders}
        return (
            "set -e\n"
            + self._attributes(paths)
            + self._owners(paths)
            + "".join(moves)
            + over("rm -rf", self._stages)
            + self._attributes(folders)
            + self._owners(folders)
        )

    def _attributes(self, paths: dict[str, str], extra_bits: int = 0) -> str:
        return self._grouped(paths, lambda entry: f"chmod {entry.mode | extra_bits:o}")

    def _owners(self, paths: dict[str, str]) -> str:
        owned = {path: name for path, name in paths.items() if result_of(self._plan, name, self._preserve).owner}
        lines = self._grouped(owned, lambda entry: f"chown {entry.owner}", f"2>/dev/null || echo {_NO_CHOWN}")
        return f'if [ "$(id -u)" = 0 ]; then\n{lines}fi\n' if lines else ""

    def _grouped(self, paths: dict[str, str], command: Callable[[Entry], str], last: str = "") -> str:
        groups = collections.defaultdict(list)
        for path, name in paths.items():
            groups[command(result_of(self._plan, name, self._preserve))].append(path)
        return "".join(over(words, group, last) for words, group in groups.items())


def _padded(size: int) -> int:
    return size + -size % tarfile.BLOCKSIZE
