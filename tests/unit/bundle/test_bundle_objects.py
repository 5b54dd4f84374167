from __future__ import annotations

import copy

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.applyset import PART_OF, Bundle
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.observe import intake
from ansible_collections.kindred.cluster.plugins.module_utils._objects import field_sets
from tests.support.cluster.manifests import crd, manifest

PORT = 'k:{"port":53,"protocol":"UDP"}'
LIVE = {"tags": ["a", "b"], "ports": [{"port": 53, "protocol": "UDP", "name": "dns", "nodePort": 30053}], "m": {"x": 1}}
WHOLE_PORT = {"f:ports": {PORT: {".": {}, "f:port": {}, "f:protocol": {}, "f:name": {}}}}


@pytest.mark.parametrize(
    ("fields", "shared", "expected"),
    [
        ({"f:tags": {'v:"a"': {}}}, {}, {"tags": ["b"]}),
        ({"f:m": {"f:x": {}}}, {}, {"m": None}),
        ({"f:m": {"f:x": {}}}, {"f:m": {"f:x": {}}}, {}),
        ({"f:m": {}}, {"f:m": {"f:x": {}}}, {}),
        ({"f:missing": {"f:x": {}}}, {}, {}),
        (WHOLE_PORT, {}, {"ports": None}),
        (
            WHOLE_PORT,
            {"f:ports": {PORT: {"f:nodePort": {}}}},
            {"ports": [{"port": 53, "protocol": "UDP", "nodePort": 30053}]},
        ),
    ],
)
def test_strip(fields, shared, expected):
    live = copy.deepcopy(LIVE)

    assert field_sets.strip(live, fields, shared) == {key: value for key, value in (LIVE | expected).items() if value}
    assert live == LIVE


def test_vanished_names_the_fields_of_all_managers():
    sets = [WHOLE_PORT, {"f:tags": {'v:"a"': {}, 'v:"b"': {}}, "f:m": {}}, {"f:m": {"f:x": {}}}]
    before = {**LIVE, "metadata": {"managedFields": [{"fieldsV1": fields} for fields in sets]}}

    assert field_sets.vanished(before, {"tags": ["b"]}) == ["m.x", "ports[port=53,protocol=UDP]", "tags[=a]"]


@pytest.mark.parametrize("name", ["", "A", "a.b", "a/b", "-a", "a\n", "a" * 54])
def test_a_bad_name_is_refused(name):
    with pytest.raises(Failure, match="cannot be a bundle's name"):
        Bundle(name, "default")


def test_the_longest_names_fit_a_field_manager():
    assert len(Bundle("a" * 53, "b" * 63).manager) == 128


def test_a_generated_crd_loses_what_is_not_the_authors():
    body = crd("example.com", "Widget") | {"status": {"storedVersions": []}}
    body["metadata"] |= {"creationTimestamp": None, "annotations": None, "uid": "1"}
    body["spec"]["conversion"] = {"webhook": {"clientConfig": {"caBundle": "Cg==", "url": "u"}}}
    original = copy.deepcopy(body)

    member = intake.as_member(body, "id", has_status=True)

    assert member["metadata"] == {"name": "widgets.example.com", "labels": {PART_OF: "id"}}
    assert member["spec"]["conversion"] == {"webhook": {"clientConfig": {"url": "u"}}}
    assert "status" not in member and body == original


def test_a_real_authority_and_a_plain_status_field_stay():
    body = manifest("apiregistration.k8s.io/v1", "APIService", "a", spec={"caBundle": "Y2E="}, status={"a": 1})

    member = intake.as_member(body, "id", has_status=False)

    assert (member["spec"], member["status"]) == (body["spec"], body["status"])
