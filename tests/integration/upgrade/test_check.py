"""k8s_upgrade_info on a real 1.25 server, with objects that kubectl and others wrote."""

from __future__ import annotations

import json
import time

import pytest

from tests.support.cluster.control_plane import ApiFailure
from tests.support.cluster.fault_proxy import FaultProxy, answer
from tests.support.cluster.manifests import CRDS, broken_api_service, crd, install_crds, manifest, secret
from tests.support.harness import programs

pytestmark = pytest.mark.once

OLD, NEW = "autoscaling/v2beta2", "autoscaling/v2"
SCALERS = "namespaces/default/horizontalpodautoscalers"


def autoscaler(api_version, name, **metadata):
    spec = {"maxReplicas": 3, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}}
    return manifest(api_version, "HorizontalPodAutoscaler", name, {"namespace": "default", **metadata}, spec=spec)


def create(plane, api_version, name, manager, **metadata):
    plane.request(
        "POST", f"/apis/{api_version}/{SCALERS}?fieldManager={manager}", autoscaler(api_version, name, **metadata)
    )


def kubectl(plane, body, *words):
    plane.kubectl(*words, "--validate=false", "-f", "-", stdin=json.dumps(body))


def named(result, name):
    return [one for one in result["findings"] if one["name"] == name]


def brief(findings):
    return sorted((one["severity"], one["source"], one["api_version"], one["replacement"]) for one in findings)


def test_an_autoscaler_counts_by_the_version_it_was_written_in(old, check):
    create(old, OLD, "written-old", "deploy-bot")
    create(old, NEW, "written-new", "deploy-bot")
    result = check()
    assert named(result, "written-old") == [
        {
            "severity": "error",
            "source": "object",
            "api_version": OLD,
            "kind": "HorizontalPodAutoscaler",
            "namespace": "default",
            "name": "written-old",
            "origin": None,
            "written_by": ["deploy-bot"],
            "problem": f"{OLD} HorizontalPodAutoscaler was removed in Kubernetes 1.26.",
            "remedy": f"Write {NEW} (served since 1.23). Then have that writer change the object once (a new label "
            "will do), which renews this record.",
            "replacement": NEW,
            "replacement_kind": "HorizontalPodAutoscaler",
            "replacement_since": "1.23",
            "deprecated_in": "1.23",
            "removed_in": "1.26",
        }
    ]
    assert named(result, "written-new") == [] and not result["all_clear"] and result["unchecked"] == []
    assert "default/written-old (written by deploy-bot)" in result["report"]
    today = check("1.25")
    assert today["all_clear"] and brief(named(today, "written-old")) == [("warning", "object", OLD, NEW)]


@pytest.mark.parametrize(
    ("name", "first", "then", "writers"),
    [
        ("client", ["apply"], ["apply"], ["kubectl-client-side-apply", "last-applied-configuration"]),
        ("server", ["apply", "--server-side"], ["apply", "--server-side"], ["kubectl"]),
        ("created", ["create"], ["apply"], ["kubectl-create"]),
    ],
)
def test_following_the_remedy_clears_a_finding(old, check, name, first, then, writers):
    kubectl(old, autoscaler(OLD, name), *first)
    old.kubectl("label", "hpa", name, "by=hand")
    assert [one["written_by"] for one in named(check(sources=["object"]), name)] == [writers]
    kubectl(old, autoscaler(NEW, name, labels={"new": "yes"}), *then)
    assert named(check(sources=["object"]), name) == []


def test_a_writer_that_goes_back_to_the_old_version_is_found(old, check):
    create(old, NEW, "back", "bot")
    time.sleep(1)  # The server records times in seconds.
    old.request("PATCH", f"/apis/{OLD}/{SCALERS}/back?fieldManager=bot", {"spec": {"maxReplicas": 4}})
    assert brief(named(check(sources=["object"]), "back")) == [("error", "object", OLD, NEW)]


