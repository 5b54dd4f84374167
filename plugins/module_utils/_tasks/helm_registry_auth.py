"""The helm_registry_auth module."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, without
from .._base.errors import Failure
from .._helm import registries
from .._objects.redaction import HIDDEN, HIDDEN_AND_CHANGED
from . import helm_options
from .helm_options import switch

OPTIONS: Json = {
    **helm_options.PROGRAM,
    "host": {"type": "str", "required": True, "aliases": ["registry_url"]},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "username": {"type": "str", "aliases": ["repo_username"]},
    "password": {"type": "str", "no_log": True, "aliases": ["repo_password"]},
    "ca_file": {"type": "path"},
    "cert_file": {"type": "path"},
    "key_file": {"type": "path", "no_log": False},
    "insecure": switch(),
    "plain_http": switch(),
}
_FLAGS = ("ca_file", "cert_file", "key_file", "insecure", "plain_http")


def run(task: Task) -> Outcome:
    options = task.options
    with helm_options.program(task) as helm:
        if options["state"] == "absent":
            session = registries.log_out(helm, options["host"], task.check_mode)
        elif login := helm_options.login(options["username"], options["password"]):
            switches = {name.replace("_", "-"): options[name] for name in _FLAGS}
            session = registries.log_in(helm, options["host"], login, switches, task.check_mode)
        else:
            raise Failure("A login needs username and password. Give both.")
    old, new = session.before, session.after
    password = HIDDEN_AND_CHANGED if old and new and old.password != new.password else HIDDEN
    diff = {
        "before": {"username": old.username, "password": HIDDEN} if old else {},
        "after": {"username": new.username, "password": password} if new else {},
    }
    return Outcome(old != new, without(session.ran.result, "rc"), diff if old != new else None)


MODULE = Module("helm_registry_auth", OPTIONS, run)
