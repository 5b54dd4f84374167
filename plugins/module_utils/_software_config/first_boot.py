# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The layout as entries for the programs that write files at first boot."""

from __future__ import annotations

import base64
import posixpath
from collections.abc import Callable
from typing import Any

from . import agent_config, names
from .documents import merge, serialize
from .errors import Refusal
from .schema import checked, plain

FileEntry = dict[str, Any]


def first_boot_files(
    make_entry: Callable[[str, str], FileEntry], local_data: Any, init_data: Any, existing: Any, allow_shadowing: Any
) -> list[FileEntry]:
    """`existing`, then `make_entry(path, base64 of the content)` for each file. No path comes twice."""
    if not isinstance(allow_shadowing, bool):
        raise Refusal("allow_shadowing must be true or false. Pass text through the bool filter.")
    wanted = checked(init_data, local_data, allow_shadowing)
    documents = {} if wanted.init_data is None else dict.fromkeys(names.BOOT_DATA, wanted.init_data)
    documents.update({f"{names.LOCAL_DATA}/{name}": document for name, document in wanted.local_files.items()})
    contents = {path: serialize(document) for path, document in documents.items()}
    options = agent_config.options_from(merge(documents.values()))
    if wanted.init_data and agent_config.names_a_source(options):
        contents[names.CONFIG] = agent_config.render(options)
    ours = [make_entry(path, base64.b64encode(content).decode()) for path, content in contents.items()]
    return _joined([] if existing is None else plain(existing, "existing"), ours)


def _joined(existing: Any, ours: list[FileEntry]) -> list[FileEntry]:
    if not isinstance(existing, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get("path"), str) for entry in existing
    ):
        raise Refusal("existing must be a list of file entries, each with a path.")
    taken = {posixpath.normpath(entry["path"]): entry for entry in existing}
    if names.LOCAL_DATA in taken:
        raise Refusal(f"existing writes {names.LOCAL_DATA} as a file, which kills the agent. Give that as init_data.")
    if f"{names.LOCAL_DATA}/{names.BOOT_DATA_NAME}" in taken:
        raise Refusal("existing puts boot data inside local-data, which erases deployments. Give that as init_data.")
    for entry in ours:
        if taken.get(entry["path"], entry) != entry and entry["path"] != names.CONFIG:
            raise Refusal(f"existing already has another entry for {entry['path']}. Leave one of the two out.")
    return [*existing, *(entry for entry in ours if entry["path"] not in taken)]
