# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far each deployment got, from the caches and from the marks that heat-config leaves."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

from . import names
from .host import Host, cached_name, deployments_in
from .tree import Entry, Kind


class State(Enum):
    NOT_MERGED = "not_merged"
    SHADOWED = "shadowed"
    TEMPLATED = "templated"
    SKIPPED = "skipped"
    NO_HOOK = "no_hook"
    PENDING = "pending"
    STARTED = "started"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Deployment:
    id: str
    name: str
    group: str
    state: State
    source: str
    mark: str | None
    status_code: int | None


def read_deployments(host: Host, merged: dict[str, Any], winner: str) -> list[Deployment]:
    """Those that Heat sent, then any others in the merged list, which comes from the file `winner`."""
    effective = {_identity(item): item for item in deployments_in(merged)}
    listed = {entry.path for entry in host.listed}
    found: dict[str, Deployment] = {}
    for transport in host.transports:
        if transport.path not in listed and cached_name(transport) not in host.collectors:
            continue  # The cache of a transport that is no longer used.
        lost = State.SHADOWED if transport.path in listed else State.NOT_MERGED
        for item in deployments_in(transport.document):
            found[_identity(item)] = _describe(
                host, item, transport.path, None if _identity(item) in effective else lost
            )
    for identity, item in effective.items():
        if identity not in found:
            found[identity] = _describe(host, item, winner, None)
    return list(found.values())


def _identity(item: dict[str, Any]) -> str:
    return str(item.get("id") or item.get("name"))


def _describe(host: Host, item: dict[str, Any], source: str, lost: State | None) -> Deployment:
    identifier, group = str(item.get("id") or ""), _hook_group(item)
    mark, result = _marks(host, identifier)
    status = result.document.get("deploy_status_code") if result and isinstance(result.document, dict) else None
    code = int(str(status)) if str(status).removeprefix("-").isdecimal() else None
    if mark is None:
        state = lost or _state_before_start(host, group)
    elif mark.kind is Kind.UNREADABLE:
        state = State.UNKNOWN
    elif result is None or result.problem:
        state = State.STARTED
    else:
        state = State.FAILED if code else State.SUCCEEDED
    name = str(item.get("name") or "")
    return Deployment(identifier, name, group or "component", state, source, mark.path if mark else None, code)


def _marks(host: Host, identifier: str) -> tuple[Entry | None, Entry | None]:
    """The file written before the hook runs, and the one written after it."""
    if identifier and identifier.isprintable() and "/" not in identifier:
        for folder in names.DEPLOYED:
            mark, result = (host.tree.read(f"{folder}/{identifier}{ending}") for ending in (".json", ".notify.json"))
            if mark.exists:
                return mark, result if result.exists else None
            if host.tree.read(folder).exists:  # The older folder counts only until the newer one is made.
                break
    return None, None


def _hook_group(item: dict[str, Any]) -> str | None:
    """A component names a tool for each action of the stack. None where it has none for the current action."""
    group = str(item.get("group") or "Heat::Ungrouped")
    if group != "component":
        return group
    actions = [given.get("value") for given in deployments_in(item, "inputs") if given.get("name") == "deploy_action"]
    for config in deployments_in(item.get("config"), "configs"):
        if actions and isinstance(config.get("actions"), list) and actions[-1] in config["actions"]:
            return str(config.get("tool"))
    return None


def _state_before_start(host: Host, group: str | None) -> State:
    if group is None:
        return State.SKIPPED
    hook = "".join(letter for letter in group if letter.isalnum() or letter in "-_")
    kinds = {host.tree.read(f"{folder}/{hook}").kind for folder in names.HOOKS}
    if kinds & {Kind.FILE, Kind.UNREADABLE}:
        return State.PENDING
    return State.TEMPLATED if group in names.TEMPLATE_GROUPS else State.NO_HOOK
