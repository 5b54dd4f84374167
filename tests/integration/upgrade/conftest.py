from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.k8s_upgrade_info import MODULE
from tests.support.cluster.control_plane import ControlPlane
from tests.support.harness.direct import call


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("old"), "kubernetes-1_25") as plane:
        yield plane


@pytest.fixture
def check(old):
    """Check the 1.25 server as its admin, unless `arguments` give another connection."""

    def run(release="1.26", **arguments):
        connection = {} if "host" in arguments else {"kubeconfig": str(old.kubeconfig)}
        result = call(MODULE, {**connection, "kubernetes_version": release, **arguments})
        assert not result["failed"] and not result["changed"], result
        return result

    return run
