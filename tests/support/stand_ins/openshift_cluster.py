"""Manifests of OpenShift's kinds, and the work of its controllers, which the tests do themselves."""

from __future__ import annotations

import json
import secrets

from tests.support.cluster.fault_proxy import reset
from tests.support.cluster.manifests import manifest, pod_template
from tests.support.harness.programs import eventually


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
    user, name = plane.user_name(user), f"{name}-{secrets.token_hex(4)}"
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


def path_of(namespace, group, plural, name):
    return f"/apis/{group}.openshift.io/v1/namespaces/{namespace}/{plural}/{name}"


def images(body):
    return [one["image"] for one in body["spec"]["template"]["spec"]["containers"]]


def fire_trigger(plane, namespace, name, image="web@sha256:1"):
    path = path_of(namespace, "apps", "deploymentconfigs", f"{name}?fieldManager=openshift-controller-manager")
    pointers = "/spec/template/spec/containers/0/image", "/spec/triggers/1/imageChangeParams/lastTriggeredImage"
    patch = [{"op": "add", "path": pointer, "value": image} for pointer in pointers]
    plane.request("PATCH", path, patch, "application/json-patch+json")


def roll_out(plane, namespace, name, phase="Complete"):
    path = path_of(namespace, "apps", "deploymentconfigs", name)
    request = {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentRequest", "name": name, "force": True}
    record_rollout(plane, namespace, plane.request("POST", f"{path}/instantiate", request), phase)


def record_rollout(plane, namespace, body, phase="Complete"):
    name, number = body["metadata"]["name"], body["status"]["latestVersion"]
    metadata = {
        "labels": {"openshift.io/deployment-config.name": name},
        "annotations": {
            "openshift.io/deployment-config.latest-version": str(number),
            "openshift.io/deployment.phase": phase,
            "openshift.io/encoded-deployment-config": json.dumps(body),
        },
        "ownerReferences": [{key: (body | body["metadata"])[key] for key in ("apiVersion", "kind", "name", "uid")}],
    }
    spec = {"replicas": 0, "template": body["spec"]["template"]}
    record = manifest("v1", "ReplicationController", f"{name}-{number}", metadata, spec=spec)
    plane.request("POST", f"/api/v1/namespaces/{namespace}/replicationcontrollers", record)


def project(name, title="Shop", **metadata):
    metadata = {"annotations": {"openshift.io/display-name": title}, **metadata}
    return manifest("project.openshift.io/v1", "Project", name, metadata)
