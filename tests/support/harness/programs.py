"""Where `make setup` puts things, and how the tests start and stop real programs."""

from __future__ import annotations

import os
import time
from pathlib import Path

from plugins.module_utils._sandbox.processes import free_port, start, stop

__all__ = ["free_port", "start", "stop"]

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / ".build"
SHARED = ROOT.parent / "shared"
# In front of a command. Even loopback is down.
WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net")


def installed(path):
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run `make setup`")
    return path


def program(entry, name):
    """A program of an entry of tests/requirements/programs.toml."""
    return installed(BUILD / "programs" / entry / "bin" / name)


def for_a_sandbox(env):
    """`env`, and the variables with which k8s_sandbox finds the pinned programs."""
    path = f"{program('etcd', 'etcd').parent}{os.pathsep}{env['PATH']}"
    return {**env, "PATH": path, "KUBEBUILDER_ASSETS": str(program("kubernetes", "kube-apiserver").parent)}


def judge(environment, name="python"):
    """A program of a virtual environment under .build/judges."""
    return installed(BUILD / "judges" / environment / "bin" / name)


def eventually(probe, what, timeout=60):
    """Return the first true value of `probe()`."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if value := probe():
            return value
        time.sleep(0.05)
    raise TimeoutError(f"gave up waiting for {what}")
