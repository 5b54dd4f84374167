"""Copy files into a container. Each file and each new folder is written beside its place, checked, and renamed."""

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
from .trees import FILE, FOLDER, CopyPlan, FileFacts, Tree

PROGRAMS = ("cat", "chmod", "chown", "head", "id", "mkdir", "mv", "rm")
_CLEAN_UP_SECONDS = 10
_NO_CHOWN = "kindred-no-chown"
# mv would put the draft inside a folder that has appeared meanwhile.
_NAME_FOLDER = """name_folder() {
  if [ -e "$2" ]; then printf '%s appeared during the copy. Try again.' "$2" >&2; exit 1; fi
  mv "$1" "$2"
}
"""


@dataclass(frozen=True)
class Source:
    """`read` gives the content of the file of that name."""

    tree: Tree
    read: Callable[[str], Iterator[bytes]]

    @classmethod
    def of_bytes(cls, data: bytes) -> Source:
        return cls({"": FileFacts(FILE, 0o600, len(data))}, lambda _name: iter([data]))

    @classmethod
    def of_path(cls, path: str) -> Source:
        tree = trees.local_tree(path)
        if tree[""].kind == FILE and next(trees.local_chunks(path), b"").startswith(b"$ANSIBLE_VAULT;"):
            raise Failure(
                f"{path} is encrypted with Ansible Vault. To copy its text, give content: "
                "\"{{ lookup('ansible.builtin.file', PATH, rstrip=false) }}\". To keep it encrypted, copy its folder."
            )
        return cls(tree, lambda name: trees.local_chunks(trees.below(path, name)))


def plan_for(container: Container, source: Source, root: str, preserve: bool) -> CopyPlan:
    folders = [name for name, entry in source.tree.items() if entry.kind == FOLDER]
    plan = CopyPlan(root, source.tree, remote_files.look(container, root, list(source.tree), folders))
    return trees.compare(
        plan,
        lambda names: [trees.digest_of(source.read(name)) for name in names],
        lambda names: remote_files.digests(container, [plan.path(name) for name in names]),
        preserve,
    )


def result_of(plan: CopyPlan, name: str, preserve: bool) -> FileFacts:
    """What the entry will be in the container."""
    entry, there = plan.source[name], plan.present.get(name)
    if preserve:
        return entry
    if there and there.kind == entry.kind == FILE:
        return FileFacts(FILE, there.mode, entry.size, there.owner)
    return FileFacts(entry.kind, entry.mode & 0o755, entry.size, "", entry.link)


class Upload:
    def __init__(self, container: Container, source: Source, plan: CopyPlan, preserve: bool, checksum: str) -> None:
        self._container, self._source, self._plan, self._preserve = container, source, plan, preserve
        self._checksum = checksum
        self._names = [*plan.files, *plan.links]
        # A new folder gets its name last, with its content, mode and owner. A rerun leaves an existing one as it is.
        self._new_folders = [name for name in plan.folders if not name or posixpath.dirname(name) in plan.present]
        self._drafts = {name: trees.draft_beside(plan.path(name)) for name in self._new_folders}
        # A staging folder in each other folder that gets files, because a rename cannot cross into another mount.
        stage = f".kindred-{secrets.token_hex(6)}"
        self._by_folder: dict[str, list[str]] = collections.defaultdict(list)
        for name in [*plan.folders, *self._names]:
            if name in self._drafts:
                continue
            folder, last = posixpath.split(plan.path(name))
            if (parent := posixpath.dirname(name)) in self._drafts:
                self._drafts[name] = posixpath.join(self._drafts[parent], last)
            else:
                self._drafts[name] = posixpath.join(folder, stage, last)
                self._by_folder[folder].append(self._drafts[name])
        self._stages = [posixpath.join(folder, stage) for folder in self._by_folder]
        self._base = plan.root if "" in plan.present else posixpath.dirname(plan.root)
        self._sent: dict[str, str] = {}

    def carry_out(self, warn: Callable[[str], None]) -> None:
        plan = self._plan
        try:
            self._run(self._preparation())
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
            litter = [*self._stages, *(self._drafts[name] for name in self._new_folders)]
            with contextlib.suppress(Failure):
                self._run(over("chmod -R u+rwX", litter) + over("rm -rf", litter) or ":")
            raise

    def _run(self, script: str, stdin: Input | None = None) -> str:
        return remote_files.run(self._container, f"write {self._plan.root}", script, stdin)

    def _preparation(self) -> str:
        plan = self._plan
        needs_tar = self._names not in ([], [""])
        return (
            (needing("tar") if needs_tar else "set -e\n")
            + f"umask 022; mkdir -p {quote(posixpath.dirname(plan.root))}; umask 077\n"
            + over("mkdir", [*(self._drafts[name] for name in plan.folders), *self._stages])
        )

    def _send(self) -> None:
        if self._names == [""]:
            self._run(f"cat >{quote(self._drafts[''])}", Input(self._content(""), self._plan.source[""].size))
            return
        size = sum(len(self._header(name)) + _padded(self._plan.source[name].size) for name in self._names)
        archive = Input(self._archive(), size + 2 * tarfile.BLOCKSIZE)
        self._run(f"cd {quote(self._base)} && tar xof -", archive)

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
        member = tarfile.TarInfo("./" + self._drafts[name].removeprefix(self._base).lstrip("/"))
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
        digests = remote_files.digests(self._container, [self._drafts[name] for name in files], self._checksum)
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
        paths = {self._drafts[name]: name for name in plan.files}
        paths.update({plan.path(name): name for name in plan.modes})
        moves = (over("mv -f", drafts, quote(posixpath.join(folder, ""))) for folder, drafts in self._by_folder.items())
        folders = {self._drafts[name]: name for name in plan.folders}
        renames = (f"name_folder {quote(self._drafts[name])} {quote(plan.path(name))}\n" for name in self._new_folders)
        return (
            f"set -e\n{_NAME_FOLDER}"
            + self._attributes(paths)
            + self._owners(paths)
            + self._attributes(folders)
            + self._owners(folders)
            + "".join([*renames, *moves])
            + over("rm -rf", self._stages)
        )

    def _attributes(self, paths: dict[str, str]) -> str:
        return self._grouped(paths, lambda entry: f"chmod {entry.mode:o}")

    def _owners(self, paths: dict[str, str]) -> str:
        owned = {path: name for path, name in paths.items() if result_of(self._plan, name, self._preserve).owner}
        lines = self._grouped(owned, lambda entry: f"chown {entry.owner}", f"2>/dev/null || echo {_NO_CHOWN}")
        return f'if [ "$(id -u)" = 0 ]; then\n{lines}fi\n' if lines else ""

    def _grouped(self, paths: dict[str, str], command: Callable[[FileFacts], str], last: str = "") -> str:
        groups = collections.defaultdict(list)
        for path, name in paths.items():
            groups[command(result_of(self._plan, name, self._preserve))].append(path)
        return "".join(over(words, group, last) for words, group in groups.items())


def _padded(size: int) -> int:
    return size + -size % tarfile.BLOCKSIZE
