"""k8s_validate beside a real server's strict validation, with each source of schemas."""

from __future__ import annotations

import json

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_kind_info, k8s_validate
from tests.support.cluster import damage
from tests.support.cluster.manifests import config_map, crd, install_crds, manifest, workload
from tests.support.harness.direct import call
from tests.support.harness.playbook import task

SPEC = {"type": "object", "required": ["crew"], "properties": {"crew": {"type": "integer"}, "port": {"type": "string"}}}
SKIFFS = crd("validate.example.com", "Skiff", schema={"type": "object", "properties": {"spec": SPEC}})
WEB = workload("StatefulSet", "web", replicas=2, serviceName="web")
WEB["spec"]["template"]["spec"]["containers"][0] |= {
    "env": [{"name": "A", "value": "1"}],
    "ports": [{"containerPort": 80}],
    "resources": {"limits": {"cpu": 1, "memory": "1Gi"}},
    "readinessProbe": {"httpGet": {"port": 80}},
}
ROLE = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "r"}
OBJECTS = {
    "statefulsets": WEB,
    "configmaps": config_map("settings"),
    "services": manifest("v1", "Service", "web", spec={"ports": [{"port": 80, "targetPort": "http"}]}),
    "networkpolicies": manifest("networking.k8s.io/v1", "NetworkPolicy", "n", spec={"podSelector": {}}),
    "rolebindings": manifest(
        "rbac.authorization.k8s.io/v1", "RoleBinding", "b", roleRef=ROLE, subjects=[{"kind": "User", "name": "u"}]
    ),
    "skiffs": manifest("validate.example.com/v1", "Skiff", "s", spec={"crew": 2, "port": "Oslo"}),
}


@pytest.fixture(scope="module")
def cases(cluster):
    install_crds(cluster, SKIFFS)
    found = []
    for plural, body in OBJECTS.items():
        path = f"/api{'s' * ('/' in body['apiVersion'])}/{body['apiVersion']}/namespaces/default/{plural}"
        assert damage.verdict(cluster, path, body) == "accepted"
        found += [
            (*case, damage.verdict(cluster, path, case[-1])) for case in [("whole", (), body), *damage.damaged(body)]
        ]
    return found


@pytest.mark.parametrize("source", ["models", "catalog", "cluster"])
def test_it_agrees_on_every_slip(cluster, cases, source):
    given = {"kubeconfig": str(cluster.kubeconfig)}
    if source == "catalog":
        given = {"catalog": json.dumps(call(k8s_kind_info.MODULE, {**given, "include_schemas": True})["catalog"])}
    elif source == "models":
        given = {"kubernetes_version": "1.34"}
    bodies = [body for _slip, _steps, body, _verdict in cases] + [SKIFFS] * (source == "models")
    result = call(k8s_validate.MODULE, {**given, "definition": "\n".join(map(json.dumps, bodies))})
    refused = {one["line"] for one in result["problems"]}
    wrong = [
        (body["kind"], slip, steps, verdict)
        for line, (slip, steps, body, verdict) in enumerate(cases, 1)
        if verdict != "rule" and (line in refused) != (verdict == "schema")
    ]
    assert wrong == [] and result["unchecked"] == [] and len(refused) > 100


def test_templates_and_kustomizations_in_a_playbook(play, tmp_path, adapter):
    (tmp_path / "web.yml.j2").write_text(yaml.safe_dump(workload("Deployment", "web", replcas="{{ 1 + 2 }}")))
    (tmp_path / "base").mkdir()
    (tmp_path / "base/kustomization.yaml").write_text("configMapGenerator: [{name: built, literals: [a=b]}]")
    offline = {"kubernetes_version": "1.34"}
    done = play(
        [
            task("template", "k8s_validate", {**offline, "template": "web.yml.j2"}),
            task("kustomize", "k8s_validate", {**offline, "kustomize": "base"}, check_mode=True),
        ],
        adapter=adapter,
    )
    assert "web.yml.j2:6: Deployment web: spec.replcas: unknown field" in done.error("template")
    assert "the fields of 1 object were" in done.ok("kustomize")["report"] and done.changed == []
