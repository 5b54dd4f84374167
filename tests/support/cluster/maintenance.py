"""What the tests of locks, claims, drains and taints share."""

from __future__ import annotations

import json
import random

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_lock
from tests.support.cluster import fault_proxy as faults
from tests.support.cluster import manifests
from tests.support.harness import direct
from tests.support.harness.programs import eventually
from tests.support.stand_ins.stand_in_node import node_manifest

ANNOTATION = "kindred.cluster/lock"
FAR, PAST = "2999-01-02T03:04:05Z", "2001-01-02T03:04:05Z"
_FAULTS = [
    faults.answer(429, Retry_After="0"),
    faults.answer(503, Retry_After="0"),
    faults.answer(500),
    faults.reset,
    faults.cut_off,
    faults.after_the_server(faults.reset),
    faults.after_the_server(faults.answer(502)),
]


def random_faults(seed, rate=0.4):
    """A rule for the fault proxy."""
    dice = random.Random(seed)
    return lambda seen: dice.choice(_FAULTS) if dice.random() < rate else None


def leases(namespace):
    return f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"


def admin(plane):
    return {"host": plane.url, "api_key": plane.tokens["admin"], "ca_cert": str(plane.authority.path)}


def stored(plane, namespace, name, part="holders"):
    """The names in a lock's record, expired ones too."""
    lease = plane.get(f"{leases(namespace)}/{name}")
    return [one["holder"] for one in json.loads(lease["metadata"]["annotations"][ANNOTATION])[part]] if lease else []


def entry(holder, expires=FAR, mode="exclusive"):
    return {"holder": holder, "mode": mode, "expires": expires}


def plant(plane, namespace, name, holders=(), waiting=()):
    record = json.dumps({"version": 1, "holders": holders, "waiting": waiting})
    plane.request("POST", leases(namespace), {"metadata": {"name": name, "annotations": {ANNOTATION: record}}})


def locker(connection, namespace):
    def lock(holder, check_mode=False, **options):
        arguments = {"name": "lock", "namespace": namespace, "holder": holder, "wait_timeout": 0, **options}
        return direct.call(k8s_lock.MODULE, {**connection, **arguments}, check_mode)

    return lock


def grant(plane, namespace, verbs, **more):
    """Give the user `limited` these verbs, by group/resource, in the namespace."""
    path, metadata = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}", {"name": "limited"}
    rules = [
        {"apiGroups": [name.split("/")[0]], "resources": [name.split("/")[1]], "verbs": allowed, **more}
        for name, allowed in verbs.items()
    ]
    plane.request("POST", f"{path}/roles", {"metadata": metadata, "rules": rules})
    binding = {"roleRef": {"kind": "Role", **metadata}, "subjects": [{"kind": "User", **metadata}]}
    plane.request("POST", f"{path}/rolebindings", {"metadata": metadata, **binding})


def eviction_budget(plane, namespace, name, app, **spec):
    """Create a PodDisruptionBudget, and return its path once the controller manager has counted its Pods."""
    path = f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets"
    plane.request(
        "POST", path, {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": app}}, **spec}}
    )
    eventually(lambda: plane.get(f"{path}/{name}")["status"].get("currentHealthy"), "the budget's status")
    return f"{path}/{name}"


class Fleet:
    """Nodes of one test, which share the label `fleet` and so a budget. Nothing is placed on them unasked."""

    def __init__(self, plane, namespace):
        self.plane = plane
        self.namespace = namespace
        self.selector = f"fleet={namespace}"
        self.pods_path = f"/api/v1/namespaces/{namespace}/pods"
        self._names = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.plane.open("DELETE", f"/apis/apps/v1/namespaces/{self.namespace}/daemonsets")
        for name in self._names:
            self.plane.open("DELETE", f"/api/v1/nodes/{name}")

    def add(self, count, **labels):
        names = [f"{self.namespace}-{len(self._names) + number}" for number in range(count)]
        self._names += names
        for name in names:
            self.plane.request("POST", "/api/v1/nodes", node_manifest(name, {"fleet": self.namespace, **labels}))
        return names

    def spec(self, node):
        return self.plane.get(f"/api/v1/nodes/{node}")["spec"]

    def cordoned(self):
        return [name for name in self._names if self.spec(name).get("unschedulable")]

    def cordon(self, node, cordoned=True):
        self.plane.request("PATCH", f"/api/v1/nodes/{node}", {"spec": {"unschedulable": cordoned}})

    def set_ready(self, node, status):
        conditions = [{"type": "Ready", "status": status}]
        self.plane.request("PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": conditions}})

    def claimants(self, node):
        return stored(self.plane, self.namespace, f"kindred-claim-{node}")

    def pod(self, node, name, image="runs", app="web", managed=True, metadata=None, **spec):
        """A running Pod. Its controller is of a kind that nothing serves, so the Pod is neither collected nor replaced."""
        owner = {"apiVersion": "example.com/v1", "kind": "Keeper", "name": app, "uid": app, "controller": True}
        metadata = {"name": name, "labels": {"app": app}, "ownerReferences": [owner] * managed, **(metadata or {})}
        spec = {"nodeName": node, "containers": [{"name": "main", "image": image}], **spec}
        self.plane.request("POST", self.pods_path, {"metadata": metadata, "spec": spec})
        eventually(lambda: self.plane.get(f"{self.pods_path}/{name}")["status"].get("containerStatuses"), name)

    def daemon_set(self):
        body = manifests.workload("DaemonSet", "agent")
        body["spec"]["template"]["spec"]["nodeSelector"] = {"fleet": self.namespace}
        self.plane.request("POST", f"/apis/apps/v1/namespaces/{self.namespace}/daemonsets", body)
        eventually(lambda: all("agent" in self.apps_on(node) for node in self._names), "the DaemonSet's Pods")

    def pods_on(self, node):
        return self.plane.get(f"{self.pods_path}?fieldSelector=spec.nodeName={node}")["items"]

    def apps_on(self, node):
        return sorted(pod["metadata"]["labels"]["app"] for pod in self.pods_on(node))

    @property
    def claim_options(self):
        return {"namespace": self.namespace, "label_selectors": [self.selector]}
