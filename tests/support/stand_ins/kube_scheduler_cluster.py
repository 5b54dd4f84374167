"""Stand-ins inside the cluster: a kubelet that runs a Deployment's kube-scheduler, and OpenShift's operator."""

from __future__ import annotations

import contextlib
import os
import threading

import urllib3

from tests.support.cluster.control_plane import ApiFailure
from tests.support.harness import programs
from tests.support.stand_ins.kube_scheduler_hosts import end, probe

_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
# In namespaces of its own the process gets the Pod's host name, and its token where client-go looks for it.
_ENTER_POD = f'hostname "$1" && mount -t tmpfs pod /var/run && mkdir -p {_ACCOUNT} && cp "$2"/* {_ACCOUNT} && shift 2 && exec "$@"'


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
        self.close()

    def step(self):
        raise NotImplementedError

    def close(self):
        pass


class SchedulerPods(_Loop):
    """Runs the real binary for each Pod of `namespace`, with no rights but those of the Pod's ServiceAccount.

    The Pods stay unbound, so that the stand-in nodes leave their status alone. `url_file` names the newest ready one.
    """

    def __init__(self, plane, namespace, folder):
        super().__init__(plane)
        self._api, self._folder = f"/api/v1/namespaces/{namespace}", folder
        self._running = {}
        self.started = []
        self.url_file = folder / "url"
        self.url_file.write_text("https://127.0.0.1")

    def step(self):
        pods = {pod["metadata"]["name"]: pod for pod in self._plane.get(f"{self._api}/pods")["items"]}
        for name in self._running.keys() - pods.keys():
            end(self._running.pop(name)[0])
        for name, pod in pods.items():
            if name not in self._running:
                self._running[name] = self._start(name, pod["spec"])
                self.started.append(name)
            if not pod["status"].get("containerStatuses"):
                self._report(name, pod["spec"]["containers"][0])

    def close(self):
        for process, _port in self._running.values():
            end(process)

    def _start(self, name, spec):
        container, root, port = spec["containers"][0], self._folder / name, programs.free_port()
        sources = {volume["name"]: volume["configMap"]["name"] for volume in spec["volumes"]}
        files = {
            f"{mount['mountPath']}/{key}": text
            for mount in container["volumeMounts"]
            for key, text in self._plane.request("GET", f"{self._api}/configmaps/{sources[mount['name']]}")[
                "data"
            ].items()
        }
        granted = self._plane.request("POST", f"{self._api}/serviceaccounts/{spec['serviceAccountName']}/token", {})
        files |= {"account/token": granted["status"]["token"], "account/ca.crt": self._plane.authority.path.read_text()}
        for path, text in files.items():
            (root / path.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
            (root / path.lstrip("/")).write_text(text)
        command = [
            "unshare",
            "--map-root-user",
            "--mount",
            "--uts",
            "sh",
            "-c",
            _ENTER_POD,
            "sh",
            name,
            root / "account",
        ]
        command.append(programs.program("kubernetes", container["command"][0]))
        command += [flag.replace("=/", f"={root}/") for flag in container["command"][1:]]
        command += ["--bind-address=127.0.0.1", f"--secure-port={port}"]
        service = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self._plane.port)}
        return programs.start(command, root / "log", env={"PATH": os.environ["PATH"], **service}), port

    def _report(self, name, container):
        process, port = self._running[name]
        ready = process.poll() is None
        if ready and not probe(port, container["readinessProbe"]["httpGet"]["path"]):
            return
        if ready:
            self.url_file.write_text(f"https://127.0.0.1:{port}")
        exited = {
            "exitCode": process.returncode,
            "reason": "Error",
            "message": (self._folder / name / "log").read_text()[-300:],
        }
        crashed = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": exited}}
        state = {"state": {"running": {}}} if ready else crashed
        status = {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": str(ready)}],
            "containerStatuses": [{"name": container["name"], "image": container["image"], "ready": ready, **state}],
        }
        self._plane.request("PATCH", f"{self._api}/pods/{name}/status", {"status": status})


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
