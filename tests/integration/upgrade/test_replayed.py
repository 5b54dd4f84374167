"""Servers that the tests do not run: OpenShift, 1.24 and one newer than the catalogs. Their replies are replayed."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_kind_info, k8s_upgrade_info
from tests.support.cluster.manifests import manifest
from tests.support.harness.direct import call
from tests.support.stand_ins.replay_server import ReplayServer, openshift_3_6

pytestmark = pytest.mark.once


def check(documents, release, module=k8s_upgrade_info, **arguments):
    with ReplayServer(documents) as server:
        result = call(
            module.MODULE, {"host": server.url, "api_key": "token", "kubernetes_version": release, **arguments}
        )
    assert not result["failed"], result
    return {**result, "paths": [path for _method, path in server.requests]}


def brief(result):
    return [(one["severity"], one["source"], one["name"], one["replacement"]) for one in result["findings"]]


def server_with(version, api_version, plural, kind, *objects):
    group, name = api_version.split("/")
    return {
        "/version": {"gitVersion": version},
        "/api/v1": {"resources": []},
        "/apis": {"groups": [{"name": group, "versions": [{"version": name}]}]},
        f"/apis/{api_version}": {"resources": [{"name": plural, "kind": kind, "verbs": ["get", "list", "create"]}]},
        f"/apis/{api_version}/{plural}": {"items": list(objects)},
    }


def metrics(group, version, plural, removed):
    labels = f'group="{group}",removed_release="{removed}",resource="{plural}",subresource="",version="{version}"'
    return f'#\napiserver_request_total{{code="200"}} 1\napiserver_requested_deprecated_apis{{{labels}}} 1\n'.encode()


def applied(api_version, name):
    text = json.dumps(manifest(api_version, "DeploymentConfig", name))
    return {"metadata": {"name": name, "annotations": {"kubectl.kubernetes.io/last-applied-configuration": text}}}


@pytest.mark.parametrize(("has_oapi", "severity"), [(True, "error"), (False, "warning")])
def test_openshifts_ungrouped_kinds(has_oapi, severity):
    objects = [manifest("v1", "Route", "route"), manifest("v1", "Service", "fine"), manifest("${API}", "Job", "open")]
    template = manifest("template.openshift.io/v1", "Template", "shop", {"namespace": "shop"}, objects=objects)
    documents = openshift_3_6() | {
        "/apis/apps.openshift.io/v1/deploymentconfigs": {
            "items": [applied("v1", "ungrouped"), applied("apps.openshift.io/v1", "grouped")]
        },
        "/apis/template.openshift.io/v1/templates": {"items": [template]},
    }
    if not has_oapi:
        del documents["/oapi/v1"]
    given = [manifest("v1", "BuildConfig", "build"), template]
    result = check(documents, "1.29", sources=["manifest", "object", "template"], definition=given, on_ambiguity="fail")
    assert brief(result) == [
        (severity, "object", "ungrouped", "apps.openshift.io/v1"),
        (severity, "template", "route", "route.openshift.io/v1"),
        (severity, "manifest", "build", "build.openshift.io/v1"),
        (severity, "manifest", "route", "route.openshift.io/v1"),
    ]
    assert result["unchecked"] == []


@pytest.mark.parametrize("release", ["3.3", "3.6", "3.11"])
def test_a_recorded_openshift(shared, release):
    documents = {"/version": {"gitVersion": "v1.11.0+d4cacc0"}, **shared(f"discovery/openshift-{release}.json")}
    result = check(documents, "1.29")
    listed = [path.rpartition("/")[2] for path in result["paths"]]
    assert listed.count("deploymentconfigs") == listed.count("routes") == 1
    assert not [name for name in listed if "token" in name] and not result["all_clear"]
    saved = check(documents, None, k8s_kind_info, return_catalog=True)
    offline = call(k8s_kind_info.MODULE, {"catalog": json.dumps(saved["catalog"])})
    assert offline["clashes"] == saved["clashes"] != []


def test_each_object_of_a_kind_that_goes_is_an_error_whoever_wrote_it():
    policy = {"metadata": {"name": "restricted"}}
    documents = server_with("v1.24.3", "policy/v1beta1", "podsecuritypolicies", "PodSecurityPolicy", policy)
    assert brief(check(documents, "1.25", sources=["object"])) == [("error", "object", "restricted", None)]
    assert brief(check(documents, "1.24", sources=["object"])) == []


def test_past_the_catalogs_an_alpha_api_may_go_before_its_announced_removal():
    api_version = "resource.k8s.io/v1alpha3"
    documents = server_with("v1.37.1", api_version, "devicetaintrules", "DeviceTaintRule")
    unchecked = [check(documents, release, sources=["object"])["unchecked"] for release in ("1.37", "1.38", "1.39")]
    assert [[one["what"] for one in listed] for listed in unchecked] == [[], [api_version], []]


def test_a_removal_that_was_announced_and_then_put_off_is_no_finding():
    documents = server_with("v1.29.4", "certificates.k8s.io/v1alpha1", "clustertrustbundles", "ClusterTrustBundle")
    documents["/metrics"] = metrics("certificates.k8s.io", "v1alpha1", "clustertrustbundles", "1.32")
    assert [len(check(documents, release, sources=["metric"])["findings"]) for release in ("1.34", "1.37")] == [0, 1]


def test_past_the_catalogs_a_beta_api_is_unchecked_and_the_metric_decides():
    documents = server_with("v1.38.1", "scheduling.k8s.io/v2beta1", "workloads", "Workload")
    documents["/apis"]["groups"][0]["versions"].insert(0, {"version": "v2"})
    documents["/apis/scheduling.k8s.io/v2"] = documents["/apis/scheduling.k8s.io/v2beta1"]
    documents["/metrics"] = metrics("scheduling.k8s.io", "v2beta1", "workloads", "1.40")
    soon, later = (check(documents, release, sources=["metric"]) for release in ("1.39", "1.40"))
    assert [one["what"] for one in soon["unchecked"]] == ["scheduling.k8s.io/v2beta1"] and not soon["all_clear"]
    assert (brief(soon), brief(later)) == ([("warning", "metric", None, None)], [("error", "metric", None, None)])


def test_a_project_shows_the_writers_of_its_namespace():
    project = {"metadata": {"name": "shop", "managedFields": [{"manager": "kubectl-create", "apiVersion": "v1"}]}}
    documents = server_with("v1.34.1", "project.openshift.io/v1", "projects", "Project", project)
    assert brief(check(documents, "1.34", sources=["object"])) == []


def request_count(name, removed, *users):
    clients = [{"username": user, "userAgent": "tool/1", "requestCount": 2} for user in users]
    hour = {"requestCount": 2 * len(users), "byNode": [{"nodeName": "a", "byUser": clients}]}
    status = {"removedInRelease": removed, "requestCount": 2 * len(users), "last24h": [{}, hour], "currentHour": hour}
    return {"metadata": {"name": name}, "status": status}


@pytest.mark.parametrize(
    ("users", "origins"),
    [
        (["ann", "system:kube-controller-manager"], ["requested by ann with tool/1"]),
        (["system:serviceaccount:kube-system:generic-garbage-collector"], []),
        ([], []),
    ],
)
def test_openshifts_request_counts_name_the_client(users, origins):
    counts = [request_count("cronjobs.v1beta1.batch", "1.25", *users), request_count("pods.v1", None, "bob")]
    documents = server_with("v1.24.3", "apiserver.openshift.io/v1", "apirequestcounts", "APIRequestCount", *counts)
    documents["/api/v1"] = {"resources": [{"name": "pods", "kind": "Pod"}]}
    documents["/apis"]["groups"].append({"name": "batch", "versions": [{"version": "v1beta1"}]})
    documents["/apis/batch/v1beta1"] = {"resources": [{"name": "cronjobs", "kind": "CronJob"}]}
    result = check(documents, "1.25", sources=["metric"])
    assert [one["origin"] for one in result["findings"]] == origins and result["error_count"] == len(origins)
    assert result["unchecked"] == [] and "/metrics" not in result["paths"]
