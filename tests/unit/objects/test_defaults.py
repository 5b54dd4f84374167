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


@pytest.mark.parametrize(
    ("live", "predicted", "is_a_change"),
    [
        ({"target": {"averageValue": "30k", "value": "5"}}, {"target": {"averageValue": 30000, "value": 5}}, False),
        ({"target": {"averageValue": "30k"}}, {"target": {"averageValue": 30001}}, True),
        ({"emptyDir": {"sizeLimit": "1Gi"}}, {"emptyDir": {"sizeLimit": "1024Mi"}}, False),
        ({"env": [{"value": "1k"}]}, {"env": [{"value": "1000"}]}, True),
        ({"ports": [{"port": 80, "targetPort": 80}]}, {"ports": [{"port": 80}]}, False),
        ({"ports": [{"port": 80, "targetPort": 81}]}, {"ports": [{"port": 80, "targetPort": 80}]}, True),
        ({"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 0}}}, {}, False),
        ({"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}}, {}, True),
        ({"successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}, {}, False),
    ],
)
def test_defaults_and_spellings_that_depend_on_their_place(live, predicted, is_a_change):
    assert as_built_in(live, predicted) == (predicted if is_a_change else live)
