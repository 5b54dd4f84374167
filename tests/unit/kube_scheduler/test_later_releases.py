"""The fields of 1.35 and 1.36. No binary of these can be installed, so the verdicts are read from their source."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.check import check
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.drift import drift
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import Release
from tests.support.judges.kube_scheduler_configs import HEADER

pytestmark = pytest.mark.once


def binding(timeout):
    return {"pluginConfig": [{"name": "DynamicResources", "args": {"bindingTimeout": timeout}}]}


def enabled(point, name, **more):
    return {"plugins": {point: {"enabled": [{"name": name, **more}]}}}


@pytest.mark.parametrize(
    ("release", "profile", "said"),
    [
        (Release(34), binding("1m"), "no such field"),
        (Release(35), binding("1m"), "needs the feature gate DRADeviceBindingConditions"),
        (Release(35, {"DRADeviceBindingConditions": True}), binding("1m"), None),
        (Release(36), binding("1s"), None),
        (Release(36), binding("999ms"), "at least 1s"),
        (Release(36, {"DRAResourceClaimDeviceStatus": False}), binding("1m"), "DRAResourceClaimDeviceStatus"),
        (Release(35), enabled("score", "DynamicResources", weight=5), None),
        (Release(35), enabled("multiPoint", "GangScheduling"), None),
        (Release(35), enabled("placementScore", "NodeResourcesFit"), "no such field"),
        (Release(36), enabled("placementScore", "NodeResourcesFit", weight=2), None),
        (Release(36), enabled("multiPoint", "PodGroupPodsCount", weight=2), None),
        (Release(36), enabled("placementGenerate", "TopologyPlacementGenerator"), None),
        (Release(36), enabled("placementGenerate", "NodeName"), "has no placementGenerate step"),
        (Release(37), binding("1m"), "checked by the rules of 1.36"),
    ],
)
def test_fields(release, profile, said):
    messages = [finding.message for finding in check({**HEADER, "profiles": [profile]}, release)]
    assert [said in message for message in messages] == [True] if said else messages == []


def test_a_new_field_is_compared_by_its_meaning():
    wanted, same, other = ({**HEADER, "profiles": [binding(timeout)]} for timeout in ("2m", "120s", "3m"))
    assert drift(wanted, same, Release(36)) == []
    assert [one["live"] for one in drift(wanted, other, Release(36))] == ["180s"]
