"""The stand-in for kubelets, on which the demo and many tests rest."""

from __future__ import annotations

import pytest

from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.manifests import pod
from tests.support.harness.programs import eventually
from tests.support.stand_ins.stand_in_node import StandInNodes

PODS = "/api/v1/namespaces/default/pods"


@pytest.mark.once
def test_it_sees_a_pod_after_which_other_kinds_were_written(tmp_path):
    with ControlPlane(tmp_path) as plane:
        plane.request("POST", PODS, pod("early"))
        with StandInNodes(plane):
            assert eventually(lambda: plane.get(f"{PODS}/early")["status"]["phase"] == "Running", "the Pod to run")