def test_last_applied_alone_tells_and_a_record_of_a_version_long_gone_only_warns(old, check):
    for name, api_version, kind in [
        ("annotated", OLD, "HorizontalPodAutoscaler"),
        ("ancient", "autoscaling/v2beta1", "HorizontalPodAutoscaler"),
        ("copied", "extensions/v1beta1", "Deployment"),
    ]:
        applied = json.dumps({"apiVersion": api_version, "kind": kind})
        create(old, NEW, name, "bot", annotations={"kubectl.kubernetes.io/last-applied-configuration": applied})
    create(old, OLD, "migrates", "kube-controller-manager")
    result = check(sources=["object"])
    assert brief(named(result, "annotated")) == [("error", "object", OLD, NEW)]
    assert brief(named(result, "ancient")) == [("warning", "object", "autoscaling/v2beta1", NEW)]
    assert named(result, "copied") == named(result, "migrates") == []


def test_a_replacement_that_the_cluster_lacks_is_said_to_be_so(old, check):
    group = "flowcontrol.apiserver.k8s.io"
    spec = {"priorityLevelConfiguration": {"name": "global-default"}}
    old.request(
        "POST", f"/apis/{group}/v1beta1/flowschemas", manifest(f"{group}/v1beta1", "FlowSchema", "mine", spec=spec)
    )
    (soon,), (later,) = (named(check(release, sources=["object"]), "mine") for release in ("1.26", "1.32"))
    assert (soon["replacement"], later["replacement"]) == (f"{group}/v1beta2", f"{group}/v1")
    assert "does not serve that yet" in later["remedy"] and "does not serve that yet" not in soon["remedy"]


def test_the_metric_finds_a_client_that_only_reads(old, check):
    def found(release):
        findings = check(release, sources=["metric"])["findings"]
        return brief(one for one in findings if one["kind"] == "CSIStorageCapacity")

    check("1.34")
    assert found("1.27") == []
    old.get("/apis/storage.k8s.io/v1beta1/csistoragecapacities")
    assert found("1.26") == [("warning", "metric", "storage.k8s.io/v1beta1", "storage.k8s.io/v1")]
    assert found("1.27") == [("error", "metric", "storage.k8s.io/v1beta1", "storage.k8s.io/v1")]


def test_crd_versions(old, check):
    def versions(**states):
        return [{**boats["spec"]["versions"][0], "name": name, **state} for name, state in states.items()]

    def change(**states):
        old.request("PATCH", f"{CRDS}/boats.example.com", {"spec": {"versions": versions(**states)}})

    def create_boat(version, name):
        path = f"/apis/example.com/{version}/namespaces/default/boats?fieldManager=yard"
        body = manifest(f"example.com/{version}", "Boat", name, spec={"masts": 1})
        programs.eventually(lambda: old.open("POST", path, body).status == 201, "the version to be served")

    boats = crd("example.com", "Boat", "v1alpha1")
    install_crds(old, boats)
    change(v1alpha1={}, v1beta1={"storage": False, "deprecated": True}, v1={"storage": False})
    create_boat("v1", "fine")
    assert check(sources=["crd"])["findings"] == []
    create_boat("v1beta1", "sinking")
    change(v1alpha1={"served": False, "storage": False}, v1beta1={"deprecated": True}, v1={"storage": False})
    result = check(sources=["crd", "manifest"], definition=manifest("example.com/v1beta1", "Boat", "planned"))
    assert [(one["source"], one["name"], one["api_version"]) for one in result["findings"]] == [
        ("crd", "boats.example.com", "example.com/v1alpha1"),
        ("crd", "boats.example.com", "example.com/v1beta1"),
        ("crd", "sinking", "example.com/v1beta1"),
        ("manifest", "planned", "example.com/v1beta1"),
    ]
    assert {(one["severity"], one["replacement"]) for one in result["findings"]} == {("warning", "example.com/v1")}
    assert "no longer served" in result["findings"][0]["problem"] and result["all_clear"]
    assert "Make v1 the CRD's storage version" in result["findings"][1]["remedy"]


