"""Run a module's logic inside the controller's worker, with the results that the module would give."""

from __future__ import annotations

import contextlib
import datetime
import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ModuleArgumentSpecValidator
from ansible.module_utils.errors import UnsupportedError
from ansible.utils.display import Display

from ..module_utils._ansible.module import HostModule, execute
from ..module_utils._base import progress
from ..module_utils._base.data import Json
from ..module_utils._base.errors import MissingLibrary
from ..module_utils._client import credential_plugin
from ..module_utils._operations import crds, wait
from .ansible_core import no_log_masker, unshown_warnings

# A module compiles these only when it needs them. Imported here, every worker inherits them.
_PRELOADED = (credential_plugin, crds, wait)


def plain(value: Any) -> Any:
    """`value` as a module would receive it: plain JSON data, without Ansible's tags."""

    def convert(other: Any) -> Any:
        if isinstance(other, (datetime.date, datetime.time)):
            return other.isoformat()
        if isinstance(other, bytes):
            return other.decode(errors="surrogateescape")
        if isinstance(other, Mapping):
            return dict(other)
        return list(other) if isinstance(other, (set, frozenset, range)) else str(other)

    return json.loads(json.dumps(value, default=convert))


@contextlib.contextmanager
def as_in_a_module(environment: Json, folder: str) -> Iterator[None]:
    """Give this process the task's environment and a local module's working folder, for one item of a loop."""
    before = {str(name): os.environ.get(str(name)) for name in environment}
    previous_folder = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.environ.update({str(name): str(value) for name, value in environment.items()})
        os.chdir(folder)
        yield
    finally:
        os.fchdir(previous_folder)
        os.close(previous_folder)
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def run(
    module: HostModule,
    arguments: Json,
    check_mode: bool = False,
    diff_mode: bool = False,
    *,
    warn: Callable[[str], None] | None = None,
    no_log: bool = False,
    may_hand_over: bool = False,
) -> Json:
    """With `may_hand_over`, a MissingLibrary that came before any change is raised, for another Python to try."""
    validation = ModuleArgumentSpecValidator(module.options, **module.rules).validate(arguments)
    warnings = unshown_warnings(validation)
    if validation.error_messages:
        message = validation.errors.msg
        if isinstance(validation.errors[0], UnsupportedError):
            message = f"Unsupported parameters for (kindred.cluster.{module.name}) module: {message}"
        result = {"changed": False, "failed": True, "msg": message}
    else:
        task = module.task_type(validation.validated_parameters, check_mode, diff_mode)

        def report(text: str) -> None:
            if not no_log:
                Display().display(task.redactor.scrub(text), stderr=True)

        with progress.reported_to(report):
            result = execute(module, task)
        if may_hand_over and isinstance(task.failure, MissingLibrary) and not result["changed"]:
            raise task.failure
        warnings += task.warnings
    if mask := no_log_masker(validation):
        flags = {key: value for key, value in result.items() if value is None or isinstance(value, bool)}
        masked, warnings = mask([result, warnings])
        result = {**masked, **flags}
    for warning in warnings:
        (warn or Display().warning)(warning)
    return result
