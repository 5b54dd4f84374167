# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From a host and a wish to the list of steps. Reads, and never writes.

The order makes a run safe to stop anywhere: backups, the config, the boot data, local data, the cache, and only then the files
whose presence tells the next run that there is work left.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from . import agent_config, names
from .backups import checked_folder, plan_backups
from .documents import canonical, key_changes, merge, serialize
from .errors import Refusal
from .host import Host, cached_name
from .preflight import Survey, objections
from .steps import PRIVATE_DIRECTORY, Step, StepKind, is_permitted
from .tree import Kind, PathState, Tree
from .wanted import Wanted


@dataclass
class RepairPlan:
    steps: list[Step] = field(default_factory=list)
    backups: dict[str, str] = field(default_factory=dict)
    init_data_source: str | None = None
    warnings: list[str] = field(default_factory=list)


def make_plan(tree: Tree, wanted: Wanted, backup_dir: str) -> RepairPlan:
    host = Host(tree)
    backup_dir = checked_folder(tree, backup_dir, host.cache)
    survey = Survey(host, wanted)
    _refuse(objections(survey))

    source, boot_data, boot_steps = _boot_data(survey)
    early, last = _local_data(survey)
    steps = [*_config(survey, boot_data), *boot_steps, *early, *_cache(survey), *last]
    steps[:0] = _privacy(survey, {step.path for step in steps})
    _refuse([obstacle for step in steps if (obstacle := tree.obstacle(step.path))])

    overwritten = (tree.read(step.path) for step in steps if step.action is not StepKind.RESTRICT)
    saving, backups = plan_backups(tree, backup_dir, [entry for entry in overwritten if entry.exists])
    steps[:0] = saving
    forbidden = [step.path for step in steps if not is_permitted(tree, step)]
    _refuse([f"{path} cannot be changed. Use become, and a file system that is writable." for path in forbidden[:1]])
    return RepairPlan(steps, backups, source, _warnings(survey, source))


def _refuse(causes: list[str]) -> None:
    if causes:
        raise Refusal(" ".join(dict.fromkeys(causes)))


def _boot_data(survey: Survey) -> tuple[str | None, Any, list[Step]]:
    given = survey.wanted.init_data
    if given is not None:
        source, document, content = "init_data", given, serialize(given)
    elif survey.copies:
        chosen = survey.misplaced[0] if survey.misplaced else survey.copies[0]
        source, document, content = chosen.path, chosen.document, chosen.content
    else:
        return None, None, []
    outdated = [copy for copy in survey.host.boot_data if not _holds(copy, document)]
    return source, document, [_write(copy, document, content, f"the boot data, from {source}") for copy in outdated]


def _config(survey: Survey, boot_data: Any) -> list[Step]:
    """Only at first, and for new boot data. Once the agent polls, os-apply-config keeps the file up, and keeps its mode."""
    host = survey.host
    is_new = boot_data is not None and not any(_holds(copy, boot_data) for copy in survey.copies)
    if agent_config.names_a_source(host.options) and not is_new:
        return []
    local = {**{entry.name: entry.document for entry in survey.unmanaged}, **survey.wanted.local_files}
    options = agent_config.options_from(merge([boot_data, *(local[name] for name in sorted(local, key=os.fsencode))]))
    differing = [key for key, lines in options.items() if host.options.get(key) != lines]
    if differing and agent_config.names_a_source(options):
        diff = tuple(f"{'~' if key in host.options else '+'} [{key[0]}] {key[1]}" for key in differing)
        content = agent_config.render({**host.options, **options})
        return [Step(StepKind.WRITE, names.CONFIG, "tells the agent what to poll", content, diff=diff)]
    reason = "os-apply-config would create it readable by all, with the credentials in it"
    return [] if host.config.exists else [Step(StepKind.WRITE, names.CONFIG, reason)]


