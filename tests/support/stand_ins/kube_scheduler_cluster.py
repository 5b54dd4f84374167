"""A stand-in for the operator of OpenShift's scheduler."""

from __future__ import annotations

import contextlib
import threading

import urllib3

from tests.support.cluster.control_plane import ApiFailure
from tests.support.harness import programs


class _Loop:
    def __init__(self, plane):
        self._plane = plane
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._thread.join()

    def _run(self):
        while not self._stopped.wait(0.3):
            with contextlib.suppress(ApiFailure, urllib3.exceptions.HTTPError):
                self.step()

    def step(self):
        raise NotImplementedError


class OpenShiftOperator(_Loop):
    """Serves the two kinds, and makes a revision for each new profile. One of `broken` fails on the first node."""

    SCHEDULER = "/apis/config.openshift.io/v1/schedulers/cluster"
    OPERATOR = "/apis/operator.openshift.io/v1/kubeschedulers/cluster"

    def __init__(self, plane, broken=()):
        super().__init__(plane)
        self.revisions, self._broken = ["LowNodeUtilization"], broken
        self._nodes = [{"nodeName": f"master-{number}", "currentRevision": 1} for number in range(3)]
        self._create("config.openshift.io", "Scheduler", {"spec": {"mastersSchedulable": False}})
        self._create("operator.openshift.io", "KubeScheduler", {"status": self._status()})

    def step(self):
        before = repr(self._status())
        profile = self._plane.get(self.SCHEDULER)["spec"].get("profile") or "LowNodeUtilization"
        behind = [node for node in self._nodes if node["currentRevision"] != len(self.revisions)]
        if profile != self.revisions[-1]:
            self.revisions.append(profile)
        elif behind and profile in self._broken:
            behind[0].update(lastFailedRevision=len(self.revisions), lastFailedRevisionErrors=["installer: no room"])
        elif behind:
            behind[0]["currentRevision"] = len(self.revisions)
        if repr(self._status()) != before:
            self._plane.request("PATCH", self.OPERATOR, {"status": self._status()})

    def _status(self):
        return {"latestAvailableRevision": len(self.revisions), "nodeStatuses": self._nodes}

    def _create(self, group, kind, fields):
        plural = f"{kind.lower()}s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        spec = {"group": group, "scope": "Cluster", "names": {"plural": plural, "kind": kind}, "versions": versions}
        definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
        self._plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        body = {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": "cluster"}, **fields}
        programs.eventually(lambda: self._plane.open("POST", f"/apis/{group}/v1/{plural}", body).status == 201, kind)
