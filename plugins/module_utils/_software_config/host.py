# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One look at everything that the agents read on a server."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from . import names
from .agent_config import parse_options
from .documents import canonical, has_boot_data_shape, holds_credentials, sets_deployments
from .tree import Kind, PathState, Tree

_MOVES_LOCAL_DATA = re.compile(rb"^\s*Exec.*\bmv\b.*os-collect-config/local-data\b.*cfn-init-data", re.M)


class Host:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.config = tree.read(names.CONFIG)
        self.options = parse_options(self.config.content)
        self.cache = tree.inside(self.options.get(("default", "cachedir"), [""])[-1] or names.CACHE).rstrip("/")
        self.last_metadata = tree.read(names.LAST_METADATA)
        self.boot_data = [tree.read(path) for path in names.BOOT_DATA]
        self.local_data = tree.read(names.LOCAL_DATA)
        self.local_files = self._collected_from(self.local_data)
        self.source_list = self._source_list()
        self.listed = [tree.read(tree.inside(path)) for path in _paths(self.source_list.document)]
        self.transports = [entry for entry in map(tree.read, map(self.cache_path, names.TRANSPORTS)) if entry.exists]

    @property
    def collectors(self) -> list[str]:
        return self.options.get(("default", "collectors"), list(names.COLLECTORS))

    @property
    def sources(self) -> list[PathState]:
        """What os-apply-config merges, lowest first."""
        return [self.last_metadata, *self.boot_data, *self.listed]

    @property
    def source_list_is_broken(self) -> bool:
        return self.source_list.exists and _paths(self.source_list.document) != self.source_list.document

    def cache_path(self, name: str) -> str:
        return f"{self.cache}/{name}.json"

    def is_boot_data(self, entry: PathState, given: Any = None) -> bool:
        """Whether a file inside local-data is a copy of the boot data. `given` stands in for the host's own."""
        if entry.name == names.BOOT_DATA_NAME or has_boot_data_shape(entry.document):
            return True
        known = [copy.document for copy in self.boot_data] if given is None else [given]
        return sets_deployments(entry.document) and canonical(entry.document) in map(canonical, known)

    def deployment_names(self) -> set[str]:
        """The names under which the agent caches the config of deployments."""
        keys = self.options.get(("default", "deployment_key"), [names.DEPLOYMENTS])
        return {
            str(deployment["name"])
            for transport in self.transports
            for key in keys
            for deployment in deployments_in(transport.document, key)
            if "name" in deployment and deployment.get("group", "Heat::Ungrouped") in names.TEMPLATE_GROUPS
        }

    def stale_sources(self) -> list[PathState]:
        """Cached copies that are still merged though the local file behind them is gone."""
        folders = [self.tree.read(self.tree.inside(path)) for path in self.options.get(("local", "path"), [])]
        live = {*names.RESERVED_NAMES, *self.deployment_names()}
        live.update(name for folder in (self.local_data, *folders) for name in folder.children)
        return [
            entry
            for entry in self.listed
            if entry.kind is Kind.FILE
            and entry.path == self.cache_path(cached_name(entry))
            and cached_name(entry) not in live
        ]

    def exposed_files(self) -> list[PathState]:
        """Files with credentials that others than their owner may use."""
        local = [entry for entry in self.local_files if holds_credentials(entry.document)]
        candidates = (self.config, self.last_metadata, *self.boot_data, *local)
        return [entry for entry in candidates if entry.kind is Kind.FILE and not entry.is_private]

    def unit_that_moves_local_data(self) -> str | None:
        """Older Magnum hosts move local-data to the boot data's path at each start of the agent."""
        for name in self.tree.read(names.UNITS).children:
            path = f"{names.UNITS}/{name}"
            if name.endswith(".service") and _MOVES_LOCAL_DATA.search(self.tree.read(path).content):
                return path
        return None

    def _collected_from(self, folder: PathState) -> list[PathState]:
        entries = (self.tree.read(f"{folder.path}/{name}") for name in folder.children if not name.startswith("."))
        return [entry for entry in entries if entry.kind not in (Kind.DIRECTORY, Kind.MISSING)]

    def _source_list(self) -> PathState:
        current = self.tree.read(self.cache_path(names.SOURCE_LIST_NAME))
        if current.exists and current.document != []:
            return current
        old = self.tree.read(names.OLD_SOURCE_LIST)
        return old if old.kind is Kind.FILE else current


def cached_name(entry: PathState) -> str:
    return posixpath.splitext(entry.name)[0]


def deployments_in(document: Any, key: str = names.DEPLOYMENTS) -> list[dict[str, Any]]:
    found = document.get(key) if isinstance(document, dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _paths(document: Any) -> list[str]:
    items = document if isinstance(document, list) else []
    return [item for item in items if isinstance(item, str) and "\0" not in item]
