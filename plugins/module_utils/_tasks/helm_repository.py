"""The helm_repository module."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json, without
from .._helm import repositories
from . import helm_options
from .helm_options import switch

OPTIONS: Json = {
    **helm_options.PROGRAM,
    **helm_options.UNUSED_CONNECTION,
    "repo_name": {"type": "str", "required": True, "aliases": ["name"]},
    "repo_url": {"type": "str", "aliases": ["url"]},
    "repo_username": {"type": "str", "aliases": ["username"]},
    "repo_password": {"type": "str", "no_log": True, "aliases": ["password"]},
    "repo_state": {"type": "str", "choices": ["present", "absent"], "default": "present", "aliases": ["state"]},
    "pass_credentials": switch(no_log=False),
    "force_update": switch(aliases=["force"]),
    "insecure_skip_tls_verify": switch(aliases=["skip_tls_certs_check"]),
}
RULES = {
    "required_together": [("repo_username", "repo_password")],
    "required_if": [("repo_state", "present", ["repo_url"])],
}


def run(task: Task) -> Outcome:
    options, name = task.options, task.options["repo_name"]
    with helm_options.program(task) as helm:
        if options["repo_state"] == "absent":
            edit = repositories.remove(helm, name, task.check_mode)
        else:
            login = helm_options.login(options["repo_username"], options["repo_password"])
            switches = {key.replace("_", "-"): options[key] for key in ("pass_credentials", "insecure_skip_tls_verify")}
            url, force = options["repo_url"] or "", options["force_update"]
            edit = repositories.add(helm, name, url, login, switches, force, task.check_mode)
    values = {**without(edit.ran.result, "rc"), "repo_name": name, "repo_url": edit.after.get("url")}
    changed = edit.before != edit.after
    return Outcome(changed, values, {"before": edit.before, "after": edit.after} if changed else None)


MODULE = Module("helm_repository", OPTIONS, run, RULES)
