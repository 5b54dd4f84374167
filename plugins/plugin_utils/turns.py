"""Which of a run's tasks may share a login: those with no task between them that could have changed it.

Ansible starts a worker for each task and host, and they are numbered. One that leaves the login alone marks its byte
in a file. A worker that never runs our code leaves no mark, so the unknown counts as a change.
"""

from __future__ import annotations

import contextlib
import os

from ansible import constants

from ..module_utils._base.files import PRIVATE
from .ansible_core import WorkerTask, workers_of_the_same_task
from .module_defaults import CORE, OKD, OURS

_MARK = b"+"
_ONLY_EVALUATE = tuple(f"ansible.builtin.{name}" for name in ("assert", "debug", "set_fact"))
# These write files on the controller that a credential plugin may read, or run others' code there.
_MAY_LOG_IN = ("fetch", "helm_plugin", "k8s_cp", "kubeconfig")


class Turn:
    def __init__(self, task: WorkerTask, is_in_a_pod: bool) -> None:
        collection, _dot, name = task.action.rpartition(".")
        is_known = is_in_a_pod or collection in (OURS, CORE, OKD) or task.action in _ONLY_EVALUATE
        self._own = task
        # The lookups of a looping `shell` task run between its commands.
        self._trusts_itself = is_known or not task.repeats
        self._path = os.path.join(constants.DEFAULT_LOCAL_TMP, "kindred-turns")
        if is_known and name not in _MAY_LOG_IN:
            # Without the mark the next task is only slower.
            with (
                contextlib.suppress(OSError),
                open(os.open(self._path, os.O_WRONLY | os.O_CREAT, PRIVATE), "wb") as file,
            ):
                # Also for the other hosts' workers, which may not have got this far.
                for number in {task.number, *workers_of_the_same_task()}:
                    os.pwrite(file.fileno(), _MARK, number)

    def follows_undisturbed(self, earlier: int) -> bool:
        """Whether a login that the worker `earlier` got is still the one that this task would get."""
        count = self._own.number - earlier
        if count <= 0:  # A later worker belongs to the same task, on another host.
            return self._trusts_itself
        with contextlib.suppress(OSError), open(self._path, "rb") as file:
            return self._trusts_itself and os.pread(file.fileno(), count, earlier) == _MARK * count
        return False
