"""The way to one server: its TLS settings, a proxy or none, and the open connections."""

from __future__ import annotations

import contextlib
import importlib.util
import socket
import ssl
import threading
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

SECONDS_FOR_A_DIRECT_CONNECTION = 3.0
# A load balancer may drop an idle connection without a word, and a write on it would hang.
_LONGEST_IDLE_SECONDS = 10.0
_MOST_KEPT = 8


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

    def __init__(self, server: str, tls: Tls, candidate: Proxy | None, size: int) -> None:
        self.server = server
        # A context rather than file names, so that an inline key need not be on disk.
        self.ssl_context = _context(tls) if server.startswith("https") else None
        self._server_name = tls.server_name
        self._candidate = candidate
        self._size = size
        self._lock = threading.Lock()
        self._way: tuple[Proxy | None, Any] | None = None
        self._is_settled = not (candidate and candidate.is_fallback)
        self._is_kept = False
        self._released_at = time.monotonic()

    @classmethod
    def to(cls, server: str, tls: Tls, named_proxy: str | None, connection: Connection) -> Transport:
        """The one that the last item of a loop used, if all its settings are the same; else a new one."""
        proxy = proxies.choose(server, named_proxy, connection.no_proxy, connection.proxy_headers)
        size = connection.concurrency + 1
        kept = controller.current().connections()
        if kept is None:
            return cls(server, tls, proxy, size)
        key = (server, tls, size, proxy and (proxy.url, proxy.is_fallback, *proxy.options.items()))
        transport: Transport = kept.pop(key, None) or cls(server, tls, proxy, size)
        if time.monotonic() - transport._released_at > _LONGEST_IDLE_SECONDS:
            transport._close()
        kept[key], transport._is_kept = transport, True
        if len(kept) > _MOST_KEPT:
            kept.pop(next(iter(kept)))._close()
        return transport

    @property
    def proxy(self) -> Proxy | None:
        """The proxy in use; None for a direct connection."""
        return self._chosen()[0]

    @property
    def pool(self) -> Any:
        return self._chosen()[1]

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

    def note_answer(self, status: int) -> None:
        """Once the server has answered, the way to it stays, also for later tasks. A 5xx may be the proxy's own."""
        if status >= 500:
            self._reconsider()
        elif not self._is_settled and (way := self._way):
            self._is_settled = True
            with self._memory() as known:
                known["is_direct"] = way[0] is None

    @contextlib.contextmanager
    def worded(self, timeout: float) -> Iterator[None]:
        """Turn the errors of urllib3 and of sockets into Failures."""
        try:
            yield
        except (urllib3.exceptions.HTTPError, urllib3.util.ssl_match_hostname.CertificateError, OSError) as error:
            failure = replies.transport_failure(self.server, error, timeout)
            if (proxy := self._way and self._way[0]) and proxy.is_fallback:
                failure.message += (
                    f" No direct connection could be made, so the environment's proxy {proxy.address} was tried."
                )
            self._reconsider()
            raise failure from None

    def release(self) -> None:
        self._released_at = time.monotonic()
        if not self._is_kept:
            self._close()

    def _close(self) -> None:
        if way := self._way:
            way[1].clear()

    def _memory(self) -> Any:
        return controller.current().memory("way", self.server, self._candidate and self._candidate.url)

    def _reconsider(self) -> None:
        """A server that was only restarting must be tried directly again."""
        if not self._is_settled:
            self._way = None
            with self._memory() as known:
                known.clear()

    def _chosen(self) -> tuple[Proxy | None, Any]:
        with self._lock:
            way = self._way
            if way is None:
                proxy = None if self._goes_direct() else self._candidate
                way = self._way = proxy, self._new_pool(proxy)
            return way

    def _goes_direct(self) -> bool:
        if not self._candidate or not self._candidate.is_fallback:
            return not self._candidate
        with self._memory() as known:
            is_direct = known.get("is_direct")
        return _accepts_connections(proxies.address_of(self.server)) if is_direct is None else bool(is_direct)

    def _new_pool(self, proxy: Proxy | None) -> Any:
        if proxy is None:
            pool = urllib3.PoolManager()
        elif not proxy.address.startswith("socks"):
            pool = urllib3.ProxyManager(proxy.address, proxy_headers=proxy.headers)
        elif importlib.util.find_spec("socks"):
            pool = require("urllib3.contrib.socks").SOCKSProxyManager(proxy.address, *proxy.login or ())
        else:
            raise MissingLibrary("PySocks")
        pool.connection_pool_kw["maxsize"] = self._size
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


def _accepts_connections(address: tuple[str, int]) -> bool:
    connected = threading.Event()

    def connect() -> None:
        with contextlib.suppress(OSError, UnicodeError):
            socket.create_connection(address, SECONDS_FOR_A_DIRECT_CONNECTION).close()
            connected.set()

    # In a thread, since no timeout bounds the look-up of a name.
    attempt = threading.Thread(target=connect, daemon=True)
    attempt.start()
    attempt.join(SECONDS_FOR_A_DIRECT_CONNECTION)
    return connected.is_set()