def _local_data(survey: Survey) -> tuple[list[Step], list[Step]]:
    """The steps that come before those on the cache, and the ones that come last."""
    folder, documents = survey.host.local_data, survey.wanted.local_files
    if folder.kind is not Kind.DIRECTORY:
        return [], [_new_directory(folder, documents)]
    early, last = [], []
    if survey.directory_is_distrusted:
        reason = "the agent ignores a directory that is world-writable or another user's"
        early.append(Step(StepKind.RESTRICT, folder.path, reason, mode=PRIVATE_DIRECTORY))
    misplaced = {entry.path for entry in survey.misplaced}
    writes = {}
    for name, document in documents.items():
        entry = survey.host.tree.read(f"{folder.path}/{name}")
        if not _holds(entry, document):
            writes[entry.path] = _write(entry, document, serialize(document), "local data")
    early += [step for path, step in writes.items() if path not in misplaced]
    last += [_remove(entry, "local_data sets it to null") for entry in survey.unwanted]
    last += [writes.get(entry.path) or _remove(entry, "boot data inside local-data") for entry in survey.misplaced]
    return early, last


def _new_directory(folder: PathState, documents: dict[str, dict[str, Any]]) -> Step:
    files = {name: serialize(document) for name, document in documents.items()}
    diff = key_changes(folder.document, None)
    diff += [f"+ {name}: {line[2:]}" for name, document in documents.items() for line in key_changes(None, document)]
    action = StepKind.REPLACE_WITH_DIRECTORY if folder.exists else StepKind.CREATE_DIRECTORY
    reason = "local-data must be a directory" + (f"; it gets {', '.join(files)}" if files else "")
    return Step(action, folder.path, reason, files=files, diff=tuple(diff))


def _cache(survey: Survey) -> list[Step]:
    """The agent notices a source that changed but not one that went, so it has to be told."""
    host = survey.host
    leaving = [entry.name for entry in (*survey.unwanted, *survey.misplaced) if entry is not host.local_data]
    gone = {*leaving, *map(cached_name, host.stale_sources())} - {*names.RESERVED_NAMES, *host.deployment_names()}
    if not (gone or survey.misplaced or survey.unwanted):
        return []
    reasons = {f"{host.cache_path(name)}.last": "makes the agent list its sources again" for name in names.TRANSPORTS}
    for name in sorted(gone):
        # The merged copy goes after its siblings: while it is there, the next run knows what is stale.
        for ending in (".last", ".orig", ""):
            reasons[host.cache_path(name) + ending] = "a cached copy of local data that is gone"
    return [Step(StepKind.REMOVE, path, reason) for path, reason in reasons.items() if host.tree.read(path).exists]


def _privacy(survey: Survey, replaced: set[str]) -> list[Step]:
    host = survey.host
    managed = [entry for entry in host.local_files if entry.name in survey.wanted.local_files and not entry.is_private]
    modes = {entry.path: entry.mode for entry in (*host.exposed_files(), *managed)}
    return [
        Step(StepKind.RESTRICT, path, "it may hold credentials", diff=(f"~ (mode {mode:04o} becomes 0600)",))
        for path, mode in modes.items()
        if path not in replaced
    ]


def _warnings(survey: Survey, source: str | None) -> list[str]:
    warnings = [
        f"{entry.path} looks like a backup, and the agent reads it after the original. Move it out of local-data."
        for entry in survey.unmanaged
        if names.looks_like_backup(entry.name)
    ]
    if source is None:
        warnings.append(
            "No boot data was given or found, so none is written. That is right for an image that gets it from Heat "
            "at first boot; otherwise give init_data."
        )
    return warnings


def _holds(entry: PathState, document: Any) -> bool:
    return entry.exists and canonical(entry.document) == canonical(document)


def _write(entry: PathState, document: Any, content: bytes, reason: str) -> Step:
    return Step(StepKind.WRITE, entry.path, reason, content, diff=tuple(key_changes(entry.document, document)))


def _remove(entry: PathState, reason: str) -> Step:
    return Step(StepKind.REMOVE, entry.path, reason, diff=tuple(key_changes(entry.document, None)))
