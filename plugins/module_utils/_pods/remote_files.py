"""Look at a container's files with a POSIX shell and the few programs that busybox and coreutils share."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from shlex import quote
from typing import Callable, TypeVar

from .._base.errors import Failure
from .container import Broken, Container, Input, MissingProgram
from .trees import FOLDER, LINK, MD5, SHA256, FileFacts, Tree, below

_BATCH_BYTES = 60_000
_TRIES = 3
_Result = TypeVar("_Result")
_LACKS = re.compile(r"kindred-lacks:(\S+)")
_REMEDY = "k8s_cp needs it for this copy. Use an image that has it, or a container that shares the volume and has it."
# A shell's loop over every file would take longer than the copy. Names end in NUL, the one byte that none holds.
_WALK = r"""
matched() { if [ $# != 1 ] || [ "${1%\*}" = "$1" ] || [ -L "$1" ] || [ -e "$1" ]; then printf '%s\0' "$@"; fi; }
walk() {
  [ -r "$1" ] && [ -x "$1" ] || { printf '%s: Permission denied\n' "$1" >&2; exit 1; }
  matched "$1"/*; matched "$1"/.[!.]*; matched "$1"/..?*
  for p in "$1"/*/ "$1"/.[!.]*/ "$1"/..?*/; do
    if [ -d "$p" ] && [ ! -L "${p%/}" ]; then walk "${p%/}"; fi
  done
}
"""
_READ_LINKS = r"""links() { for p do readlink -n -- "$p"; printf '\0'; done; }""" + "\n"
# stat cannot print NUL, so a line ends in two slashes, which no name holds. It exits with 1 if a path is missing.
_STAT, _STAT_MAY_MISS = "stat -c '%f %s %u:%g %n//' --", "2>/dev/null || [ $? = 1 ]"
_FACTS = re.compile(r"([0-9a-f]+) ([0-9]+) ([0-9:]+) (.+?)//\n", re.DOTALL)


class ScriptFailed(Failure):
    """The script ran, and ended with an error."""


@dataclass(frozen=True)
class Place:
    """An absolute path, with a link at its end resolved."""

    path: str
    is_folder: bool
    # The algorithm that checks a transfer. An image in FIPS mode may refuse MD5.
    checksum: str


def needing(*programs: str) -> str:
    """The start of a script that stops at its first error, and at once if the image lacks a program."""
    check = 'command -v "$p" >/dev/null || { echo "kindred-lacks:$p" >&2; exit 127; }'
    return f"set -e; for p in {' '.join(programs)}; do {check}; done\n"


def batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Lists that are short enough for one command line."""
    batch: list[str] = []
    size = 0
    for path in paths:
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += len(os.fsencode(path)) + 9
    if batch:
        yield batch


def over(command: str, paths: Iterable[str], last: str = "") -> str:
    """Lines that run `command` on all of `paths`."""
    return "".join(f"{command} {' '.join(map(quote, batch))} {last}\n" for batch in batches(paths))


def check_programs(container: Container, complaint: str) -> None:
    if lacking := _LACKS.search(complaint):
        raise MissingProgram(container, lacking[1], _REMEDY)


def run(container: Container, doing: str, script: str, stdin: Input | None = None) -> str:
    """The output of a script that must succeed. `doing` completes "Cannot ..."."""
    try:
        process = container.shell(script, stdin).finish()
    except MissingProgram:
        raise MissingProgram(container, "sh", _REMEDY) from None
    if process.code:
        check_programs(container, process.complaint)
        raise ScriptFailed(f"Cannot {doing} in {container.label}: {process.complaint}")
    return process.output.decode(errors="surrogateescape")


def retried(attempt: Callable[[], _Result]) -> _Result:
    """For work that changes nothing in the container."""
    for _try in range(_TRIES - 1):
        with contextlib.suppress(Broken):
            return attempt()
    return attempt()


def _ask(container: Container, doing: str, script: str) -> str:
    return retried(lambda: run(container, doing, script))


def is_empty(container: Container, folder: str) -> bool:
    script = 'for p in * .[!.]* ..?*; do if [ -L "$p" ] || [ -e "$p" ]; then printf x; break; fi; done'
    return not _ask(container, f"list {folder}", f"cd {quote(folder)} && {script}")


def locate(container: Container, path: str, *programs: str) -> Place:
    """Also checks for the `programs` that the copy will need."""
    path = re.sub(r"(/\.?)+$", "", path) or "/"
    word = '"$HOME"' + quote(path[1:]) if path.partition("/")[0] == "~" else quote(path)
    script = f"""{needing("readlink", "stat", "sha256sum", *programs)}
        p={word}; case $p in /*) ;; *) p=${{PWD%/}}/$p ;; esac
        if [ -d "$p" ]; then printf d; else printf -; fi
        if md5sum </dev/null >/dev/null 2>&1; then printf m; else printf -; fi
        if [ -e "$p" ]; then readlink -fn -- "$p"; else printf %s "$p"; fi"""
    found = _ask(container, f"look at {path}", script)
    return Place(found[2:], found[:1] == "d", MD5 if found[1:2] == "m" else SHA256)


def look(container: Container, root: str, names: list[str], folders: Iterable[str] = ()) -> Tree:
    """Those of `names` that exist. A link to a folder counts as that folder at the names in `folders`."""
    followed = set(folders)
    paths = {below(root, name) + ("/." if name in followed else ""): name for name in names}
    # A file where a folder is wanted is found only under its plain name.
    paths = {**{below(root, name): name for name in followed}, **paths}
    facts = _ask(container, f"look at {root}", "set -e\n" + over(_STAT, paths, _STAT_MAY_MISS))
    found = {path: FileFacts.of(int(mode, 16), int(size), owner) for mode, size, owner, path in _FACTS.findall(facts)}
    if links := [path for path, entry in found.items() if entry.kind == LINK]:
        targets = _ask(container, f"look at {root}", _READ_LINKS + over("links", links)).split("\0")
        found.update({path: replace(found[path], link=target) for path, target in zip(links, targets)})
    tree = {name: found[path] for path, name in paths.items() if path in found}
    return {name: tree[name] for name in names if name in tree}


def survey(container: Container, place: Place) -> Tree:
    """All that lies at `place`. The container is not trusted: each name must lie in a folder of the same list."""
    names = _names_in(container, place.path) if place.is_folder else []
    tree = look(container, place.path, ["", *names])
    # A file that has gone since is no fault.
    if (unseen := set(names) - set(tree)) and (stuck := unseen.intersection(_names_in(container, place.path))):
        raise Failure(
            f"Cannot copy {below(place.path, min(stuck))}: {container.label} lists it, but cannot look at it. "
            "Check its volume, and the length of its path."
        )
    for name in filter(None, tree):
        parent = tree.get(posixpath.dirname(name))
        if {"", ".", ".."} & set(name.split("/")) or not parent or parent.kind != FOLDER:
            raise Failure(
                f"The {container.label} listed {name!r}, which is not inside {place.path}. Nothing was copied."
            )
    return {name: tree[name] for name in sorted(tree)}


def _names_in(container: Container, folder: str) -> list[str]:
    listed = _ask(container, f"list {folder}", f"{_WALK}cd {quote(folder)} && walk .")
    return [name[2:] for name in listed.split("\0")[:-1]]


def digests(container: Container, paths: list[str], algorithm: str = SHA256) -> list[str]:
    if not paths:
        return []
    # busybox prints a name as it is, so a line feed in one would look like the next checksum.
    plain, odd = [path for path in paths if "\n" not in path], [path for path in paths if "\n" in path]
    program = f"{algorithm}sum"
    script = "set -e\n" + over(program, plain) + "".join(f"{program} <{quote(path)}\n" for path in odd)
    lines = _ask(container, "read a file", script).split("\n")
    found = {path: line.lstrip("\\").partition(" ")[0] for path, line in zip([*plain, *odd], lines)}
    return [found.get(path, "") for path in paths]


def digest_of_start(container: Container, path: str, size: int, algorithm: str) -> str:
    script = f"{needing('head')}head -c {size} {quote(path)} | {algorithm}sum"
    return _ask(container, f"read {path}", script).partition(" ")[0]
