"""Waits that look beside the object. CRDs stand in for the real kinds, and the tests for their controllers."""

from __future__ import annotations

import concurrent.futures

import pytest

from tests.support.cluster.manifests import crd, install_crds, manifest, workload
from tests.support.harness.programs import eventually

pytestmark = pytest.mark.once
OLM = "operators.coreos.com"


def test_a_subscription_waits_for_the_version_that_it_installs(cluster, proxy, ok, run):
    definitions = [crd(OLM, kind, "v1alpha1") for kind in ("Subscription", "ClusterServiceVersion")]
    install_crds(cluster, *definitions)
    subscription = manifest(f"{OLM}/v1alpha1", "Subscription", "s", status={"installedCSV": "v1", "currentCSV": "v1"})

    def version(phase):
        ok("k8s", definition=manifest(f"{OLM}/v1alpha1", "ClusterServiceVersion", "v1", status={"phase": phase}))

    version("Failed")
    assert "will not be ready: ClusterServiceVersion v1" in run("k8s", definition=subscription, wait=True).get(
        "msg", ""
    )
    version("Installing")
    proxy.seen.clear()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        waiting = pool.submit(ok, "k8s", definition=subscription, wait=True, wait_timeout=20)
        eventually(lambda: waiting.done() or any(seen.is_watch for seen in list(proxy.seen)), "the wait")
        assert not waiting.done()
        version("Succeeded")
        waiting.result()

    def without_the_right_to(*plurals):
        proxy.rule = lambda seen: refuse if any(f"/{plural}" in seen.path for plural in plurals) else None
        result = run("k8s", definition=subscription, wait=True, wait_timeout=0)
        proxy.rule = lambda seen: None
        return result

    def refuse(_proxy, request):
        request.reply(403, b'{"kind": "Status", "reason": "Forbidden", "message": "forbidden", "code": 403}')

    assert "v1 has no Deployment" in without_the_right_to("clusterserviceversions")["msg"]
    ill, well = workload("Deployment", "d", "never-ready"), workload("Deployment", "d")
    ill["metadata"]["labels"] = {"olm.owner": "v1"}
    ok("k8s", definition=ill)
    assert "Deployment d: " in without_the_right_to("clusterserviceversions")["msg"]
    assert "may not be running" in without_the_right_to("clusterserviceversions", "deployments")["warnings"][0]
    ok("k8s", definition=well, wait=True)
    result = without_the_right_to("clusterserviceversions")
    assert not result["failed"] and not result["warnings"]
    ok("k8s", definition=definitions, state="absent", wait=True)


def test_a_readiness_column_promises_a_controller(cluster, namespace, proxy, ok, run):
    group = f"{namespace}.example.com"
    tended, plain = (crd(group, kind, subresources={"status": {}}) for kind in ("Tended", "Plain"))
    tended["spec"]["versions"][0]["additionalPrinterColumns"] = [
        {"name": "READY", "type": "string", "jsonPath": ".status.up"}
    ]
    install_crds(cluster, tended, plain)
    ok("k8s", definition=[manifest(f"{group}/v1", "Plain", name) for name in "abc"], wait=True, wait_timeout=0)
    assert sum("as=Table" in seen.headers["Accept"] for seen in proxy.seen) == 1
    new = {"definition": manifest(f"{group}/v1", "Tended", "a"), "wait": True, "wait_timeout": 0}
    assert "its READY column is still empty" in run("k8s", **new).get("msg", "")
    for up, is_ready in (("False", False), ("True", True)):
        ok("k8s_status", kind="Tended", api_version=f"{group}/v1", name="a", status={"up": up})
        assert run("k8s", **new)["failed"] != is_ready
