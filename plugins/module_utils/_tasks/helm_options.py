"""The options that the Helm modules share, and what the layers below make of them."""

from __future__ import annotations

import os
from typing import Any

from .._ansible.inputs import TEXT_OF_FILE
from .._ansible.options import CLUSTER
from .._ansible.task import Task
from .._base.data import Json
from .._base.errors import Failure
from .._helm import sources
from .._helm.program import Helm
from .._helm.sources import Login, Source
from .._helm.transitions import duration, seconds
from .._helm.values import File, Values
from .._helm.waiting import Waits
from .._operations.wait import Patience


def switch(default: bool = False, **more: Any) -> Json:
    return {"type": "bool", "default": default, **more}


PROGRAM: Json = {"binary_path": {"type": "path"}}
_RENAMED: Json = {
    "kubeconfig": {**CLUSTER["kubeconfig"], "aliases": ["kubeconfig_path"]},
    "context": {**CLUSTER["context"], "aliases": ["kube_context"]},
}
RELEASE: Json = {
    **CLUSTER,
    **_RENAMED,
    "release_name": {"type": "str", "required": True, "aliases": ["name"]},
    "release_namespace": {"type": "str", "required": True, "aliases": ["namespace"]},
}
# For the modules that reach no cluster, but get these from module_defaults for the group helm.
UNUSED_CONNECTION: Json = {
    "kubeconfig": {"type": "raw", "aliases": ["kubeconfig_path"]},
    "context": {"type": "str", "aliases": ["kube_context"]},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
}
CHART: Json = {
    "chart_repo_url": {"type": "str"},
    "chart_version": {"type": "str"},
    "dependency_update": switch(aliases=["dep_up"]),
    "plain_http": switch(),
    "update_repo_cache": switch(),
    "release_values": {"type": "dict", "default": {}, "aliases": ["values"]},
    "values_files": {"type": "list", "elements": "raw", "default": []},
    "set_values": {
        "type": "list",
        "elements": "dict",
        "options": {
            "value": {"type": "str", "required": True},
            "value_type": {"type": "str", "choices": ["raw", "string", "json", "file"], "default": "raw"},
        },
    },
}


def program(task: Task) -> Helm:
    return Helm(task.options["binary_path"], task.redactor)


def login(username: str | None, password: str | None) -> Login | None:
    if bool(username) != bool(password):
        raise Failure("The user name and the password go together, and one of them is empty. Give both, or neither.")
    return Login(username, password) if username and password else None


def values(task: Task) -> Values:
    options = task.options
    assignments = [(one["value_type"], one["value"]) for one in options["set_values"] or []]
    return Values([_file(one) for one in options["values_files"] or []], options["release_values"] or {}, assignments)


def _file(entry: Any) -> File:
    if isinstance(entry, dict) and TEXT_OF_FILE in entry:
        return File(entry[TEXT_OF_FILE], entry["text"])
    if not isinstance(entry, str) or not entry:
        raise Failure("Each entry of values_files must be a path or a URL. Put a mapping in values.")
    return File.at(entry)


def chart_path(task: Task, helm: Helm, skip_tls_check: bool) -> str:
    """The options of CHART carried out: the chart as a folder or an archive on this host."""
    options = task.options
    if not (options["chart_ref"] or "").strip():
        raise Failure("chart_ref is empty. Give a folder, an archive, REPOSITORY/NAME or a URL.")
    switches = {"plain-http": options["plain_http"], "insecure-skip-tls-verify": skip_tls_check}
    source = Source(options["chart_ref"].strip(), options["chart_repo_url"], options["chart_version"], None, switches)
    path = sources.on_disk(helm, source)
    if options["dependency_update"] and os.path.isdir(path):
        return sources.with_dependencies(helm, path, switches, in_place=not task.check_mode)
    return path


def waits(task: Task, given_timeout: str | None) -> tuple[str | None, Waits]:
    """The timeout as helm takes it, and the task's waits."""
    options, timeout = task.options, duration(given_timeout)
    patience = Patience(seconds(timeout), log_lines=options["wait_log_lines"])
    return timeout, Waits(options["wait"] or bool(options.get("atomic")), options["wait_for_jobs"], patience)
