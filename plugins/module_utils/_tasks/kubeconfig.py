"""The kubeconfig module."""

from __future__ import annotations

import contextlib
import os

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, same
from .._base.errors import Failure
from .._base.files import PRIVATE
from .._client import kubeconfig_edits


def _entries(section: str) -> Json:
    behavior = {"type": "str", "choices": ["merge", "replace", "keep", "remove"], "default": "merge"}
    entry = {"name": {"type": "str", "required": True}, "behavior": behavior, section: {"type": "dict"}}
    return {"type": "list", "elements": "dict", "default": [], "options": entry}


OPTIONS: Json = {
    "path": {"type": "path", "required": True},
    "dest": {"type": "path"},
    **{f"{section}s": _entries(section) for section in kubeconfig_edits.SECTIONS},
    "preferences": {"type": "dict", "default": {}},
    "current_context": {"type": "str"},
}


def run(task: Task) -> Outcome:
    if not task.options["path"]:
        raise Failure("path is empty. Give the path of the kubeconfig.")
    destination = task.options["dest"] or task.options["path"]
    config = _wanted(task, destination)  # Before the lock, so that bad input makes no folder.
    with contextlib.nullcontext() if task.check_mode else kubeconfig_edits.exclusively(destination):
        config = config if task.check_mode else _wanted(task, destination)
        old, mode = kubeconfig_edits.read(destination), kubeconfig_edits.mode_of(destination)
        differs = not same(old, config)
        if differs and not task.check_mode:
            kubeconfig_edits.write(destination, config)
        elif mode != PRIVATE and not task.check_mode:
            os.chmod(destination, PRIVATE)
    before, after = kubeconfig_edits.masked(old or {}), kubeconfig_edits.masked(config, old)
    if mode not in (None, PRIVATE):
        before["mode"], after["mode"] = f"{mode:04o}", f"{PRIVATE:04o}"
    diff = {"before_header": destination, "after_header": destination, "before": before, "after": after}
    changed = differs or mode != PRIVATE
    return Outcome(
        changed, {"dest": destination, "kubeconfig": kubeconfig_edits.masked(config)}, diff if changed else None
    )


def _wanted(task: Task, destination: str) -> Json:
    options = task.options
    config = kubeconfig_edits.read(options["path"])
    origin, target = (os.path.dirname(os.path.abspath(path)) for path in (options["path"], destination))
    if config and origin != target:
        config = kubeconfig_edits.anchored(config, origin)
    edits = {section: options[f"{section}s"] or [] for section in kubeconfig_edits.SECTIONS}
    return kubeconfig_edits.edited(config, edits, options["preferences"], options["current_context"])


MODULE = Module("kubeconfig", OPTIONS, run)
