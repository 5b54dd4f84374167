"""Take a user's credentials from a kubeconfig on the managed host, so that no key has to leave that host."""

from __future__ import annotations

import base64
import importlib.util
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._base import documents, files
from .findings import Config, SchedulerError

# A value is plain, quoted without escapes, or empty.
_VALUE = r"""[^\s"'&*!|>{\[].*?|(?:"[^"\\]*"|'[^']*'|\{\}|\[\])(?: +#.*)?"""
_LINE = re.compile(rf"( *)(- +)?([\w.-]+):(?: +({_VALUE}))?\s*")
# Blank lines, comments, and the items of lists of words, such as an exec plugin's arguments.
_NOTHING_TO_READ = re.compile(r"\s*(#.*|---|- +[^\s&*{][^\s]*(?<!:))?\s*")


@dataclass(frozen=True, repr=False)
class Credentials:
    token: str | None = None
    certificate: bytes | None = None
    key: bytes | None = None


def read_file(path: str | Path) -> bytes:
    return files.read_file(path, "file", "Correct the path, or use become.")


def from_kubeconfig(path: str) -> Credentials:
    """The token or client certificate of the current context's user."""
    data, folder = read_file(path), Path(path).parent
    try:
        kubeconfig = _parse(documents.decode(data, path), path)
        context = _named(kubeconfig, "context", kubeconfig["current-context"])
        user = _named(kubeconfig, "user", context["user"])
        token = read_file(folder / user["tokenFile"]).decode() if user.get("tokenFile") else user.get("token")
        credentials = Credentials(token, _pem(user, "client-certificate", folder), _pem(user, "client-key", folder))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SchedulerError(
            f"Cannot find the current context's user in {path}. Give a kubeconfig as kubeadm or kubectl writes it, "
            "or give `token`, or `client_cert` and `client_key`."
        ) from None
    if user.get("as") or not (credentials.token or credentials.certificate):
        raise SchedulerError(
            f"The current user of {path} has no token or client certificate of its own (exec plugins and "
            "impersonation are not supported here). Give `token`, or `client_cert` and `client_key`."
        )
    return credentials


def _named(kubeconfig: Config, kind: str, name: str) -> Config:
    found: Config = {entry["name"]: entry[kind] for entry in kubeconfig[f"{kind}s"]}[name]
    return found


def _pem(user: Config, field: str, folder: Path) -> bytes | None:
    if user.get(f"{field}-data"):
        return base64.b64decode(user[f"{field}-data"])
    return read_file(folder / user[field]) if user.get(field) else None


def _parse(text: str, path: str) -> Any:
    if text.lstrip().startswith("{") and not importlib.util.find_spec("yaml"):
        return json.loads(text)
    return documents.parse(text, path)[0].value if importlib.util.find_spec("yaml") else _parse_block_style(text, path)


def _parse_block_style(text: str, path: str) -> Config:
    """YAML as kubeadm and kubectl write it, for a managed host that has no YAML library."""
    root: Config = {}
    # Each key that is still open: its column, its mapping and its name.
    parents: list[tuple[int, Config, str]] = [(-1, {"": root}, "")]
    for number, line in enumerate(text.splitlines(), 1):
        if _NOTHING_TO_READ.fullmatch(line):
            continue
        found = _LINE.fullmatch(line)
        if not found:
            raise SchedulerError(
                f"Cannot read {path}, line {number}, without PyYAML on the host: it is not a plain `key: value`. "
                "Install PyYAML there, or rewrite the file with `kubectl config view --raw`."
            )
        indent, dash, key, value = len(found[1]), found[2] or "", found[3], _unquote(found[4] or "")
        while parents[-1][0] >= indent + bool(dash):
            parents.pop()
        holder, name = parents[-1][1:]
        if dash:
            holder[name] = [*(holder[name] or []), {}]
        holder[name] = holder[name] or ({} if name else root)
        mapping = holder[name][-1] if isinstance(holder[name], list) else holder[name]
        mapping[key] = value
        if not value:
            parents.append((indent + len(dash), mapping, key))
    return root


def _unquote(value: str) -> str:
    quoted = re.match(r""""([^"]*)"|'([^']*)'""", value)
    return (quoted[1] or quoted[2] or "") if quoted else re.sub(r"(^|\s+)#.*", "", value)
