"""Changed paths, ignored fields and quota arithmetic."""

from __future__ import annotations

from fractions import Fraction

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._bundle.applyset import PART_OF
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.observe import quotas
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.catalog import CORE, Resource
from ansible_collections.kindred.cluster.plugins.module_utils._objects import paths
from ansible_collections.kindred.cluster.plugins.module_utils._objects.differences import changed_paths
from ansible_collections.kindred.cluster.plugins.module_utils._objects.left_alone import with_live_values
from tests.support.cluster.manifests import manifest

pytestmark = pytest.mark.once
PORT = 'k:{"port":80,"protocol":"TCP"}'
LIVE_PORT = {"port": 80, "protocol": "TCP", "nodePort": 2}
KEYS = {".": {}, "f:port": {}}


def thing(spec, **metadata):
    return manifest("v1", "Thing", "a", {"labels": {PART_OF: "id"}, **metadata}, spec=spec)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"a": 1}, {"a": True}, ["spec.a"]),
        ({}, {"m": {"x/y": 1}}, ["spec.m[x/y]"]),
        ({}, {"m": {}}, ["spec.m"]),
        (
            {"l": [{"name": "a", "v": 1}]},
            {"l": [{"name": "b", "v": 1}, {"name": "a"}]},
            ["spec.l[name=a].v", "spec.l[name=b]"],
        ),
        ({"l": [{"name": "a"}, {"name": "b"}]}, {"l": [{"name": "b"}, {"name": "a"}]}, ["spec.l"]),
        ({"l": [{"v": 1}, {"v": 2}]}, {"l": [{"v": 1}, {"v": 3}]}, ["spec.l[1].v"]),
        ({"l": [1]}, {"l": [2]}, ["spec.l"]),
    ],
)
def test_changed_paths(old, new, expected):
    assert changed_paths(thing(old, resourceVersion="1"), {**thing(new), "status": {"a": 1}}) == expected


@pytest.mark.parametrize(
    ("path", "wanted", "live", "ours", "theirs", "sent"),
    [
        ("a", {"a": 1, "b": 1}, {"a": 2}, {}, {"f:a": {}}, {"b": 1}),
        ("a", {"b": 1}, {"a": 2}, {"f:a": {}}, {}, {"a": 2, "b": 1}),
        ("m.x", {"m": {"x": 1}, "b": 1}, {"b": 1}, {"f:b": {}}, {}, {"b": 1}),
        ("m", {"m": {"x": 1}}, {"m": {"x": 2, "y": 2}}, {"f:m": {"f:x": {}}}, {"f:m": {"f:y": {}}}, {"m": {"x": 2}}),
        ("l[0].v", {"l": [{"v": 1, "w": 1}]}, {"l": [{"v": 2}]}, {}, {"f:l": {}}, {"l": [{"v": 2, "w": 1}]}),
        (
            "l[name=x]",
            {"l": [{"name": "a"}]},
            {"l": [{"name": "x"}]},
            {},
            {"f:l": {}},
            {"l": [{"name": "x"}, {"name": "a"}]},
        ),
        (
            "ports[*].nodePort",
            {"ports": [{"port": 81, "nodePort": 1}, {"port": 80, "nodePort": 1}]},
            {"ports": [LIVE_PORT]},
            {"f:ports": {PORT: KEYS}},
            {"f:ports": {PORT: {"f:nodePort": {}}}},
            {"ports": [{"port": 81, "nodePort": 1}, {"port": 80}]},
        ),
    ],
)
def test_what_is_sent_for_an_ignored_field(path, wanted, live, ours, theirs, sent):
    managers = [{"fieldsV1": {"f:spec": fields}} if fields else {} for fields in (ours, theirs)]
    ignored = [paths.parse(f"spec.{path}", "test"), ("metadata",)]

    assert with_live_values(thing(wanted), thing(live, managedFields=managers), managers[:1], ignored) == thing(sent)


@pytest.mark.parametrize(
    ("text", "number"),
    [("1.5Gi", 3 * 2**29), ("100m", Fraction(1, 10)), ("2k", 2000), ("1e3", 1000), ("1E", 10**18), (4, 4), (None, 0)],
)
def test_quantity(text, number):
    assert quotas.quantity(text) == number


@pytest.mark.parametrize(
    ("name", "expected"),
    [("pods", 1), ("count/pods", 1), ("cpu", 3), ("requests.cpu", 3), ("limits.cpu", 4), ("secrets", 0)],
)
def test_a_pods_share_of_a_quota(name, expected):
    limited = {"resources": {"limits": {"cpu": 2}}}
    spec = {
        "containers": [limited, {"resources": {"limits": {"cpu": 2}, "requests": {"cpu": 1}}}],
        "initContainers": [limited],
    }

    assert quotas.usage(Resource(CORE, "pods", "Pod", namespaced=True), {"spec": spec}, name) == expected


def test_a_controllers_own_annotation_is_no_changed_path():
    def deployment(revision, note):
        annotations = {"deployment.kubernetes.io/revision": revision, "note": note}
        return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": annotations}}

    assert changed_paths(deployment("1", "a"), deployment("2", "b")) == ["metadata.annotations.note"]
