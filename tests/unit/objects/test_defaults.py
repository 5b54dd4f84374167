"""What a prediction takes for a default of the server's, and what for a change."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._objects.defaults import as_built_in

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    ("live", "predicted", "is_a_change"),
    [
        ({"webhooks": [{"name": "a", "namespaceSelector": {}}]}, {"webhooks": [{"name": "a"}]}, False),
        ({"from": [{"podSelector": {}, "namespaceSelector": {}}]}, {"from": [{"podSelector": {}}]}, True),
        ({"from": [{"podSelector": {}}]}, {"from": [{"podSelector": {}, "namespaceSelector": {}}]}, True),
        ({"ports": [{"port": 53, "protocol": "TCP"}]}, {"ports": [{"port": 53}]}, False),
        ({"ports": [{"port": 53, "protocol": "UDP"}]}, {"ports": [{"port": 53}]}, True),
        ({"data": {"protocol": "TCP"}}, {"data": {}}, True),
        ({"limits": {"cpu": "500m"}}, {"limits": {"cpu": 0.5}}, False),
        ({"limits": {"cpu": "500m"}}, {"limits": {"cpu": 5}}, True),
        ({}, {"hostNetwork": False}, False),
        ({}, {"automountServiceAccountToken": False}, True),
    ],
)
def test_as_built_in(live, predicted, is_a_change):
    assert as_built_in(live, predicted) == (predicted if is_a_change else live)
