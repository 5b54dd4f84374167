"""k8s_kind_info with no cluster: the shipped catalogs, and saved ones."""

from __future__ import annotations

import json
import re

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.k8s_kind_info import MODULE
from tests.support.cluster.manifests import crd, manifest
from tests.support.harness.direct import call
from tests.support.harness.programs import ROOT

pytestmark = pytest.mark.once

FLOW = "flowcontrol.apiserver.k8s.io"
# A catalog in format 1, as it was first written.
SAVED = """{"format_version": 1, "kubernetes_version": "v1.25", "apis": [
  {"api_version": "v1", "resources": [{"resource": "pods", "kind": "Pod", "singular": "", "namespaced": true,
    "verbs": ["create", "get"], "short_names": ["po"], "categories": ["all"], "subresources": ["log"]}]},
  {"api_version": "autoscaling/v2beta2", "resources": [{"resource": "horizontalpodautoscalers",
    "kind": "HorizontalPodAutoscaler", "singular": "", "namespaced": true, "verbs": ["create", "get"]}]},
  {"api_version": "example.com/v1alpha1", "resources": [{"resource": "boats", "kind": "Boat", "singular": "boat",
    "namespaced": false, "verbs": null}]},
  {"api_version": "example.com/v1beta1", "resources": [{"resource": "boats", "kind": "Boat", "singular": "boat",
    "namespaced": false, "verbs": null}]},
  {"api_version": "metrics.k8s.io/v1beta1", "unavailable": "its server does not answer", "resources": []},
  {"api_version": "v1", "oapi": true, "resources": [{"resource": "routes", "kind": "Route", "singular": "",
    "namespaced": true, "verbs": []}]}]}"""


def ask(release=None, api_version=None, kind=None, **more):
    return call(MODULE, {"kubernetes_version": release, "api_version": api_version, "kind": kind, **more})


