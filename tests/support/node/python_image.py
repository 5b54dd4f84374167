"""An image with busybox and Python 3.9, for Pods that run Ansible's modules."""

from __future__ import annotations

import contextlib
from pathlib import Path

from tests.support.harness.programs import program
from tests.support.node import images
from tests.support.node.real_node import RealNode

IMAGE = "localhost/python:1"
_UNUSED = {"site-packages", "test", "idlelib", "ensurepip", "lib2to3", "tkinter", "turtledemo", "pydoc_data"}


def add_python_image(node):
    """The interpreter is /python/bin/python3."""
    python = program("python-host", "python3").resolve()
    prefix = python.parents[1]
    wanted = [path for path in (prefix / "lib/python3.9").rglob("*") if path.suffix in (".py", ".so")]
    wanted = [path for path in wanted if not _UNUSED & set(path.relative_to(prefix).parts)]
    files = {"/python/bin/python3": python, **{f"/python/{path.relative_to(prefix)}": path for path in wanted}}
    for name, path in images.libraries(python, *(path for path in wanted if path.suffix == ".so")).items():
        files[f"/python/lib/{Path(name).name}" if path.resolve().is_relative_to(prefix) else name] = path
    node.add_image(IMAGE, files=files)


@contextlib.contextmanager
def node_with_python(folder):
    with RealNode(folder) as node:
        add_python_image(node)
        yield
