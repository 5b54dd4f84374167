"""Trade a user's password for a token at OpenShift's OAuth server. The openshift package speaks the protocol."""

from __future__ import annotations

import contextlib
import urllib.parse
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from .._base.data import Json
from .._base.errors import Failure
from .._base.libraries import require
from .._base.wording import public_url
from .._client import replies
from .._client.errors import Unreachable
from .._client.settings import Connection
from .._client.transport import Tls, Transport


def log_in(connection: Connection, tls: Tls, metadata: Json) -> Json:
    """The token endpoint's answer. `metadata` is the server's description of itself (RFC 8414)."""
    endpoints = [str(metadata.get(f"{name}_endpoint") or "") for name in ("authorization", "token")]
    if not all(endpoint.startswith("https://") for endpoint in endpoints):
        raise Failure("The cluster names no OAuth server with an https address, so the password is not sent.")
    requests, _oauth = require("requests"), require("requests_oauthlib")
    helper = require("openshift.helper.userpassauth")
    # Not through its constructor, which passes arguments that the kubernetes package does not have in every version.
    login = SimpleNamespace(
        ocp_username=_as_latin_1(connection.username),
        ocp_password=_as_latin_1(connection.password),
        openshift_auth_endpoint=endpoints[0],
        openshift_token_endpoint=endpoints[1],
        con_verify_ca=True,  # The adapter below decides.
    )
    server = public_url(endpoints[0])
    try:
        with _sessions_of(helper, connection, tls):
            token = helper.OCPLoginConfiguration.login(login)
    except helper.OCPLoginRequestException as error:
        raise _refusal(error.req_info, connection) from None
    except (ValueError, KeyError):
        token = None
    except (requests.RequestException, OSError) as error:
        raise _transport_failure(server, error, connection) from None
    if not isinstance(token, dict) or not isinstance(token.get("access_token"), str):
        raise Unreachable(f"The OAuth server of {server} did not answer with a token. Check any proxy in front of it.")
    return token


def _as_latin_1(text: str | None) -> str:
    """The package encodes the Basic header as Latin-1, and the server reads it as UTF-8."""
    return (text or "").encode(errors="replace").decode("latin-1")


@contextlib.contextmanager
def _sessions_of(helper: Any, connection: Connection, tls: Tls) -> Iterator[None]:
    """The package has no setting for a timeout, a proxy or redirects, and would let ~/.netrc replace the password."""
    original, requests = helper.OAuth2Session, require("requests")

    class Adapter(requests.adapters.HTTPAdapter):  # type: ignore[misc,name-defined]
        """Gives requests the connections of a Transport, and so the TLS and proxy rules of every other module."""

        def send(self, request: Any, **settings: Any) -> Any:
            self.transport = Transport.to(public_url(request.url), tls, connection.proxy, connection)
            try:
                return super().send(request, **settings)
            finally:
                self.transport.release()

        def get_connection(self, _url: Any, *_settings: Any, **_more: Any) -> Any:
            return self.transport.pool.connection_from_url(self.transport.server)

        get_connection_with_tls_context = get_connection

        def cert_verify(self, *_settings: Any) -> None:
            pass

    class Session(original):  # type: ignore[misc,valid-type]
        def request(self, method: str, url: str, **settings: Any) -> Any:
            self.trust_env = False
            self.mount("https://", Adapter())
            settings.update(timeout=connection.request_timeout, allow_redirects=False)
            response = super().request(method, url, **settings)
            _check_redirect(response)
            return response

    helper.OAuth2Session = Session
    try:
        yield
    finally:
        helper.OAuth2Session = original


def _check_redirect(response: Any) -> None:
    """The package would take any redirect for a success, and post its query to the token endpoint."""
    location = response.headers.get("Location", "")
    query = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(location).query))
    if not response.is_redirect or (response.request.method == "GET" and "code" in query):
        return
    if "error" in query:
        raise Failure(f"Authorization failed: {query['error']}: {query.get('error_description', 'no reason given')}")
    raise Failure(
        f"Authorization failed: the OAuth server redirects to {public_url(location)}, as it does where users log in "
        "with a browser. Get a token there, or use a service account's."
    )


def _refusal(request: Json, connection: Connection) -> Failure:
    status, reason = request["req_status_code"], request["req_reason"]
    said = f"{public_url(request['req_url'])} answered {status} {reason}"
    if request["req_method"] == "POST":
        return Failure(f"Failed to obtain an authorization token: {said}.", status=status, reason=reason)
    remedy = f" Check the password of {connection.username}, and that its identity provider takes passwords."
    return Failure(f"Authorization failed: {said}.{remedy if status == 401 else ''}", status=status, reason=reason)


def _transport_failure(server: str, error: BaseException, connection: Connection) -> Failure:
    inner = next((part for part in error.args if isinstance(part, BaseException)), error)
    cause = getattr(inner, "reason", None)
    failure = replies.transport_failure(
        server, cause if isinstance(cause, BaseException) else inner, connection.request_timeout
    )
    if "certificate verify failed" in failure.message:
        failure.message += " The OAuth server often has another authority than the API server: put both in ca_cert."
    return failure