@pytest.mark.parametrize(
    ("release", "api_version", "kind", "status", "replacement", "since"),
    [
        ("1.22", "autoscaling/v2beta2", "hpa", "served", None, None),
        ("1.25", "autoscaling/v2beta2", "hpa", "deprecated", "autoscaling/v2", "1.23"),
        ("1.26", "autoscaling/v2beta2", "hpa", "removed", "autoscaling/v2", "1.23"),
        ("1.22", "autoscaling/v2beta1", "hpa", "deprecated", "autoscaling/v2beta2", "1.17"),
        ("1.22", "autoscaling/v2", "hpa", "not_yet_served", "autoscaling/v2beta2", "1.17"),
        ("1.17", "extensions/v1beta1", "Deployment", "removed", "apps/v1", "1.17"),
        ("1.18", "extensions/v1beta1", "Ingress", "deprecated", "networking.k8s.io/v1beta1", "1.17"),
        ("1.19", "extensions/v1beta1", "Ingress", "deprecated", "networking.k8s.io/v1", "1.19"),
        ("1.22", "networking.k8s.io/v1beta1", "IngressClass", "removed", "networking.k8s.io/v1", "1.19"),
        ("1.25", "events.k8s.io/v1beta1", "Event", "removed", "events.k8s.io/v1", "1.19"),
        ("1.26", f"{FLOW}/v1beta1", "FlowSchema", "removed", f"{FLOW}/v1beta3", "1.26"),
        ("1.32", f"{FLOW}/v1beta1", "FlowSchema", "removed", f"{FLOW}/v1", "1.29"),
        ("1.26", "storage.k8s.io/v1beta1", "CSIStorageCapacity", "deprecated", "storage.k8s.io/v1", "1.24"),
        ("1.27", "storage.k8s.io/v1beta1", "CSIStorageCapacity", "removed", "storage.k8s.io/v1", "1.24"),
        ("1.25", None, "psp", "removed", None, None),
        ("1.33", "v1", "Endpoints", "deprecated", "discovery.k8s.io/v1", "1.21"),
        ("1.32", "resource.k8s.io/v1beta1", "DeviceClass", "off_by_default", None, None),
        ("1.34", "resource.k8s.io/v1beta1", "DeviceClass", "off_by_default", "resource.k8s.io/v1", "1.34"),
        ("1.35", "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "not_yet_served", None, None),
        (
            "1.35",
            "storagemigration.k8s.io/v1alpha1",
            "StorageVersionMigration",
            "removed",
            "storagemigration.k8s.io/v1beta1",
            "1.35",
        ),
        ("1.37", "certificates.k8s.io/v1alpha1", "ClusterTrustBundle", "removed", "certificates.k8s.io/v1", "1.37"),
        ("1.37", "apps/v1", "Deploymnet", "not_served", None, None),
        ("1.34", "apps/v1", "Deploymnet", "not_served", None, None),
        ("1.34", "apps/v2", "Deployment", "not_served", None, None),
        ("1.34", "cert-manager.io/v1alpha2", "Certificate", "unknown", None, None),
        ("1.34", "gateway.networking.k8s.io/v1beta1", "Gateway", "unknown", None, None),
        ("1.34", "example.com/v1", "Ingress", "unknown", None, None),
        ("1.20", None, "Ingress", "ambiguous", None, None),
    ],
)
def test_what_a_release_says_of_a_kind(release, api_version, kind, status, replacement, since):
    result = ask(release, api_version, kind)
    assert (result["status"], result["replacement"], result["replacement_since"]) == (status, replacement, since)
    assert bool(result["resolved"]) == (status in ("served", "deprecated"))
    assert result["warnings"] == ([result["report"]] if status == "deprecated" else [])


def test_the_reports():
    removed = ask("1.29", "batch/v1beta1", "CronJob")
    assert removed["report"] == (
        "batch/v1beta1 CronJob was removed in Kubernetes 1.25. Write batch/v1 (served since 1.21)."
    )
    assert (removed["deprecated_in"], removed["removed_in"]) == ("1.21", "1.25")
    assert "Write discovery.k8s.io/v1 EndpointSlice" in ask("1.33", kind="ep")["report"]
    assert "Pod Security Admission" in ask("1.25", "policy/v1beta1", "PodSecurityPolicy")["report"]
    assert "not served by Kubernetes 1.29.\nThe nearest names:" in ask("1.29", "apps/v1", "Deploymnet")["report"]
    assert "apps.openshift.io/v1" in ask("1.29", "v1", "DeploymentConfig")["report"]
    assert [one["name"] for one in ask("1.29")["clashes"]] == ["Event"]


def test_crds_among_the_manifests_count():
    boats = crd("example.com", "Boat")
    old = {"name": "v1beta1", "served": True, "deprecated": True, "deprecationWarning": "Sinking"}
    boats["spec"]["versions"] += [old, {"name": "v1alpha1", "served": False}]
    names = {"kind": "Raft", "plural": "rafts"}
    spec = {"group": "example.com", "version": "v1", "names": names}
    rafts = manifest("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "rafts.example.com", spec=spec)
    uses = [("v1", "Boat"), ("v1beta1", "Boat"), ("v1alpha1", "Boat"), ("v1", "Raft"), ("v1", "Ferry")]
    result = ask("1.22", definition=[*(manifest(f"example.com/{one}", kind, "a") for one, kind in uses), boats, rafts])
    statuses = [one["status"] for one in result["documents"]]
    assert statuses == ["served", "deprecated", "not_served", "served", "unknown", "served", "removed"]
    assert "Boat is not served by its CRD" in result["documents"][2]["report"]
    assert result["documents"][3]["resolved"]["namespaced"] and not result["all_resolved"]
    assert result["warnings"] == ["example.com/v1beta1 Boat is deprecated by its CRD: Sinking. Write example.com/v1."]


@pytest.mark.parametrize("version", ["1.26", "v1.26.3", " 1.26 ", "1.26+", "v1.26.15-eks-db838b0", "V1.26.x", 1.26])
def test_spellings_of_a_version(version):
    assert ask(version, f"{FLOW}/v1beta2", "FlowSchema")["status"] == "deprecated"


@pytest.mark.parametrize(
    ("version", "said"),
    [
        (1.30, "If you mean 1.30, put it in quotes"),
        ("1.16", "older than the oldest catalog, 1.17"),
        ("4.16", "OpenShift 4.16 runs Kubernetes 1.29"),
        ("latest", "not a Kubernetes release"),
        ("", "not a Kubernetes release"),
    ],
)
def test_a_version_that_cannot_be_answered(version, said):
    assert said in ask(version, kind="Pod")["msg"]


def test_a_release_past_the_newest_catalog():
    announced = ask("1.38", "resource.k8s.io/v1beta1", "DeviceClass")
    assert (announced["status"], announced["removed_in"]) == ("removed", "1.38")
    assert "newer than the newest catalog" in announced["warnings"][0]
    assert ask("1.38", "apps/v1", "Deployment")["status"] == "served"
    assert ask("1.38", "scheduling.k8s.io/v1", "SomethingNew")["status"] == "unknown"


def test_format_1_opens_whole():
    assert ask(catalog=SAVED, return_catalog=True)["catalog"] == json.loads(SAVED)
    assert ask(kind="boats.example.com", catalog=SAVED)["resolved"]["api_version"] == "example.com/v1alpha1"
    assert ask(None, "v1", "Route", catalog=SAVED)["resolved"]["path"] == "/oapi/v1/routes"
    assert ask(None, "metrics.k8s.io/v1beta1", "PodMetrics", catalog=SAVED)["status"] == "unavailable"
    assert ask(None, "example.com/v1", "Ferry", catalog=SAVED)["status"] == "not_served"
    assert ask(None, "batch/v1beta1", "CronJob", catalog=SAVED)["status"] == "removed"


def test_a_saved_catalog_after_an_upgrade():
    kinds = [
        ("autoscaling/v2beta2", "hpa"),
        ("example.com/v1beta1", "Boat"),
        ("apps/v1", "Deployment"),
        ("v1", "Route"),
    ]
    assert [ask("1.26", *one, catalog=SAVED)["status"] for one in kinds] == [
        "removed",
        "served",
        "served",
        "not_served",
    ]


@pytest.mark.parametrize(
    "content",
    [
        SAVED.encode("utf-8-sig"),
        SAVED.replace("\n", "\r\n").encode("utf-16"),
        yaml.safe_dump(json.loads(SAVED)).encode(),
    ],
    ids=["bom", "utf-16", "yaml"],
)
def test_a_catalog_file_as_users_save_it(tmp_path, content):
    (tmp_path / "saved").write_bytes(content)
    assert ask(catalog=str(tmp_path / "saved"), return_catalog=True)["catalog"] == json.loads(SAVED)


@pytest.mark.parametrize(
    ("catalog", "said"),
    [
        ("no/such/file.json", "Cannot read the catalog no/such/file.json"),
        ("", "Cannot read the catalog"),
        ({"catalog": json.loads(SAVED)}, "has no format_version"),
        (SAVED.replace('"format_version": 1', '"format_version": 2'), "Upgrade kindred.cluster"),
        (SAVED.replace('"kind": "Pod"', '"kind": 7'), "kind is missing or of the wrong type"),
        ({"format_version": 1, "apis": ["v1"]}, "is damaged"),
        (SAVED.replace('"pods"', '""'), "resource is missing"),
        (SAVED[:200], "invalid JSON"),
    ],
    ids=range(8),
)
def test_a_catalog_that_cannot_be_used(catalog, said):
    assert said in ask(kind="Pod", catalog=catalog)["msg"]


def test_no_other_module_carries_the_catalogs():
    sources = [path for path in (ROOT / "plugins").rglob("*.py") if path.parent.name != "_upgrade"]
    importers = {path.stem for path in sources if re.search(r"\._upgrade\b", path.read_text())}
    assert importers == {"k8s_kind_info", "k8s_upgrade_info", "k8s_validate", "manifests_action", "fields", "review"}
