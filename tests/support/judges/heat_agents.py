"""The real os-collect-config and os-apply-config on a temporary root, with a loopback stand-in for Heat.

python -m tests.support.judges.heat_agents FOLDER NAME   # one poll of the root FOLDER/NAME; prints the outcome as JSON
"""

from __future__ import annotations

import contextlib
import http.server
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.support.harness.programs import BUILD, installed, judge
from tests.support.stand_ins.heat_hosts import BOOT_PATHS, CACHE, FROM_HEAT, HOOKS, LOCAL, MARKS, at, faulty_host

# The agent's default collectors call a cloud's metadata address, so these are always named.
COLLECTORS = ("heat_local", "request", "local")
FALLBACKS = ("/var/cache/heat-cfntools/last_metadata", *BOOT_PATHS)
# The local collector crashes under C.UTF-8 where en_US.UTF-8 is not installed.
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C"}


@contextlib.contextmanager
def stand_in_heat(metadata=FROM_HEAT):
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


def collect(root, url, *arguments):
    """One poll by os-collect-config. It reads no config file of `root` or of this machine."""
    assert url.startswith("http://127.0.0.1:")
    at(root, CACHE).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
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
        return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=300, check=False)


def heat_config_command(root):
    """A command for the agent: the real heat-config runs the collected deployments with the hooks of `root`.

    It signals through the program /bin/heat-config-notify of `root`, which the test provides.
    """
    script = installed(BUILD / "judges/heat-config/heat-config/os-refresh-config/configure.d/55-heat-config")
    listing = at(root, "/heat-config")
    variables = {
        "HEAT_CONFIG_HOOKS": at(root, HOOKS),
        "HEAT_SHELL_CONFIG": listing,
        "HEAT_CONFIG_DEPLOYED": at(root, MARKS),
        "HEAT_CONFIG_DEPLOYED_OLD": at(root, MARKS),
        "HEAT_CONFIG_NOTIFY": at(root, "/bin/heat-config-notify"),
    }
    pick = "import json, sys; json.dump(json.load(open(sys.argv[1]))['deployments'], open(sys.argv[2], 'w'))"
    commands = [
        [judge("heat-agents"), "-c", pick, at(root, f"{CACHE}/request.json"), listing],
        ["env", *(f"{name}={value}" for name, value in variables.items()), judge("heat-agents"), script],
    ]
    return " && ".join(shlex.join(map(str, command)) for command in commands)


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


@contextlib.contextmanager
def scenario(folder):
    """For molecule: the stand-in for Heat, and a root with each of the two faults."""
    with stand_in_heat() as url:
        (folder / "url").write_text(url)
        for fault in ("file", "inside"):
            faulty_host(folder / fault, fault)
        yield


def _poll(folder, name):
    done = collect(folder / name, (folder / "url").read_text())
    rendered = render(folder / name)
    outcome = {"rc": done.returncode, "log": done.stdout + done.stderr, "deployments": deployment_names(rendered)}
    print(json.dumps({**outcome, "site": rendered.get("site")}))


if __name__ == "__main__":
    _poll(Path(sys.argv[1]), sys.argv[2])
