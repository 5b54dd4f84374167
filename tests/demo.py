"""`make demo`: start a control plane, play the scenes of docs/examples/demo on it, and stop it."""

from __future__ import annotations

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness.playbook import BIN, environment
from tests.support.harness.programs import ROOT
from tests.support.stand_ins.replay_server import ReplayServer, openshift_3_6
from tests.support.stand_ins.stand_in_node import StandInNodes

SCENES = ROOT / "docs/examples/demo"
READABLE = {
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml",
    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false",
    "PYTHONWARNINGS": "ignore",
}


def play(folder):
    print("Starting etcd, kube-apiserver and kube-controller-manager on loopback", flush=True)
    with (
        ControlPlane(folder / "cluster", controllers=True) as plane,
        StandInNodes(plane, ["node-1", "node-2", "node-3"]),
        ReplayServer(openshift_3_6()) as openshift,
    ):
        variables = f"demo_dir={folder} openshift_3_6={openshift.url}"
        command = [BIN / "ansible-playbook", *sorted(SCENES.glob("*.yml")), "--extra-vars", variables]
        env = {**environment(folder), **READABLE, "KUBECONFIG": str(plane.kubeconfig)}
        with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as playbook:
            try:
                return playbook.wait()
            finally:
                playbook.terminate()
                playbook.wait()


if __name__ == "__main__":
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(play(Path(scratch)))
