"""The k8s_cluster_info module."""

from __future__ import annotations

import importlib.metadata

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.wording import public_url
from .._client.errors import ApiError
from .._discovery import legacy
from .._operations.cluster import Cluster

OPTIONS = {**options.CLUSTER, "invalidate_cache": {"type": "bool", "default": True}}


def run(task: Task) -> Outcome:
    cluster = task.cluster
    version = {"client": _client_version(), "server": server_versions(cluster)}
    return Outcome(values={"apis": _apis(cluster), "connection": _connection(cluster), "version": version})


def _client_version() -> str | None:
    try:
        return importlib.metadata.version("kubernetes")
    except importlib.metadata.PackageNotFoundError:
        return None


def server_versions(cluster: Cluster) -> Json:
    versions = {"kubernetes": cluster.version}
    try:
        versions["openshift"] = cluster.client.get("/version/openshift")
    except ApiError as error:
        if error.status not in (403, 404):
            raise
    return versions


def _apis(cluster: Cluster) -> Json:
    catalog = cluster.discovery.everything()
    if catalog.unavailable:
        cluster.warn(f"apis leaves out what is unavailable: {', '.join(sorted(map(str, catalog.unavailable)))}.")
    apis: Json = {}
    # Where two resources share a kind, the one that is named after it comes last and stays.
    for resource in sorted(
        catalog.resources, key=lambda one: (one.plural in legacy.plurals(one.kind), not one.served_at.oapi)
    ):
        version = resource.served_at.version
        apis.setdefault(resource.api_version, {})[resource.kind] = {
            "categories": list(resource.categories),
            "name": resource.plural,
            "namespaced": resource.namespaced,
            "preferred": (catalog.preference.get(resource.group) or (version,))[0] == version,
            "short_names": list(resource.short_names),
            "singular_name": resource.singular or resource.kind.lower(),
        }
    return apis


def _connection(cluster: Cluster) -> Json:
    context = cluster.client.context
    proxy = context.cluster.text("proxy-url")
    return {
        "host": cluster.client.server,
        "cert_file": context.user.path("client-certificate"),
        "ssl_ca_cert": context.cluster.path("certificate-authority"),
        "username": context.user.text("username"),
        "password": None,
        "proxy": proxy and public_url(proxy),
        "verify_ssl": not context.cluster.fields.get("insecure-skip-tls-verify"),
    }


MODULE = Module("k8s_cluster_info", OPTIONS, run)
