"""A stand-in for systemctl with one unit, nova-scheduler, since the tests have no systemd and start no Nova service.

Its state lies in the folder that STAND_IN_UNIT names. A restart copies nova.conf.d to `running`, and logs itself in
`restarts`. If the file `real-nova` is there, the unit fails when real Nova cannot load that copy. Otherwise a word in
the copy chooses how it fails: Dies, Loops (as under Restart=always) or Hangs. As in systemd, a restart of a simple
unit succeeds before the program has read anything, and a unit that has hit its start limit needs reset-failed.
The lines of the file `properties` are added to what `show` prints, and win.
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from pathlib import Path


def install(folder, real_nova=False):
    """Set the unit up in `folder`, and return the environment in which systemctl is the stand-in."""
    program = folder / "bin/systemctl"
    program.parent.mkdir(parents=True)
    root = shlex.quote(str(Path(__file__).resolve().parents[3]))
    program.write_text(f'#!/bin/sh\ncd {root} && exec {shlex.quote(sys.executable)} -S -m {__spec__.name} "$@"\n')
    program.chmod(0o755)
    (folder / "state").write_text("active")
    (folder / "restarts").touch()
    if real_nova:
        (folder / "real-nova").touch()
    return {"PATH": f"{program.parent}:{os.environ['PATH']}", "STAND_IN_UNIT": str(folder)}


def describe(folder, command, **properties):
    """Give the unit a command line, in the form that systemctl prints. Nova also looks in its user's home, `folder`."""
    status = "ignore_errors=no ; start_time=[n/a] ; stop_time=[n/a] ; pid=0 ; code=(null) ; status=0/0"
    start = f"{{ path={command.split()[0]} ; argv[]={command} ; {status} }}"
    shown = {"ExecStart": start, "Environment": f"HOME={folder}", **properties}
    (folder / "properties").write_text("\n".join(f"{name}={value}" for name, value in shown.items()))


def _state_after_start(folder):
    running = folder / "running"
    shutil.rmtree(running, ignore_errors=True)
    running.mkdir()
    for source in folder.glob("nova.conf.d/*.conf"):
        shutil.copy(source, running)
    if (folder / "real-nova").exists():
        from tests.support.judges.nova import ask_nova, loading

        return "failed" if "error" in ask_nova([loading(running)])[0] else "active"
    text = "".join(source.read_text(errors="replace") for source in running.iterdir())
    states = {"Dies": "failed", "Loops": "looping", "Hangs": "activating"}
    return next((state for word, state in states.items() if word in text), "active")


def _show(folder, state):
    process = os.getpid() if state == "looping" else len((folder / "restarts").read_text()) + 100
    active = {"looping": "active"}.get(state, state)
    print(f"MainPID={process}\nLoadState=loaded\nActiveState={active}\nSubState=running")
    if (folder / "properties").exists():
        print((folder / "properties").read_text())


def main(verb, *words):
    if verb == "install":
        install(Path(words[0]), real_nova=True)
        describe(Path(words[0]), "/usr/bin/nova-scheduler")
        return
    folder = Path(os.environ["STAND_IN_UNIT"])
    state = (folder / "state").read_text()
    if words[-1] != "nova-scheduler":
        print("MainPID=0\nLoadState=not-found\nActiveState=inactive\nSubState=dead")
    elif verb == "show":
        _show(folder, state)
    elif verb == "reset-failed":
        (folder / "state").write_text("inactive")
    elif verb != "restart" or state == "failed":
        sys.exit("Job for nova-scheduler.service failed because start of the service was attempted too often.")
    else:
        state = _state_after_start(folder)
        (folder / "state").write_text(state)
        with open(folder / "restarts", "a", encoding="utf-8") as log:
            print(state, file=log)


if __name__ == "__main__":
    main(*sys.argv[1:])
