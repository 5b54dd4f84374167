"""Build the pool of connections to a cluster: TLS and proxies."""

from __future__ import annotations

import contextlib
import os
import ssl
import tempfile
import urllib.parse
from collections.abc import Iterator
from typing import Any

from .._objects.errors import Failure
from .kubeconfig import Entry
from .settings import Connection

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import urllib3
    from kubernetes.client import Configuration
    from kubernetes.client.rest import RESTClientObject


def build_pool(connection: Connection, cluster: Entry, certificate_and_key: bytes | None) -> Any:
    configuration = Configuration()
    configuration.host = cluster.fields["server"]
    configuration.verify_ssl = not cluster.fields.get("insecure-skip-tls-verify")
    configuration.tls_server_name = cluster.text("tls-server-name")
    configuration.connection_pool_maxsize = connection.concurrency + 1
    # Set even to None: some versions of the package would otherwise take a proxy from the environment.
    configuration.proxy, configuration.proxy_headers = _proxy(cluster.text("proxy-url"), connection)
    configuration.no_proxy = connection.no_proxy
    try:
        pool = RESTClientObject(configuration).pool_manager
    except (ValueError, ImportError):
        raise Failure("The proxy is not a URL like http://name:3128, or its scheme is not supported here.") from None
    if configuration.host.startswith("https"):
        # One context for all connections: the package would want the key in a file for as long as it runs.
        pool.connection_pool_kw.update(ca_certs=None, ssl_context=_tls_context(cluster, certificate_and_key))
    else:
        pool.connection_pool_kw.pop("server_hostname", None)
    if not configuration.verify_ssl:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return pool


def _proxy(url: str | None, connection: Connection) -> tuple[str | None, dict[str, str] | None]:
    if not url:
        return None, None
    wanted = {key: value for key, value in (connection.proxy_headers or {}).items() if value}
    scheme, _separator, rest = url.rpartition("://")
    login, _at, address = rest.rpartition("@")
    if scheme.startswith("socks"):
        return url, None
    if login:
        wanted.setdefault("proxy_basic_auth", urllib.parse.unquote(login))
    return f"{scheme or 'http'}://{address}", urllib3.make_headers(**wanted)


def _tls_context(cluster: Entry, certificate_and_key: bytes | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if cluster.fields.get("insecure-skip-tls-verify"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif authority := cluster.pem("certificate-authority"):
        try:
            context.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError):
            raise Failure(
                "The certificate authority (ca_cert, or the kubeconfig's) is not a PEM certificate."
            ) from None
    else:
        context.load_default_certs()
        with contextlib.suppress(ImportError):
            import certifi

            context.load_verify_locations(certifi.where())
    if certificate_and_key:
        try:
            with _fleeting_file(certificate_and_key) as path:
                context.load_cert_chain(path, password="")
        except ssl.SSLError:
            raise Failure("The client certificate and key are not a matching, unencrypted PEM pair.") from None
    return context


@contextlib.contextmanager
def _fleeting_file(content: bytes) -> Iterator[str]:
    """A path for OpenSSL to read a key from. On Linux the file is in memory and has no name."""
    in_memory = hasattr(os, "memfd_create") and os.path.isdir("/proc/self/fd")
    with open(os.memfd_create("key"), "wb") if in_memory else tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        yield f"/proc/self/fd/{file.fileno()}" if in_memory else file.name
