"""k8s_validate with no cluster."""

from __future__ import annotations

import json

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._ansible.inputs import TEXT_OF_FILE
from ansible_collections.kindred.cluster.plugins.module_utils._tasks.k8s_validate import MODULE
from tests.support.cluster.manifests import config_map, crd, manifest, pod, secret
from tests.support.harness.direct import call

WEB = """\
# The shop.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replcas: three
  selector: {}
  template:
    spec:
      containers:
        - image: web
          resources: {limits: {cpu: 1, memory: 1Gi}}
          env:
            - name: PORT
              value: 8080
---
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: fine}}
  - kind: CronJob
    apiVersion: batch/v1beta1
"""


def validate(release="1.34", **arguments):
    return call(MODULE, {"kubernetes_version": release, **arguments})


def said(result):
    return [(one["field"], one["message"]) for one in result["problems"]]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_all_problems_come_at_once_with_file_and_line(tmp_path, encoding, newline):
    (tmp_path / "below").mkdir()
    (tmp_path / "below/web.yml").write_text(WEB, encoding, newline=newline)
    (tmp_path / "blank.yml").touch()
    (tmp_path / "torn.yml").write_text("a: 1\n b: [")
    (tmp_path / "values.yml").write_text("replicas: 1")
    result = validate(src=str(tmp_path))
    container = "spec.template.spec.containers[0]"
    assert {(one["file"].rpartition("/")[2], one["line"], one["field"]) for one in result["problems"]} == {
        ("blank.yml", None, None),
        ("torn.yml", 2, None),
        ("values.yml", 1, None),
        ("web.yml", 6, "spec.replcas"),
        ("web.yml", 11, f"{container}.name"),
        ("web.yml", 15, f"{container}.env[0].value"),
        ("web.yml", 21, None),
    }
    assert result["failed"] and result["error_count"] == 7 and "Write batch/v1 " in result["msg"]
    assert "web.yml:6: Deployment web: spec.replcas: unknown field; did you mean replicas?" in result["msg"]


@pytest.mark.parametrize(("release", "errors"), [("1.33", 1), ("1.34", 0), ("1.37", 0)])
def test_a_new_field_is_judged_by_the_release_and_not_by_the_package(release, errors):
    import kubernetes

    body = pod("web")
    body["spec"]["hostnameOverride"] = "web"
    result = validate(release, definition=body)
    assert result["error_count"] == errors
    is_too_old = not errors and int(kubernetes.__version__.partition(".")[0]) < 34
    assert [one["what"] for one in result["unchecked"]] == ["v1 Pod spec.hostnameOverride"] * is_too_old


def test_a_crd_in_the_input_is_the_schema_of_its_kind():
    spec = {
        "type": "object",
        "required": ["crew"],
        "properties": {"crew": {"type": "integer"}, "flag": {"type": "object"}},
    }
    boats = crd("example.com", "Boat", schema={"type": "object", "properties": {"spec": spec}})
    boat = manifest("example.com/v1", "Boat", "b", {"lables": {}}, spec={"flag": {"colour": "red"}})
    assert sorted(said(validate(definition=[boat, boats]))) == [
        ("metadata.lables", "unknown field; did you mean labels?"),
        ("spec.crew", "required field is missing"),
        ("spec.flag.colour", "unknown field"),
    ]
    alone = validate(definition=boat)
    assert not alone["failed"] and [one["what"] for one in alone["unchecked"]] == ["example.com/v1 Boat"]
    spec["type"] = "objct"
    assert "schema is not valid" in validate(definition=[boat, boats])["unchecked"][0]["reason"]


@pytest.mark.parametrize(
    ("api_version", "kind", "severity", "advice"),
    [
        ("v1", "ConfgMap", "error", "Write v1 ConfigMap."),
        ("app/v1", "Deployment", "error", "Write apps/v1 Deployment."),
        ("rbac.authorisation.k8s.io/v1", "Role", "error", "Write rbac.authorization.k8s.io/v1 Role."),
        ("apps/v1", "Boat", "error", "is not served by Kubernetes 1.34"),
        ("v1", "\uff33ervice", "error", "not ASCII"),
        ("a/b/c", "Pod", "error", "is not an API version"),
        ("v1", "Route", "warning", "Write route.openshift.io/v1."),
        ("v1", "Endpoints", "warning", "EndpointSlice"),
    ],
)
def test_kinds(api_version, kind, severity, advice):
    [problem] = validate(definition=manifest(api_version, kind, "x"))["problems"]
    assert problem["severity"] == severity and advice in problem["message"]


def test_a_template_that_is_no_yaml_does_not_hide_the_next():
    texts = {"a.j2": "a: 1\n b: [", "b.j2": WEB}
    result = validate(definition=[{TEXT_OF_FILE: name, "text": text} for name, text in texts.items()])
    assert {one["file"] for one in result["problems"]} == set(texts)


def test_no_value_is_quoted():
    result = validate(definition=yaml.safe_dump({**secret("s", pin=735911), "data": "hunter2-hunter2"}))
    assert result["error_count"] == 2 and "735911" not in json.dumps(result) and "hunter2" not in json.dumps(result)


def test_nothing_to_check_is_a_failure():
    assert "holds no object" in validate()["msg"] and not validate(definition=config_map("a"))["failed"]
