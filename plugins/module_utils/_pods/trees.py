"""The files of a copy as a table, and what has to be done to make one side like the other."""

from __future__ import annotations

import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Callable

from .._base.errors import Failure

FILE, FOLDER, LINK, SPECIAL = "file", "folder", "link", "special file"
CHUNK_BYTES = 2**20
# Only SHA-256 may say that two files are alike. MD5 finds damage in a transfer as well, in a third of the time.
SHA256, MD5 = "sha256", "md5"
# Setuid and setgid are never copied.
_MODE_BITS = 0o1777


class Clash(Failure):
    """The destination has something of another kind in the way."""


@dataclass(frozen=True)
class FileFacts:
    kind: str
    mode: int = 0
    size: int = 0
    owner: str = ""
    link: str = ""

    @classmethod
    def of(cls, mode: int, size: int, owner: str, link: str = "") -> FileFacts:
        kind = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}.get(stat.S_IFMT(mode), SPECIAL)
        return cls(kind, mode & _MODE_BITS, size if kind == FILE else 0, owner, link)

    def __str__(self) -> str:
        details = {FILE: f", {self.size} bytes, mode {self.mode:04o}", LINK: f" to {self.link}"}
        return self.kind + details.get(self.kind, "")


# By path below the root of the copy, which itself is "". A folder comes before what it holds.
Tree = dict[str, FileFacts]
# The checksums of the files of these names.
Digests = Callable[[list[str]], list[str]]


@dataclass
class CopyPlan:
    """`source` is to become what lies at `root`, where `present` is now. The lists name what differs."""

    root: str
    source: Tree
    present: Tree
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    modes: list[str] = field(default_factory=list)
    # Something at the destination has been changed, so a failure has to say so.
    begun: bool = False

    @property
    def names(self) -> list[str]:
        return sorted([*self.folders, *self.files, *self.links, *self.modes])

    def path(self, name: str) -> str:
        return below(self.root, name)


def below(root: str, name: str) -> str:
    return f"{root.removesuffix('/')}/{name}" if name else root


def draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".kindred-{secrets.token_hex(6)}.tmp")


def compare(plan: CopyPlan, ours: Digests, theirs: Digests, with_modes: bool) -> CopyPlan:
    """Fill in the plan. Only files of equal size are read."""
    alike: list[str] = []
    for name, entry in plan.source.items():
        there = plan.present.get(name)
        if there and (there.kind == SPECIAL or (there.kind == FOLDER) != (entry.kind == FOLDER)):
            raise Clash(
                f"Cannot put a {entry.kind} at {plan.path(name)}, because a {there.kind} is there. "
                "Remove that, or choose another destination."
            )
        if entry.kind == FOLDER and not there:
            plan.folders.append(name)
        elif entry.kind == LINK and (not there or there.link != entry.link):
            plan.links.append(name)
        elif entry.kind == FILE:
            (alike if there and (there.kind, there.size) == (FILE, entry.size) else plan.files).append(name)
    for name, one, other in zip(alike, ours(alike), theirs(alike)):
        if one != other:
            plan.files.append(name)
        elif with_modes and plan.source[name].mode != plan.present[name].mode:
            plan.modes.append(name)
    return plan


def local_entry(path: str, follow: bool = False) -> FileFacts:
    found = os.stat(path, follow_symlinks=follow)
    link = os.readlink(path) if stat.S_ISLNK(found.st_mode) else ""
    return FileFacts.of(found.st_mode, found.st_size, f"{found.st_uid}:{found.st_gid}", link)


def local_tree(root: str) -> Tree:
    """Links are followed only at the root."""
    tree = {"": local_entry(root, follow=True)}
    folders = [""] if tree[""].kind == FOLDER else []
    while folders:
        folder = folders.pop()
        for child in sorted(os.listdir(below(root, folder))):
            name = os.path.join(folder, child)
            tree[name] = local_entry(below(root, name))
            if tree[name].kind == FOLDER:
                folders.append(name)
    return tree


def local_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def new_digest(algorithm: str) -> hashlib._Hash:
    return hashlib.md5(usedforsecurity=False) if algorithm == MD5 else hashlib.sha256()


def digest_of(chunks: Iterator[bytes], algorithm: str = SHA256) -> str:
    digest = new_digest(algorithm)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
