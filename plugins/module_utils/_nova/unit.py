"""How a systemd unit starts the scheduler: which files its command line names, and since when it runs."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CONFIG_FILE, CONFIG_DIR = "--config-file", "--config-dir"
PROPERTIES = (
    "ExecStart",
    "WorkingDirectory",
    "RootDirectory",
    "RootImage",
    "User",
    "Environment",
    "ExecMainStartTimestampMonotonic",
)
_PROGRAM = "nova-scheduler"
_EXEC_START = re.compile(r"argv\[\]=(.*?) ; ignore_errors=")
# With its threading backend, oslo.service gives the process this title.
_TITLE = re.compile(r"[^\0]*: master process \[([^\0]*)\][\0 ]*")

Flags = list[tuple[str, Path]]


@dataclass(frozen=True)
class Startup:
    """`flags` is None where the command line cannot be known. `stable_since` is when a settled scheduler started."""

    unit: str = ""
    flags: Flags | None = None
    home: Path | None = None
    stable_since: float | None = None


def _flags(words: Sequence[str], folder: str) -> Flags | None:
    """None unless the words start nova-scheduler itself. A wrapper adds flags, and a container has other files."""
    names = [os.path.basename(word) for word in words[:3]]
    if _PROGRAM not in names or not (names[0] == _PROGRAM or names[0].startswith("python")):
        return None
    flags: Flags = []
    waiting = ""
    for word in words[names.index(_PROGRAM) + 1 :]:
        if "$" in word or not (waiting or word.startswith("-")):
            return None  # A variable, an init script's verb, or a path that systemctl shows split at its spaces.
        flag, equals, value = word.partition("=") if word.startswith("-") else (waiting, "=", word)
        waiting = "" if equals else flag
        if equals and flag in (CONFIG_FILE, CONFIG_DIR):
            if value.startswith("~"):
                return None
            flags.append((flag, Path(os.path.normpath(os.path.join(folder, value)))))
    return flags


def _is_shell_script(program: str) -> bool:
    with contextlib.suppress(OSError), open(program, "rb") as file:
        return bool(re.match(rb"#!.*\b(ba|da)?sh\b", file.readline(200)))
    return False


def _running_command(process: str) -> list[str]:
    try:
        text = os.fsdecode(Path(f"/proc/{process}/cmdline").read_bytes())
    except OSError:
        return []
    return title[1].split() if (title := _TITLE.fullmatch(text)) else text.rstrip("\0").split("\0")


def _home(shown: Mapping[str, str]) -> Path | None:
    if given := re.search(r"(?:^| )HOME=(\S+)", shown.get("Environment", "")):
        return Path(given[1])
    with contextlib.suppress(KeyError):
        return Path(pwd.getpwnam(shown.get("User") or "root").pw_dir)
    return None


def _stable_since(shown: Mapping[str, str], settle: float) -> float | None:
    microseconds = int(shown.get("ExecMainStartTimestampMonotonic") or 0)
    uptime = time.monotonic() - microseconds / 1e6
    return time.time() - uptime if microseconds and shown.get("ActiveState") == "active" and uptime >= settle else None


def startup(unit: str, shown: Mapping[str, str], settle: float) -> Startup:
    """From `systemctl show`. ExecStart comes first, since the next start uses it; the process tells a wrapper's flags."""
    if shown.get("RootDirectory") or shown.get("RootImage"):
        return Startup(unit)
    home = _home(shown)
    folder = shown.get("WorkingDirectory", "").lstrip("!-") or "/"
    folder = str(home) if folder == "~" else folder
    command = _EXEC_START.search(shown.get("ExecStart", ""))
    words = command[1].split() if command else []
    flags = _flags(words, folder) if words and not _is_shell_script(words[0]) else None
    if flags is None:
        flags = _flags(_running_command(shown.get("MainPID", "0")), folder)
    return Startup(unit, flags, home, _stable_since(shown, settle))
