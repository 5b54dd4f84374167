"""Keep a context manager open in a background process, from a molecule scenario's create step to its destroy step.

python -m tests.support.harness.background start FOLDER package.module:function   # enters function(FOLDER)
python -m tests.support.harness.background stop FOLDER
"""

from __future__ import annotations

import contextlib
import pkgutil
import shutil
import sys
from pathlib import Path

from plugins.module_utils._sandbox import keeper
from tests.support.cluster.control_plane import ControlPlane
from tests.support.stand_ins.stand_in_node import StandInNodes

# An aborted scenario never runs its destroy step.
LIFETIME_SECONDS = 1800


@contextlib.contextmanager
def cluster(folder):
    """A control plane with controllers and three nodes. Its kubeconfig is FOLDER/admin.kubeconfig."""
    with ControlPlane(folder, controllers=True) as plane, StandInNodes(plane, ["node-1", "node-2", "node-3"]):
        yield


def _start(folder, target):
    _stop(folder)
    folder.mkdir(parents=True)
    keeper.start(folder, lambda: pkgutil.resolve_name(target)(folder), LIFETIME_SECONDS)


def _stop(folder):
    if (folder / "pid").exists():
        keeper.stop(folder)
        shutil.rmtree(folder)


if __name__ == "__main__":
    {"start": _start, "stop": _stop}[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
