# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Each known way in which software config fails, with its remedy. A message names paths and keys, never values."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import names
from .deployments import Deployment, State
from .documents import sets_deployments
from .host import Host
from .preflight import MOVED_DIRECTORY_REMEDY, describe_difference
from .tree import Kind, PathState

ERROR, WARNING = "error", "warning"
_ROLE = "Run the role kindred.cluster.software_config"
_KEEP_MARK = "Do not delete the mark: the deployment would run again."
_DROPS = "so the agent drops all local data and still exits with 0"

# code -> severity, remedy
CATALOG = {
    "local_data_is_file": (ERROR, f"{_ROLE}, which moves the boot data and makes the directory."),
    "boot_data_in_local_data": (ERROR, f"{_ROLE}, which moves the boot data and clears the cache."),
    "deployments_shadowed": (ERROR, "Take the key 'deployments' out of the file, or of the data that it caches."),
    "stale_cache": (ERROR, f"{_ROLE}, or delete the transport's NAME.json.last in the cache. --force does not help."),
    "boot_data_missing": (WARNING, f"{_ROLE}, with software_config_init_data if the host has no copy."),
    "boot_data_disagrees": (ERROR, f"{_ROLE} with the right copy as software_config_init_data."),
    "boot_data_is_directory": (ERROR, MOVED_DIRECTORY_REMEDY),
    "local_data_would_be_moved": (ERROR, f"{_ROLE} with software_config_init_data before the unit starts again."),
    "source_invalid": (ERROR, "Make it a file of JSON in UTF-8 without a byte order mark, or move it away."),
    "source_list_invalid": (ERROR, "Delete it and the transport's NAME.json.last; the agent writes both again."),
    "unreadable": (ERROR, "Run this task with become. If root cannot read it either, repair or remove it."),
    "local_data_invalid": (ERROR, "Make it JSON in UTF-8 without a byte order mark, or move it out of local-data."),
    "local_data_world_writable": (ERROR, "Check the content, then run chmod o-w on it."),
    "local_data_wrong_owner": (ERROR, "Check the content, then give the directory to root."),
    "local_data_dangling_symlink": (ERROR, "Remove the link, or restore its target."),
    "local_data_backup_file": (WARNING, "Keep backups outside local-data."),
    "local_data_name_clash": (ERROR, "Rename the file; adding .json is enough."),
    "local_data_skipped": (WARNING, "Put each file directly in local-data, under a name that starts with no dot."),
    "local_collector_off": (WARNING, "Add 'local' to os-collect-config.collectors in the boot data."),
    "collectors_invalid": (ERROR, "Write one 'collectors = NAME' line for each collector."),
    "collectors_default": (WARNING, "Name the collectors under os-collect-config.collectors in the boot data."),
    "config_will_be_overwritten": (WARNING, "Put the settings in local data, under the key os-collect-config."),
    "credentials_exposed": (WARNING, f"{_ROLE}, or chmod the file to 0600."),
    "nothing_collected": (WARNING, "Check that the agent runs and that it reaches Heat; its log tells."),
    "hook_missing": (ERROR, f"Install the hook in {names.HOOKS[0]}, then run os-collect-config --force."),
    "signal_missing": (
        ERROR,
        "Give its config a group that has a hook, such as script. If it is only data for templates, give the "
        "deployment signal_transport: NO_SIGNAL.",
    ),
    "deployment_unfinished": (WARNING, f"If the hook no longer runs, update the deployment in Heat. {_KEEP_MARK}"),
    "deployment_failed": (ERROR, f"Read ID.notify.json beside the mark, then update the stack. {_KEEP_MARK}"),
}


@dataclass(frozen=True)
class Finding:
    code: str
    path: str
    message: str

    def summary(self) -> dict[str, str]:
        severity, remedy = CATALOG[self.code]
        return {"code": self.code, "severity": severity, "path": self.path, "message": self.message, "remedy": remedy}


