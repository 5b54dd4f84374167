"""The way to one server: its TLS settings, a proxy or none, and the open connections."""

from __future__ import annotations

import contextlib
import http.client
import importlib.util
import ssl
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._base import controller
from .._base.errors import MissingLibrary
from .._base.libraries import require
from .._base.tls import client_context
from . import proxies, replies
from .kubeconfig import Entry
from .proxies import Proxy
from .settings import Connection

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import urllib3

# A load balancer may drop an idle connection without a word, and a write on it would hang.
_LONGEST_IDLE_SECONDS = 10.0
_MOST_KEPT = 8
# Each of the server's warnings is a header, and Python gives up on a reply with more than 100.
_MOST_HEADERS = 10_000


@dataclass(frozen=True, repr=False)
class Tls:
    verify: bool = True
    authority: bytes | None = None
    server_name: str | None = None
    certificate_and_key: bytes | None = None

    @classmethod
    def of(cls, cluster: Entry, certificate_and_key: bytes | None = None) -> Tls:
        if not cluster.fields["server"].startswith("https"):
            return cls()
        verify = not cluster.fields.get("insecure-skip-tls-verify")
        authority = cluster.pem("certificate-authority") if verify else None
        return cls(verify, authority, cluster.text("tls-server-name"), certificate_and_key)


class Transport:
    """Make one with `to`. It is usable from many threads."""

    def __init__(self, server: str, tls: Tls, proxy: Proxy | None, size: int) -> None:
        self.server = server
        # A context rather than file names, so that an inline key need not be on disk.
        self.ssl_context = _context(tls) if server.startswith("https") else None
        self._server_name = tls.server_name
        # None for a direct connection.
        self.proxy = proxy
        self.pool = self._new_pool(proxy, size)
        self._is_kept = False
        self._released_at = time.monotonic()
        http.client._MAXHEADERS = _MOST_HEADERS  # type: ignore[attr-defined]

    @classmethod
    def to(cls, server: str, tls: Tls, named_proxy: str | None, connection: Connection) -> Transport:
        """The one that the last item of a loop used, if all its settings are the same; else a new one."""
        proxy = proxies.choose(server, named_proxy, connection.no_proxy, connection.proxy_headers)
        size = connection.concurrency + 1
        kept = controller.current().connections()
        if kept is None:
            return cls(server, tls, proxy, size)
        key = (server, tls, size, proxy and (proxy.url, proxy.variable, *proxy.options.items()))
        transport: Transport = kept.pop(key, None) or cls(server, tls, proxy, size)
        if time.monotonic() - transport._released_at > _LONGEST_IDLE_SECONDS:
            transport.pool.clear()
        kept[key], transport._is_kept = transport, True
        if len(kept) > _MOST_KEPT:
            kept.pop(next(iter(kept))).pool.clear()
        return transport

    def open_socket(self, seconds: float) -> Any:
        """A new connection that is the caller's to speak on and to close: through the proxy, and with TLS done."""
        proxy, pool = self.proxy, self.pool.connection_from_url(self.server)
        # urllib3 has no public call for this. These two are the same in its versions 1.26 and 2.
        connection = pool._new_conn()
        connection.timeout = seconds
        needs_tunnel = proxy and not proxy.address.startswith("socks")
        if needs_tunnel and self.ssl_context:
            pool._prepare_proxy(connection)
            return connection.sock
        if proxy and needs_tunnel:
            connection.set_tunnel(*proxies.address_of(self.server), headers=proxy.headers)
        connection.connect()
        return connection.sock

    @contextlib.contextmanager
    def worded(self, timeout: float, how_to_trust: str = replies.HOW_TO_TRUST) -> Iterator[None]:
        """Turn the errors of urllib3 and of sockets into Failures."""
        try:
            yield
        except (urllib3.exceptions.HTTPError, urllib3.util.ssl_match_hostname.CertificateError, OSError) as error:
            failure = replies.transport_failure(self.server, error, timeout, how_to_trust)
            if self.proxy and self.proxy.variable:
                failure.message += (
                    f" The proxy {self.proxy.address} comes from {self.proxy.variable}. To go directly, add "
                    f"{proxies.address_of(self.server)[0]} to NO_PROXY."
                )
            raise failure from None

    def release(self) -> None:
        self._released_at = time.monotonic()
        if not self._is_kept:
            self.pool.clear()

    def _new_pool(self, proxy: Proxy | None, size: int) -> Any:
        if proxy is None:
            pool = urllib3.PoolManager()
        elif not proxy.address.startswith("socks"):
            pool = urllib3.ProxyManager(proxy.address, proxy_headers=proxy.headers)
        elif importlib.util.find_spec("socks"):
            pool = require("urllib3.contrib.socks").SOCKSProxyManager(proxy.address, *proxy.login or ())
        else:
            raise MissingLibrary("PySocks")
        pool.connection_pool_kw["maxsize"] = size
        if context := self.ssl_context:
            pool.connection_pool_kw.update(
                ssl_context=context, cert_reqs=context.verify_mode, ca_certs=None, server_hostname=self._server_name
            )
        return pool


def _context(tls: Tls) -> ssl.SSLContext:
    context = client_context(tls.verify, tls.authority, tls.certificate_and_key)
    # urllib3 then matches the name itself. Its version 1 cannot leave that to OpenSSL where the name is an address.
    context.check_hostname = False
    if not tls.verify:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return context
