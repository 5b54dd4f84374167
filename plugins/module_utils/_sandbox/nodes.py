"""Stands in for kubelets: registers Nodes, reports Pod status and finishes deletions.

A Pod's first image decides its fate: `never-ready`, `missing` (cannot be pulled), `fails`, `completes`;
any other runs and is ready.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import threading
from collections.abc import Iterable

from .._base.data import Json
from .control_plane import ApiFailure, ControlPlane

with contextlib.suppress(ImportError):  # ControlPlane reports a missing package.
    import urllib3

# Without a version, the server first waits for its cache to reach etcd's latest, which with this etcd may be never.
_WATCH = "/api/v1/pods?watch=1&resourceVersion=0"
_ENDED = {"fails": ("Failed", 1, "Error"), "completes": ("Succeeded", 0, "Completed")}


def node_manifest(name: str, labels: Json | None = None) -> Json:
    room = {"cpu": "4", "memory": "16Gi", "pods": "500"}
    return {
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "status": {
            "capacity": room,
            "allocatable": room,
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def _pod_status(pod: Json, completes_jobs: bool) -> Json:
    image = pod["spec"]["containers"][0]["image"]
    is_of_a_job = any(owner["kind"] == "Job" for owner in pod["metadata"].get("ownerReferences", []))
    if completes_jobs and is_of_a_job and image not in ("never-ready", "missing", *_ENDED):
        image = "completes"
    state: Json
    phase, state, ready = "Running", {"running": {}}, image != "never-ready"
    if image == "missing":
        waiting = {"reason": "ImagePullBackOff", "message": 'Back-off pulling image "missing"'}
        phase, state, ready = "Pending", {"waiting": waiting}, False
    elif image in _ENDED:
        phase, code, reason = _ENDED[image]
        state, ready = {"terminated": {"exitCode": code, "reason": reason}}, False
    since = pod["metadata"]["creationTimestamp"]
    return {
        "phase": phase,
        "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": since}],
        "containerStatuses": [
            {"name": one["name"], "image": one["image"], "ready": ready, "state": state, "restartCount": 0}
            for one in pod["spec"]["containers"]
        ],
    }


class StandInNodes:
    """Use as a context manager. With `bind`, it also places Pods, for tests that run no kube-scheduler."""

    def __init__(
        self, plane: ControlPlane, names: Iterable[str] = ("node-1",), bind: bool = True, completes_jobs: bool = False
    ) -> None:
        self._completes_jobs = completes_jobs
        self._plane = plane
        self._names = list(names)
        self._bind = bind
        self._turn = itertools.count()
        self._stopped = threading.Event()

    def __enter__(self) -> StandInNodes:
        for name in self._names:
            self._plane.request("POST", "/api/v1/nodes", node_manifest(name))
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(0.1):
            with contextlib.suppress(urllib3.exceptions.HTTPError, ValueError):
                for line in self._plane.open("GET", _WATCH, preload_content=False):
                    event = json.loads(line)
                    if not self._stopped.is_set() and event.get("type") in ("ADDED", "MODIFIED"):
                        with contextlib.suppress(ApiFailure):
                            self._tend(event["object"])

    def _tend(self, pod: Json) -> None:
        metadata = pod["metadata"]
        path = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}"
        if "deletionTimestamp" in metadata:
            self._plane.request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif pod["spec"].get("nodeName"):
            if not pod["status"].get("containerStatuses"):
                self._plane.request("PATCH", f"{path}/status", {"status": _pod_status(pod, self._completes_jobs)})
        elif self._bind and (node := self._place(pod)):
            self._plane.request("POST", f"{path}/binding", {"metadata": metadata, "target": {"name": node}})

    def _place(self, pod: Json) -> str | None:
        affinity = pod["spec"].get("affinity", {}).get("nodeAffinity", {})
        for term in affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", []):
            for field in term.get("matchFields", []):  # How a DaemonSet names its Pod's node.
                return str(field["values"][0])
        free: list[str] = [
            node["metadata"]["name"]
            for node in self._plane.get("/api/v1/nodes")["items"]
            if node["metadata"]["name"] in self._names and not node["spec"].get("unschedulable")
        ]
        return free[next(self._turn) % len(free)] if free else None
