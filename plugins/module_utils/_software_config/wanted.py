# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the operator asks for, checked as far as that is possible without a host."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import agent_config, names
from .documents import merge, parse, sets_deployments
from .errors import InvalidJson, Refusal

# The agent adds ".json.last" to a name, and a file name has at most 255 bytes.
_LONGEST_NAME = 245


@dataclass(frozen=True, repr=False)
class Wanted:
    init_data: dict[str, Any] | None
    # None stands for a file that must not exist.
    local_data: dict[str, dict[str, Any] | None]
    allow_shadowing: bool

    @property
    def local_files(self) -> dict[str, dict[str, Any]]:
        return {name: document for name, document in sorted(self.local_data.items()) if document is not None}


def read_wanted(init_data: Any, local_data: Any, allow_shadowing: bool) -> Wanted:
    """Each document is a mapping or its JSON text."""
    if not isinstance(local_data, (Mapping, type(None))):
        raise Refusal("local_data must be a mapping of file names to documents, such as {site.json: {key: value}}.")
    files = {name: _document(f"local_data[{name!r}]", value) for name, value in (local_data or {}).items()}
    for name, document in files.items():
        if problem := _name_problem(name, is_written=document is not None):
            raise Refusal(f"The local_data file name {name!r} {problem}. Choose another, such as site.json.")
        if sets_deployments(document) and not allow_shadowing:
            raise Refusal(shadowing_message(f"local_data[{name!r}]"))
    boot_data = _document("init_data", init_data)
    if boot_data == {}:
        raise Refusal("init_data is an empty mapping. Leave it out to keep the boot data that the host has.")
    if boot_data and names.AGENT_KEY not in boot_data and {"collectors", *names.TRANSPORTS}.intersection(boot_data):
        boot_data = {names.DEPLOYMENTS: [], names.AGENT_KEY: boot_data}  # A server's attribute os_collect_config.
    wanted = Wanted(boot_data, files, allow_shadowing)
    if boot_data and not _configures(merge([boot_data, *wanted.local_files.values()])):
        raise Refusal(
            "init_data does not tell the agent where to get its deployments. Give the server's metadata or its "
            "attribute os_collect_config, with the collectors and the settings of the one that polls Heat."
        )
    return wanted


def _configures(document: dict[str, Any]) -> bool:
    options = agent_config.options_from(document)
    named = set(options.get(("default", "collectors"), ())).intersection(names.TRANSPORTS)
    if named and not named & agent_config.transports(options):
        return False
    return agent_config.names_a_source(options) or bool(document.get(names.DEPLOYMENTS))


def shadowing_message(subject: str) -> str:
    return (
        f"{subject} sets 'deployments'. Local data is merged last, so that would replace the deployments from Heat. "
        "Remove the key, or set allow_shadowing (in the role, software_config_allow_shadowing) if you mean it."
    )


def _document(label: str, value: Any) -> dict[str, Any] | None:
    if value is None:
        return None
    if isinstance(value, str):
        try:
            # The text is written anew, so the byte order mark of a file from Windows does no harm.
            value = parse(value.removeprefix("\ufeff").encode("utf-8", "surrogatepass"))
        except InvalidJson as error:
            raise Refusal(f"{label} {error}. Give a mapping, or the text of a JSON object.") from None
    if not isinstance(value, dict):
        raise Refusal(f"{label} is not a mapping, so os-apply-config would ignore it. Give a mapping.")
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise Refusal(f"{label} holds NaN or an infinite number, which JSON does not have. Quote it.") from None
    return value


def _name_problem(name: str, is_written: bool) -> str | None:
    if not name or "/" in name or not name.isprintable() or len(os.fsencode(name)) > _LONGEST_NAME:
        return f"is not a plain file name of at most {_LONGEST_NAME} bytes"
    if name.startswith("."):
        return "starts with a dot, and the agent skips such files"
    if not is_written:
        return None
    if name in names.RESERVED_NAMES:
        return "would overwrite the agent's own cache file of that name"
    if name == names.BOOT_DATA_NAME:
        return "is that of the boot data, which belongs in init_data"
    if names.looks_like_backup(name):
        return "is that of a backup, which the agent would read after the original"
    return None
