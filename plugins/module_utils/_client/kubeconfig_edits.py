"""Edit the named entries of a kubeconfig file, and keep all the rest."""

from __future__ import annotations

import contextlib
import copy
import fcntl
import os
import stat
from collections.abc import Iterator
from typing import Any

from .._base import scalars
from .._base.data import Json, dig, without
from .._base.errors import Failure
from .._base.files import PRIVATE, read_file, replacing
from .._base.wording import some
from .._objects.redaction import HIDDEN, HIDDEN_AND_CHANGED
from . import kubeconfig
from .kubeconfig_shapes import misfits

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import yaml

SECTIONS = ("cluster", "user", "context")
_NEW = {"apiVersion": "v1", "kind": "Config", "preferences": {}, "clusters": [], "users": [], "contexts": []}
_NEEDED = {"cluster": ("server",), "user": (), "context": ("cluster",)}
# kubectl refuses an entry that has both sides of one of these.
_EXCLUSIVE = (
    (("certificate-authority",), ("certificate-authority-data",)),
    (("client-certificate",), ("client-certificate-data",)),
    (("client-key",), ("client-key-data",)),
    (("insecure-skip-tls-verify",), ("certificate-authority", "certificate-authority-data")),
    (("token",), ("username", "password")),
)
_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_PUBLIC_OF_USER = (
    *("username", "client-certificate", "client-key", "tokenFile", "as", "as-uid", "as-groups"),
    *("name", "command", "apiVersion", "interactiveMode", "provideClusterInfo", "installHint"),
)


def read(path: str) -> Json | None:
    if not os.path.exists(path):
        return None
    config = kubeconfig.parse(read_file(path, "kubeconfig"), path)
    if config.get("kind", "Config") != "Config":
        raise Failure(f"{path} is not a kubeconfig: its kind is not Config.")
    for section in SECTIONS:
        entries = config.get(f"{section}s") or []
        if not isinstance(entries, list) or not all(
            isinstance(entry, dict) and isinstance(entry.get(section) or {}, dict) for entry in entries
        ):
            raise Failure(f"In the kubeconfig {path}, {section}s must be a list of {{name, {section}}}.")
    return config


def edited(config: Json | None, edits: dict[str, list[Json]], preferences: Json, current: str | None) -> Json:
    """`edits` has for each section the entries with `name`, `behavior`, and the fields under the section's name."""
    result: Json = copy.deepcopy(config or {**_NEW, "current-context": ""})
    for section, entries in edits.items():
        for edit in entries:
            result[f"{section}s"] = _with_edit(result.get(f"{section}s"), section, edit)
            if (section, edit["behavior"], edit["name"]) == ("context", "remove", result.get("current-context")):
                result["current-context"] = ""
    if preferences:
        result["preferences"] = _merged(result.get("preferences"), preferences)
    if current:
        names = [str(entry.get("name")) for entry in result.get("contexts") or []]
        if current not in names:
            raise Failure(f'current_context "{current}" is not among the contexts: {some(names) or "there are none"}.')
        result["current-context"] = current
    return result


def _with_edit(entries: list[Json] | None, section: str, edit: Json) -> list[Json] | None:
    name, behavior, given = edit["name"], edit["behavior"], edit[section] or {}
    old = next((entry for entry in entries or [] if str(entry.get("name")) == name), None)
    if behavior == "remove":
        return entries and [entry for entry in entries if str(entry.get("name")) != name]
    if old and behavior == "keep":
        return entries
    kept = (old.get(section) or {}) if old and behavior == "merge" else {}
    for one, other in (*_EXCLUSIVE, *(pair[::-1] for pair in _EXCLUSIVE)):
        if any(map(given.get, one)):
            if any(map(given.get, other)):
                raise Failure(f'The {section} "{name}" has both {one[0]} and {" or ".join(other)}. Give only one.')
            kept = without(kept, *filter(kept.get, other))
    fields = _merged(kept, given)
    if wrong := misfits(section, fields) + [f"{key} is missing" for key in _NEEDED[section] if not fields.get(key)]:
        raise Failure(f'In the {section} "{name}", {some(wrong)}.')
    new = {**(old or {"name": name}), section: fields}
    return [new if entry is old else entry for entry in entries or []] + ([] if old else [new])


def _merged(old: Any, new: Any) -> Any:
    """A null removes its key."""
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    removed = [key for key, value in new.items() if value is None]
    return without({**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}, *removed)


def anchored(config: Json, folder: str) -> Json:
    """With its relative paths starting at `folder`, so that they hold in a copy that lies elsewhere."""
    result = copy.deepcopy(config)
    for section in ("cluster", "user"):
        for fields in (entry.get(section) or {} for entry in result.get(f"{section}s") or []):
            fields.update({key: os.path.join(folder, str(fields[key])) for key in _PATHS if fields.get(key)})
            if os.sep in str(dig(fields, "exec", "command")):
                fields["exec"]["command"] = os.path.join(folder, fields["exec"]["command"])
    return result


def masked(config: Json, earlier: Json | None = None) -> Json:
    """Without credentials, marking those that differ from `earlier`."""
    result = copy.deepcopy(config)
    old_users = {str(entry.get("name")): entry.get("user") for entry in dig(earlier, "users") or []}
    for entry in result.get("users") or []:
        entry["user"] = _hidden(entry.get("user"), old_users.get(str(entry.get("name"))))
    for fields in (entry.get("cluster") or {} for entry in result.get("clusters") or []):
        for key in ("server", "proxy-url"):
            if "@" in str(fields.get(key)):
                fields[key] = f"{HIDDEN}@{fields[key].rpartition('@')[2]}"
    return result


def _hidden(value: Any, earlier: Any) -> Any:
    if not isinstance(value, dict):
        return value and (HIDDEN if earlier in (None, value) else HIDDEN_AND_CHANGED)
    return {key: item if key in _PUBLIC_OF_USER else _hidden(item, dig(earlier, key)) for key, item in value.items()}


def mode_of(path: str) -> int | None:
    return stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else None


@contextlib.contextmanager
def exclusively(path: str) -> Iterator[None]:
    """Tasks of several hosts often edit one file on the controller. The folder is locked, as the file is replaced."""
    folder = os.path.dirname(os.path.realpath(path))
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with contextlib.suppress(OSError):  # NFS locks no folder.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Failure(f"Cannot write the kubeconfig {path}: {error.strerror}.") from None


def write(path: str, config: Json) -> None:
    """Raises OSError."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    Dumper.add_representer(str, _text_for_kubectl)
    text = yaml.dump(config, Dumper=Dumper, sort_keys=False, width=2**20)
    with replacing(path, prepare=lambda draft: os.chmod(draft, PRIVATE)) as file:
        file.write(text.encode())


def _text_for_kubectl(dumper: Any, text: str) -> Any:
    """PyYAML leaves "n" and "1e3" bare, which kubectl reads as false and as a number."""
    try:
        is_plain = scalars.plain_value(text) == text
    except ValueError:
        is_plain = False
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=None if is_plain else '"')
