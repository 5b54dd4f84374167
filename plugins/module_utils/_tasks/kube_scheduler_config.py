"""The host's side of kube_scheduler_config. The action reads, builds and checks the config."""

from __future__ import annotations

import base64
import os

from ansible.module_utils.parsing.convert_bool import boolean

from .._ansible.module import HostModule, HostTask, Outcome
from .._base.data import Json
from .._base.files import PRIVATE, replacing
from .._kube_scheduler import binary
from .._kube_scheduler.credentials import read_file
from .._kube_scheduler.findings import SchedulerError
from .._kube_scheduler.options import CONFIG_OPTIONS, CONFIG_RULES


def run(task: HostTask) -> Outcome:
    """One step a call: judge `content` with `binary`, write `content` to `dest`, or return what `dest` holds."""
    options = task.options
    if options["binary"]:
        return Outcome(values=binary.verdict(options["binary"], options["content"], options["feature_gates"]))
    dest, content = os.path.realpath(options["dest"]), options["content"]
    if os.path.isdir(dest) or options["dest"].endswith("/"):
        raise SchedulerError(f"{options['dest']} is a folder. Give the path of the file in `dest`.")
    try:
        if content is None:
            return _current(task, dest)
        if not task.check_mode:
            mode = PRIVATE if "keyData:" in content else 0o644
            # An unknown owner fails before the file is in place.
            with replacing(dest, mode, prepare=lambda draft: _set_attributes(task, draft)) as file:
                file.write(content.encode())
    except OSError as error:
        message = f"Cannot write {options['dest']}: {error.strerror}. Make its folder, or use become."
        raise SchedulerError(message) from None
    return Outcome(True, {"dest": options["dest"]})


def feature_gates(options: Json) -> dict[str, bool]:
    try:
        return {gate: boolean(state) for gate, state in (options["feature_gates"] or {}).items()}
    except TypeError:
        raise SchedulerError("`feature_gates` has a value that is not a boolean. Give true or false.") from None


def _set_attributes(task: HostTask, path: str, diff: Json | None = None) -> bool:
    attributes = task.ansible.load_file_common_arguments(task.options, path=path)
    return bool(task.ansible.set_fs_attributes_if_different(attributes, False, diff, expand=False))


def _current(task: HostTask, dest: str) -> Outcome:
    values = {"dest": task.options["dest"], "current": None}
    if not os.path.exists(dest):
        return Outcome(values=values)
    current, diff = base64.b64encode(read_file(dest)).decode(), {"before_header": dest, "after_header": dest}
    return Outcome(_set_attributes(task, dest, diff), {**values, "current": current, "diff": diff})


MODULE = HostModule("kube_scheduler_config", CONFIG_OPTIONS, run, CONFIG_RULES)
