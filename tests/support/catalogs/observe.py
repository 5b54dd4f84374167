"""Ask a real kube-apiserver what it serves and what it calls deprecated: observe.py ENTRY FILE."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from tests.support.cluster.control_plane import ControlPlane

_FIRST_WITHOUT_INSECURE_PORT = 20
# These are off since 1.16. Only 1.17 can still show them, and only when each is named.
_OLD_EXTENSIONS = ("daemonsets", "deployments", "replicasets", "networkpolicies", "podsecuritypolicies")


class Server(ControlPlane):
    """A server of any release. With `every_api`, its alpha and beta APIs are all switched on."""

    def __init__(self, folder, entry, every_api=False):
        minor = int(entry.partition("-1_")[2] or 99)
        flags = ["--insecure-port=0"] if minor < _FIRST_WITHOUT_INSECURE_PORT else []
        if every_api:
            named = [f"extensions/v1beta1/{name}=true" for name in _OLD_EXTENSIONS if minor == 17]
            flags += [f"--runtime-config={','.join(['api/all=true', *named])}"]
            flags += ["--feature-gates=AllAlpha=true,AllBeta=true"]
        super().__init__(folder, entry, api_server_flags=flags)


def resources(plane):
    """Each discovery entry that is no subresource, with its api_version and the server's deprecation warning."""
    groups = plane.get("/apis")["groups"]
    for api_version in ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]:
        root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        for entry in plane.get(root)["resources"]:
            if "/" not in entry["name"]:
                path = f"{root}{'/namespaces/default' if entry['namespaced'] else ''}/{entry['name']}"
                # A refusal carries the warning too, so nothing has to exist or be made.
                request = ("GET", f"{path}/no-such-object") if "get" in entry["verbs"] else ("POST", path, [])
                warning = plane.open(*request).headers.get("Warning", "")
                yield {**entry, "api_version": api_version, "warning": warning.partition('"')[2].rstrip('"')}


def observe(entry):
    seen = {}
    for name, every_api in (("default", False), ("every_api", True)):
        with tempfile.TemporaryDirectory() as folder, Server(folder, entry, every_api) as plane:
            seen[name] = list(resources(plane))
            seen["minor"] = int(plane.get("/version")["gitVersion"].split(".")[1])
    return seen


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(observe(sys.argv[1])))
