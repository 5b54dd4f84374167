"""Gather the container runtime's programs in FOLDER/bin: python -m tests.support.node.runtime FOLDER.

Debian's packages are only unpacked, which needs no root and starts no service. Without apt, the programs are taken
from the path.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = {
    "containerd": ["containerd", "containerd-shim-runc-v2", "ctr"],
    "runc": ["runc"],
    "busybox-static": ["busybox"],
    "containernetworking-plugins": ["bridge", "host-local", "loopback"],
    "docker-registry": ["docker-registry"],
}
PROGRAMS = [name for names in PACKAGES.values() for name in names]
_FOLDERS = ["bin", "usr/bin", "usr/sbin", "usr/lib/cni", "usr/libexec/cni", "opt/cni/bin"]


def _unpack(scratch):
    # Package lists of its own: the machine's may be missing or stale, and only root may update them.
    (scratch / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
    apt += ["-o", "APT::Sandbox::User=root"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", *PACKAGES], cwd=scratch, check=True)
    for package in scratch.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, scratch / "root"], check=True)


def install(folder):
    with tempfile.TemporaryDirectory() as scratch:
        if shutil.which("apt-get"):
            _unpack(Path(scratch))
        folders = [f"{root}/{name}" for root in (f"{scratch}/root", "") for name in _FOLDERS]
        found = {name: shutil.which(name, path=":".join([*folders, os.environ["PATH"]])) for name in PROGRAMS}
        if missing := [name for name, path in found.items() if not path]:
            sys.exit(f"The real node needs {', '.join(missing)}. Install {', '.join(PACKAGES)}, or their equals.")
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        for name, path in found.items():
            shutil.copy(path, folder / "bin" / name)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
