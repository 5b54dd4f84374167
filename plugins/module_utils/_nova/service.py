"""Restart the scheduler, and tell whether it stays up."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._base import programs, progress
from .._base.errors import Failure
from .errors import ConfigError
from .unit import PROPERTIES, Startup, startup

_POLL_SECONDS, _GLANCE_SECONDS = 0.5, 0.1
_RELOADS = re.compile(r"(-|-s|--signal=)?(SIG)?HUP|reload")


class ServiceDown(Failure):
    """The message says how the service or a command failed."""


def _run(command: Sequence[str], timeout: float) -> str:
    try:
        done = programs.run(command, timeout, may_daemonize=True)
    except programs.TookTooLong:
        raise ServiceDown(f"{command[0]} did not end within {timeout:g} s") from None
    except programs.CannotRun as error:
        raise ServiceDown(f"{command[0]} cannot be run: {error.reason}") from None
    if done.code:
        # Nova's errors can quote the addresses of its database and its message queue.
        last_lines = re.sub(r"://\S*@", "://********@", " ".join(done.output.strip().splitlines()[-2:]))
        raise ServiceDown(f"{command[0]} ended with status {done.code} ({last_lines[-400:] or 'no output'})")
    return done.output


def _is_idle(process: str | None) -> bool:
    """Whether the process sleeps through a short look. So does one that cannot be seen."""

    def state_and_ticks() -> list[str]:
        fields = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].decode().split()
        return [fields[0], *fields[11:13]]

    with contextlib.suppress(OSError):
        before = state_and_ticks()
        time.sleep(_GLANCE_SECONDS)
        return before[0] not in "RD" and state_and_ticks() == before
    return True


@dataclass(frozen=True)
class Service:
    unit: str | None
    restart_command: Sequence[str] | None = None
    health_command: Sequence[str] | None = None
    settle: float = 15
    timeout: float = 120

    @property
    def named(self) -> bool:
        return bool(self.unit or self.restart_command)

    def check(self) -> None:
        """Refuse, before anything is written, options with which no restart could be watched."""
        if self.restart_command and not (self.unit or self.health_command):
            raise ConfigError("restart_command needs health_command or service, to tell whether the scheduler came up.")
        if self.health_command and not self.named:
            raise ConfigError("health_command is only run after a restart. Give service or restart_command too.")
        words = " ".join(self.restart_command or ()).split()
        if any(map(_RELOADS.fullmatch, words)) and not {"start", "restart"}.intersection(words):
            raise ConfigError(
                "restart_command only reloads the scheduler. A reload cannot start one that has died, so there could "
                "be no rollback. Give a command that stops and starts it."
            )
        if not 0 <= self.settle < self.timeout:
            raise ConfigError(f"settle ({self.settle:g}) must be from 0 to less than timeout ({self.timeout:g}).")

    def startup(self) -> Startup:
        """Refuses a unit that systemd could not start."""
        if not self.unit:
            return Startup()
        remedy = "Correct service, or leave it out. Without systemd, restart_command and health_command do its work."
        try:
            shown = self._unit_state(*PROPERTIES)
        except ServiceDown as error:
            raise ConfigError(f"systemd cannot be asked about {self.unit}: {error}. {remedy}") from None
        if (state := shown.get("LoadState", "unknown")) != "loaded":
            raise ConfigError(f"systemd cannot start {self.unit}: its load state is {state}. {remedy}")
        return startup(self.unit, shown, self.settle)

    def restart(self) -> None:
        """Return once the service has been up for `settle` seconds on end."""
        if self.unit and self._unit_state().get("ActiveState") != "active":
            # After a crash loop, systemd's start limit would refuse even a good config.
            self._systemctl("reset-failed", optional=True)
        if self.restart_command:
            _run(self.restart_command, self.timeout)
        else:
            self._systemctl("restart")
        with progress.waiting(lambda: f"the scheduler to stay up for {self.settle:g} s"):
            self._watch()

    def _watch(self) -> None:
        """systemd calls a simple unit active while Nova still loads, so the time counts from its first rest."""
        deadline = time.monotonic() + self.timeout
        process = up_since = rested_at = None
        last_fault = f"it was not up for {self.settle:g} s without a break"
        while True:
            process, fault = self._probe(process)
            now = time.monotonic()
            if fault:
                up_since, rested_at, last_fault = None, None, fault
            else:
                up_since = up_since or now
                rested_at = rested_at or (now if _is_idle(process) else None)
            # A scheduler under load may never rest.
            since = rested_at if now < deadline else up_since
            if since is not None and now - since >= self.settle:
                return
            if now >= deadline:
                raise ServiceDown(f"after {self.timeout:g} s, {last_fault}")
            time.sleep(_POLL_SECONDS)

    def _probe(self, process: str | None) -> tuple[str | None, str]:
        """The unit's main process, and what is still wrong. Raises where waiting cannot help."""
        if self.unit:
            state = self._unit_state()
            active = state.get("ActiveState")
            # With Restart=always, a scheduler that dies on its config is "active" most of the time.
            if active in ("failed", "inactive") or state.get("SubState") == "auto-restart":
                raise ServiceDown(f"{self.unit} stopped (see journalctl -u {self.unit})")
            if process not in (None, state.get("MainPID")):
                raise ServiceDown(f"{self.unit} died and was started again (see journalctl -u {self.unit})")
            if active != "active":
                return process, f"{self.unit} is still {active}"
            process = state.get("MainPID")
        try:
            if self.health_command:
                _run(self.health_command, self.timeout)
        except ServiceDown as error:
            return process, str(error)
        return process, ""

    def _systemctl(self, *words: str, optional: bool = False) -> str:
        try:
            return _run(["systemctl", *words, "--", str(self.unit)], self.timeout)
        except ServiceDown:
            if not optional:
                raise
            return ""

    def _unit_state(self, *more: str) -> dict[str, str]:
        shown = self._systemctl("show", ",".join(["--property=LoadState,ActiveState,SubState,MainPID", *more]))
        return dict(line.partition("=")[::2] for line in shown.splitlines())
