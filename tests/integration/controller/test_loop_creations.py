"""A loop that creates objects saves their reads, and gives the results that it would give with them."""

from __future__ import annotations

import pytest

from tests.support.cluster.fault_proxy import after_the_server, answer, first, reset
from tests.support.cluster.manifests import config_map, manifest, workload
from tests.support.harness.playbook import task


@pytest.fixture
def loop(play, proxy, namespace):
    def run(bodies, fails=False, **options):
        arguments = {"definition": "{{ item }}", "namespace": namespace, **proxy.options, **options}
        done = play([task("loop", "k8s", arguments, loop=bodies)])["loop"]
        assert done["failed"] == fails, done
        return done["results"]

    return run


@pytest.fixture
def maps(namespace):
    return f"/api/v1/namespaces/{namespace}/configmaps"


def requests(proxy, collection):
    return [
        f"{seen.method} {seen.path.removeprefix(collection)}".strip()
        for seen in proxy.seen
        if seen.path.startswith(collection)
    ]


def changes(results):
    return [(one["method"], one["changed"]) for one in results]


def meanwhile(cluster, proxy, collection, bodies):
    """Another writer creates `bodies` after the loop has listed the collection."""

    def create(seen):
        if seen.is_write and "GET" in requests(proxy, collection):
            while bodies:
                cluster.request("POST", collection, bodies.pop())

    proxy.rule = create


def test_one_list_replaces_the_reads_of_new_objects(cluster, loop, proxy, maps):
    cluster.request("POST", maps, config_map("old"))

    results = loop([config_map(name) for name in ("a", "b", "c", "old", "c", "d")])

    assert [one["changed"] for one in results] == [True, True, True, False, False, True]
    assert requests(proxy, maps) == ["GET /a", "POST", "GET", "POST", "POST", "GET /old", "GET /c", "POST"]
    assert "PartialObjectMetadataList" in next(seen for seen in proxy.seen if seen.query.get("limit")).headers["Accept"]


def test_a_loop_that_creates_nothing_lists_nothing(loop, proxy, maps):
    bodies = [config_map(name) for name in "abc"]
    loop(bodies)
    proxy.seen.clear()

    assert not any(one["changed"] for one in loop(bodies))
    assert requests(proxy, maps) == ["GET /a", "GET /b", "GET /c"]


@pytest.mark.parametrize("options", [{}, {"force": True}, {"apply": True}], ids=["patch", "force", "apply"])
def test_an_object_that_appears_after_the_list_is_updated(cluster, loop, proxy, maps, options):
    meanwhile(cluster, proxy, maps, [config_map("c", {"key": "theirs"})])

    results = loop([config_map(name, {"key": "ours"}) for name in "abc"], **options)

    assert results[2]["changed"] and results[2]["method"] != "create"
    assert cluster.get(f"{maps}/c")["data"] == {"key": "ours"}
    assert requests(proxy, maps)[3:6] == ["POST", "POST", "GET /c"]


def test_a_partial_manifest_patches_an_object_that_appears_after_the_list(cluster, loop, proxy, namespace):
    deployments = f"/apis/apps/v1/namespaces/{namespace}/deployments"
    meanwhile(cluster, proxy, deployments, [workload("Deployment", "c")])
    partial = [manifest("apps/v1", "Deployment", name, spec={"replicas": 0}) for name in "cd"]

    results = loop([workload("Deployment", "a"), workload("Deployment", "b"), *partial], fails=True)

    assert changes(results[:3]) == [("create", True), ("create", True), ("update", True)]
    assert cluster.get(f"{deployments}/c")["spec"]["replicas"] == 0
    assert "Failed to create" in results[3]["msg"]
    assert requests(proxy, deployments)[-2:] == ["POST", "GET /d"]


def test_a_server_side_apply_still_reads(loop, proxy, maps):
    """It would succeed on an object that exists, and pass for its creation."""
    loop([config_map(name) for name in "ab"], apply=True, server_side_apply={"field_manager": "me"})

    assert requests(proxy, maps) == ["GET /a", "PATCH /a", "GET /b", "PATCH /b"]


@pytest.mark.parametrize(
    "reply", [answer(403), answer(200, {"metadata": {"continue": "more"}, "items": []})], ids=["forbidden", "long"]
)
def test_without_a_whole_list_every_item_reads(loop, proxy, maps, reply):
    proxy.rule = lambda seen: reply if (seen.method, seen.path) == ("GET", maps) else None

    assert changes(loop([config_map(name) for name in "abc"])) == [("create", True)] * 3
    assert requests(proxy, maps) == ["GET /a", "POST", "GET", "GET /b", "POST", "GET /c", "POST"]


def test_a_create_whose_reply_is_lost_counts_as_a_change(loop, proxy, maps):
    proxy.rule = first(1, lambda seen: b'"name": "c"' in seen.body, after_the_server(reset))

    assert changes(loop([config_map(name) for name in "abc"])) == [("create", True)] * 3
    assert requests(proxy, maps)[-3:] == ["POST", "POST", "GET /c"]
