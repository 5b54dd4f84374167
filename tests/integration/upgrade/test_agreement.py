"""Real servers judge the shipped catalogs and a saved one."""

from __future__ import annotations

import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_kind_info, k8s_upgrade_info
from ansible_collections.kindred.cluster.plugins.module_utils._upgrade import history
from tests.support.catalogs.observe import resources
from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.manifests import crd, install_crds, manifest
from tests.support.harness.direct import call

pytestmark = pytest.mark.once

SERVERS = {"1.25": "kubernetes-1_25", "1.29": "kubernetes-1_29", "1.34": "kubernetes"}
EVER = [(one.resource.api_version, one.resource.kind) for one in history.lifetimes().values()]


def documents(kinds, **arguments):
    definition = [manifest(api_version, kind, "a") for api_version, kind in kinds]
    return call(k8s_kind_info.MODULE, {"definition": definition, **arguments})["documents"]


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What each server says. They run one after another."""
    found = {}
    for release, entry in SERVERS.items():
        with ControlPlane(tmp_path_factory.mktemp("judge"), entry) as plane:
            admin = {"kubeconfig": str(plane.kubeconfig)}
            checks = [call(k8s_upgrade_info.MODULE, {**admin, "kubernetes_version": "1.36"}) for _run in range(2)]
            served = {(one["api_version"], one["kind"]): one for one in resources(plane)}
            install_crds(plane, crd("example.com", "Boat", shortNames=["bo"]), crd("example.org", "Boat"))
            names = [(None, name) for one in served.values() for name in (one["name"], *one.get("shortNames", []))]
            questions = [*served, *names, (None, "Boat"), (None, "bo")]
            found[release] = {
                "checks": checks,
                "served": served,
                "questions": questions,
                "answers": documents(questions, **admin),
                "catalog": call(k8s_kind_info.MODULE, {**admin, "return_catalog": True})["catalog"],
            }
    return found


@pytest.mark.parametrize("release", SERVERS)
def test_the_verdict_on_every_resource_is_the_servers(seen, release):
    kinds = sorted({*EVER, *(kind for one in seen.values() for kind in one["served"])})
    served = seen[release]["served"]
    assert len(kinds) > len(served) > 50
    for kind, answer in zip(kinds, documents(kinds, kubernetes_version=release), strict=True):
        assert bool(answer["resolved"]) == (kind in served), answer
        if entry := served.get(kind):
            resolved = answer["resolved"]
            assert [resolved[key] for key in ("resource", "namespaced", "verbs")] == [
                entry["name"],
                entry["namespaced"],
                sorted(entry["verbs"]),
            ]
            assert (answer["status"] == "deprecated") == bool(entry["warning"]), answer
        elif any(kind in one["served"] for one in seen.values()):
            was_served = any(kind in one["served"] for other, one in seen.items() if other < release)
            assert answer["status"] == ("removed" if was_served else "not_yet_served"), answer
        if answer["replacement"] and "off by default" not in answer["report"]:
            assert (answer["replacement"], answer["replacement_kind"]) in served, answer


@pytest.mark.parametrize("release", SERVERS)
def test_names_resolve_as_on_the_server(seen, release):
    def essentials(answers):
        return [(one["resolved"], one["ambiguous"], one["candidates"]) for one in answers]

    questions, live = seen[release]["questions"], essentials(seen[release]["answers"])
    assert essentials(documents(questions, catalog=json.dumps(seen[release]["catalog"]))) == live
    assert essentials(documents(questions[:-2], kubernetes_version=release)) == live[:-2]
    assert live[-2][1] and live[-1][0]["api_version"] == "example.com/v1"


@pytest.mark.parametrize("release", ["1.29", "1.34"])
def test_a_new_cluster_is_all_clear_and_the_check_does_not_find_itself(seen, release):
    for check in seen[release]["checks"]:
        assert (check["all_clear"], check["findings"], check["cluster_version"]) == (True, [], release), check["report"]
        (warning,) = (one for one in check["warnings"] if "newest catalog" not in one)
        assert warning.startswith(f"From {release} this skips a minor release")


def test_what_the_control_plane_writes_in_a_doomed_version_is_no_error(seen):
    """1.25 keeps its flow control objects in v1beta2, and has no later version."""
    for check in seen["1.25"]["checks"]:
        assert (check["all_clear"], check["findings"]) == (True, []), check["report"]
