"""Pods and workloads whose containers really run."""

from __future__ import annotations

from tests.support.cluster.manifests import manifest
from tests.support.harness.programs import eventually
from tests.support.node.kubeadm import BUSYBOX

IDLE = "exec sleep 86400"


def container(name="main", script=IDLE, image=BUSYBOX, **fields):
    return {"name": name, "image": image, "command": ["sh", "-c", script], **fields}


def template(app, *containers, **spec):
    spec = {"containers": list(containers) or [container()], "terminationGracePeriodSeconds": 0, **spec}
    return {"metadata": {"labels": {"app": app}}, "spec": spec}


def pod(name, *containers, annotations=None, **spec):
    body = template(name, *containers, **spec)
    return manifest("v1", "Pod", name, {**body["metadata"], "annotations": annotations or {}}, spec=body["spec"])


def deployment(name, *containers, **spec):
    selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": [name]}]}
    spec = {"selector": selector, "template": template(name, *containers), **spec}
    return manifest("apps/v1", "Deployment", name, spec=spec)


def job(name, script):
    spec = {"backoffLimit": 0, "template": template(name, container(script=script), restartPolicy="Never")}
    return manifest("batch/v1", "Job", name, spec=spec)


def wait_for_state(node, namespace, name, container_name, state="running"):
    """The container's status, once it is in `state`."""

    def reached():
        status = node.get(f"/api/v1/namespaces/{namespace}/pods/{name}")["status"]
        statuses = [*status.get("containerStatuses", []), *status.get("initContainerStatuses", [])]
        return next((one for one in statuses if one["name"] == container_name and state in one["state"]), None)

    return eventually(reached, f"{name}/{container_name} to be {state}", timeout=180)
