# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Sort the files of a host, and find every reason not to touch it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from . import names
from .documents import canonical, key_changes, sets_deployments
from .host import Host
from .tree import Kind, PathState
from .wanted import Wanted, shadowing_message

MOVED_DIRECTORY_REMEDY = (
    f"If a unit moved local-data there, move the files in it back to {names.LOCAL_DATA} and remove the directory."
)
_SHOWN_KEYS = 5


class Survey:
    """The host's files by what is to become of them."""

    def __init__(self, host: Host, wanted: Wanted) -> None:
        self.host, self.wanted = host, wanted
        inside = [entry for entry in host.local_files if self._is_misplaced(entry)]
        self.misplaced = [host.local_data] if host.local_data.kind is Kind.FILE else inside
        others = [entry for entry in host.local_files if entry not in inside]
        self.unwanted = [entry for entry in others if wanted.local_data.get(entry.name, {}) is None]
        self.unmanaged = [entry for entry in others if entry.name not in wanted.local_data]
        self.copies = [entry for entry in (*host.boot_data, *self.misplaced) if entry.exists]

    @property
    def directory_is_distrusted(self) -> bool:
        folder = self.host.local_data
        return folder.kind is Kind.DIRECTORY and (folder.is_world_writable or folder.owner != os.geteuid())

    def _is_misplaced(self, entry: PathState) -> bool:
        if sets_deployments(self.wanted.local_data.get(entry.name)):  # The operator shadows on purpose.
            return False
        has_boot_data = self.wanted.init_data is not None or any(copy.exists for copy in self.host.boot_data)
        if self.wanted.local_data.get(entry.name, {}) is None and (entry.problem or has_boot_data):
            return False  # To be removed as asked, unless it is the only boot data that the host has.
        return self.host.is_boot_data(entry, self.wanted.init_data)


def objections(survey: Survey) -> list[str]:
    """Each is a cause and its remedy. Nothing is said of files that lie behind an obstacle."""
    host = survey.host
    touched = (*survey.misplaced, *survey.unwanted)
    paths = [*names.BOOT_DATA, names.LOCAL_DATA, *(entry.path for entry in touched)]
    if host.local_data.kind is Kind.DIRECTORY:
        paths += [f"{names.LOCAL_DATA}/{name}" for name in survey.wanted.local_files]
    found = [obstacle for obstacle in map(host.tree.obstacle, paths) if obstacle]
    found = found or list(_shared_folders(host))
    return list(dict.fromkeys(found or [*_unusable_files(survey), *_boot_data(survey), *_local_data(survey)]))


def _shared_folders(host: Host) -> Iterator[str]:
    """Through a link, the boot data or the cache could pass for local data, and be removed as misplaced."""
    for folder in (*map(os.path.dirname, names.BOOT_DATA), host.cache):
        if host.tree.resolve(folder) == host.tree.resolve(names.LOCAL_DATA):
            yield f"{names.LOCAL_DATA} and {folder} are the same directory. Give local-data one of its own."


def _unusable_files(survey: Survey) -> Iterator[str]:
    host = survey.host
    written = [host.tree.read(f"{names.LOCAL_DATA}/{name}") for name in survey.wanted.local_files]
    parsed = [entry for entry in (*survey.copies, *survey.unmanaged, *written) if entry.exists]
    for entry in (host.config, host.local_data, host.source_list, *parsed, *survey.unwanted):
        if entry.kind is Kind.UNREADABLE:
            yield f"{entry.path} cannot be read. Run the task with become."
        elif entry.kind is Kind.DIRECTORY and entry.path == names.CLOUD_BOOT_DATA:
            yield f"{entry.path} is a directory. {MOVED_DIRECTORY_REMEDY}"
        elif entry.kind is Kind.SPECIAL or (entry.problem and entry in parsed):
            yield f"{entry.path} {entry.problem}. Correct it, or move it out of the agent's folders."


def _boot_data(survey: Survey) -> Iterator[str]:
    given = survey.wanted.init_data
    readable = [copy for copy in survey.copies if not copy.problem]
    for copy in readable:
        if not isinstance(copy.document, dict):
            yield f"{copy.path} holds no JSON object, so it is not boot data. Move it out of the agent's folders."
    # A copy that equals init_data is no party to a dispute: a run that was cut short leaves one.
    rivals = [
        copy for copy in readable if isinstance(copy.document, dict) and canonical(copy.document) != canonical(given)
    ]
    for copy in rivals[1:]:
        if difference := describe_difference(rivals[0], copy):
            yield f"{difference}. Move the wrong one out of the agent's folders, or give the right one as init_data."
    if given is None and not survey.copies and (unit := survey.host.unit_that_moves_local_data()):
        yield (
            f"The host has no boot data, and {unit} would move the local-data directory to {names.CLOUD_BOOT_DATA} "
            "at its next start. Give init_data, or take the mv command out of the unit."
        )


def describe_difference(first: PathState, second: PathState) -> str | None:
    keys = [line[2:] for line in key_changes(first.document, second.document)]
    if not keys:
        return None
    more = f" and {len(keys) - _SHOWN_KEYS} more" if len(keys) > _SHOWN_KEYS else ""
    return f"The boot data in {first.path} and {second.path} disagree at {', '.join(keys[:_SHOWN_KEYS])}{more}"


def _local_data(survey: Survey) -> Iterator[str]:
    deployment_names = survey.host.deployment_names()
    for name in survey.wanted.local_files:
        if name in deployment_names:
            yield f"local_data[{name!r}] would overwrite the cache of the deployment of that name. Rename it."
    for entry in survey.unmanaged:
        if sets_deployments(entry.document) and not survey.wanted.allow_shadowing:
            yield shadowing_message(entry.path)
        if entry.name in (*names.RESERVED_NAMES, *deployment_names):
            yield f"{entry.path} overwrites the agent's cache file of that name. Rename it."
        # Mending the permissions would make the agent trust what anyone may have written.
        if entry.is_world_writable:
            yield f"{entry.path} is world-writable, so the agent drops all local data. Check it, then chmod it to 0600."
    if survey.directory_is_distrusted and survey.unmanaged:
        yield (
            f"{names.LOCAL_DATA} is world-writable or another user's, so the agent ignores it, and it holds files that "
            f"local_data does not name ({', '.join(entry.name for entry in survey.unmanaged)}). "
            "Check them, then give the directory to root with mode 0700."
        )
