"""The helm_pull module."""

from __future__ import annotations

from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._helm import pulling
from .._helm.sources import Source
from . import helm_options
from .helm_options import switch

OPTIONS: Json = {
    **helm_options.PROGRAM,
    "chart_ref": {"type": "str", "required": True},
    "chart_version": {"type": "str"},
    "chart_devel": {"type": "bool"},
    "destination": {"type": "path", "required": True},
    "repo_url": {"type": "str", "aliases": ["url", "chart_repo_url"]},
    "repo_username": {"type": "str", "aliases": ["username", "chart_repo_username"]},
    "repo_password": {"type": "str", "no_log": True, "aliases": ["password", "chart_repo_password"]},
    "pass_credentials": switch(no_log=False),
    "chart_ca_cert": {"type": "path"},
    "chart_ssl_cert_file": {"type": "path"},
    "chart_ssl_key_file": {"type": "path", "no_log": False},
    "skip_tls_certs_check": switch(aliases=["insecure_skip_tls_verify"]),
    "verify_chart_keyring": {"type": "path", "no_log": False},
    **{name: switch() for name in ("force", "plain_http", "provenance", "untar_chart", "verify_chart")},
}
RULES = {
    "required_together": [("repo_username", "repo_password")],
    "mutually_exclusive": [("chart_version", "chart_devel")],
}
_FLAGS = {
    "chart_devel": "devel",
    "pass_credentials": "pass-credentials",
    "chart_ca_cert": "ca-file",
    "chart_ssl_cert_file": "cert-file",
    "chart_ssl_key_file": "key-file",
    "skip_tls_certs_check": "insecure-skip-tls-verify",
    "plain_http": "plain-http",
    "provenance": "prov",
    "verify_chart": "verify",
    "verify_chart_keyring": "keyring",
}


def run(task: Task) -> Outcome:
    options = task.options
    login = helm_options.login(options["repo_username"], options["repo_password"])
    switches = {flag: options[name] for name, flag in _FLAGS.items()}
    source = Source(options["chart_ref"], options["repo_url"], options["chart_version"], login, switches)
    with helm_options.program(task) as helm:
        destination, unpack = options["destination"], options["untar_chart"]
        pulled = pulling.pull(helm, source, destination, unpack, options["force"], task.check_mode)
    values = {**pulled.ran.result, "path": pulled.path}
    if not pulled.changed:
        chart = pulled.chart
        values["msg"] = f"Chart {chart.name} version {chart.version} already exists in destination directory"
        return Outcome(False, values)
    headers = {"before_header": pulled.path, "after_header": pulled.path}
    return Outcome(True, values, {**headers, "before": pulled.before, "after": pulled.after})


MODULE = Module("helm_pull", OPTIONS, run, RULES)
