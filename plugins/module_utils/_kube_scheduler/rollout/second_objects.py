"""The objects that make up a second scheduler."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from ..._base.data import Json, dig
from ..effective import effective
from ..findings import Config
from ..release import Release
from . import flags

LABEL = "kindred.cluster/scheduler"
RBAC = "rbac.authorization.k8s.io/v1"
CONFIG_KEY = "config.yaml"
_CONFIG_FOLDER, _KUBECONFIG_FOLDER = "/etc/kube-scheduler", "/etc/kube-scheduler-kubeconfig"
KUBECONFIG = f"{_KUBECONFIG_FOLDER}/kubeconfig"


def rbac_prefix(namespace: str, name: str) -> str:
    return f"kindred:{namespace}:{name}:"


def config_map_of(deployment: Json | None) -> str | None:
    volumes = dig(deployment, "spec", "template", "spec", "volumes") or []
    return next((dig(volume, "configMap", "name") for volume in volumes if volume["name"] == "config"), None)


@dataclass(frozen=True)
class SecondObjects:
    """`options` are those of kube_scheduler_deployment."""

    options: Config
    config: Config
    release: Release
    image: str

    @property
    def expected(self) -> Config:
        return flags.as_overridden(self.config, flags.parse(self.options["extra_args"]))

    @property
    def election(self) -> Config:
        election: Config = effective(self.expected, self.release)["leaderElection"]
        return election

    @property
    def profiles(self) -> list[str]:
        return [profile["schedulerName"] for profile in effective(self.config, self.release)["profiles"]]

    @property
    def config_map(self) -> str:
        """Named after its content: a new config makes new Pods, and the old Pods keep theirs."""
        digest = hashlib.sha256(json.dumps(self.config, sort_keys=True).encode()).hexdigest()
        return f"{self.options['name']}-config-{digest[:10]}"

    def all(self) -> list[Json]:
        """The Deployment is last."""
        name, namespace, election = self.options["name"], self.options["namespace"], self.election
        prefix, lease, home = rbac_prefix(namespace, name), election["resourceName"], election["resourceNamespace"]
        # The stock role may create any Lease, but renew only the main scheduler's.
        rule = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "resourceNames": [lease]}
        rule["verbs"] = ["get", "list", "watch", "update"]
        data = {CONFIG_KEY: json.dumps(self.config, indent=2, sort_keys=True)}
        return [
            self._object("v1", "ServiceAccount", namespace, name),
            self._binding("ClusterRole", "system:kube-scheduler", None, f"{prefix}scheduler"),
            self._binding("ClusterRole", "system:volume-scheduler", None, f"{prefix}volumes"),
            self._binding(
                "Role", "extension-apiserver-authentication-reader", "kube-system", f"{prefix}authentication"
            ),
            self._object(RBAC, "Role", home, f"{prefix}lease:{lease}", rules=[rule]),
            self._binding("Role", f"{prefix}lease:{lease}", home, f"{prefix}lease:{lease}"),
            self._object("v1", "ConfigMap", namespace, self.config_map, immutable=True, data=data),
            self._object("apps/v1", "Deployment", namespace, name, spec=self._deployment_spec()),
        ]

    @property
    def _labels(self) -> Json:
        return {"app.kubernetes.io/name": "kube-scheduler", LABEL: self.options["name"]}

    def _object(self, api_version: str, kind: str, namespace: str | None, name: str, **fields: Any) -> Json:
        metadata = {"name": name, **({"namespace": namespace} if namespace else {}), "labels": self._labels}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    def _binding(self, role_kind: str, role: str, namespace: str | None, name: str) -> Json:
        reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": role_kind, "name": role}
        subject = {"kind": "ServiceAccount", "name": self.options["name"], "namespace": self.options["namespace"]}
        return self._object(RBAC, f"{role_kind}Binding", namespace, name, roleRef=reference, subjects=[subject])

    def _deployment_spec(self) -> Json:
        # With a Lease the old Pod schedules until the new one is ready. Without one the two must not run together.
        surge = int(self.election["leaderElect"])
        return {
            "replicas": self.options["replicas"],
            "selector": {"matchLabels": self._labels},
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": 1 - surge}},
            "template": {"metadata": {"labels": self._labels}, "spec": self._pod_spec()},
        }

    def _pod_spec(self) -> Json:
        options = self.options
        mounts = [{"name": "config", "mountPath": _CONFIG_FOLDER, "readOnly": True}]
        volumes = [{"name": "config", "configMap": {"name": self.config_map}}]
        if options["kubeconfig_secret"]:
            mounts.append({"name": "kubeconfig", "mountPath": _KUBECONFIG_FOLDER, "readOnly": True})
            items = [{"key": "kubeconfig", "path": "kubeconfig"}]
            volumes.append(
                {"name": "kubeconfig", "secret": {"secretName": options["kubeconfig_secret"], "items": items}}
            )
        spec = {
            "serviceAccountName": options["name"],
            "securityContext": {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [{**self._container(), "volumeMounts": mounts + options["volume_mounts"]}],
            "volumes": volumes + options["volumes"],
        }
        merged: Json = _merged(spec, options["pod_spec"])
        return merged

    def _container(self) -> Json:
        options = self.options
        gates = [
            f"--feature-gates={gate}={str(on).lower()}"
            for gate, on in sorted(options["feature_gates"].items(), key=_by_name)
        ]
        # Before 1.31 there is no /readyz, and a standby that delays its caches never passes it.
        has_readyz = self.release.minor >= 31 and not self.config.get("delayCacheUntilActive")
        probe = {"scheme": "HTTPS", "port": "https", "path": "/healthz"}
        return {
            "name": "kube-scheduler",
            "image": self.image,
            "command": ["kube-scheduler", f"--config={_CONFIG_FOLDER}/{CONFIG_KEY}", *gates, *options["extra_args"]],
            "resources": options["resources"],
            "securityContext": {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            },
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "ports": [
                {"name": "https", "containerPort": int(flags.parse(options["extra_args"]).get("secure-port", 10259))}
            ],
            "livenessProbe": {"httpGet": probe, "initialDelaySeconds": 15, "timeoutSeconds": 15},
            "readinessProbe": {"httpGet": {**probe, "path": "/readyz"} if has_readyz else probe, "periodSeconds": 2},
        }


def _by_name(gate: tuple[str, bool]) -> str:
    return gate[0].lower()


def _merged(base: Any, more: Any) -> Any:
    """Mappings are merged, and lists appended."""
    if isinstance(base, dict) and isinstance(more, dict):
        return {**base, **{key: _merged(base.get(key), value) for key, value in more.items()}}
    return base + more if isinstance(base, list) and isinstance(more, list) else more
