"""Kinds on a bundle's record that the cluster does not serve: not yet, not any more, or not at the moment."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._bundle.observe import survey
from tests.support.cluster import bundles
from tests.support.cluster.bundles import KINDS, Driver, actions
from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.fault_proxy import FaultProxy, answer, first
from tests.support.cluster.manifests import CRDS, broken_api_service, config_map, crd, install_crds, manifest
from tests.support.harness import programs

pytestmark = pytest.mark.once


@pytest.fixture
def group():
    return f"{bundles.unique()}.example.com"


def widget(group):
    return manifest(f"{group}/v1", "Widget", "one")


def unserved(definition):
    versions = [{**version, "served": False} for version in definition["spec"]["versions"]]
    return {**definition, "spec": {**definition["spec"], "versions": versions}}


def withdraw(cluster, bundle, definition):
    cluster.request("PATCH", f"{CRDS}/{definition['metadata']['name']}", unserved(definition))
    programs.eventually(lambda: bundle.run(check=True)["unavailable_kinds"], "the kind to be withdrawn")


def discovery_without(group):
    def reply(proxy, request):
        response = proxy.forward(request)
        document = json.loads(response.read())
        document["items"] = [one for one in document["items"] if one["metadata"]["name"] != group]
        request.reply(200, json.dumps(document).encode(), {"Content-Type": response.headers["Content-Type"]})

    return reply


def test_an_unavailable_kind_stays_on_the_record(bare_plane):
    bundle, service = Driver(bare_plane, "default", "outage"), broken_api_service("down.example.com")
    services = "/apis/apiregistration.k8s.io/v1/apiservices"
    install_crds(bare_plane, crd("down.example.com", "Widget"))
    bundle.ok([config_map("outage"), manifest("down.example.com/v1", "Widget", "one")])
    unmanaged = {"labels": {"kube-aggregator.kubernetes.io/automanaged": None}}
    bare_plane.request("PATCH", f"{services}/v1.down.example.com", {**service, "metadata": unmanaged})
    programs.eventually(lambda: bundle.run(check=True)["unavailable_kinds"], "the group to be unavailable")

    during = bundle.ok([config_map("outage")])

    assert during["unavailable_kinds"] == ["Widget.down.example.com"] and not during["changed"]
    assert "stay on the record" in during["warnings"][0]
    assert "The record stays" in bundle.fails()["msg"]
    assert "Widget.down.example.com" in bundle.record[KINDS]
    bare_plane.request("DELETE", f"{services}/v1.down.example.com")
    install_crds(bare_plane, crd("down.example.com", "Gadget"))  # Has the server register the group again.
    programs.eventually(lambda: bundle.run(check=True)["objects"], "the group to be back")
    assert actions(bundle.ok()) == {"Widget/one": "deleted"}


def test_a_kind_leaves_the_record_with_its_crd_and_not_before(bundle, cluster, group):
    definition = crd(group, "Widget")
    install_crds(cluster, definition)
    bundle.ok([config_map("a"), widget(group)])
    withdraw(cluster, bundle, definition)

    bundle.ok([config_map("a")])
    assert "Widget" in bundle.record[KINDS]
    cluster.request("DELETE", f"{CRDS}/widgets.{group}")
    programs.eventually(lambda: not bundle.ok([config_map("a")])["unavailable_kinds"], "the CRD to go")
    assert bundle.record[KINDS] == "ConfigMap"


@pytest.mark.parametrize("trailing", ["discovery", "lists"])
@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_crd_that_is_about_to_be_served_is_waited_for(bundle, proxy, group, trailing, state):
    bundle.ok([crd(group, "Widget"), widget(group)])
    proxy.rule = {
        "discovery": first(2, lambda seen: seen.path == "/apis", discovery_without(group)),
        "lists": first(2, lambda seen: seen.path.endswith("/widgets"), answer(404)),
    }[trailing]

    result = bundle.ok([crd(group, "Widget")] if state == "present" else None)

    assert actions(result)["Widget/one"] == "deleted" and not result["unavailable_kinds"]


def test_a_removal_right_after_an_install_that_was_killed_behind_its_crd(tmp_path, group):
    # A server that has peers establishes a CRD only after 5 s.
    with ControlPlane(tmp_path, api_server_flags=["--apiserver-count=2"]) as plane, FaultProxy(plane) as proxy:
        killed = Driver(plane, "default", connection=proxy.options)
        proxy.rule = lambda seen: answer(401) if plane.get(CRDS)["items"] else None
        killed.fails([crd(group, "Widget"), widget(group)])
        killed.let_the_hold_run_out()

        result = Driver(plane, "default").ok()

        assert actions(result) == {f"CustomResourceDefinition/widgets.{group}": "deleted"} and not killed.record


def test_a_kind_that_discovery_never_lists_is_unavailable(bundle, proxy, group, monkeypatch):
    monkeypatch.setattr(survey, "_SECONDS_FOR_A_CRD_TO_BE_SERVED", 0.5)
    bundle.ok([crd(group, "Widget"), widget(group)])
    proxy.rule = lambda seen: discovery_without(group) if seen.path == "/apis" else None

    assert bundle.fails()["unavailable_kinds"] == [f"Widget.{group}"]
    assert bundle.get("one", "widgets", f"{group}/v1")


def test_an_install_whose_crd_was_never_accepted_can_be_removed(bundle, cluster, group):
    install_crds(cluster, crd(group, "Gadget", shortNames=["taken"]))
    bundle.fails([crd(group, "Widget", shortNames=["taken"]), widget(group)])
    assert f"Widget.{group}" in bundle.record[KINDS]

    assert actions(bundle.ok()) == {f"CustomResourceDefinition/widgets.{group}": "deleted"}
    assert not bundle.record


def test_an_unserved_crd_of_another_kind_holds_nothing_up(bundle, cluster, group):
    cluster.request("POST", CRDS, unserved(crd(group, "Gadget")))
    bundle.ok([crd(group, "Widget"), widget(group)])
    cluster.request("DELETE", f"{CRDS}/widgets.{group}")
    programs.eventually(lambda: not cluster.get(f"{CRDS}/widgets.{group}"), "the CRD to go")

    assert not bundle.ok()["unavailable_kinds"] and not bundle.record


def test_a_removal_keeps_what_may_hold_objects_of_an_unavailable_kind(bundle, cluster, group):
    other, definition = bundles.unique(), crd(group, "Widget")
    precious = bundles.marked(bundles.placed(widget(group), other), **bundles.KEEP)
    bundle.ok([definition, crd(group, "Gadget"), bundles.namespace_named(other), precious, config_map("a")])
    withdraw(cluster, bundle, definition)

    result = bundle.fails()

    assert actions(result) == {
        "ConfigMap/a": "deleted",
        f"CustomResourceDefinition/gadgets.{group}": "deleted",
        f"CustomResourceDefinition/widgets.{group}": "kept",
        f"Namespace/{other}": "kept",
    }
    cluster.request("PATCH", f"{CRDS}/widgets.{group}", definition)
    assert actions(bundle.ok())["Widget/one"] == "kept"
    assert bundles.is_there(cluster, f"/apis/{group}/v1/namespaces/{other}/widgets/one")


@pytest.mark.parametrize("check", [False, True])
def test_a_pruned_crd_takes_its_unavailable_kind_off_the_record(bundle, cluster, group, check):
    definition = crd(group, "Widget")
    bundle.ok([config_map("a"), definition, widget(group)])
    withdraw(cluster, bundle, definition)

    result = bundle.ok([config_map("a")], check, allow_destroy=["CustomResourceDefinition"])

    assert not result["unavailable_kinds"]
    assert [text for text in result["warnings"] if "may also delete" in text] == result["warnings"] != []
    assert check or bundle.record[KINDS] == "ConfigMap"


def test_a_kind_is_not_taken_for_gone_when_one_of_its_versions_is(bundle, proxy, group):
    definition = crd(group, "Widget")
    versions = definition["spec"]["versions"]
    versions.append({**versions[0], "name": "v1beta1", "storage": False})
    bundle.ok([config_map("a"), definition, widget(group)])
    proxy.rule = first(1, lambda seen: seen.path.endswith("/widgets"), answer(404))

    assert actions(bundle.ok([config_map("a"), definition])).get("Widget/one") == "deleted"
