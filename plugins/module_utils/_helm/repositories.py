"""Add, change and remove an entry of helm's list of chart repositories."""

from __future__ import annotations

from dataclasses import dataclass

from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import public_url
from .._objects.redaction import HIDDEN, HIDDEN_AND_CHANGED
from .program import Helm, HelmFailed, Ran, flags
from .sources import ENTRY_FILES, ENTRY_SWITCHES, Login, configured_repositories, split_login


@dataclass(frozen=True, repr=False)
class Edit:
    """The entry before and after, without its password."""

    before: Json
    after: Json
    ran: Ran


def remove(helm: Helm, name: str, check_mode: bool) -> Edit:
    old = configured_repositories(helm).get(name)
    if old is None:
        return Edit({}, {}, Ran())
    arguments = ["repo", "remove", "--", name]
    return Edit(_shown(old), {}, Ran(helm.command(arguments)) if check_mode else helm.run(arguments))


def add(helm: Helm, name: str, url: str, login: Login | None, switches: Json, force: bool, check_mode: bool) -> Edit:
    """Without `force`, an entry keeps its URL, and the login and the certificates that the task does not give."""
    url, own_login = split_login(url)
    _check(name, url)
    old = configured_repositories(helm).get(name, {})
    old_url, old_login = split_login(str(old.get("url") or ""))
    moves = old_url.rstrip("/") != url.rstrip("/")
    if old and moves and not force:
        raise Failure(
            f"Repository already have a repository named {name}, with the URL {public_url(old_url)}. "
            "Set force_update to replace it."
        )
    new = {} if force else {key: old.get(key) for key in ("username", "password", *ENTRY_FILES.values())}
    if login := login or own_login or (None if force else old_login):
        helm.redactor.learn(login.password)
        new.update(username=login.username, password=login.password)
    new.update({key: switches[flag] for flag, key in ENTRY_SWITCHES.items()}, name=name, url=url if moves else old_url)
    before, after = _shown(old), _shown(new, old)
    if before == after and not force:
        return Edit(before, after, Ran())
    wanted = {flag: new.get(key) for flag, key in {**ENTRY_FILES, **ENTRY_SWITCHES, "username": "username"}.items()}
    wanted.update({"password-stdin": bool(new.get("username")), "force-update": bool(old)})
    arguments = ["repo", "add", *flags(wanted), "--", name, str(new["url"])]
    if check_mode:
        return Edit(before, after, Ran(helm.command(arguments)))
    try:
        with progress.waiting(lambda: f"the index of {public_url(url)}"):
            return Edit(before, after, helm.run(arguments, stdin=str(new.get("password") or "")))
    except HelmFailed as error:
        raise error.within(f"Cannot add the repository {name}") from None


def _check(name: str, url: str) -> None:
    if not name or "/" in name:
        raise Failure(f'"{name}" cannot be the name of a repository: it may not be empty, nor hold "/".')
    if url.startswith("oci://"):
        raise Failure(
            "An OCI registry is not added. Give its oci:// address as chart_ref, and log in with helm_registry_auth."
        )
    if "://" not in url:
        raise Failure(f"{public_url(url)} is not a URL like https://charts.example.com.")


def _shown(entry: Json, earlier: Json | None = None) -> Json:
    shown = {key: value for key, value in entry.items() if value}
    if "url" in shown:
        shown["url"] = split_login(str(shown["url"]))[0]
    if "password" in shown:
        is_new = (earlier or {}).get("password") not in (None, "", shown["password"])
        shown["password"] = HIDDEN_AND_CHANGED if is_new else HIDDEN
    return shown
