"""Restart the scheduler, and tell whether it stays up."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from .._base import programs, progress
from .._base.errors import Failure
from .errors import ConfigError
from .unit import PROPERTIES, Startup, startup

_POLL_SECONDS = 0.5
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

    @property
    def only_reloads(self) -> bool:
        return any(_RELOADS.fullmatch(word) for words in self.restart_command or () for word in words.split())

    def check(self) -> None:
        """Refuse, before anything is written, options with which no restart could be watched."""
        if self.restart_command and not (self.unit or self.health_command):
            raise ConfigError("restart_command needs health_command or service, to tell whether the scheduler came up.")
        if self.health_command and not self.named:
            raise ConfigError("health_command is only run after a restart. Give service or restart_command too.")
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
        deadline = time.monotonic() + self.timeout
        process = up_since = None
        last_fault = f"it was not up for {self.settle:g} s without a break"
        while True:
            process, fault = self._probe(process)
            now = time.monotonic()
            if fault:
                up_since, last_fault = None, fault
            elif up_since is None:
                up_since = now
            if up_since is not None and now - up_since >= self.settle:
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
