"""CRDs that stand in for OpenShift's kinds on a real API server. No controller acts on their objects."""

from __future__ import annotations

import json

from tests.support.cluster.fault_proxy import reset
from tests.support.cluster.manifests import crd, install_crds, manifest, pod_template
from tests.support.harness.programs import eventually

SCALE = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


def install_openshift_kinds(plane):
    install_crds(
        plane,
        crd("apps.openshift.io", "DeploymentConfig", subresources={"status": {}, "scale": SCALE}, shortNames=["dc"]),
        crd("route.openshift.io", "Route", subresources={"status": {}}),
        crd("template.openshift.io", "Template"),
        crd("project.openshift.io", "Project", scope="Cluster"),
        crd("project.openshift.io", "ProjectRequest", scope="Cluster"),
    )


def deployment_config(name, image=" ", automatic=True, **spec):
    """Its container `main` has an image trigger; `side` has none."""
    source = {"kind": "ImageStreamTag", "name": f"{name}:latest"}
    trigger = {"automatic": automatic, "containerNames": ["main"], "from": source}
    template = pod_template(name, image)
    template["spec"]["containers"].append({"name": "side", "image": "side:1"})
    triggers = [{"type": "ConfigChange"}, {"type": "ImageChange", "imageChangeParams": trigger}]
    spec = {"replicas": 1, "selector": {"app": name}, "template": template, "triggers": triggers, **spec}
    return manifest("apps.openshift.io/v1", "DeploymentConfig", name, spec=spec)


def template(objects, parameters=(), **fields):
    return manifest("template.openshift.io/v1", "Template", "t", objects=objects, parameters=list(parameters), **fields)


def generated(name, expression="[a-z0-9]{16}"):
    return {"name": name, "generate": "expression", "from": expression}


def grant(plane, user, name, **rule):
    """Give `user` one more right in the whole cluster, and return once the server knows of it."""
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    plane.request("POST", f"{rbac}/clusterroles", {"metadata": {"name": name}, "rules": [rule]})
    binding = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": user}]}
    plane.request("POST", f"{rbac}/clusterrolebindings", {"metadata": {"name": name}, **binding})
    wanted = {"group": rule["apiGroups"][0], "resource": rule["resources"][0], "verb": rule["verbs"][0]}
    review = {"spec": {"user": user, "resourceAttributes": {**wanted, "name": rule.get("resourceNames", [""])[0]}}}
    reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    eventually(lambda: plane.request("POST", reviews, review)["status"]["allowed"], f"the role {name}")


def answer_project_request(plane, user, lose_reply=False):
    """What a FaultProxy is to do with a ProjectRequest: make the Project and give the user rights to it."""

    def answer(proxy, request):
        body = json.loads(request.body)
        name, fields = body["metadata"]["name"], {"displayName": "display-name", "description": "description"}
        annotations = {f"openshift.io/{key}": body.get(field, "") for field, key in fields.items()}
        project = manifest("project.openshift.io/v1", "Project", name, {"annotations": annotations})
        created = plane.open("POST", "/apis/project.openshift.io/v1/projects", project)
        if created.status == 201:
            rule = {"apiGroups": ["project.openshift.io"], "resources": ["projects"], "resourceNames": [name]}
            grant(plane, user, f"owns-{name}", **rule, verbs=["get", "delete"])
        if lose_reply:
            reset(proxy, request)
        else:
            request.reply(created.status, created.data)

    return answer
