"""The k8s_cp module."""

from __future__ import annotations

import os
import stat
import time
from typing import Any, Callable

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import some
from .._client import streams
from .._pods import download, placing, remote_files, trees, upload
from .._pods.container import MAX_OUTPUT_BYTES, Container
from .._pods.trees import FILE, LINK, SPECIAL, CopyPlan, FileFacts, Tree
from . import pods

OPTIONS = {
    **pods.OPTIONS,
    "state": {"type": "str", "choices": ["to_pod", "from_pod"], "default": "to_pod"},
    "local_path": {"type": "path"},
    "remote_path": {"type": "str", "required": True},
    "content": {"type": "raw"},
    "no_preserve": {"type": "bool", "default": False},
    "copy_timeout": {"type": "int", "default": 300},
}
_LARGEST_TEXT_DIFF = 100_000


def run(task: Task) -> Outcome:
    given = task.options
    _check(task)
    copy = _Copy(task)
    try:
        with progress.waiting(lambda: f"the copy of {given['remote_path']}"):
            (copy.to_pod if given["state"] == "to_pod" else copy.from_pod)()
    except streams.Expired:
        failure = Failure(f"The copy did not end within {given['copy_timeout']} s. Raise copy_timeout.")
    except OSError as error:
        failure = Failure(f"Cannot copy {error.filename or given['local_path']}: {error.strerror}.")
    except Failure as error:
        failure = error
    else:
        return Outcome(bool(copy.plan and copy.plan.names), _printable(copy.values), _printable(copy.diff))
    failure.message = _printable(failure.message)
    return Outcome(bool(copy.plan and copy.plan.begun), failure=failure.settled())


def _check(task: Task) -> None:
    given = task.options
    pods.check(task)
    if (
        not given["remote_path"]
        or "\0" in given["remote_path"] + (given["local_path"] or "")
        or given["local_path"] == ""
    ):
        raise Failure("remote_path and local_path may not be empty or hold a NUL character.")
    if given["state"] == "to_pod" and given["local_path"] is None and given["content"] is None:
        raise Failure("There is nothing to copy. Give local_path or content.")
    if given["state"] == "from_pod" and given["content"] is not None:
        raise Failure("content is what to write into the Pod. With state: from_pod, leave it out.")
    if given["copy_timeout"] <= 0:
        raise Failure("copy_timeout must be greater than 0.")


