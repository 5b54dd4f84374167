"""Get a kubeconfig user's credential: a token, a password, a certificate, or what a plugin prints."""

from __future__ import annotations

import base64
import os
from dataclasses import dataclass, field
from typing import Callable

from .._base.data import Json
from .._base.errors import Failure
from .._base.files import read_file
from .kubeconfig import Context, Entry
from .settings import Connection


@dataclass(frozen=True)
class Credential:
    authorization: str | None = field(default=None, repr=False)
    certificate_and_key: bytes | None = field(default=None, repr=False)
    # What a credential plugin printed.
    status: Json | None = field(default=None, repr=False)


def is_renewable(user: Entry) -> bool:
    return any(user.fields.get(key) for key in ("exec", "tokenFile", "auth-provider"))


def obtain(
    context: Context, connection: Connection, warn: Callable[[str], None], refused: Credential | None = None
) -> Credential:
    """`refused` is the one that the server no longer takes."""
    user, status = context.user, None
    token, token_file = user.text("token"), user.path("tokenFile")
    pems = [user.pem("client-certificate"), user.pem("client-key")]
    if token_file and (not token or os.path.exists(token_file)):
        token = read_file(token_file, "token file").decode(errors="replace")
    if not token and user.text("username"):
        pair = f"{user.text('username')}:{user.text('password') or ''}"
        return Credential(f"Basic {base64.b64encode(pair.encode()).decode()}", _joined(pems))
    if not token and user.fields.get("auth-provider"):
        from . import auth_providers

        token = auth_providers.token_of(user, connection, warn)
    elif not token and not any(pems) and user.fields.get("exec"):
        from . import credential_plugin

        status = credential_plugin.status_of(context, connection.request_timeout, refused.status if refused else None)
        token = status.get("token")
        pems = [str(status.get(key) or "").encode() for key in ("clientCertificateData", "clientKeyData")]
    return Credential(_bearer(str(token)) if token else None, _joined(pems), status)


def _joined(pems: list[bytes | None]) -> bytes | None:
    return b"\n".join(filter(None, pems)) or None


def _bearer(token: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise Failure("The token holds a line break or another character that no token has. Check how it was copied.")
    return token if token.lower().startswith("bearer ") else f"Bearer {token}"
