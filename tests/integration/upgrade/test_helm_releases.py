"""Real helm installs on 1.25, and the server is then really upgraded, to show that the findings come true."""

from __future__ import annotations

import base64
import json
import subprocess

import pytest

from tests.support.cluster.manifests import manifest, secret
from tests.support.harness import programs

pytestmark = pytest.mark.once

PASSWORD = "correct-horse-battery"
AUTOSCALER = """
apiVersion: autoscaling/{{ .Values.version }}
kind: HorizontalPodAutoscaler
metadata:
  name: {{ .Release.Name }}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
"""
HOOK = manifest("storage.k8s.io/v1beta1", "CSIStorageCapacity", "hook", {"annotations": {"helm.sh/hook": "pre-delete"}})


def test_the_releases_that_it_finds_are_those_that_helm_cannot_upgrade(old, check, tmp_path):
    def helm(verb, name, version, driver="secret"):
        command = [programs.program("helm-3", "helm"), verb, name, tmp_path / "chart", f"--set=version={version}"]
        env = {"HOME": str(tmp_path), "KUBECONFIG": str(old.kubeconfig), "HELM_DRIVER": driver}
        command.append("--disable-openapi-validation")
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    (tmp_path / "chart/templates").mkdir(parents=True)
    for name, text in {
        "Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
        "templates/autoscaler.yaml": AUTOSCALER,
        "templates/hook.yaml": json.dumps(HOOK),
        "templates/secret.yaml": json.dumps(secret("{{ .Release.Name }}", password=PASSWORD)),
    }.items():
        (tmp_path / "chart" / name).write_text(text)
    for step in [
        ("install", "stuck", "v2beta2"),
        ("install", "in-a-map", "v2beta2", "configmap"),
        ("install", "mended", "v2beta2"),
        ("upgrade", "mended", "v2"),
        ("install", "failed", "v2beta2"),
    ]:
        done = helm(*step)
        assert done.returncode == 0, done.stderr
    # Helm goes by the newest deployed revision, or by a failed one if there is no other.
    for name, status in (("mended", "deployed"), ("failed", "failed")):
        record = f"/api/v1/namespaces/default/secrets/sh.helm.release.v1.{name}.v1"
        old.request("PATCH", record, {"metadata": {"labels": {"status": status}}})

    before = check("1.29", sources=["helm", "object"])
    errors = [one for one in before["findings"] if one["severity"] == "error"]
    assert [(one["source"], one["namespace"], one["name"], one["origin"]) for one in errors] == [
        ("helm", "default", name, f"Helm release default/{name}, revision 1")
        for name in ("failed", "stuck", "in-a-map")
    ]
    assert "skips a minor release" in before["report"] and "skips" not in check("1.26", sources=["crd"])["report"]
    assert "Run helm upgrade" in errors[0]["remedy"] and before["warning_count"] == 4
    assert {one["origin"].rpartition(", ")[2] for one in before["findings"][3:]} == {"a hook"}
    assert not any(one in json.dumps(before) for one in (PASSWORD, base64.b64encode(PASSWORD.encode()).decode()))
    # Without the records, Helm's entry in managedFields is all there is to go by.
    assert "stuck" in [one["name"] for one in check("1.29", sources=["object"])["findings"]]

    labels = {"labels": {"owner": "helm", "status": "deployed", "name": "torn", "version": "1"}}
    torn = manifest("v1", "Secret", "torn", labels, stringData={"release": PASSWORD})
    old.request("POST", "/api/v1/namespaces/default/secrets", torn)
    old.stop_api_server()
    old.release = "kubernetes-1_29"
    old.start_api_server()

    after = check("1.29", sources=["helm"])
    assert after["error_count"] == 3 and "helm mapkubeapis" in after["findings"][0]["remedy"]
    assert [one["what"] for one in after["unchecked"]] == ["Helm release default/torn, revision 1"]
    assert PASSWORD not in json.dumps(after)
    assert "no matches for kind" in helm("upgrade", "stuck", "v2").stderr
    assert helm("upgrade", "mended", "v2").returncode == 0


def test_records_outside_the_cluster_are_unchecked(check, monkeypatch):
    monkeypatch.setenv("HELM_DRIVER", "sql")
    assert "HELM_DRIVER" in check("1.29", sources=["helm"])["unchecked"][0]["reason"]
