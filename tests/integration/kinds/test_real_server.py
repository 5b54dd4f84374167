"""The resolver's rules on real servers, with and without aggregated discovery."""

from __future__ import annotations

import pytest

from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.fault_proxy import FaultProxy
from tests.support.cluster.manifests import CRDS, broken_api_service, config_map, crd, install_crds, manifest
from tests.support.harness import programs
from tests.support.harness.playbook import IN_PROCESS, MODULE, run_tasks, task

KNATIVE, OLM = "messaging.knative.dev", "operators.coreos.com"
ORDERS = {"namespace": "default", "name": "orders"}


@pytest.fixture(scope="module", params=["kubernetes", pytest.param("kubernetes-1_25", marks=pytest.mark.once)])
def plane(request, tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("kinds"), request.param) as running:
        subscriptions = [crd(group, "Subscription", shortNames=["sub"]) for group in (KNATIVE, OLM)]
        install_crds(
            running,
            *subscriptions,
            crd("a.example.com", "Submarine", shortNames=["boat"]),
            crd("b.example.com", "Ferry", shortNames=["boat"]),
            crd("a.example.com", "AllowList"),
        )
        for group in (KNATIVE, OLM):
            running.request(
                "POST",
                f"/apis/{group}/v1/namespaces/default/subscriptions",
                manifest(f"{group}/v1", "Subscription", "orders"),
            )
        yield running


@pytest.fixture
def run(plane, tmp_path):
    return lambda tasks, **options: run_tasks(tmp_path, tasks, env={"KUBECONFIG": plane.kubeconfig}, **options)


def places(result):
    return [one["api_version"] for one in result["candidates"]]


@pytest.mark.parametrize("through", [IN_PROCESS, MODULE])
def test_one_kind_in_two_groups(plane, run, through):
    done = run(
        [
            task("delete", "k8s", {"state": "absent", "kind": "Subscription", **ORDERS}),
            task("ask", "k8s_kind_info", {"kind": "sub"}),
            task("preferred", "k8s_info", {"kind": "Subscription", "prefer_groups": [OLM], **ORDERS}),
        ],
        adapter=through,
    )
    assert "is ambiguous: 2 resources match" in done.error("delete")
    assert places(done["delete"]) == places(done.ok("ask")) == [f"{KNATIVE}/v1", f"{OLM}/v1"]
    assert set(done["delete"]["candidates"][0]) == {
        "api_version",
        "resource",
        "kind",
        "namespaced",
        "verbs",
        "path",
        "reason",
    }
    assert (done["ask"]["ambiguous"], done["ask"]["resolved"], done.changed) == (True, None, [])
    assert done.ok("preferred")["resources"][0]["apiVersion"] == f"{OLM}/v1"
    assert all(plane.get(f"/apis/{group}/v1/namespaces/default/subscriptions/orders") for group in (KNATIVE, OLM))


def test_names_misses_and_rights(plane, run):
    allow_list = manifest("a.example.com/v1", "AllowList", "office", {"namespace": "default"})
    documents = [
        config_map("a"),
        manifest("batch/v1beta1", "CronJob", "b"),
        crd("new.example.com", "New"),
        manifest("new.example.com/v1", "New", "c"),
    ]
    nobody = {"api_key": plane.tokens["nobody"], "kind": "ConfigMap", **ORDERS}
    done = run(
        [
            task("boat", "k8s_info", {"kind": "boat"}),
            task("list_kind", "k8s", {"definition": allow_list}),
            task("removed", "k8s", {"state": "absent", "api_version": "batch/v1beta1", "kind": "CronJob", **ORDERS}),
            task("typo", "k8s", {"state": "absent", "api_version": "apps/v1", "kind": "Deploymnet", **ORDERS}),
            task("typo_info", "k8s_info", {"kind": "Deploymnet"}),
            task(
                "v1", "k8s", {"definition": [manifest("v1", "Role", name, {"namespace": "default"}) for name in "ab"]}
            ),
            task("nobody_reads", "k8s_info", nobody),
            task("nobody_deletes", "k8s", {"state": "absent", **nobody}),
            task("documents", "k8s_kind_info", {"definition": documents}),
            task("clashes", "k8s_kind_info"),
            task("core_wins", "k8s_kind_info", {"kind": "Event"}),
        ]
    )
    assert "submarines" in done.error("boat")
    assert "ferrys" in done.error("boat")
    assert plane.get("/apis/a.example.com/v1/namespaces/default/allowlists/office") == done.ok("list_kind")["result"]
    assert "batch/v1  cronjobs" in done.error("removed")
    assert "apps/v1  Deployment" in done.error("typo")
    assert done.ok("typo_info")["api_found"] is False
    assert "apps/v1  Deployment" in done["typo_info"]["warnings"][0]
    assert [warning.splitlines()[0] for warning in done.ok("v1")["warnings"]] == [
        "v1 Role matches 1 resource; using rbac.authorization.k8s.io/v1."
    ]
    assert all('User "nobody" cannot get' in done.error(name) for name in ("nobody_reads", "nobody_deletes"))
    assert [bool(one["resolved"]) for one in done.ok("documents")["documents"]] == [True, False, True, True]
    assert done["documents"]["all_resolved"] is False
    assert [(one["name"], one["ambiguous"]) for one in done.ok("clashes")["clashes"]] == [
        ("boat", True),
        ("Event", False),
        ("Subscription", True),
    ]
    assert places(done.ok("core_wins")) == ["v1", "events.k8s.io/v1"]


