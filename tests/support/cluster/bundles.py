"""Run k8s_bundle without a playbook, and manifests for its tests."""

from __future__ import annotations

import secrets

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.k8s_bundle import MODULE
from tests.support.cluster.manifests import config_map, crd, manifest, secret, workload
from tests.support.harness.direct import call

PART_OF = "applyset.kubernetes.io/part-of"
KINDS = "applyset.kubernetes.io/contains-group-kinds"
HELD_BY, HELD_UNTIL = "kindred.cluster/held-by", "kindred.cluster/held-until"
RBAC = "rbac.authorization.k8s.io"
KEEP = {"kindred.cluster/keep": "true"}
PASSWORD = "correct-horse-battery"
SIZED = {"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}}}


def unique(prefix="b"):
    return f"{prefix}-{secrets.token_hex(4)}"


def actions(result):
    return {f"{one['kind']}/{one['name']}": one["action"] for one in result["objects"]}


def removed(result):
    return {one["name"]: one["removed_fields"] for one in result["objects"] if one["removed_fields"]}


def namespace_named(name):
    return manifest("v1", "Namespace", name)


def claim(name, size="1Gi"):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return manifest("v1", "PersistentVolumeClaim", name, spec=spec)


def marked(body, field="annotations", **marks):
    return {**body, "metadata": {**body["metadata"], field: {**body["metadata"].get(field, {}), **marks}}}


def in_wave(body, number):
    return marked(body, **{"kindred.cluster/wave": str(number)})


def using(body, secret=None, config_map=None):
    """A workload whose first container takes its environment from a Secret or a ConfigMap."""
    source = {"secretRef": {"name": secret}} if secret else {"configMapRef": {"name": config_map}}
    body["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [source]
    return body


def placed(body, namespace):
    return {**body, "metadata": {**body["metadata"], "namespace": namespace}}


def is_there(plane, path):
    found = plane.get(path)
    return bool(found) and "deletionTimestamp" not in found["metadata"]


def writes(proxy):
    """The writes that passed through the proxy, but for those of a record."""
    return [seen for seen in proxy.seen if seen.is_write and "kindred-bundle-" not in seen.path + str(seen.body)]


def binding(name, role, role_kind="Role"):
    reference = {"apiGroup": RBAC, "kind": role_kind, "name": role}
    return manifest(
        f"{RBAC}/v1", "RoleBinding", name, roleRef=reference, subjects=[{"kind": "User", "name": "limited"}]
    )


def operator(name):
    """What an operator's release holds. `name` is its namespace, and is part of each cluster-wide name."""
    group = f"{name}.example.com"
    rule = {"apiGroups": [group], "resources": ["widgets"], "verbs": ["get"]}
    account = {"kind": "ServiceAccount", "name": "operator", "namespace": name}
    aggregation = {"clusterRoleSelectors": [{"matchLabels": {"part": name}}]}
    return [
        namespace_named(name),
        crd(group, "Widget", schema=SIZED),
        crd(group, "Policy", scope="Cluster", plural="policies"),
        manifest(f"{group}/v1", "Widget", "first", spec={"size": 1}),
        manifest(f"{group}/v1", "Policy", "strict", spec={"level": 3}),
        manifest("v1", "ServiceAccount", "operator"),
        manifest(f"{RBAC}/v1", "ClusterRole", f"{name}-all", aggregationRule=aggregation),
        manifest(f"{RBAC}/v1", "ClusterRole", f"{name}-part", {"labels": {"part": name}}, rules=[rule]),
        {**binding("operator", f"{name}-all", "ClusterRole"), "subjects": [account]},
        secret("login", user="administrator", password=PASSWORD),
        config_map("settings", {"mode": "fast", "debug": "yes"}),
        manifest("v1", "Service", "operator", spec={"selector": {"app": "operator"}, "ports": [{"port": 80}]}),
        workload("Deployment", "operator"),
    ]


class Driver:
    """One bundle on one control plane."""

    def __init__(self, plane, namespace, name="app", connection=None):
        self.plane, self.namespace, self.name = plane, namespace, name
        self.connection = connection or {"kubeconfig": str(plane.kubeconfig)}
        self.record_path = self.path(f"kindred-bundle-{name}")

    def run(self, definition=None, check=False, **options):
        """The task's result. Without a definition, the bundle is removed."""
        wanted = {"state": "absent"} if definition is None else {"definition": definition}
        identity = {"name": self.name, "namespace": self.namespace}
        return call(MODULE, {**self.connection, **identity, **wanted, **options}, check)

    def ok(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert not result["failed"], result["msg"]
        return result

    def fails(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result["failed"], result
        return result

    def path(self, name, plural="configmaps", api="v1"):
        return f"/{'apis' if '/' in api else 'api'}/{api}/namespaces/{self.namespace}/{plural}/{name}".rstrip("/")

    def get(self, *arguments):
        return self.plane.get(self.path(*arguments))

    @property
    def record(self):
        """The record's annotations, or None."""
        found = self.plane.get(self.record_path)
        return found and found["metadata"]["annotations"]

    def let_the_hold_run_out(self):
        if HELD_BY in (self.record or {}):
            expired = {"metadata": {"annotations": {HELD_UNTIL: "2001-01-01T00:00:00Z"}}}
            self.plane.request("PATCH", self.record_path, expired)
