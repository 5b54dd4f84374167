"""Log in to OpenShift, and out again."""

from __future__ import annotations

import base64
import hashlib
import re
import time

from .._base.data import Json
from .._base.errors import Failure
from .._client import retries
from .._client.errors import ApiError, TimedOut
from .._client.settings import Connection
from .._client.transport import Tls
from .._operations.cluster import DELETE, Cluster
from . import oauth

_HASHED = "sha256~"


def log_in(anonymous: Cluster, connection: Connection) -> Json:
    try:
        metadata = anonymous.client.get("/.well-known/oauth-authorization-server")
    except ApiError as error:
        if error.status in (401, 403, 404):
            error.message = f"{error.details['reason']}. Check that host is the API server of an OpenShift cluster."
        raise error.within(f"Couldn't find OpenShift's OAuth API at {anonymous.client.server}") from None
    tries = 0
    while True:
        tries += 1
        try:
            return oauth.log_in(connection, Tls.of(anonymous.client.context.cluster), metadata)
        except Failure as error:
            # A token whose reply was lost is known to nobody, and expires. A wrong password is never tried again.
            status = error.details.get("status", 0)
            if not (retries.is_passing(error) or status == 429 or status >= 500) or not _may_repeat(error, tries):
                raise
            time.sleep(retries.back_off(tries))


def _may_repeat(error: Failure, tries: int) -> bool:
    return tries < retries.TRIES_AFTER_A_FAULT and not isinstance(error, TimedOut)


def object_name(token: str) -> str:
    """The name of the token's OAuthAccessToken: its hash or, before OpenShift 4.6, the token itself."""
    if token.startswith(_HASHED):
        digest = hashlib.sha256(token.removeprefix(_HASHED).encode()).digest()
        return _HASHED + base64.urlsafe_b64encode(digest).decode().rstrip("=")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", token):
        raise Failure(
            "api_key is not a token of OpenShift's OAuth server. A service account's token cannot be logged out."
        )
    return token


def log_out(cluster: Cluster, api_version: str, name: str) -> bool:
    """Whether there was a token to revoke. The server's 401 to it, too, says that there is none."""
    resource = cluster.resolve("OAuthAccessToken", api_version, DELETE)
    if cluster.check_mode:
        return True
    try:
        cluster.client.request("DELETE", resource.path(None, name), repeatable=True)
    except ApiError as error:
        if error.status in (401, 404):
            return error.uncertain
        raise error.within("Failed to revoke the token") from None
    return True
