"""Temporary roots in the states that servers configured by Heat are found in."""

from __future__ import annotations

import json
import os
import stat
from pathlib import Path

BOOT_PATHS = ("/var/lib/heat-cfntools/cfn-init-data", "/var/lib/cloud/data/cfn-init-data")
CACHE = "/var/lib/os-collect-config"
LOCAL = f"{CACHE}/local-data"
CONFIG = "/etc/os-collect-config.conf"
BACKUPS = "/var/backups/kindred-software-config"
MARKS = "/var/lib/heat-config/deployed"
HOOKS = "/usr/libexec/heat-config/hooks"

SECRET = "s3cret-4711"
BOOT = {
    "deployments": [],
    "os-collect-config": {
        "collectors": ["request", "local"],
        "request": {"metadata_url": f"http://127.0.0.1:9/metadata?temp_url_sig={SECRET}"},
    },
}
WEB = {"id": "d1", "name": "web", "group": "script", "config": f"echo {SECRET}", "inputs": []}
FROM_HEAT = {**BOOT, "deployments": [WEB]}
_MOVE = f"[Service]\nExecStartPre=-mv {LOCAL} {BOOT_PATHS[1]}\n"
MAGNUM_UNIT = {"/etc/systemd/system/heat-container-agent.service": _MOVE.encode()}


def at(root, path):
    return Path(root, path.lstrip("/"))


def lay(root, files):
    """A value is a document, bytes, (either, mode), a Path for a symlink to it, or None for a directory."""
    Path(root).mkdir(parents=True, exist_ok=True)
    for path, value in files.items():
        content, mode = value if isinstance(value, tuple) else (value, None)
        target = at(root, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            target.symlink_to(content)
        elif content is None:
            target.mkdir(exist_ok=True)
            target.chmod(0o700 if mode is None else mode)
        else:
            target.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
            target.chmod(0o600 if mode is None else mode)
    return root


def faulty_host(root, fault):
    return lay(root, {{"file": LOCAL, "inside": f"{LOCAL}/cfn-init-data"}[fault]: (BOOT, 0o644)})


def cached(**sources):
    """The files of a cache after a poll that collected `sources`."""
    endings = ("", ".orig", ".last")
    files = {f"{CACHE}/{name}.json{ending}": data for name, data in sources.items() for ending in endings}
    return {**files, f"{CACHE}/os_config_files.json": [f"{CACHE}/{name}.json" for name in sources]}


def state(root):
    """path -> (mode, bytes of a file or target of a link), for everything under `root`."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            found[f"/{path.relative_to(root)}"] = (stat.S_IMODE(mode), content)
    return found


def document(root, path):
    return json.loads(at(root, path).read_bytes())