def test_manifests(check):
    definition = [
        autoscaler(OLD, "old"),
        autoscaler(NEW, "new"),
        manifest("apps/v1", "Deploymnet", "misspelt"),
        manifest("cert-manager.io/v1", "Certificate", "custom"),
        manifest("a/b/c", "Odd", "odd"),
        manifest("v1", "Servce", "no-group"),
        secret("password", password="hunter2-hunter2"),
    ]
    offline = check(sources=["manifest"], definition=definition, host="")
    assert [(one["severity"], one["name"], one["origin"]) for one in offline["findings"]] == [
        ("error", "old", "definition, item 1"),
        ("error", "misspelt", "definition, item 3"),
        ("error", "odd", "definition, item 5"),
        ("warning", "no-group", "definition, item 6"),
    ]
    assert offline["cluster_version"] is None and "hunter2" not in json.dumps(offline)
    assert offline["findings"][-1]["remedy"].startswith("Did you mean Service?")
    (custom,) = named(check(definition=definition), "custom")
    assert custom["severity"] == "warning" and "is not served by this cluster" in custom["problem"]
    assert not check(sources=["manifest"], definition="# nothing\n")["all_clear"]


def test_only_so_many_findings_are_listed_and_errors_come_first(check):
    warnings = [manifest("storage.k8s.io/v1beta1", "CSIStorageCapacity", f"w{number}") for number in range(3)]
    result = check(sources=["manifest"], definition=[*warnings, autoscaler(OLD, "e")], max_findings=2)
    assert [one["name"] for one in result["findings"]] == ["e", "w0"]
    assert (result["error_count"], result["warning_count"]) == (1, 3) and "2 more findings" in result["report"]


def test_it_only_reads_in_pages_and_asks_for_metadata(old, check):
    with FaultProxy(old) as proxy:
        check("1.34", **proxy.options)
    assert {one.method for one in proxy.seen} == {"GET"}
    lists = [one for one in proxy.seen if not one.is_discovery and one.path not in ("/version", "/metrics")]
    assert len(lists) > 10 and all("limit" in one.query for one in lists)
    whole = {one.path.rpartition("/")[2] for one in lists if "PartialObjectMetadata" not in one.headers["Accept"]}
    assert whole == {"customresourcedefinitions"}


def test_missing_rights_are_listed(old, check):
    result = check(host=old.url, api_key=old.tokens["nobody"], ca_cert=str(old.authority.path))
    assert not result["all_clear"] and result["findings"] == []
    assert {one["source"] for one in result["unchecked"]} == {"object", "helm", "metric", "crd"}
    assert all("403" in one["reason"] for one in result["unchecked"])
    assert "unchecked (object): horizontalpodautoscalers.autoscaling" in result["report"]
    assert result["report"].startswith("Not fully checked")


def test_metrics_that_are_not_the_servers_are_no_all_clear(old, check):
    with FaultProxy(old) as proxy:
        proxy.rule = lambda seen: answer(200, b"proxy_requests_total 1\n") if seen.path == "/metrics" else None
        result = check("1.25", sources=["metric"], **proxy.options)
    assert [one["what"] for one in result["unchecked"]] == ["/metrics"] and not result["all_clear"]


def test_a_group_that_is_down_is_listed(old, check):
    def is_down():
        try:
            return old.get("/apis/down.example.com/v1") and False
        except ApiFailure:
            return "down.example.com" in str(old.get("/apis"))

    services = "/apis/apiregistration.k8s.io/v1/apiservices"
    old.request("POST", services, broken_api_service("down.example.com"))
    try:
        programs.eventually(is_down, "the group to be announced")
        result = check("1.25")
    finally:
        old.request("DELETE", f"{services}/v1.down.example.com")
    assert [(one["source"], one["what"]) for one in result["unchecked"]] == [("discovery", "down.example.com/v1")]
    assert result["error_count"] == 0 and not result["all_clear"]
