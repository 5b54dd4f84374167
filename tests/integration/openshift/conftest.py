from __future__ import annotations

import os

import pytest

from tests.support.cluster.given_cluster import GivenCluster
from tests.support.stand_ins.openshift_cluster import grant
from tests.support.stand_ins.openshift_server import StandInOpenShift


@pytest.fixture(scope="package")
def openshift(tmp_path_factory):
    """The stand-in, or the real server whose kubeconfig KINDRED_TEST_OPENSHIFT names."""
    folder, kubeconfig = tmp_path_factory.mktemp("openshift"), os.environ.get("KINDRED_TEST_OPENSHIFT")
    with GivenCluster(folder, kubeconfig) if kubeconfig else StandInOpenShift(folder) as plane:
        rule = {"apiGroups": ["project.openshift.io"], "resources": ["projectrequests"], "verbs": ["create"]}
        grant(plane, "limited", "self-provisioner", **rule)
        yield plane


@pytest.fixture
def no_controllers(openshift):
    """For a test that does the work of OpenShift's controllers or router itself."""
    if openshift.get("/apis/config.openshift.io/v1/clusterversions/version"):
        pytest.skip("this cluster has its own controllers and router")
