"""The host's side of kube_scheduler_info: it fetches, and the action interprets."""

from __future__ import annotations

from .._ansible.module import HostModule, HostTask, Outcome
from .._kube_scheduler import endpoint
from .._kube_scheduler.credentials import Credentials, from_kubeconfig, read_file
from .._kube_scheduler.findings import SchedulerError
from .._kube_scheduler.options import INFO_OPTIONS, INFO_RULES


def run(task: HostTask) -> Outcome:
    options = task.options
    if options["timeout"] <= 0:
        raise SchedulerError("`timeout` is not positive. Give a number of seconds.")
    if options["kubeconfig"]:
        credentials = from_kubeconfig(options["kubeconfig"])
    else:
        pair = [read_file(options[name]) for name in ("client_cert", "client_key") if options[name]]
        credentials = Credentials(options["token"], *pair)
    settings = {name: options[name] for name in ("url", "ca_cert", "validate_certs", "timeout")}
    return Outcome(values=endpoint.read(endpoint.Endpoint(credentials=credentials, **settings)))


MODULE = HostModule("kube_scheduler_info", INFO_OPTIONS, run, INFO_RULES)