def diagnose(host: Host, merged: dict[str, Any], deployments: list[Deployment]) -> list[Finding]:
    """Errors come first."""
    found = [
        *_local_directory(host),
        *(finding for entry in host.local_files for finding in _local_file(host, entry)),
        *_boot_data(host),
        *_sources(host),
        *_shadowing(host, deployments),
        *_config(host, merged),
        *_deployments(deployments),
    ]
    return sorted(dict.fromkeys(found), key=lambda finding: CATALOG[finding.code][0] != ERROR)


def _about(code: str, entry: PathState, predicate: str) -> Finding:
    return Finding(code, entry.path, f"{entry.path} {predicate}.")


def _local_directory(host: Host) -> Iterator[Finding]:
    folder = host.local_data
    if folder.kind in (Kind.FILE, Kind.SPECIAL):
        yield _about("local_data_is_file", folder, "is no directory, so the agent dies with NotADirectoryError")
    elif folder.kind is Kind.UNREADABLE:
        yield _about("unreadable", folder, "cannot be read")
    elif folder.kind is Kind.DIRECTORY:
        if folder.is_world_writable:
            yield _about("local_data_world_writable", folder, f"is world-writable, {_DROPS}")
        if folder.owner not in (0, os.geteuid()):
            yield _about("local_data_wrong_owner", folder, f"belongs to user {folder.owner}, {_DROPS}")
        collected = {entry.name for entry in host.local_files}
        if skipped := [name for name in folder.children if name not in collected]:
            yield _about("local_data_skipped", folder, f"holds entries that the agent skips: {', '.join(skipped)}")
    if host.local_files and "local" not in host.collectors:
        yield _about("local_collector_off", host.config, "does not name the collector 'local', so local data is unused")


def _local_file(host: Host, entry: PathState) -> Iterator[Finding]:
    if entry.kind is Kind.DANGLING:
        yield _about("local_data_dangling_symlink", entry, f"{entry.problem}, so the agent crashes")
    elif entry.kind is not Kind.FILE:
        yield _about("unreadable", entry, f"{entry.problem}; an agent that cannot read it crashes")
    elif entry.problem:
        yield _about("local_data_invalid", entry, f"{entry.problem}, {_DROPS}")
    elif host.is_boot_data(entry):
        yield _about("boot_data_in_local_data", entry, "is boot data; merged last, it erases the deployments from Heat")
    elif sets_deployments(entry.document):
        yield _about("deployments_shadowed", entry, "sets 'deployments'; merged last, it replaces those from Heat")
    if entry.is_world_writable:
        yield _about("local_data_world_writable", entry, f"is world-writable, {_DROPS}")
    if names.looks_like_backup(entry.name):
        yield _about("local_data_backup_file", entry, "looks like a backup; it is read after the original, and wins")
    if entry.name in (*names.RESERVED_NAMES, *host.deployment_names()):
        yield _about("local_data_name_clash", entry, f"is cached over the agent's own {host.cache_path(entry.name)}")


def _boot_data(host: Host) -> Iterator[Finding]:
    for copy in host.boot_data:
        if not copy.exists:
            yield _about("boot_data_missing", copy, "is missing; the boot data belongs at both of its paths")
        elif copy.kind is Kind.DIRECTORY:
            yield _about("boot_data_is_directory", copy, "is a directory, so os-apply-config renders nothing")
    first, second = host.boot_data
    if not first.problem and not second.problem and (difference := describe_difference(first, second)):
        yield Finding("boot_data_disagrees", second.path, f"{difference}.")
    if not second.exists and host.local_data.kind is Kind.DIRECTORY and (unit := host.unit_that_moves_local_data()):
        yield Finding("local_data_would_be_moved", unit, f"{unit} will move the local-data directory to {second.path}.")


