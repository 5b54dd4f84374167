"""Unpack the test server's programs into FOLDER/usr: python -m tests.support.server.packages FOLDER.

Debian's packages, with the dependencies that this machine lacks, are only unpacked. That starts no service.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = ("systemd", "libsystemd-shared", "sudo", "openssh-server", "iproute2")


def install(folder):
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "usr").mkdir(parents=True)
    for name in ("bin", "sbin", "lib"):
        (folder / "usr" / name).mkdir()
        (folder / name).symlink_to(f"usr/{name}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        settings = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "APT::Sandbox::User=root"]
        apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in (*settings, "Debug::NoLocking=1"))]
        subprocess.run([*apt, "update"], check=True)
        fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends"]
        subprocess.run([*apt, *fetch, *PACKAGES], check=True)
        for package in Path(scratch, "archives").glob("*.deb"):
            files = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE, check=True).stdout
            subprocess.run(["tar", "-x", "--keep-directory-symlink", "-C", folder], input=files, check=True)
    (folder / "usr/bin/sudo").chmod(0o755)  # Only the server's own copy is setuid.


if __name__ == "__main__":
    install(Path(sys.argv[1]))
