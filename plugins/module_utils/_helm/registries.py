"""Log in to an OCI registry and out of it, unless that is done."""

from __future__ import annotations

import base64
import contextlib
import json
from dataclasses import dataclass

from .._base import programs
from .._base.data import Json, dig
from .._base.errors import Failure
from .program import Helm, HelmFailed, Ran, flags
from .settings_files import read_mapping
from .sources import Login, registry_host, registry_key


@dataclass(frozen=True, repr=False)
class Session:
    """The stored login before and after."""

    before: Login | None
    after: Login | None
    ran: Ran


def log_in(helm: Helm, address: str, login: Login, switches: Json, check_mode: bool) -> Session:
    helm.redactor.learn(login.password)
    wanted = {"username": login.username, "password-stdin": True, **switches}
    if switches.get("plain-http"):
        helm.require((3, 18), "plain_http")
    return _reach(helm, address, login, ["login", *flags(wanted)], check_mode)


def log_out(helm: Helm, address: str, check_mode: bool) -> Session:
    return _reach(helm, address, None, ["logout"], check_mode)


def _reach(helm: Helm, address: str, login: Login | None, words: list[str], check_mode: bool) -> Session:
    host = registry_host(address)
    if not host:
        raise Failure("host is empty. Give the registry's name, such as registry.example.com:5000.")
    stored, arguments = _stored(helm, address), ["registry", *words, "--", host]
    if stored == login or check_mode:
        return Session(stored, login, Ran(helm.command(arguments)))
    try:
        return Session(stored, login, helm.run(arguments, stdin=login.password if login else ""))
    except HelmFailed as error:
        raise error.within(f"Cannot log {'in to' if login else 'out of'} {host}") from None


def _stored(helm: Helm, address: str) -> Login | None:
    settings = read_mapping(helm.setting("HELM_REGISTRY_CONFIG"), "file of registry logins")
    key = registry_key(address)
    if helper := dig(settings, "credHelpers", key) or settings.get("credsStore"):
        return _from_helper(str(helper), key)
    encoded = dig(settings, "auths", key, "auth")
    if not encoded:
        return None
    try:
        username, _colon, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        username = password = ""
    return Login(username, password)


def _from_helper(helper: str, key: str) -> Login | None:
    """Where the system has a key chain, helm keeps logins there, through one of Docker's credential helpers."""
    done = programs.run([f"docker-credential-{helper}", "get"], 60, stdin=key.encode())
    with contextlib.suppress(ValueError):
        found = json.loads(done.stdout)
        if not done.code and dig(found, "Secret"):
            return Login(str(found.get("Username")), str(found["Secret"]))
    return None
