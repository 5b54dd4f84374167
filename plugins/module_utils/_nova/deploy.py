"""Check, write, restart, and go back if the scheduler does not come up."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import block, files
from .errors import ConfigError
from .order import DEFAULT_PATHS, Target
from .review import Review
from .service import Service, ServiceDown
from .settings import Request

_PENDING_FORMAT = 1


@dataclass
class Progress:
    """How far a deployment got, also after a failure."""

    result: dict[str, Any] = field(default_factory=lambda: {"changed": False, "restarted": False, "rolled_back": False})
    warnings: list[str] = field(default_factory=list)
    diff: dict[str, str] = field(default_factory=dict)
    failure: str = ""


class _DropIn:
    """The file, and beside it the record of a change that no running scheduler has confirmed yet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = Path(os.path.realpath(path))
        self._record = path.with_name(f".{path.name}.pending")
        self._text = files.read(self._file)
        self._stat = None if self._text is None else self._file.stat()
        self.document = block.Document.split(self._text or "", str(path))
        self.pending = self._read_record()

    def _read_record(self) -> str | None:
        text = files.read(self._record)
        if text is None:
            return None
        try:
            record = json.loads(text)
            if record["format"] == _PENDING_FORMAT and isinstance(record["block"], str):
                return record["block"]
        except (ValueError, KeyError, TypeError):
            pass
        raise ConfigError(
            f"{self._record} is not a record of format {_PENDING_FORMAT}. "
            "Upgrade kindred.cluster, or restart the scheduler and remove the record."
        )

    def write(self, new_block: str) -> None:
        emptied = "" if self.path.is_symlink() else None
        files.write(self._file, self.document.with_block(new_block) or emptied, self._stat)

    def begin(self) -> None:
        if self.pending is None:
            files.write(self._record, json.dumps({"format": _PENDING_FORMAT, "block": self.document.block}))

    def restore(self) -> None:
        if self.pending is None:
            files.write(self._file, self._text, self._stat)
        else:
            self.write(self.pending)

    def finish(self) -> None:
        files.write(self._record, None)


def _path(target: Target, service: Service) -> Path:
    path = target.file
    if path.name == "nova.conf":
        raise ConfigError(
            f"{path} belongs to your deployment tool. Name a drop-in, as in {DEFAULT_PATHS[target.layout]}."
        )
    if not target.kolla:
        if path.suffix != ".conf" or path.name.startswith("."):
            raise ConfigError(f"Nova would not read {path}: it takes only the visible *.conf files of a folder.")
    elif path.parts[-2:] != ("nova", "nova-scheduler.conf"):
        raise ConfigError(f"kolla-ansible would not read {path}. Use nova/nova-scheduler.conf in node_custom_config.")
    elif service.unit and not service.restart_command:
        raise ConfigError(
            "A restart does not apply an override of kolla-ansible. Leave service out and run kolla-ansible "
            "reconfigure, or give that as restart_command."
        )
    return path


def _roll_back(drop_in: _DropIn, service: Service, cause: ServiceDown, progress: Progress) -> None:
    progress.failure = f"The scheduler did not come up with the new settings: {cause}."
    drop_in.restore()
    progress.result["rolled_back"] = True
    progress.failure += f" {drop_in.path} is back as it was"
    try:
        service.restart()
    except ServiceDown as error:
        progress.failure += f", but the scheduler is STILL DOWN: {error}. Look for the cause in its log."
    else:
        drop_in.finish()
        progress.failure += ", and the scheduler runs again. Its log says what it refused."


def _apply(drop_in: _DropIn, wanted: str, service: Service, progress: Progress) -> None:
    if service.named:
        drop_in.begin()
    if wanted != drop_in.document.block:
        drop_in.write(wanted)
    progress.result["changed"] = True
    if not service.named:
        return
    progress.result["restarted"] = True
    try:
        service.restart()
    except ServiceDown as error:
        _roll_back(drop_in, service, error, progress)
    else:
        drop_in.finish()


def _deploy(request: Request, target: Target, service: Service, check_mode: bool, progress: Progress) -> None:
    path = _path(target, service)
    service.check()
    drop_in = _DropIn(path)
    review = Review(request, target, drop_in.document, service.startup())
    wanted, current = review.block, drop_in.document.block
    progress.result.update(path=str(path), release=review.settings.release, block=wanted)
    review.check_effect()
    progress.result.update(review.result())
    restarts = service.named and (wanted != current or drop_in.pending is not None)
    if objections := list(review.objections(service.named)):
        raise ConfigError("\n- ".join(["Nothing was written or restarted:", *objections]))
    progress.warnings += review.warnings()
    if restarts and review.errors:
        raise ConfigError(
            "\n- ".join(["Nothing was written or restarted, since the scheduler would not start:", *review.errors])
        )
    progress.warnings += [f"The scheduler will fail at its next start. {error}" for error in review.errors]
    if wanted != current:
        # Only the block: the rest of the file may hold passwords.
        progress.diff = {"before": current, "after": wanted, "before_header": str(path), "after_header": str(path)}
    elif not restarts:
        return
    if check_mode:
        progress.result.update(changed=True, restarted=service.named)
    else:
        _apply(drop_in, wanted, service, progress)


def deploy(request: Request, target: Target, service: Service, check_mode: bool = False) -> Progress:
    progress = Progress()
    try:
        _deploy(request, target, service, check_mode, progress)
    except ConfigError as error:
        progress.failure = str(error)
    except OSError as error:
        cause = f"{error.filename or progress.result.get('path')}: {error.strerror}."
        progress.failure = f"{progress.failure} {cause} Check the path, and whether the task needs become.".lstrip()
    return progress
