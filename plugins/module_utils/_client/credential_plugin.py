"""Run a kubeconfig user's exec plugin, unless the controller remembers an answer that still holds."""

from __future__ import annotations

import base64
import datetime
import json
import os
import re
import time

from .._base import controller, programs
from .._base.data import Json, dig
from .._base.errors import Failure
from .errors import Unreachable
from .kubeconfig import Context

_EXEC_EXTENSION = "client.authentication.k8s.io/exec"
_SECONDS_BEFORE_EXPIRY = 10


def status_of(context: Context, timeout: float, refused: Json | None) -> Json:
    """The status of the plugin's ExecCredential. `refused` is one that the server no longer takes."""
    plugin = context.user.fields["exec"]
    program = str(dig(plugin, "command") or "")
    if not program:
        raise Failure(f'The exec section of the kubeconfig user "{context.user.name}" names no command.')
    command = [context.user.locate(program) if os.sep in program else program, *map(str, plugin.get("args") or [])]
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": _spec(context)}
    variables = {str(dig(one, "name")): str(dig(one, "value") or "") for one in plugin.get("env") or []}
    variables["KUBERNETES_EXEC_INFO"] = json.dumps(request)
    run = controller.current()
    key = command, {**os.environ, **variables}, context.cluster.fields["server"], run.login_scope
    # Held while the plugin runs, so that hosts in parallel start one login and not one each.
    with run.memory("exec", *key) as known:
        status: Json = known.get("status", {})
        if not (status and status != refused and _is_fresh(status) and run.may_reuse_login(known["turn"])):
            known.clear()
            status = _run(context, command, variables, timeout)
            if run.may_reuse_login(run.turn):
                known.update(status=status, turn=run.turn)
        return status


def _is_fresh(status: Json) -> bool:
    """With no expiry it lasts until the server refuses it, as in kubectl."""
    if not status.get("expirationTimestamp"):
        return True
    whole_seconds = re.sub(r"\.[0-9]+", "", str(status["expirationTimestamp"]))
    try:
        expiry = datetime.datetime.fromisoformat(whole_seconds.replace("Z", "+00:00"))
        return time.time() + _SECONDS_BEFORE_EXPIRY < expiry.timestamp()
    except (ValueError, OverflowError):
        return False


def _run(context: Context, command: list[str], variables: dict[str, str], timeout: float) -> Json:
    plugin = context.user.fields["exec"]
    subject = f'The credential plugin {plugin["command"]} of the kubeconfig user "{context.user.name}"'
    said: list[str] = []

    def relay(text: str) -> None:
        said.append(text)
        if text.strip():
            controller.current().show(text.rstrip())

    try:
        done = programs.run(command, timeout, variables=variables, on_stderr=relay)
    except programs.CannotRun as error:
        hint = plugin.get("installHint") or "Install it, or correct its path."
        raise Unreachable(f"{subject} cannot be run: {error.reason}. {hint}") from None
    except programs.TookTooLong:
        last_words = f" It said: {''.join(said).strip()[-2000:]}" if said else ""
        raise Unreachable(
            f"{subject} did not finish within {timeout:g} s. Does it wait for a login? Then log in first, or raise "
            f"request_timeout.{last_words}"
        ) from None
    if done.code:
        raise Unreachable(f"{subject} failed with exit code {done.code}: {done.complaint[-2000:]}")
    try:
        status: Json = dig(json.loads(done.stdout), "status")
    except ValueError:
        status = {}
    if not dig(status, "token") and not dig(status, "clientCertificateData"):
        raise Unreachable(f"{subject} printed no ExecCredential with a token or a certificate.")
    return status


def _spec(context: Context) -> Json:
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
