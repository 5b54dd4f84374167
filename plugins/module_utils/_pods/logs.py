"""Read the log of a Pod."""

from __future__ import annotations

import re

from .._base.data import Json
from .._base.errors import Failure
from .._client import refusals
from .._client.errors import ApiError
from .._operations.cluster import Cluster, Target
from .._operations.edit import fetch
from . import anatomy

# A kubelet sends these with status 200, in place of the log and with no line feed.
_NO_LOG = re.compile(
    rb"unable to retrieve container logs for \S+://\S*"
    rb'|failed to (try resolving symlinks in path|open log file) "/[^\n]*'
)


def containers_of(cluster: Cluster, pod: Target, with_init: bool) -> list[str]:
    body = _whole(cluster, pod)
    main = anatomy.container_names(body, "containers")
    init = anatomy.container_names(body, "initContainers") if with_init else []
    started = [name for name in (*init, *main) if anatomy.has_started(body, name)]
    # While a Pod initializes, the logs of its init containers are all that it has.
    return started if init and started else main


def default_container(cluster: Cluster, pod: Target) -> str | None:
    """None where the user may read logs but not Pods: the server then takes the Pod's only container."""
    try:
        return anatomy.default_container(_whole(cluster, pod))
    except Failure as error:
        if error.details.get("status") in (403, 404):  # The request for the log words a missing Pod.
            return None
        raise


def read_log(cluster: Cluster, pod: Target, container: str | None, query: Json) -> str:
    path, doing = pod.resource.path(pod.namespace, pod.name, "log"), f"Failed to read the log of {pod.label}"
    try:
        content = cluster.client.request("GET", path, query={**query, "container": container}, accept="*/*").content
    except ApiError as error:
        if refusals.needs_a_container(error):
            error.message += ". Set container."
        raise error.within(doing) from None
    text = content.decode(errors="replace")
    if _NO_LOG.fullmatch(content):
        raise Failure(f"{doing}: the node no longer has it ({text}).")
    return text


def _whole(cluster: Cluster, pod: Target) -> Json:
    return pod.body if "spec" in pod.body else fetch(cluster, pod)
