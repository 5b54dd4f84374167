"""One-layer container images, made of this machine's programs, since the node can pull none."""

from __future__ import annotations

import hashlib
import io
import json
import subprocess
import tarfile
from pathlib import Path

from tests.support.harness.programs import program

# conda-forge's Go programs need the loader, though ldd calls them static.
_LOADER = "/lib64/ld-linux-x86-64.so.2"


def _add(archive, name, content=b"", **fields):
    entry = tarfile.TarInfo(name.lstrip("/"))
    entry.size, entry.mode = len(content), 0o755
    for key, value in fields.items():
        setattr(entry, key, value)
    archive.addfile(entry, io.BytesIO(content))


def libraries(*paths):
    """The shared libraries that these programs need, as the `files` of an image."""
    words = subprocess.run(["ldd", *paths], capture_output=True, text=True, check=False).stdout.split()
    return {path: Path(path) for path in (_LOADER, *words) if path.startswith("/") and not path.endswith(":")}


def _layer(files, busybox, without):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", copybufsize=1 << 20) as layer:
        for folder, mode in ("bin", 0o755), ("root", 0o700), ("tmp", 0o1777):
            _add(layer, folder, type=tarfile.DIRTYPE, mode=mode)
        if busybox:
            path = program("node-runtime", "busybox")
            files = {"/bin/busybox": path, "/etc/passwd": "root:x:0:0::/root:/bin/sh\n", **files}
            applets = subprocess.run([path, "--list"], capture_output=True, text=True, check=True).stdout.split()
            for applet in applets:
                if applet not in without and f"/bin/{applet}" not in files:
                    _add(layer, f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")
        for name, content in files.items():
            data = content.read_bytes() if isinstance(content, Path) else content
            _add(layer, name, data.encode() if isinstance(data, str) else data)
    return buffer.getvalue()


def add_image(sandbox, *tags, programs=(), files=None, command=("sh",), busybox=True, without=()):
    """Import an image into containerd.

    `programs` are paths that go into /bin, with their libraries. `files` maps a path in the image to text, bytes or a
    Path. `without` names busybox applets to leave out.
    """
    binaries = {f"/bin/{Path(path).name}": Path(path) for path in programs}
    layer = _layer({**binaries, **(libraries(*programs) if programs else {}), **(files or {})}, busybox, without)
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/bin:/usr/bin"], "Cmd": list(command)},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": tags, "Layers": ["layer.tar"]}]
    command = ["ctr", "-n", "k8s.io", "images", "import", "-"]
    with (
        sandbox.popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as ctr,
        tarfile.open(fileobj=ctr.stdin, mode="w|", bufsize=1 << 20, copybufsize=1 << 20) as archive,
    ):
        _add(archive, "layer.tar", layer)
        _add(archive, "config.json", json.dumps(config).encode())
        _add(archive, "manifest.json", json.dumps(manifest).encode())
    assert ctr.returncode == 0, f"ctr could not import {tags}"