def test_a_crd_is_seen_as_it_is_now(plane, run):
    thing = manifest("scope.example.com/v1", "Thing", "one", {"namespace": "default"})
    done = run(
        [
            task("first", "k8s", {"definition": crd("scope.example.com", "Thing")}),
            task("namespaced", "k8s", {"definition": thing}),
            task("remove", "k8s", {"definition": crd("scope.example.com", "Thing"), "state": "absent", "wait": True}),
            task("gone", "k8s", {"definition": thing, "state": "absent"}),
            task("second", "k8s", {"definition": crd("scope.example.com", "Thing", scope="Cluster")}),
            task("cluster_wide", "k8s", {"kind": "Thing", "name": "one"}),
        ]
    )
    assert done.ok("namespaced")["result"]["metadata"]["namespace"] == "default"
    assert not done.ok("gone")["changed"]
    assert plane.get("/apis/scope.example.com/v1/things/one") == done.ok("cluster_wide")["result"]


def test_an_unavailable_api_service(plane, run):
    path = "/apis/apiregistration.k8s.io/v1/apiservices"
    plane.request("POST", path, broken_api_service("down.example.com"))
    programs.eventually(lambda: "ServiceNotFound" in str(plane.get(f"{path}/v1.down.example.com")), "the verdict")
    try:
        done = run(
            [
                task("listed", "k8s_kind_info", until="listed.unavailable | length > 0", retries=50, delay=0.2),
                task("named", "k8s_info", {"api_version": "down.example.com/v1", "kind": "Thing"}),
                task(
                    "absent",
                    "k8s",
                    {"state": "absent", "api_version": "down.example.com/v1", "kind": "Thing", **ORDERS},
                ),
                task("miss", "k8s_info", {"kind": "Nothing"}),
                task("open_write", "k8s", {"kind": "Ferry", **ORDERS}),
                task("open_read", "k8s_info", {"kind": "Ferry"}),
                task("named_write", "k8s", {"kind": "ferrys.b.example.com", **ORDERS}),
                task("built_in", "k8s_info", {"kind": "Deployment"}),
            ]
        )
    finally:
        plane.request("DELETE", f"{path}/v1.down.example.com")
        programs.eventually(lambda: "down.example.com" not in str(plane.get("/apis")), "its removal")
    for name in ("named", "absent", "miss", "open_write"):
        assert "unavailable" in done.error(name)
        assert done[name]["unavailable"] == ["down.example.com/v1"]
    assert "api_version" in done.error("open_write")
    assert "unavailable" in done.ok("open_read")["warnings"][0]
    assert done.ok("named_write")["warnings"] == done.ok("built_in")["warnings"] == []


@pytest.mark.once
def test_discovery_requests_with_300_crds_in_100_groups(tmp_path):
    def count(arguments):
        proxy.seen.clear()
        result = run_tasks(tmp_path, [task("read", "k8s_info", {**proxy.options, **arguments})]).ok("read")
        return result["api_found"], sum(seen.is_discovery for seen in proxy.seen)

    with ControlPlane(tmp_path) as crowded, FaultProxy(crowded) as proxy:
        install_crds(crowded, *(crd(f"g{number % 100}.example.com", f"Kind{number}x") for number in range(300)))
        assert len(crowded.get(CRDS)["items"]) == 300
        assert count({"api_version": "g7.example.com/v1", "kind": "Kind7x"}) == (True, 1)
        assert count({"kind": "ConfigMap"}) == (True, 1)
        assert count({"kind": "Kind7x"}) == (True, 2)
        assert count({"kind": "Nothing"}) == (False, 2)
        assert count({"api_version": "g7.example.com/v1", "kind": "Nothing"}) == (False, 3)
