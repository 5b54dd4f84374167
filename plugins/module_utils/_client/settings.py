"""Decide which cluster a task reaches, and as whom."""

from __future__ import annotations

import os
import urllib.parse
from dataclasses import dataclass, field, replace
from typing import Any, Callable

from .._base.data import Json, without
from .._base.errors import Failure
from .._base.files import read_file
from .._base.tls import is_pem
from .._base.wording import public_url
from . import kubeconfig
from .kubeconfig import Context, Entry
from .proxies import FROM_ENVIRONMENT

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@dataclass(frozen=True, repr=False)
class Connection:
    """A task's connection options."""

    kubeconfig: Any = None
    context: str | None = None
    host: str | None = None
    api_key: str | None = None
    username: str | None = None
    password: str | None = None
    client_cert: str | None = None
    client_key: str | None = None
    ca_cert: str | None = None
    validate_certs: bool | None = None
    proxy: str | None = None
    no_proxy: str | None = None
    proxy_headers: Json | None = None
    persist_config: bool | None = None
    impersonate_user: str | None = None
    impersonate_groups: list[str] | None = field(default=None)
    request_timeout: float = 60
    concurrency: int = 16


def effective_context(connection: Connection, warn: Callable[[str], None] = lambda _text: None) -> Context:
    """The context that the task starts from, with the task's own options laid over it."""
    own_user = _own_user(connection)
    base = _base_context(connection, bool(own_user), warn)
    cluster = dict(base.cluster.fields)
    if connection.ca_cert:
        cluster = without(cluster, "certificate-authority-data", "insecure-skip-tls-verify")
        cluster["certificate-authority"] = (
            connection.ca_cert if is_pem(connection.ca_cert) else os.path.abspath(connection.ca_cert)
        )
    if connection.validate_certs is not None:
        cluster["insecure-skip-tls-verify"] = not connection.validate_certs
    if connection.proxy:
        cluster["proxy-url"] = None if connection.proxy == FROM_ENVIRONMENT else connection.proxy
    cluster["server"] = _server_url(str(connection.host or cluster.get("server") or ""))
    # Replaced whole, so that the kubeconfig's stronger credential never rides along with the task's.
    user = Entry("the task", own_user) if own_user else base.user
    if connection.impersonate_user or connection.impersonate_groups:
        name = connection.impersonate_user or user.text("as")
        if not name:
            raise Failure("impersonate_groups needs impersonate_user: the server impersonates no group without a user.")
        kept = without(user.fields, "as-uid", "as-user-extra")
        user = replace(user, fields={**kept, "as": name, "as-groups": connection.impersonate_groups})
    return Context(replace(base.cluster, fields=cluster), user, base.namespace)


def _own_user(connection: Connection) -> Json:
    if connection.client_key and not connection.client_cert:
        raise Failure("client_key needs client_cert. Give both, or neither.")
    if bool(connection.username) != bool(connection.password) and not connection.api_key:
        raise Failure("username and password go together. Give both, or neither.")
    fields = {
        "token": connection.api_key,
        "username": connection.username,
        "password": connection.password,
        "client-certificate": connection.client_cert,
        "client-key": connection.client_key,
    }
    return {key: value for key, value in fields.items() if value}


def _base_context(connection: Connection, has_own_user: bool, warn: Callable[[str], None]) -> Context:
    nothing = Context(Entry(), Entry())
    if connection.host and has_own_user:
        return nothing
    variable = os.environ.get("KUBECONFIG")
    default_paths = variable or "~/.kube/config"
    if connection.kubeconfig in (None, "") and not connection.context and not kubeconfig.existing_files(default_paths):
        if in_cluster := _in_cluster():
            if variable:
                warn(
                    f"There is no kubeconfig at {variable}, so the task uses the Pod's service account, as kubectl would."
                )
            return in_cluster
        if connection.host:
            return nothing
    source = default_paths if connection.kubeconfig in (None, "") else connection.kubeconfig
    return kubeconfig.load(source, connection.context, needs_user=not has_own_user)


def _in_cluster() -> Context | None:
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    token, namespace_file = os.path.join(SERVICE_ACCOUNT, "token"), os.path.join(SERVICE_ACCOUNT, "namespace")
    if not (host and port and os.path.isfile(token)):
        return None
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, "certificate-authority": os.path.join(SERVICE_ACCOUNT, "ca.crt")}
    namespace = read_file(namespace_file, "file").decode().strip() if os.path.isfile(namespace_file) else None
    return Context(Entry("in-cluster", cluster), Entry("in-cluster", {"tokenFile": token}), namespace)


def _server_url(text: str) -> str:
    text = text.strip()
    try:
        url = urllib.parse.urlsplit(text if "://" in text else f"https://{text}")
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return public_url(url.geturl()).rstrip("/")
    except ValueError:
        pass
    raise Failure("The cluster's address (host, or server in the kubeconfig) is not a URL like https://name:6443.")


def impersonation_headers(user: Entry) -> list[tuple[str, str]]:
    headers = [("Impersonate-User", user.text("as")), ("Impersonate-Uid", user.text("as-uid"))]
    headers += [("Impersonate-Group", group) for group in user.fields.get("as-groups") or []]
    for key, values in (user.fields.get("as-user-extra") or {}).items():
        headers += [(f"Impersonate-Extra-{urllib.parse.quote(key, safe='')}", value) for value in values]
    if not all(str(value).isprintable() for _name, value in headers):
        raise Failure("A user or group to impersonate holds a line break or another control character.")
    # http.client encodes headers as Latin-1, and the server reads them as UTF-8.
    return [(name, str(value).encode().decode("latin-1")) for name, value in headers if value]
