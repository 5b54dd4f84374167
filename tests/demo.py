"""`make demo`: start a sandbox, play the scenes of docs/examples/demo on it, and stop it."""

from __future__ import annotations

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.harness.playbook import BIN, environment
from tests.support.harness.programs import ROOT, for_a_sandbox
from tests.support.stand_ins.replay_server import ReplayServer, openshift_3_6

SCENES = ROOT / "docs/examples/demo"
READABLE = {
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml",
    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false",
    "PYTHONWARNINGS": "ignore",
}


def ansible_playbook(folder, *arguments, **variables):
    env = {**for_a_sandbox(environment(folder)), **READABLE, **variables}
    command = [BIN / "ansible-playbook", *arguments]
    with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as playbook:
        try:
            return playbook.wait()
        finally:
            playbook.terminate()
            playbook.wait()


def play(folder):
    scenes = ["kindred.cluster.sandbox_create", *sorted(SCENES.glob("*.yml"))]
    try:
        with ReplayServer(openshift_3_6()) as openshift:
            variables = f"demo_dir={folder} openshift_3_6={openshift.url} sandbox_path={folder} sandbox_nodes=3"
            kubeconfig = str(folder / "kindred-sandbox/admin.kubeconfig")
            return ansible_playbook(folder, *scenes, "--extra-vars", variables, KUBECONFIG=kubeconfig)
    finally:
        ansible_playbook(folder, "kindred.cluster.sandbox_destroy", "--extra-vars", f"sandbox_path={folder}")


if __name__ == "__main__":
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(play(Path(scratch)))
