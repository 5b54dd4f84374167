"""Tokens of a kubeconfig user's auth-provider: OpenID Connect, and the retired gcp and azure."""

from __future__ import annotations

import base64
import contextlib
import fcntl
import json
import os
import time
import urllib.parse
from collections.abc import Iterator
from typing import Any, Callable

from .._base import controller
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.files import read_file, replacing
from .._base.libraries import require
from .._base.wording import public_url
from . import kubeconfig, proxies
from .errors import Unreachable
from .kubeconfig import Entry
from .settings import Connection
from .transport import Tls, Transport

_SECONDS_BEFORE_EXPIRY = 10
_HOW_TO_TRUST = "Set the auth-provider's idp-certificate-authority to the issuer's certificate authority"


def token_of(user: Entry, connection: Connection, warn: Callable[[str], None]) -> str:
    try:
        if dig(user.fields, "auth-provider", "name") == "oidc":
            return _oidc_token(user, connection, warn)
        return _other_token(user, connection)
    except Unreachable as error:
        raise error.within(f'The auth-provider of the kubeconfig user "{user.name}" gave no token') from None


def _oidc_token(user: Entry, connection: Connection, warn: Callable[[str], None]) -> str:
    config = dig(user.fields, "auth-provider", "config") or {}
    if _is_fresh(config.get("id-token")):
        return str(config["id-token"])
    # An issuer may take each refresh token only once, so no two tasks may send it.
    with _locked(user.file), controller.current().memory("oidc", config) as unsaved:
        if user.file:
            config = dig(_entry(_read(user.file)[1], user.name), "auth-provider", "config") or config
        config = {**config, **unsaved}
        if _is_fresh(config.get("id-token")):
            return str(config["id-token"])
        tokens = _refresh(Entry(user.name, config, user.file), connection)
        unsaved.update(tokens)
        is_rotated = tokens["refresh-token"] != config["refresh-token"]
        if connection.persist_config is not False and (obstacle := _saved(user, tokens)):
            if connection.persist_config and user.file:
                raise Failure(f"persist_config cannot save the new token in {user.file}: {obstacle}.")
            if is_rotated:
                warn(
                    f'The OIDC issuer replaced the refresh token of "{user.name}", and the new one cannot be saved '
                    f"({obstacle}). You may have to log in again. Use a kubeconfig file that can be written."
                )
        return str(tokens["id-token"])


def _is_fresh(token: Any) -> bool:
    try:
        claims = json.loads(base64.urlsafe_b64decode(str(token).split(".")[1] + "=="))
        return bool(time.time() + _SECONDS_BEFORE_EXPIRY < claims.get("exp", float("inf")))
    except (IndexError, ValueError, TypeError, AttributeError):
        return False


