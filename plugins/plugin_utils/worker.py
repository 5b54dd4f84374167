"""What one of Ansible's workers offers the task that runs in it."""

from __future__ import annotations

import base64
import contextlib
import fcntl
import hmac
import json
import multiprocessing
import os
from collections.abc import Iterator
from typing import Any

from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

from ..module_utils._base.controller import Controller
from ..module_utils._base.data import Json
from ..module_utils._base.files import PRIVATE
from .ansible_core import Playbook, worker_task
from .turns import Turn

with contextlib.suppress(ImportError):  # ansible-core requires it, but ansible-test's import check goes without.
    from cryptography.fernet import Fernet, InvalidToken

# A worker runs one task for one host, with all its items, and then ends.
_connections: dict[Any, Any] = {}
_loop_memory: dict[Any, Any] = {}


def is_switched_on(name: str, playbook: Playbook, environment: Json) -> bool:
    """A switch that is on by default: the variable `name`, else the environment's variable in capitals."""
    default = environment.get(name.upper(), os.environ.get(name.upper(), True))
    return bool(boolean(playbook.evaluate(playbook.variables.get(name, default)), strict=False))


class Worker(Controller):
    def __init__(
        self, playbook: Playbook, environment: Json, remembers_items: bool = False, is_in_a_pod: bool = False
    ) -> None:
        self._turn: Turn | None = None
        if task := worker_task():
            self.turn = task.number
            # Where hosts do not keep step, another host's task may have fetched a credential during this host's login.
            self.login_scope = None if task.keeps_step else task.host
            if is_switched_on("kindred_cluster_cache_credentials", playbook, environment):
                self._turn = Turn(task, is_in_a_pod)
        # None in ansible-playbook's own process, where a lookup can run too. Every later worker would inherit its sockets.
        self._parent = multiprocessing.parent_process()
        self._remembers_items = remembers_items

    def may_reuse_login(self, turn: int) -> bool:
        return self._turn is not None and self._turn.follows_undisturbed(turn)

    def is_gone(self) -> bool:
        return self._parent is not None and os.getppid() != self._parent.pid

    def show(self, text: str) -> None:
        Display().display(text, stderr=True, screen_only=True)

    def connections(self) -> dict[Any, Any] | None:
        return _connections if self._parent else None

    def loop_memory(self) -> dict[Any, Any]:
        return _loop_memory if self._parent and self._remembers_items else {}

    @contextlib.contextmanager
    def memory(self, *key: Any) -> Iterator[Json]:
        """An encrypted file in the run's own temporary folder, which Ansible removes."""
        path = os.path.join(constants.DEFAULT_LOCAL_TMP, f"kindred-{_derived('name', key).hex()}")
        cipher = Fernet(base64.urlsafe_b64encode(_derived("key", key)))
        with contextlib.ExitStack() as stack:
            try:
                file = stack.enter_context(open(os.open(path, os.O_RDWR | os.O_CREAT, PRIVATE), "r+b", buffering=0))
                fcntl.flock(file, fcntl.LOCK_EX)
                known = json.loads(cipher.decrypt(file.read()))
            except InvalidToken:  # It is new, or its writer was killed.
                known = {}
            except OSError:  # Without a memory the task is only slower.
                file, known = None, {}
            before = dict(known)
            try:
                yield known
            finally:
                if file and known != before:
                    with contextlib.suppress(OSError):
                        file.truncate(0)
                        os.pwrite(file.fileno(), cipher.encrypt(json.dumps(known).encode()), 0)


def _derived(purpose: str, key: Any) -> bytes:
    """Python draws the authkey at random in ansible-playbook's process, and workers inherit it. It is on no disk."""
    secret = bytes(multiprocessing.current_process().authkey)
    return hmac.digest(secret, json.dumps([purpose, key], sort_keys=True).encode(), "sha256")
