"""The CRDs in a chart's crds folders follow the chart, as long as nothing is lost."""

from __future__ import annotations

import json

import pytest

from tests.support.harness import programs
from tests.support.judges.helm import SETTINGS, only, write_chart, write_files

pytestmark = pytest.mark.once

SCHEMA = json.dumps({"properties": {"replicas": {"type": "integer"}, "pin": {"type": "string", "pattern": "^[0-9]+$"}}})


class Widgets:
    def __init__(self, cluster, namespace):
        self.group, self._cluster = f"{namespace}.example.com", cluster
        self.path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.{self.group}"
        self.one = f"/apis/{self.group}/v1/namespaces/{namespace}/widgets/one"

    def crd(self, *fields):
        spec = {"type": "object", "properties": {name: {"type": "string"} for name in fields}}
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
        names = {"group": self.group, "scope": "Namespaced", "names": {"plural": "widgets", "kind": "Widget"}}
        schema["openAPIV3Schema"]["properties"]["status"] = {"x-kubernetes-preserve-unknown-fields": True}
        columns = [{"name": "Ready", "type": "string", "jsonPath": '.status.conditions[?(@.type=="Ready")].status'}]
        version = {"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
        versions = [{**version, "additionalPrinterColumns": columns}]
        head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        body = {**head, "metadata": {"name": f"widgets.{self.group}"}, "spec": {**names, "versions": versions}}
        return {"crds/widgets.yaml": json.dumps(body)}

    def files(self, *fields):
        head = {"apiVersion": f"{self.group}/v1", "kind": "Widget", "metadata": {"name": "one"}}
        return {**self.crd(*fields), "templates/one.yaml": json.dumps({**head, "spec": dict.fromkeys(fields, "set")})}

    def remove(self):
        self._cluster.request("DELETE", self.path)
        programs.eventually(lambda: not self._cluster.get(f"/apis/{self.group}/v1"), "the kind to go")

    @property
    def fields(self):
        crd = self._cluster.get(self.path)
        return crd and sorted(
            crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
        )


@pytest.fixture
def widgets(cluster, namespace):
    made = Widgets(cluster, namespace)
    yield made
    if made.fields:
        cluster.request("DELETE", made.path)


def test_a_crd_gains_fields_and_loses_them_only_when_asked(release, cluster, chart, widgets):
    write_files(chart, widgets.files("size"))
    release()
    write_files(chart, widgets.files("size", "colour"))
    planned = release(check_mode=True)
    assert '"fields added": ["spec.colour"]' in json.dumps(planned["diff"][0]) and widgets.fields == ["size"]
    assert release()["crds"][0]["action"] == "updated"
    assert cluster.get(widgets.one)["spec"] == {"size": "set", "colour": "set"} and not release()["changed"]

    cluster.request("PATCH", widgets.one, {"spec": {"size": "edited"}})
    assert release(values={"greeting": "new"})["changed"]
    assert cluster.get(widgets.one)["spec"]["size"] == "set"

    write_files(chart, widgets.files("size"))
    assert "would remove spec.colour of v1" in release()["warnings"][0] and widgets.fields == ["colour", "size"]
    assert [release()[key] for key in ("changed", "warnings")] == [False, []]
    assert release(force_crds=True)["changed"] and widgets.fields == ["size"]
    write_files(chart, widgets.crd("size", "weight"))
    assert release(skip_crds=True)["crds"] == [] and widgets.fields == ["size"]
    assert release()["changed"] and widgets.fields == ["size", "weight"]


def test_a_chart_may_look_up_its_own_kind_and_its_values_are_checked_first(release, chart, widgets, greeting):
    lookup = f'lookup "{widgets.group}/v1" "Widget" "" "" | empty'
    files = {"templates/settings.yaml": SETTINGS.replace(".Values.greeting", lookup), "values.schema.json": SCHEMA}
    write_files(chart, {**widgets.files("size"), **files})
    refused = release(values={"replicas": "many", "pin": "hunter2"}, fails=True)
    assert "at '/replicas': got string, want integer" in refused["msg"] and "hunter2" not in json.dumps(refused)
    planned = release(check_mode=True)
    assert "Widget one" in [one["after_header"] for one in planned["diff"]]
    assert "does not yet serve" in planned["warnings"][0] and not refused["changed"] and not widgets.fields
    assert release()["changed"] and greeting() in ("true", "false")


def test_only_the_subcharts_that_are_on_bring_their_crds(release, helm, cluster, chart, widgets, tmp_path):
    write_chart(chart, dependencies=[{"name": "extra", "version": "1.0.0", "condition": "extra.enabled"}])
    helm.package(write_chart(tmp_path / "extra", widgets.files("size")), f"{chart}/charts")
    release(values={"extra": {"enabled": False}})
    assert not widgets.fields
    assert release()["changed"] and cluster.get(widgets.one)
    cluster.request("DELETE", widgets.path)
    assert [release()["changed"] for _time in range(2)] == [True, False] and cluster.get(widgets.one)


@only("helm-4")
def test_a_repair_takes_no_field_from_a_crd_among_the_templates(release, cluster, chart, widgets):
    write_files(chart, {"templates/crd.yaml": widgets.crd("size")["crds/widgets.yaml"]})
    release()
    cluster.request("PATCH", widgets.path, json.loads(widgets.crd("size", "colour")["crds/widgets.yaml"]))
    kept = release()
    assert "would remove spec.colour" in kept["warnings"][0] and not kept["changed"] and "colour" in widgets.fields
    assert release(force_crds=True)["changed"] and widgets.fields == ["size"]

    write_files(chart, {"templates/one.yaml": widgets.files("size")["templates/one.yaml"]})
    release()
    widgets.remove()
    for result in (release(check_mode=True), release()):
        assert [one["action"] for one in result["drift"]] == ["created"] * 2 and result["status"]["revision"] == "2"
    assert cluster.get(widgets.one)


def test_an_unchanged_release_waits_as_helm_does_and_outlives_a_kind(release, helm, cluster, chart, widgets):
    write_files(chart, widgets.files("size"))
    assert [release(wait=True, timeout="20s")["changed"] for _time in range(2)] == [True, False]
    unready = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
    cluster.request("PATCH", f"{widgets.one}/status", unready)
    release(wait=True, timeout="1s", fails=helm.major == 4)
    widgets.remove()
    rest = release(skip_crds=True)
    assert not rest["changed"] and f"no longer serves {widgets.group}/v1 Widget" in rest["warnings"][0]
