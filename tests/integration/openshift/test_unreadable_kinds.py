"""Resources that only take requests. Their answers are replayed, as OpenShift gives them."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_info
from tests.support.harness.direct import call
from tests.support.stand_ins.replay_server import ReplayServer, openshift_3_6

PROJECTS = "/apis/project.openshift.io/v1"


class Server(ReplayServer):
    def handle(self, request):
        if "/processedtemplates" in request.path:
            return request.reply(405, {"kind": "Status", "code": 405, "message": "method not allowed"})
        return super().handle(request)


@pytest.mark.parametrize("name", [None, "one"])
@pytest.mark.parametrize(("kind", "meant"), [("processedtemplates", "templates"), ("ProjectRequest", "projects")])
def test_the_resource_that_was_meant_is_named(kind, meant, name):
    documents = openshift_3_6()
    documents["/apis"]["groups"].append({"name": "project.openshift.io", "versions": [{"version": "v1"}]})
    requests = {"name": "projectrequests", "kind": "ProjectRequest", "verbs": ["create", "list"]}
    documents[PROJECTS] = {"resources": [requests, {"name": "projects", "kind": "Project", "verbs": ["get", "list"]}]}
    documents[f"{PROJECTS}/projectrequests"] = {"kind": "Status", "status": "Success", "metadata": {}}
    with Server(documents) as server:
        result = call(
            k8s_info.MODULE, {"host": server.url, "api_key": "t", "kind": kind, "name": name, "namespace": "a"}
        )
    assert result["failed"] and f"supports only create. You probably mean kind: {meant}." in result["msg"]
