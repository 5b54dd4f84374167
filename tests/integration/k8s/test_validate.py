from __future__ import annotations

from tests.support.cluster.manifests import config_map, crd, job, manifest, secret, workload
from tests.support.harness.playbook import task

STRICT = {"validate": {"fail_on_error": True}}


def test_built_in_kinds(cluster, namespace, play):
    wrong = workload("Deployment", "web", replicas="2", replcas=1)
    wrong["spec"]["template"]["spec"]["containers"] = [{"image": "a", "ports": [{"containerPort": "http"}]}]
    sound = workload(
        "Deployment", "sound", replicas=0, strategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": "10%"}}
    )
    sound["spec"]["template"]["spec"]["containers"][0]["resources"] = {"limits": {"cpu": 0.5, "memory": "1Gi"}}
    sound["metadata"]["creationTimestamp"] = None
    done = play(
        [
            task("wrong", "k8s", {"definition": [config_map("first"), wrong, secret("s", pin=123456)], **STRICT}),
            task("sound", "k8s", {"definition": [sound, job("once", "completes")], **STRICT}),
            task("warned", "k8s", {"definition": {**config_map("warned"), "dta": {}}, "validate": {"version": "1.20"}}),
            task(
                "lenient",
                "k8s",
                {
                    "definition": {**config_map("lenient"), "dta": {}},
                    "validate": {"fail_on_error": True, "strict": False},
                },
            ),
            task(
                "patch",
                "k8s",
                {
                    "definition": manifest("apps/v1", "Deployment", "sound", spec={"paused": True}),
                    "state": "patched",
                    **STRICT,
                },
            ),
        ]
    )
    document = "Deployment web (definition, item 2)"
    assert done.error("wrong").splitlines()[1:] == [
        f"{document}: spec.replcas: unknown field; did you mean replicas?",
        f"{document}: spec.replicas: must be of type integer, not string",
        f"{document}: spec.template.spec.containers[0].name: required field is missing",
        f"{document}: spec.template.spec.containers[0].ports[0].containerPort: must be of type integer, not string",
        "Secret s (definition, item 3): stringData.pin: must be of type string, not integer",
    ]
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/first") is None
    assert done.changed == ["sound", "warned", "lenient", "patch"]
    assert "did you mean data?" in str(done.ok("warned")["warnings"])
    assert "validate.version is ignored" in str(done["warned"]["warnings"])


def test_custom_kinds_in_the_input_and_on_the_cluster(namespace, play):
    fields = {
        "size": {"type": "integer", "minimum": 1},
        "mode": {"type": "string", "enum": ["a", "b"], "default": "a"},
        "port": {"x-kubernetes-int-or-string": True},
        "free": {
            "type": "object",
            "x-kubernetes-preserve-unknown-fields": True,
            "properties": {"known": {"type": "string"}},
        },
    }
    spec = {"type": "object", "required": ["size", "mode"], "properties": fields}
    definition = crd(f"{namespace}.example.com", "Thing", schema={"type": "object", "properties": {"spec": spec}})

    def thing(metadata=None, **values):
        return manifest(f"{namespace}.example.com/v1", "Thing", "one", metadata, spec=values)

    wrong = thing({"lables": {}}, size=0, mode="c", prot=1)
    done = play(
        [
            task("in_input", "k8s", {"definition": [wrong, definition], **STRICT}),
            task("sound", "k8s", {"definition": [thing(size=1, port="http", free={"any": 1}), definition], **STRICT}),
            task("on_cluster", "k8s", {"definition": wrong, **STRICT}),
        ]
    )
    for name in ("in_input", "on_cluster"):
        assert [line.partition("): ")[2] for line in done.error(name).splitlines()[1:]] == [
            "metadata.lables: unknown field; did you mean labels?",
            "spec.mode: must be one of a, b",
            "spec.prot: unknown field; did you mean port?",
            "spec.size: breaks the rule minimum: 1",
        ]
    assert done.changed == ["sound"]
