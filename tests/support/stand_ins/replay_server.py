"""Stands in for an API server that cannot run here: it replays discovery documents, and keeps objects in memory."""

from __future__ import annotations

import json
import urllib.parse

from tests.support.stand_ins.loopback import LoopbackServer

_ALL_VERBS = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"]


class ReplayServer(LoopbackServer):
    """`documents` maps URL paths to bodies. Like OpenShift 3, it knows nothing of dryRun."""

    def __init__(self, documents):
        super().__init__()
        self.documents = documents
        self.objects = {}
        self.requests = []

    def handle(self, request):
        path = urllib.parse.urlsplit(request.path).path
        self.requests.append((request.command, path))
        if request.command == "POST":
            body = json.loads(request.body)
            self.objects[f"{path}/{body['metadata']['name']}"] = body
            request.reply(201, body)
        elif request.command == "GET" and (found := self.documents.get(path) or self.objects.get(path)):
            request.reply(200, found)
        elif request.command == "DELETE" and self.objects.pop(path, None):
            request.reply(200, {"kind": "Status", "status": "Success"})
        else:
            request.reply(404, {"kind": "Status", "code": 404, "message": "not found"})


def openshift_3_6():
    """The part of OpenShift 3.6's discovery in which DeploymentConfig and Template clash."""

    def served(*resources):
        return {
            "resources": [
                {"name": name, "kind": kind, "namespaced": True, "verbs": verbs} for name, kind, verbs in resources
            ]
        }

    configs = ("deploymentconfigs", "DeploymentConfig", _ALL_VERBS)
    templates = [("processedtemplates", "Template", ["create"]), ("templates", "Template", _ALL_VERBS)]
    groups = {"apps.openshift.io": served(configs), "template.openshift.io": served(*templates)}
    return {
        "/version": {"gitVersion": "v1.6.1"},
        "/api/v1": served(("configmaps", "ConfigMap", _ALL_VERBS)),
        "/oapi/v1": served(configs, ("generatedeploymentconfigs", "DeploymentConfig", []), *templates),
        "/apis": {"groups": [{"name": name, "versions": [{"version": "v1"}]} for name in groups]},
        **{f"/apis/{name}/v1": document for name, document in groups.items()},
    }
