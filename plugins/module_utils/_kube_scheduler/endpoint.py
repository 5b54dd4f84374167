"""Read a scheduler's secure port. This runs on the managed host, and uses no proxy and follows no redirect."""

from __future__ import annotations

import http.client
import ipaddress
import json
import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from .._base.tls import client_context
from .credentials import Credentials, from_kubeconfig, read_file
from .drift import hide_keys
from .findings import Config, SchedulerError
from .live import needed_lines

_GRANT = "Grant the user `get` on the non-resource URLs /configz and /metrics"
_FLAGS = "start the scheduler with --authentication-kubeconfig and --authorization-kubeconfig"
_REMEDIES = {
    401: f"Give credentials that the cluster accepts, and {_FLAGS}.",
    403: f"{_GRANT} (system:monitoring covers only the latter), and {_FLAGS}.",
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    credentials: Credentials
    ca_cert: str | None
    validate_certs: bool | None
    timeout: float

    @classmethod
    def of(cls, options: Config) -> Endpoint:
        """From the options of kube_scheduler_info."""
        if options["timeout"] <= 0:
            raise SchedulerError("`timeout` is not positive. Give a number of seconds.")
        if options["kubeconfig"]:
            credentials = from_kubeconfig(options["kubeconfig"])
        else:
            pair = [read_file(options[name]) for name in ("client_cert", "client_key") if options[name]]
            credentials = Credentials(options["token"], *pair)
        return cls(options["url"], credentials, options["ca_cert"], options["validate_certs"], options["timeout"])


def read(endpoint: Endpoint) -> Config:
    """The answers, as they go to the controller."""
    connection = _connection(endpoint)
    token = (endpoint.credentials.token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise SchedulerError("The token has a line break or another character that no token has. Correct it.")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    answers = {}
    try:
        for path in ("/configz", "/metrics", "/healthz", "/readyz"):
            connection.request("GET", urlsplit(endpoint.url).path.rstrip("/") + path, headers=headers)
            response = connection.getresponse()
            answers[path] = (response.status, response.read().decode(errors="replace"))
    except ssl.SSLCertVerificationError as error:
        remedy = "Give `ca_cert`, or set `validate_certs` to false."
        raise SchedulerError(f"{endpoint.url}: certificate verify failed: {error.verify_message}. {remedy}") from None
    except (OSError, http.client.HTTPException) as error:
        raise Unreachable(f"No scheduler answers at {endpoint.url}: {error}. Start it, or correct `url`.") from None
    finally:
        connection.close()
    return {
        "configz": hide_keys(_componentconfig(_body(answers, "/configz", endpoint.url), endpoint.url)),
        "metrics": needed_lines(_body(answers, "/metrics", endpoint.url)),
        "healthz": answers["/healthz"][0],
        "readyz": answers["/readyz"][0],
    }


class Unreachable(SchedulerError):
    """Nothing answered, as opposed to an answer that was a refusal."""

    def __init__(self, message: str) -> None:
        super().__init__(message, reachable=False)


def _body(answers: dict[str, tuple[int, str]], path: str, url: str) -> str:
    status, body = answers[path]
    if status != 200:
        remedy = _REMEDIES.get(status, "Is `url` the secure port of a kube-scheduler?")
        raise SchedulerError(f"{url} answers {path} with status {status}. {remedy}")
    return body


def _componentconfig(body: str, url: str) -> Config:
    try:
        config: Config = json.loads(body)["componentconfig"]
        if any(key.lower() == "profiles" for key in config):
            return config
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise SchedulerError(f"{url} does not serve a scheduler's config. Give the secure port of a kube-scheduler.")


def _connection(endpoint: Endpoint) -> http.client.HTTPSConnection:
    try:
        parts = urlsplit(endpoint.url)
        if parts.scheme == "https" and parts.hostname and not parts.username:
            context = _tls(endpoint, parts.hostname)
            port = parts.port or 443
            return http.client.HTTPSConnection(parts.hostname, port, timeout=endpoint.timeout, context=context)
    except (ValueError, http.client.InvalidURL):
        pass
    raise SchedulerError("`url` is not of the form https://HOST:PORT. Give one such as https://127.0.0.1:10259.")


def _tls(endpoint: Endpoint, host: str) -> ssl.SSLContext:
    validate = endpoint.validate_certs
    if validate is None:  # By default a scheduler signs its own certificate, in memory.
        validate = bool(endpoint.ca_cert) or not _is_loopback(host)
    authority = read_file(endpoint.ca_cert) if validate and endpoint.ca_cert else None
    certificate, key = endpoint.credentials.certificate, endpoint.credentials.key or b""
    return client_context(validate, authority, certificate and certificate + b"\n" + key)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
