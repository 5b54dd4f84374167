"""Keep a context manager open in a background process, from a molecule scenario's create step to its destroy step.

python -m tests.support.harness.background start FOLDER package.module:function   # enters function(FOLDER)
python -m tests.support.harness.background stop FOLDER
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness import programs
from tests.support.stand_ins.stand_in_node import StandInNodes

# An aborted scenario never runs its destroy step.
LIFETIME_SECONDS = 1800


@contextlib.contextmanager
def cluster(folder):
    """A control plane with controllers and three nodes. Its kubeconfig is FOLDER/admin.kubeconfig."""
    with ControlPlane(folder, controllers=True) as plane, StandInNodes(plane, ["node-1", "node-2", "node-3"]):
        yield


def _serve(folder, target):
    signal.signal(signal.SIGTERM, lambda *received: sys.exit())
    with open(folder / "pid", "w", encoding="utf-8") as pid_file:
        fcntl.flock(pid_file, fcntl.LOCK_EX)
        print(os.getpid(), file=pid_file, flush=True)
        with pkgutil.resolve_name(target)(folder):
            (folder / "ready").touch()
            time.sleep(LIFETIME_SECONDS)


def _start(folder, target):
    _stop(folder)
    folder.mkdir(parents=True)
    with open(folder / "background.log", "wb") as log:
        command = [sys.executable, "-m", "tests.support.harness.background", "serve", folder, target]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    programs.eventually(lambda: (folder / "ready").exists() or process.poll() is not None, target, timeout=240)
    if process.poll() is not None:
        sys.exit((folder / "background.log").read_text())


def _stop(folder):
    if not (folder / "pid").exists():
        return
    with open(folder / "pid", encoding="utf-8") as pid_file:
        try:
            fcntl.flock(pid_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # The lock is held, so the id is still that of our process.
            os.kill(int(pid_file.read()), signal.SIGTERM)
            fcntl.flock(pid_file, fcntl.LOCK_EX)
    shutil.rmtree(folder)


if __name__ == "__main__":
    {"serve": _serve, "start": _start, "stop": _stop}[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
