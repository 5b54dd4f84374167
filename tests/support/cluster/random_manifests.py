"""Seeded pairs of manifests for one object, rich in what merges get wrong: empty, null, dropped and atomic values."""

from __future__ import annotations

import copy

from tests.support.cluster.manifests import crd, manifest

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_ITEM = {
    "type": "object",
    "required": ["name"],
    "properties": {"name": {"type": "string"}, "size": {"type": "integer", "default": 1}, "on": {"type": "boolean"}},
}
_SPEC = {
    "granular": _TEXTS,
    "atomic": {**_TEXTS, "x-kubernetes-map-type": "atomic"},
    "nullable": {**_TEXTS, "nullable": True},
    "containers": {"type": "array", "items": _ITEM},
    "keyed": {"type": "array", "items": _ITEM, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    "set": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
    "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    "count": {"type": "integer", "default": 3},
}
# A custom kind whose group looks like a built-in one, as the Gateway API's does.
GROUP = "random.example.k8s.io"
CRD = crd(GROUP, "Thing", schema={"type": "object", "properties": {"spec": {"type": "object", "properties": _SPEC}}})
CRD["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, a test"}
_DROPPED = object()


class Maker:
    def __init__(self, dice):
        self.dice = dice

    def pair(self, name):
        """A manifest, and one that differs from it in none, one or many places."""
        kind = self.dice.choice(
            [
                self.config_map,
                self.secret,
                self.policy,
                self.budget,
                self.role,
                self.service,
                *[self.deployment, self.thing] * 2,
            ]
        )
        first, other = (self._without_dropped(kind(name)) for _side in range(2))
        for body in (first, other):
            body["metadata"] |= self._without_dropped({"labels": self.maybe(self.texts())})
        return first, self.dice.choice([first, other, *[self._crossed(first, other)] * 3])

    def _crossed(self, first, other):
        if (
            isinstance(first, list)
            and isinstance(other, list)
            and len(first) == len(other) == 1
            and "image" in first[0]
        ):
            return [self._crossed(first[0], other[0])]
        if not (isinstance(first, dict) and isinstance(other, dict)) or self.dice.random() < 0.2 or first == other:
            return copy.deepcopy(other)
        key = self.dice.choice(
            sorted(key for key in {*first, *other} if first.get(key, _DROPPED) != other.get(key, _DROPPED))
        )
        return self._without_dropped(
            {**first, key: self._crossed(first.get(key), other[key]) if key in other else _DROPPED}
        )

    def _without_dropped(self, value):
        if isinstance(value, dict):
            return {key: self._without_dropped(item) for key, item in value.items() if item is not _DROPPED}
        return [self._without_dropped(item) for item in value] if isinstance(value, list) else value

    def maybe(self, value):
        return self.dice.choices([value, type(value)(), None, _DROPPED], [10, 3, 1, 4])[0]

    def some(self, *items, least=0):
        return self.dice.sample(items, self.dice.randint(least, len(items)))

    def texts(self):
        return {key: self.dice.choice(["x", "y", ""]) for key in self.some("a", "b", "c")}

    def selector(self):
        return self.dice.choice(
            [
                {},
                {"matchLabels": self.maybe(self.texts())},
                {"matchLabels": self.texts(), "matchExpressions": self.maybe([{"key": "k", "operator": "Exists"}])},
            ]
        )

    def config_map(self, name):
        return manifest("v1", "ConfigMap", name, data=self.maybe(self.texts()))

    def secret(self, name):
        return manifest(
            "v1",
            "Secret",
            name,
            data=self.maybe(dict.fromkeys(self.some("a", "d"), "eA==")),
            stringData=self.maybe(self.texts()),
        )

    def policy(self, name):
        rules = self.some(
            {}, {"ports": [{"port": 53}, {"port": 53, "protocol": "UDP"}]}, {"from": [{"podSelector": self.selector()}]}
        )
        return manifest(
            "networking.k8s.io/v1",
            "NetworkPolicy",
            name,
            spec={"podSelector": self.selector(), "policyTypes": ["Ingress"], "ingress": self.maybe(rules)},
        )

    def budget(self, name):
        return manifest(
            "policy/v1",
            "PodDisruptionBudget",
            name,
            spec={"selector": self.selector(), "minAvailable": self.dice.choice([0, 1, "50%"])},
        )

    def role(self, name):
        rules = [
            {"apiGroups": [""], "resources": [plural], "verbs": self.some("get", "list", least=1)}
            for plural in self.some("pods", "secrets")
        ]
        return manifest("rbac.authorization.k8s.io/v1", "Role", name, rules=self.maybe(rules))

    def service(self, name):
        ports = [
            {"name": f"p{number}", "port": number, "targetPort": self.maybe(8000)}
            for number in self.some(80, 81, 82, least=1)
        ]
        return manifest(
            "v1", "Service", name, spec={"clusterIP": "None", "ports": ports, "selector": self.maybe(self.texts())}
        )

    def container(self, name):
        return {
            "name": name,
            "image": self.dice.choice(["i:1", "i:1", "i:2"]),
            "args": self.maybe(self.some("", "x", '"$A":53')),
            "env": self.maybe([{"name": key, "value": self.maybe("v")} for key in self.some("A", "B")]),
            "ports": self.maybe([{"containerPort": number} for number in self.some(80, 81)]),
            "resources": self.maybe({"limits": self.maybe({"cpu": self.dice.choice(["1", "1000m", "2"])})}),
            "securityContext": self.maybe({"runAsNonRoot": self.maybe(True)}),
        }

    def deployment(self, name):
        pod = {
            "containers": [
                self.container(one)
                for one in self.dice.choice([["main"], ["main"], ["main", "side"], ["side", "main"]])
            ],
            "nodeSelector": self.maybe(self.texts()),
            "tolerations": self.maybe([{"key": key, "operator": "Exists"} for key in self.some("a", "b")]),
            "volumes": self.maybe([{"name": key, "emptyDir": {}} for key in self.some("a", "b")]),
        }
        template = {"metadata": {"labels": {"app": "a"}, "annotations": self.maybe(self.texts())}, "spec": pod}
        return manifest(
            "apps/v1",
            "Deployment",
            name,
            spec={"replicas": self.maybe(2), "selector": {"matchLabels": {"app": "a"}}, "template": template},
        )

    def thing(self, name):
        def items():
            return [{"name": key, "size": self.maybe(2), "on": self.maybe(True)} for key in self.some("a", "b")]

        values = {
            **{key: self.texts() for key in ("granular", "atomic", "nullable")},
            "containers": items(),
            "keyed": items(),
            "set": self.some("a", "b"),
            "free": {
                "inner": self.maybe(self.texts()),
                "list": self.maybe([0, ""]),
                "flag": self.dice.choice([1, True]),
            },
            "count": 5,
        }
        return manifest(f"{GROUP}/v1", "Thing", name, spec={key: self.maybe(value) for key, value in values.items()})
