"""Get a kubeconfig user's credential: a token, a password, a certificate, or what a plugin prints."""

from __future__ import annotations

import base64
import json
import os
from dataclasses import dataclass, field

from .._base import programs
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.files import read_file, replacing
from .._base.libraries import require
from . import kubeconfig
from .errors import Unreachable
from .kubeconfig import Context, Entry

_EXEC_EXTENSION = "client.authentication.k8s.io/exec"


@dataclass(frozen=True)
class Credential:
    authorization: str | None = field(default=None, repr=False)
    certificate_and_key: bytes | None = field(default=None, repr=False)


def is_renewable(user: Entry) -> bool:
    return any(user.fields.get(key) for key in ("exec", "tokenFile", "auth-provider"))


def obtain(context: Context, timeout: float, persist: bool) -> Credential:
    user = context.user
    token, token_file = user.text("token"), user.path("tokenFile")
    pems = [user.pem("client-certificate"), user.pem("client-key")]
    if token_file and (not token or os.path.exists(token_file)):
        token = read_file(token_file, "token file").decode(errors="replace")
    if not token and user.text("username"):
        pair = f"{user.text('username')}:{user.text('password') or ''}"
        return Credential(f"Basic {base64.b64encode(pair.encode()).decode()}", _joined(pems))
    if not token and user.fields.get("auth-provider"):
        token = _provider_token(user, persist)
    elif not token and not any(pems) and user.fields.get("exec"):
        status = _run_plugin(context, timeout)
        token = status.get("token")
        pems = [str(status.get(key) or "").encode() for key in ("clientCertificateData", "clientKeyData")]
    return Credential(_bearer(str(token)) if token else None, _joined(pems))


def _joined(pems: list[bytes | None]) -> bytes | None:
    return b"\n".join(filter(None, pems)) or None


def _bearer(token: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise Failure("The token holds a line break or another character that no token has. Check how it was copied.")
    return token if token.lower().startswith("bearer ") else f"Bearer {token}"


def _run_plugin(context: Context, timeout: float) -> Json:
    plugin = context.user.fields["exec"]
    command = str(dig(plugin, "command") or "")
    if not command:
        raise Failure(f'The exec section of the kubeconfig user "{context.user.name}" names no command.')
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": _exec_spec(context)}
    variables = {str(dig(one, "name")): str(dig(one, "value") or "") for one in plugin.get("env") or []}
    subject = f'The credential plugin {command} of the kubeconfig user "{context.user.name}"'
    try:
        done = programs.run(
            [context.user.locate(command) if os.sep in command else command, *map(str, plugin.get("args") or [])],
            timeout,
            variables={**variables, "KUBERNETES_EXEC_INFO": json.dumps(request)},
        )
    except programs.CannotRun as error:
        hint = plugin.get("installHint") or "Install it, or correct its path."
        raise Unreachable(f"{subject} cannot be run: {error.reason}. {hint}") from None
    except programs.TookTooLong:
        raise Unreachable(f"{subject} did not finish within {timeout:g} s. Does it wait for a login?") from None
    if done.code:
        raise Unreachable(f"{subject} failed with exit code {done.code}: {done.complaint[-2000:]}")
    try:
        status: Json = dig(json.loads(done.stdout), "status")
    except ValueError:
        status = {}
    if not dig(status, "token") and not dig(status, "clientCertificateData"):
        raise Unreachable(f"{subject} printed no ExecCredential with a token or a certificate.")
    return status


def _exec_spec(context: Context) -> Json:
    if not context.user.fields["exec"].get("provideClusterInfo"):
        return {"interactive": False}
    fields = context.cluster.fields
    cluster = {key: fields.get(key) for key in ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")}
    cluster["certificate-authority-data"] = base64.b64encode(
        context.cluster.pem("certificate-authority") or b""
    ).decode()
    for extension in fields.get("extensions") or []:
        if dig(extension, "name") == _EXEC_EXTENSION:
            cluster["config"] = extension.get("extension")
    return {"interactive": False, "cluster": {key: value for key, value in cluster.items() if value}}


def _provider_token(user: Entry, persist: bool) -> str:
    """The token of a legacy auth-provider such as oidc, which the kubernetes package refreshes in place."""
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
    subject = f'The auth-provider of the kubeconfig user "{user.name}"'
    known_errors = (config.ConfigException, require("kubernetes.client").ApiException, OSError, ValueError, KeyError)
    try:
        loader.load_and_set(require("kubernetes.client").Configuration())
    except (*known_errors, require("urllib3").exceptions.HTTPError) as error:
        raise Unreachable(f"{subject} could not refresh its token ({type(error).__name__}). Log in again.") from None
    if not getattr(loader, "token", None):
        raise Unreachable(f"{subject} gave no token. Log in again, or move to an exec plugin.")
    if persist and user.file and json.dumps(provider) != before:
        _save_provider(user.file, user.name, provider)
    return str(loader.token)


def _save_provider(path: str, user_name: str, provider: Json) -> None:
    config = kubeconfig.parse(read_file(path, "kubeconfig"), path)
    for entry in config["users"]:
        if str(entry.get("name")) == user_name:
            entry["user"]["auth-provider"] = provider
    try:
        with replacing(path) as file:
            file.write(json.dumps(config, indent=2).encode())
    except OSError as error:
        raise Failure(f"persist_config cannot save the new token in {path}: {error.strerror}.") from None
