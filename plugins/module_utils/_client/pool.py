"""Build the pool of connections to a cluster: TLS and proxies."""

from __future__ import annotations

import contextlib
import ssl
import urllib.parse
from typing import Any

from .._base.errors import Failure
from .._base.libraries import require
from .._base.tls import client_context
from .kubeconfig import Entry
from .settings import Connection

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import urllib3


def build_pool(connection: Connection, cluster: Entry, certificate_and_key: bytes | None) -> Any:
    proxy = cluster.text("proxy-url")
    pool = _pool_with_proxy(connection, cluster.fields["server"], proxy) if proxy else urllib3.PoolManager()
    pool.connection_pool_kw["maxsize"] = connection.concurrency + 1
    if cluster.fields["server"].startswith("https"):
        # A context rather than file names, so that an inline key need not be on disk.
        context = _tls_context(cluster, certificate_and_key)
        pool.connection_pool_kw.update(
            ssl_context=context,
            cert_reqs=context.verify_mode,
            ca_certs=None,
            server_hostname=cluster.text("tls-server-name"),
        )
        if context.verify_mode == ssl.CERT_NONE:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return pool


def _pool_with_proxy(connection: Connection, server: str, proxy: str) -> Any:
    """The kubernetes package knows no_proxy and SOCKS. It takes 0.3 s and 40 MiB to import, so only this case does."""
    configuration = require("kubernetes.client").Configuration()
    configuration.host = server
    configuration.proxy, configuration.proxy_headers = _proxy(proxy, connection)
    configuration.no_proxy = connection.no_proxy
    try:
        return require("kubernetes.client.rest").RESTClientObject(configuration).pool_manager
    except (ValueError, ImportError):
        raise Failure("The proxy is not a URL like http://name:3128, or its scheme is not supported here.") from None


def _proxy(url: str, connection: Connection) -> tuple[str, dict[str, str] | None]:
    wanted = {key: value for key, value in (connection.proxy_headers or {}).items() if value}
    scheme, _separator, rest = url.rpartition("://")
    login, _at, address = rest.rpartition("@")
    if scheme.startswith("socks"):
        return url, None
    if login:
        wanted.setdefault("proxy_basic_auth", urllib.parse.unquote(login))
    return f"{scheme or 'http'}://{address}", urllib3.make_headers(**wanted)


def _tls_context(cluster: Entry, certificate_and_key: bytes | None) -> ssl.SSLContext:
    verify = not cluster.fields.get("insecure-skip-tls-verify")
    context = client_context(verify, cluster.pem("certificate-authority") if verify else None, certificate_and_key)
    # urllib3 then matches the name itself. Its version 1 cannot leave that to OpenSSL where the name is an address.
    context.check_hostname = False
    return context
