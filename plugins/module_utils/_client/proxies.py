"""Which proxy leads to a server, by the task's options and by the environment."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import re
import urllib.parse
from dataclasses import dataclass, field

from .._base.data import Json
from .._base.errors import Failure

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import urllib3

FROM_ENVIRONMENT = "env"
# As in kubectl, the proxy resolves the server's name: often only it can.
_SCHEMES = {"socks5": "socks5h", **{name: name for name in ("http", "https", "socks5h", "socks4", "socks4a")}}
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, repr=False)
class Proxy:
    """`url` may hold a login. `variable` is the environment's variable that names it, if one does."""

    url: str
    options: Json = field(default_factory=dict)
    variable: str | None = None

    @property
    def parts(self) -> urllib.parse.SplitResult:
        scheme, separator, rest = self.url.strip().partition("://")
        scheme, rest = (scheme.lower(), rest) if separator else ("http", scheme)
        # A proxy has no path, so all before the last @ is the login, even where its "/" or "#" was not escaped.
        login, at, address = rest.rpartition("@")
        with contextlib.suppress(ValueError, KeyError):
            parts = urllib.parse.urlsplit(f"{_SCHEMES[scheme]}://{urllib.parse.quote(login, ':%')}{at}{address}")
            if parts.hostname and parts.port != 0:
                return parts
        raise Failure(
            "The proxy is not a URL like http://name:3128, or its scheme is not supported here. Check proxy, the "
            "kubeconfig's proxy-url, or HTTPS_PROXY."
        )

    @property
    def address(self) -> str:
        """The URL without its login."""
        return f"{self.parts.scheme}://{self.parts.netloc.rpartition('@')[2]}"

    @property
    def login(self) -> tuple[str, str] | None:
        name, password = (urllib.parse.unquote(part or "") for part in (self.parts.username, self.parts.password))
        return (name, password) if name else None

    @property
    def headers(self) -> dict[str, str]:
        in_url: Json = {"proxy_basic_auth": ":".join(self.login)} if self.login else {}
        return urllib3.make_headers(**{**in_url, **self.options})


def choose(server: str, named: str | None, no_proxy: str | None, headers: Json | None) -> Proxy | None:
    """`named` is the task's or the kubeconfig's proxy."""
    url = urllib.parse.urlsplit(server)
    host, port = address_of(server)
    options = {key: value for key, value in (headers or {}).items() if value}
    # In the option, unlike in NO_PROXY, ".example.com" covers example.com too.
    if any(_covers(entry.lstrip("."), host, port) for entry in _entries(no_proxy)):
        return None
    if named and named != FROM_ENVIRONMENT:
        return Proxy(named, options)
    variable = f"{url.scheme}_proxy".upper()
    found = _variable(variable)
    if not found or _is_loopback(host) or any(_covers(entry, host, port) for entry in _entries(_variable("no_proxy"))):
        return None
    return Proxy(found, options, variable)


def address_of(server: str) -> tuple[str, int]:
    url = urllib.parse.urlsplit(server)
    return url.hostname or "", url.port or _PORTS[url.scheme]


def _variable(name: str) -> str | None:
    return os.environ.get(name.upper()) or os.environ.get(name.lower())


def _entries(text: str | None) -> list[str]:
    return (text or "").lower().replace(",", " ").split()


def _is_loopback(host: str) -> bool:
    return host == "localhost" or _covers("127.0.0.0/8", host, 0) or _covers("::1", host, 0)


def _covers(entry: str, host: str, port: int) -> bool:
    """Whether an entry of NO_PROXY names this server, as Go reads it. The standard library knows no address ranges."""
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]+)", entry):
        return int(with_port[2]) == port and _covers(with_port[1].strip("[]"), host, port)
    if entry == "*":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        domain = entry.removeprefix("*")
        return host == domain or host.endswith(f".{domain.removeprefix('.')}")
    try:
        return address in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return False