def _sources(host: Host) -> Iterator[Finding]:
    for entry in (*host.sources, host.source_list, host.config):
        if entry.kind is Kind.UNREADABLE:
            yield _about("unreadable", entry, "cannot be read")
    for entry in host.sources:
        is_explained = entry.kind is Kind.DIRECTORY and entry.path in names.BOOT_DATA
        if entry.problem and entry.kind in (Kind.FILE, Kind.DIRECTORY, Kind.SPECIAL) and not is_explained:
            yield _about("source_invalid", entry, f"{entry.problem}, so os-apply-config renders nothing")
    if host.source_list.kind is not Kind.UNREADABLE:
        if host.source_list_is_broken:
            yield _about("source_list_invalid", host.source_list, "is no JSON list of paths, so os-apply-config fails")
        elif not {entry.path for entry in host.transports} & {entry.path for entry in host.listed}:
            yield _about("nothing_collected", host.source_list, "is missing or names no data from Heat")
    for entry in host.stale_sources():
        yield _about("stale_cache", entry, "is still merged, though the local file that it caches is gone")


def _shadowing(host: Host, deployments: list[Deployment]) -> Iterator[Finding]:
    """A shadow that neither a local file nor a stale copy explains, such as the config of a deployment."""
    if not any(deployment.state is State.SHADOWED for deployment in deployments):
        return
    explained = {host.cache_path(entry.name) for entry in host.local_files if sets_deployments(entry.document)}
    explained.update(entry.path for entry in host.stale_sources())
    winner = [entry for entry in host.sources if sets_deployments(entry.document)][-1]
    if winner.path not in explained:
        yield _about("deployments_shadowed", winner, "is merged after the data from Heat, and replaces its deployments")


def _config(host: Host, merged: dict[str, Any]) -> Iterator[Finding]:
    if any(name not in names.COLLECTORS for name in host.collectors):
        predicate = "has a 'collectors' line that is not the name of one collector, so the agent does not start"
        yield _about("collectors_invalid", host.config, predicate)
    elif host.config.kind is Kind.FILE and ("default", "collectors") not in host.options:
        predicate = "names no collectors, so the agent tries them all, and ec2 calls the cloud's metadata address"
        yield _about("collectors_default", host.config, predicate)
    if isinstance(merged.get(names.AGENT_KEY), dict) and (lost := _unbacked_options(host, merged[names.AGENT_KEY])):
        predicate = f"is regenerated from the key os-collect-config, which lacks or differs in: {', '.join(lost)}"
        yield _about("config_will_be_overwritten", host.config, predicate)
    for entry in host.exposed_files():
        yield _about("credentials_exposed", entry, f"may hold credentials, and has mode {entry.mode:04o}")


def _unbacked_options(host: Host, settings: dict[str, Any]) -> list[str]:
    lost = []
    for (section, option), lines in host.options.items():
        group = settings if section == "default" else settings.get(section)
        known = {key.replace("-", "_"): value for key, value in group.items()} if isinstance(group, dict) else {}
        value = known.get(option)
        # The template supplies a command by itself, and writes nothing after the name of an unset option.
        if value is None and (option == "command" or not any(lines)):
            continue
        values = value if isinstance(value, list) else [value]
        if [str(item).lower() for item in values] != [line.lower() for line in lines]:
            lost.append(option if section == "default" else f"{section}.{option}")
    return lost


def _deployments(deployments: list[Deployment]) -> Iterator[Finding]:
    for deployment in deployments:
        subject, path = f"The deployment {deployment.name or deployment.id}", deployment.mark or deployment.source
        if deployment.state is State.NO_HOOK:
            message = f"{subject} has no hook for its group {deployment.group}, so Heat never hears back."
            yield Finding("hook_missing", path, message)
        elif deployment.state is State.NEVER_SIGNALLED:
            message = (
                f"{subject} is of the group {deployment.group}, which no hook runs, yet Heat waits for its signal."
            )
            yield Finding("signal_missing", path, message)
        elif deployment.state is State.STARTED:
            message = f"{subject} is marked but has no result: its hook still runs, or was cut off and is not retried."
            yield Finding("deployment_unfinished", path, message)
        elif deployment.state is State.FAILED:
            errors = ", ".join(deployment.error_outputs)
            how = f"wrote the error output {errors}" if errors else f"ended with status {deployment.status_code}"
            yield Finding("deployment_failed", path, f"{subject} {how}.")
        elif deployment.state is State.UNKNOWN:
            yield Finding("unreadable", path, f"{path} cannot be read.")