def _refresh(config: Entry, connection: Connection) -> Json:
    if missing := [key for key in ("idp-issuer-url", "client-id", "refresh-token") if not config.text(key)]:
        raise Unreachable(f"its id-token has expired, and it has no {' or '.join(missing)}. Log in again.")
    issuer, name, secret = (config.text(key) or "" for key in ("idp-issuer-url", "client-id", "client-secret"))
    tls = Tls(authority=config.pem("idp-certificate-authority"))
    metadata = _ask(f"{issuer.rstrip('/')}/.well-known/openid-configuration", tls, connection)
    endpoint = str(metadata.get("token_endpoint") or "")
    if not endpoint or (issuer.startswith("https") and not endpoint.startswith("https://")):
        raise Unreachable(f"{public_url(issuer)} names no token endpoint with https. Check idp-issuer-url.")
    form = {"grant_type": "refresh_token", "refresh_token": config.text("refresh-token")}
    # Issuers differ in where they take the client's secret. Like kubectl, try the header and then the form.
    login = ":".join(urllib.parse.quote_plus(part) for part in (name, secret))
    answer = _ask(
        endpoint, tls, connection, form, {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
    )
    if "error" in answer:
        answer = _ask(
            endpoint, tls, connection, {**form, "client_id": name, **({"client_secret": secret} if secret else {})}
        )
    if not isinstance(answer.get("id_token"), str):
        reason = str(answer.get("error") or "its answer has no id_token")[:100]
        raise Unreachable(f"{public_url(issuer)} could not refresh its token ({reason}). Log in again.")
    return {"id-token": answer["id_token"], "refresh-token": answer.get("refresh_token") or form["refresh_token"]}


def _ask(url: str, tls: Tls, connection: Connection, form: Json | None = None, headers: Json | None = None) -> Json:
    """The issuer's JSON answer; a refusal always has `error`."""
    try:
        proxies.address_of(url)
    except (ValueError, KeyError):
        raise Unreachable(f"{public_url(url)} is not a URL like https://name. Check idp-issuer-url.") from None
    # The cluster's own proxy need not lead to the issuer.
    transport = Transport.to(public_url(url), tls, None, connection)
    try:
        with transport.worded(connection.request_timeout, _HOW_TO_TRUST):
            response = transport.pool.request_encode_url(
                "POST" if form else "GET",
                url,
                body=urllib.parse.urlencode(form) if form else None,
                headers={"Content-Type": "application/x-www-form-urlencoded", **(headers or {})} if form else {},
                timeout=connection.request_timeout,
                retries=False,
                redirect=False,
            )
    except Unreachable as error:
        # Not an Interrupted: a refresh token that may have been used is not sent again.
        raise Unreachable(error.message) from None
    finally:
        transport.release()
    answer: Json = {} if response.status == 200 else {"error": f"HTTP {response.status}"}
    with contextlib.suppress(ValueError, TypeError):
        answer = {**answer, **json.loads(response.data)}
    return answer


def _other_token(user: Entry, connection: Connection) -> str:
    """The kubernetes package knows these providers, and refreshes their settings in place."""
    provider = user.fields["auth-provider"]
    before = json.dumps(provider)
    only_this_user = {
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "clusters": [{"name": "it", "cluster": {}}],
        "users": [{"name": "it", "user": {"auth-provider": provider}}],
    }
    config = require("kubernetes.config")
    loader = config.kube_config.KubeConfigLoader(only_this_user)
    known_errors = (config.ConfigException, require("kubernetes.client").ApiException, OSError, ValueError, KeyError)
    try:
        loader.load_and_set(require("kubernetes.client").Configuration())
    except (*known_errors, require("urllib3").exceptions.HTTPError) as error:
        raise Unreachable(f"it could not refresh its token ({type(error).__name__}). Log in again.") from None
    if not getattr(loader, "token", None):
        raise Unreachable("log in again, or move to an exec plugin.")
    is_due = connection.persist_config and user.file and json.dumps(provider) != before
    if is_due and (obstacle := _saved(user, provider["config"])):
        raise Failure(f"persist_config cannot save the new token in {user.file}: {obstacle}.")
    return str(loader.token)


@contextlib.contextmanager
def _locked(path: str | None) -> Iterator[None]:
    """The folder is locked, since saving replaces the file."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Some network file systems have no such locks.
            if path:
                folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def _read(path: str) -> tuple[bytes, Json]:
    content = read_file(path, "kubeconfig")
    return content, kubeconfig.parse(content, path)


def _entry(config: Json, user_name: str) -> Any:
    return next((dig(one, "user") for one in config.get("users") or [] if str(dig(one, "name")) == user_name), None)


def _saved(user: Entry, settings: Json) -> str | None:
    """Put `settings` in the user's auth-provider. Returns what stood in the way, if anything did."""
    if not user.file:
        return "the kubeconfig is a mapping or is vaulted"
    content, config = _read(user.file)
    stored = dig(_entry(config, user.name), "auth-provider", "config")
    if not isinstance(stored, dict):
        return "the user is no longer in the kubeconfig"
    # Where exchanging the old values for the new gives the right document, the file keeps its comments and layout.
    for key, value in settings.items():
        if stored.get(key):
            content = content.replace(str(stored[key]).encode(), str(value).encode())
    stored.update(settings)
    is_right = False
    with contextlib.suppress(Failure):
        is_right = kubeconfig.parse(content, user.file) == config
    try:
        with replacing(user.file) as file:
            file.write(content if is_right else json.dumps(config, indent=2).encode())
    except OSError as error:
        return str(error.strerror)
    return None
