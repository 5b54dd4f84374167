"""Make helm reach the cluster that the client reaches, as the same user."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import urllib.parse

from .._base.data import Json, dig
from .._base.errors import Failure
from .._client.client import Client
from .._client.errors import ApiError
from .._client.settings import Connection
from .program import Helm

# Each would override the kubeconfig.
_OVERRIDES = (
    *("HELM_KUBECONTEXT", "HELM_KUBETOKEN", "HELM_KUBEASUSER", "HELM_KUBEASGROUPS", "HELM_KUBEAPISERVER"),
    *("HELM_KUBECAFILE", "HELM_KUBETLS_SERVER_NAME", "HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "KUBERNETES_MASTER"),
)
_IMPERSONATION = ("as", "as-uid", "as-groups", "as-user-extra")
_NAME = "task"
_WHO_AM_I = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


def variables(helm: Helm, client: Client) -> dict[str, str]:
    """The environment of a helm that talks to the cluster. Its kubeconfig is in memory."""
    cluster = _cluster(client)
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": _NAME,
        "contexts": [{"name": _NAME, "context": {"cluster": _NAME, "user": _NAME}}],
        "clusters": [{"name": _NAME, "cluster": cluster}],
        "users": [{"name": _NAME, "user": _user(client)}],
    }
    if client.credential.authorization and not client.server.startswith("https"):
        config["users"] = [{"name": _NAME, "user": _impersonation(client)}]
        # An operator's proxy has one user for all. Its login only names an owner, which it cannot add to helm's writes.
        if not client.is_behind_an_operator:
            _require_the_same_user(client, Client(Connection(kubeconfig=config), lambda _text: None, helm.redactor))
    path = helm.file(json.dumps(config, ensure_ascii=False).encode(), "(kubeconfig)")
    settings = {**dict.fromkeys(_OVERRIDES, ""), "KUBECONFIG": path}
    if "proxy-url" not in cluster:  # A credential plugin may still need the environment's proxy.
        exempt = os.environ.get("NO_PROXY") or os.environ.get("no_proxy")
        settings["NO_PROXY"] = ",".join(filter(None, [exempt, urllib.parse.urlsplit(client.server).hostname]))
    return settings


def _require_the_same_user(client: Client, bare: Client) -> None:
    """A proxy such as kubectl's logs in for whoever brings no credential."""
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
    with contextlib.closing(bare), contextlib.suppress(ApiError):
        replies = [one.request("POST", _WHO_AM_I, review, query={"dryRun": "All"}).body for one in (client, bare)]
        ours, helms = (dig(reply, "status", "userInfo", "username") for reply in replies)
        if ours and ours == helms:
            return
    raise Failure(
        f"helm sends no credential over plain HTTP, so it would reach {client.server} as another user than this "
        "task does. Use an https address, or a user without credentials."
    )


def _cluster(client: Client) -> Json:
    entry = client.context.cluster
    is_trusting = bool(entry.fields.get("insecure-skip-tls-verify"))
    fields = {
        "server": client.server,
        "insecure-skip-tls-verify": is_trusting,
        "certificate-authority-data": None if is_trusting else _encoded(entry.pem("certificate-authority")),
        "tls-server-name": entry.text("tls-server-name"),
        "proxy-url": _proxy_url(client),
        "extensions": entry.fields.get("extensions"),
    }
    return {key: value for key, value in fields.items() if value}


def _proxy_url(client: Client) -> str | None:
    proxy = client.transport.proxy
    if not proxy:
        return None
    if proxy.parts.scheme.startswith("socks4"):
        raise Failure("helm cannot use a SOCKS 4 proxy. Use socks5:// or an HTTP proxy.")
    # Go lets the proxy resolve names with socks5 too, and a kubeconfig may not say socks5h.
    address = proxy.address.replace("socks5h://", "socks5://")
    # helm takes a proxy's login only from its URL.
    login = proxy.options.get("proxy_basic_auth") or ":".join(proxy.login or ())
    return address.replace("://", f"://{urllib.parse.quote(login, safe=':')}@") if login else address


def _impersonation(client: Client) -> Json:
    return {key: value for key, value in client.context.user.fields.items() if key in _IMPERSONATION and value}


def _user(client: Client) -> Json:
    user, credential = client.context.user, client.credential
    fields = _impersonation(client)
    # helm gets the source of a short-lived credential, so that it can renew it during a long wait.
    others = ("token", "tokenFile", "username", "auth-provider")
    if user.fields.get("exec") and not any(map(user.fields.get, others)) and not user.pem("client-certificate"):
        plugin = user.fields["exec"]
        command = str(plugin["command"])
        located = os.path.abspath(user.locate(command)) if os.sep in command else command
        return {**fields, "exec": {**plugin, "command": located, "interactiveMode": "Never"}}
    scheme, _space, secret = (credential.authorization or "").partition(" ")
    if scheme == "Basic":
        fields["username"], _colon, fields["password"] = base64.b64decode(secret).decode().partition(":")
    elif secret:
        fields["token"] = secret
        if (token_file := user.path("tokenFile")) and os.path.exists(token_file):
            fields["tokenFile"] = os.path.abspath(token_file)
    if credential.certificate_and_key:  # Go picks the blocks that it needs from each.
        fields["client-certificate-data"] = fields["client-key-data"] = _encoded(credential.certificate_and_key)
    return fields


def _encoded(content: bytes | None) -> str | None:
    return base64.b64encode(content).decode() if content else None
