# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far each deployment got, from the caches and from the marks that heat-config leaves."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

from . import names
from .host import Host, cached_name, deployments_in
from .tree import Kind, PathState


class State(Enum):
    NOT_MERGED = "not_merged"
    SHADOWED = "shadowed"
    TEMPLATED = "templated"
    NEVER_SIGNALLED = "never_signalled"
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
    error_outputs: list[str]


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
    signal = result.document if result and isinstance(result.document, dict) else {}
    status = signal.get("deploy_status_code")
    # Heat fails a deployment that sends such an output at all, even an empty one.
    outputs = deployments_in(mark.document if mark else None, "outputs")
    errors = [str(one.get("name")) for one in outputs if one.get("error_output") and str(one.get("name")) in signal]
    code = int(str(status)) if str(status).removeprefix("-").isdecimal() else None
    if mark is None:
        state = lost or _state_before_start(host, item, group)
    elif mark.kind is Kind.UNREADABLE:
        state = State.UNKNOWN
    elif result is None or result.problem:
        state = State.STARTED
    else:
        state = State.FAILED if code or errors else State.SUCCEEDED
    name = str(item.get("name") or "")
    return Deployment(identifier, name, group or "component", state, source, mark.path if mark else None, code, errors)


def _marks(host: Host, identifier: str) -> tuple[PathState | None, PathState | None]:
    """The file written before the hook runs, and the one written after it."""
    if identifier and identifier.isprintable() and "/" not in identifier:
        for folder in names.DEPLOYED:
            mark, result = (host.tree.read(f"{folder}/{identifier}{ending}") for ending in (".json", ".notify.json"))
            if mark.exists:
                return mark, result if result.exists else None
            if host.tree.read(folder).exists:  # The older folder counts only until the newer one is made.
                break
    return None, None


def _inputs(item: dict[str, Any]) -> dict[str, Any]:
    return {str(given.get("name")): given.get("value") for given in deployments_in(item, "inputs")}


def _hook_group(item: dict[str, Any]) -> str | None:
    """A component names a tool for each action of the stack. None where it has none for the current action."""
    group = str(item.get("group") or "Heat::Ungrouped")
    if group != "component":
        return group
    action = _inputs(item).get("deploy_action")
    for config in deployments_in(item.get("config"), "configs"):
        if action and isinstance(config.get("actions"), list) and action in config["actions"]:
            return str(config.get("tool"))
    return None


def _state_before_start(host: Host, item: dict[str, Any], group: str | None) -> State:
    if group is None:
        return State.SKIPPED
    hook = "".join(letter for letter in group if letter.isalnum() or letter in "-_")
    kinds = {host.tree.read(f"{folder}/{hook}").kind for folder in names.HOOKS}
    if kinds & {Kind.FILE, Kind.UNREADABLE}:
        return State.PENDING
    if group not in names.TEMPLATE_GROUPS:
        return State.NO_HOOK
    inputs = _inputs(item)
    is_awaited = inputs.get("deploy_signal_transport") not in (None, "NO_SIGNAL")
    is_signalled = "deploy_signal_id" in inputs and any(host.tree.read(path).exists for path in names.SIGNALLERS)
    return State.NEVER_SIGNALLED if is_awaited and not is_signalled else State.TEMPLATED