class _Copy:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._local, self._remote = task.options["local_path"], task.options["remote_path"]
        self.plan: CopyPlan | None = None
        self.values: Json = {}
        self.diff: Json | None = None

    def to_pod(self) -> None:
        task, local, remote = self._task, self._local, self._remote
        source = (
            upload.Source.of_path(local) if local else upload.Source.of_bytes(pods.bytes_of(task.options["content"]))
        )
        self._leave_out(source.tree, local, lambda _name, entry: entry.kind == SPECIAL)
        container, preserve = self._container(), bool(local) and not task.options["no_preserve"]
        container.deadline = time.monotonic() + task.options["copy_timeout"]
        place = remote_files.locate(container, remote, *upload.PROGRAMS)
        if not local and (place.is_folder or remote.endswith("/")):
            raise Failure(f"remote_path {remote} is a folder. With content, it must name the file to write.")
        destination = placing.Destination(
            placing.Spelling("remote_path", remote),
            place.path,
            place.is_folder,
            lambda: remote_files.is_empty(container, place.path),
            lambda root: upload.plan_for(container, source, root, preserve),
        )
        self.plan = plan = placing.place(placing.Spelling("local_path", local or ""), source.tree, destination)
        said = f"{local} successfully copied into remote Pod into {remote}"
        self._describe(said if local else f"Content successfully copied into {remote} on remote Pod", plan)
        if task.diff_mode:
            lines = _text_diff(container, source, plan, preserve) if plan.files == [""] else None
            self.diff = lines or _listing(plan, lambda name: upload.result_of(plan, name, preserve))
        if plan.names and not task.check_mode:
            upload.Upload(container, source, plan, preserve, place.checksum).carry_out(task.warn)

    def from_pod(self) -> None:
        container, local, remote = self._container(), self._local, self._remote
        place = remote_files.locate(container, remote, "cat")
        source = remote_files.survey(container, place)
        if not source:
            raise Failure(f"{remote} does not exist in {container.label}.")
        self._leave_out(source, remote, _is_unsafe_here)
        if not local:
            self.values.update(content=_text_of(container, place.path, source[""]), result=f"{remote} was read")
            return
        destination = placing.Destination(
            placing.Spelling("local_path", local),
            os.path.realpath(local),
            os.path.isdir(local),
            lambda: not os.listdir(local),
            lambda root: download.plan_for(container, place.path, source, root),
        )
        self.plan = plan = placing.place(placing.Spelling("remote_path", remote), source, destination)
        self._describe(f"{remote} successfully copied locally into {local}", plan)
        if self._task.diff_mode:
            self.diff = _listing(plan, lambda name: download.result_of(plan, name))
        if plan.names and not self._task.check_mode:
            download.carry_out(container, place, plan)

    def _container(self) -> Container:
        container = pods.container_of(self._task)
        self.values.update(pod=container.pod, container=container.name)
        return container

    def _leave_out(self, tree: Tree, root: str, unfit: Callable[[str, FileFacts], bool]) -> None:
        names = [name for name, entry in tree.items() if unfit(name, entry)]
        if "" in names:
            raise Failure(f"{root} is a device, pipe or socket. Only files and folders can be copied.")
        self.values["not_copied"] = [trees.below(root, name) for name in names]
        if names:
            listed = some([f"{trees.below(root, name)} ({tree[name]})" for name in names])
            self._task.warn(_printable(f"Not copied: {listed}."))
        for name in names:
            del tree[name]

    def _describe(self, copied: str, plan: CopyPlan) -> None:
        changed = f"{plan.root} would be changed" if self._task.check_mode else copied
        result = changed if plan.names else f"{plan.root} is up to date"
        self.values.update(result=result, dest=plan.root, changed_paths=[plan.path(name) for name in plan.names])


def _is_unsafe_here(name: str, entry: FileFacts) -> bool:
    return entry.kind == SPECIAL or (entry.kind == LINK and not (name and download.stays_inside(name, entry.link)))


def _text_of(container: Container, path: str, entry: FileFacts) -> str:
    if entry.kind != FILE:
        raise Failure(f"{path} is a folder, so it has no content to return. Set local_path.")
    if entry.size > MAX_OUTPUT_BYTES:
        raise download.too_large(path)
    try:
        return download.read_file(container, path, entry.size).decode()
    except UnicodeDecodeError:
        raise Failure(f"{path} is not UTF-8 text, so it cannot be returned as content. Set local_path.") from None


def _listing(plan: CopyPlan, result_of: Callable[[str], FileFacts]) -> Json | None:
    """A line for each path that changes. It shows no content, which may come from a Secret."""
    rewritten = {name for name in plan.files if name in plan.present}
    before = [f"{plan.path(name)}: {plan.present[name]}\n" for name in plan.names if name in plan.present]
    after = [f"{plan.path(name)}: {result_of(name)}{', new content' * (name in rewritten)}\n" for name in plan.names]
    return {"before": "".join(before), "after": "".join(after)} if after else None


def _text_diff(container: Container, source: upload.Source, plan: CopyPlan, preserve: bool) -> Json | None:
    """None for a file that not everyone may read, before or after: it may be a secret."""
    new = upload.result_of(plan, "", preserve)
    there = plan.present.get("", FileFacts(FILE, new.mode))
    if there.kind != FILE or not there.mode & new.mode & stat.S_IROTH or max(there.size, new.size) > _LARGEST_TEXT_DIFF:
        return None
    before = download.read_file(container, plan.root, there.size) if there.size else b""
    after = b"".join(source.read(""))
    if b"\0" in before + after or before == after:
        return None
    texts = {"before": before.decode(errors="replace"), "after": after.decode(errors="replace")}
    return {**texts, "before_header": plan.root, "after_header": plan.root}


def _printable(value: Any) -> Any:
    """A file's name need not be UTF-8, but a result must be."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_printable(item) for item in value]
    return value.encode(errors="surrogateescape").decode(errors="replace") if isinstance(value, str) else value


MODULE = Module("k8s_cp", OPTIONS, run, {"mutually_exclusive": [("local_path", "content")]})
