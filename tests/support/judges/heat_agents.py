"""The real os-collect-config and os-apply-config on a temporary root, with a loopback stand-in for Swift.

python -m tests.support.judges.heat_agents lay FOLDER    # a root with each of the two faults
python -m tests.support.judges.heat_agents poll ROOT     # prints the outcome of one poll as JSON
"""

from __future__ import annotations

import contextlib
import fcntl
import http.server
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.support.harness.programs import ROOT, WITHOUT_NETWORK, judge
from tests.support.stand_ins.heat_hosts import BOOT_PATHS, CACHE, FROM_HEAT, LOCAL, at, faulty_host

# The agent's default collectors call a cloud's metadata address, so these are always named.
COLLECTORS = ("heat_local", "request", "local")
FALLBACKS = ("/var/cache/heat-cfntools/last_metadata", *BOOT_PATHS)
# The local collector crashes under C.UTF-8 where en_US.UTF-8 is not installed.
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C"}
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


@contextlib.contextmanager
def _temp_url(metadata):
    """Serve `metadata` as Heat's POLL_TEMP_URL transport does, and give the URL."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(json.dumps(metadata).encode())

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/metadata"
        finally:
            server.shutdown()


def collect(root, *arguments, metadata=FROM_HEAT):
    """One poll by os-collect-config, in a network namespace of its own. It reads no config file of `root` or this machine."""
    command = [*WITHOUT_NETWORK, sys.executable, "-m", __spec__.name, "collect", root, json.dumps(metadata), *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300, check=False)


def _collect(root, metadata, *arguments):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    at(root, CACHE).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, _temp_url(json.loads(metadata)) as url:
        Path(scratch, "agent.conf").touch()
        options = {
            "config-file": f"{scratch}/agent.conf",
            "config-dir": scratch,
            "cachedir": at(root, CACHE),
            "backup-cachedir": f"{scratch}/backup-cache",
            "heat_local-path": at(root, BOOT_PATHS[0]),
            "local-path": at(root, LOCAL),
            "request-metadata-url": url,
            "request-timeout": 120,
            "command": "true",
        }
        words = [f"--{name}={value}" for name, value in options.items()]
        command = [judge("heat-agents", "os-collect-config"), "--one-time", *words, *arguments, *COLLECTORS]
        return subprocess.run(command, env=ENVIRONMENT, check=False).returncode


def render_all(jobs):
    """What os-apply-config renders for each (fallbacks, sources), or None where it fails.

    Both are lists of file contents, where None is a file that does not exist.
    """
    encoded = [[[None if data is None else data.hex() for data in files] for files in job] for job in jobs]
    command = [judge("heat-agents"), "-I", Path(__file__).with_name("heat_apply_config.py")]
    done = subprocess.run(
        command, input=json.dumps(encoded), env=ENVIRONMENT, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def render(root):
    """What os-apply-config renders from the files of `root`."""
    listing = at(root, f"{CACHE}/os_config_files.json")
    listed = [Path(path) for path in json.loads(listing.read_text())] if listing.exists() else []
    groups = ([at(root, path) for path in FALLBACKS], listed)
    return render_all([[[path.read_bytes() if path.exists() else None for path in paths] for paths in groups]])[0]


def deployment_names(rendered):
    return [deployment["name"] for deployment in rendered.get("deployments", [])]


def _lay(folder):
    for fault in ("file", "inside"):
        faulty_host(Path(folder, fault), fault)


def _poll(root):
    done, rendered = collect(root), render(root)
    outcome = {"rc": done.returncode, "log": done.stdout + done.stderr, "deployments": deployment_names(rendered)}
    print(json.dumps({**outcome, "site": rendered.get("site")}))


if __name__ == "__main__":
    sys.exit({"collect": _collect, "lay": _lay, "poll": _poll}[sys.argv[1]](*sys.argv[2:]))
