"""Read what came back from a request, and word what went wrong."""

from __future__ import annotations

import contextlib
import datetime
import email.utils
import json
import re
import ssl
from dataclasses import dataclass
from typing import Any

from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import public_url
from .errors import ApiError, Interrupted, TimedOut, Unreachable

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    from urllib3 import exceptions

_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
_LONGEST_PAUSE = 30.0
HOW_TO_TRUST = "Set ca_cert to the cluster's certificate authority"


@dataclass
class Reply:
    status: int
    headers: Any
    # The parsed body of a JSON reply; else `content` holds it.
    body: Json
    content: bytes = b""
    # An earlier try of this write went out and its reply was lost.
    repeated: bool = False

    @property
    def server_time(self) -> datetime.datetime | None:
        try:
            return email.utils.parsedate_to_datetime(self.headers.get("Date", ""))
        except (TypeError, ValueError):
            return None


def warnings_of(headers: Any) -> list[str]:
    texts = _WARNING.findall(headers.get("Warning", "").encode("latin-1", "replace").decode(errors="replace"))
    return [re.sub(r"\\(.)", r"\1", text) for text in texts]


def interpret(server: str, status: int, headers: Any, content: bytes, wants_json: bool) -> Reply:
    """The reply, or the failure that it stands for."""
    if 300 <= status < 400:
        raise Unreachable(
            f"{server} redirects to {public_url(headers.get('Location', 'another address'))}. Redirects are not "
            "followed, since they would pass the credential on. Set host to the API server's own address."
        )
    is_json = content.lstrip()[:1] == b"{"
    looks_like_page = wants_json and content.lstrip()[:1] == b"<"
    if not is_json and ("html" in headers.get("Content-Type", "") or looks_like_page):
        message = (
            f"{server} answered with an HTML page (HTTP {status}), such as a login page or a proxy's error page, "
            "and not as a Kubernetes API. Check the address, and any proxy or single sign-on in front of it."
        )
        if status >= 500 or status == 429:
            raise ApiError(message, status, retry_after=_retry_after(headers))
        raise Unreachable(message, status=status)
    if status >= 400:
        raise _api_error(server, status, headers, content)
    if not wants_json:
        return Reply(status, headers, {}, content)
    if content.strip() and not is_json:
        raise Unreachable(f"{server} did not answer with JSON, as a Kubernetes API does. Check the address.")
    try:
        return Reply(status, headers, json.loads(content))
    except (ValueError, RecursionError):
        raise Interrupted(f"The reply from {server} was cut off.", sent=True) from None


def _api_error(server: str, status: int, headers: Any, content: bytes) -> ApiError:
    body: Json = {}
    with contextlib.suppress(ValueError, RecursionError):
        parsed = json.loads(content)
        body = parsed if isinstance(parsed, dict) else {}
    said = str(body.get("message") or content.decode(errors="replace").strip()[:300])
    error = ApiError("", status, body, _retry_after(headers))
    error.message = f"{said} ({status} {error.details['reason']})".strip()
    # Playbooks test msg for the server's own word, such as NotFound or AlreadyExists.
    if body.get("reason") and body["reason"] != error.details["reason"]:
        error.message += f" (reason: {body['reason']})"
    if status == 401:
        error.message = (
            f"{server} did not accept the credential (401 Unauthorized). "
            "The token or certificate is wrong, expired, or for another cluster."
        )
    return error


def _retry_after(headers: Any) -> float | None:
    value = headers.get("Retry-After")
    if value is None:
        return None
    return min(float(value), _LONGEST_PAUSE) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value) else 1.0


def timed_out(server: str, seconds: float) -> TimedOut:
    return TimedOut(f"{server} did not answer within {seconds:g} s. Check the server, or raise request_timeout.")


def transport_failure(server: str, error: BaseException, timeout: float, how_to_trust: str = HOW_TO_TRUST) -> Failure:
    """What an error of urllib3 or of the socket means for the task."""
    cause = _root_cause(error)
    said = getattr(cause, "strerror", None) or str(cause)
    if isinstance(cause, ssl.SSLCertVerificationError) or type(cause).__name__ == "CertificateError":
        return Unreachable(
            f"Cannot trust {server}: certificate verify failed: {getattr(cause, 'verify_message', cause)}. "
            f"{how_to_trust}, and use a name that its certificate holds."
        )
    if isinstance(error, exceptions.ProxyError):
        return Interrupted(f"Cannot reach {server} through the proxy: {said}. Check proxy and proxy_headers.", False)
    if isinstance(error, exceptions.NewConnectionError):
        return Interrupted(f"Cannot connect to {server}: {said}. Check the address and that the server runs.", False)
    if isinstance(error, (exceptions.TimeoutError, TimeoutError)):
        return timed_out(server, timeout)
    if isinstance(cause, ssl.SSLError) and not isinstance(cause, (ssl.SSLEOFError, ssl.SSLZeroReturnError)):
        return Unreachable(f"TLS with {server} failed: {cause.reason}. Check the address and the client certificate.")
    return Interrupted(f"The connection to {server} broke before the whole reply came ({type(cause).__name__}).", True)


def _root_cause(error: BaseException) -> BaseException:
    inner = next((part for part in error.args if isinstance(part, BaseException)), None) or error.__cause__
    return _root_cause(inner) if inner else error
