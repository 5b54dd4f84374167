"""Stands in for openshift-apiserver: CRDs on a real API server, behind a front that answers where OpenShift differs."""

from __future__ import annotations

import base64
import copy
import json
import re
import urllib.parse

import urllib3

from tests.support.cluster.control_plane import ApiFailure, ControlPlane
from tests.support.cluster.fault_proxy import FaultProxy, pass_on
from tests.support.cluster.manifests import crd, install_crds
from tests.support.harness.programs import eventually
from tests.support.stand_ins import openshift_views as views
from tests.support.stand_ins.loopback_tls import TlsServer
from tests.support.stand_ins.openshift_views import RBAC, Refusal

_PATH = re.compile(r"/apis/(\w+)\.openshift\.io/v1(?:/namespaces/([^/]+))?/(\w+)(?:/([^/]+))?(?:/(\w+))?")
_VIEWS = {f"{kind.lower()}s": kind for kind in ("Project", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")}
_TAGS = {"imagestreamtags": ("ImageStreamTag", "tag"), "imagetags": ("ImageTag", "spec")}
_MERGED_BY_NAME = ("containers", "env", "volumes", "tags")
_SCALE = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


def _mapping(**properties):
    return {"type": "object", "x-kubernetes-preserve-unknown-fields": True, "properties": properties}


def _definitions():
    item = _mapping(name={"type": "string"}) | {"required": ["name"]}
    by_name = {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"], "items": item}
    pods = _mapping(spec=_mapping(template=_mapping(spec=_mapping(containers=by_name))))
    below = {"status": {}, "scale": _SCALE}
    yield crd("apps.openshift.io", "DeploymentConfig", schema=pods, subresources=below, shortNames=["dc"])
    yield crd("route.openshift.io", "Route", subresources={"status": {}})
    policies = {"importPolicy": {"importMode": "Legacy"}, "referencePolicy": {"type": "Source"}}
    tag = item | {"properties": item["properties"] | {key: _mapping() | {"default": policies[key]} for key in policies}}
    yield crd("image.openshift.io", "ImageStream", schema=_mapping(spec=_mapping(tags=by_name | {"items": tag})))
    for group, namespaced, cluster_wide in [
        ("authorization", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
        ("build", "Build BuildConfig", ""),
        ("image", "ImageStreamTag ImageTag", "Image"),
        ("project", "", "Project ProjectRequest"),
        ("security", "", "RangeAllocation"),
        ("template", "Template TemplateInstance", "BrokerTemplateInstance"),
    ]:
        yield from (crd(f"{group}.openshift.io", kind) for kind in namespaced.split())
        yield from (crd(f"{group}.openshift.io", kind, scope="Cluster") for kind in cluster_wide.split())


class StandInOpenShift(ControlPlane):
    def __enter__(self):
        super().__enter__()
        try:
            install_crds(self, *_definitions())
            self._front = _Front(copy.copy(self)).__enter__()
            self._send_writes_to_the_front()
        except BaseException:
            self.__exit__()
            raise
        self.url = self._front.url
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.tokens["admin"]})
        return self

    def __exit__(self, *exception):
        super().__exit__()
        if hasattr(self, "_front"):
            self._front.__exit__()

    def user_name(self, user):
        return user

    def _send_writes_to_the_front(self):
        """As a webhook it adds defaults after a server-side apply's merge, which is when OpenShift does."""
        groups = [f"{name}.openshift.io" for name in ("apps", "route")]
        authority = base64.b64encode(self.authority.path.read_bytes()).decode()
        webhook = {
            "name": "defaults.openshift.test",
            "clientConfig": {"url": f"{self._front.url}/admit", "caBundle": authority},
            "rules": [
                {"apiGroups": groups, "apiVersions": ["v1"], "resources": ["*"], "operations": ["CREATE", "UPDATE"]}
            ],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        webhooks = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
        self.request("POST", webhooks, {"metadata": {"name": "openshift"}, "webhooks": [webhook]})
        route = {"apiVersion": "route.openshift.io/v1", "kind": "Route", "metadata": {"name": "a"}, "spec": {"to": {}}}
        routes = "/apis/route.openshift.io/v1/namespaces/default/routes?dryRun=All"
        eventually(lambda: "host" in self.request("POST", routes, route)["spec"], "the webhook")


def _merged(old, patch, by_name=(), field=""):
    if isinstance(patch, dict):
        old = old if isinstance(old, dict) else {}
        new = old | {key: _merged(old.get(key), patch[key], by_name, key) for key in patch if key[0] != "$"}
        return {key: value for key, value in new.items() if value is not None}
    if field in by_name and old and patch:
        known = {one["name"]: one for one in old}
        items = known | {one["name"]: _merged(known.get(one["name"]), one, by_name) for one in patch}
        return [one for name, one in items.items() if {"name": name, "$patch": "delete"} not in patch]
    return patch


class _Front(TlsServer):
    forward = FaultProxy.forward

    def __init__(self, plane):
        super().__init__(plane.authority, "openshift")
        self._plane = plane
        self._upstream = urllib3.PoolManager(ca_certs=str(plane.authority.path), retries=False, maxsize=32)

    def handle(self, request):
        url = urllib.parse.urlsplit(request.path)
        if url.path == "/admit":
            return request.reply(200, _admitted(json.loads(request.body)))
        found = _PATH.fullmatch(urllib.parse.unquote(url.path))
        try:
            answer = found and _Call(self, request, url.query, *found.groups()).answer()
        except Refusal as refusal:
            return request.reply(refusal.status["code"], refusal.status)
        except ApiFailure as failure:
            return request.reply(failure.status, str(failure).partition(" ")[2].encode())
        return request.reply(201 if request.command == "POST" else 200, answer) if answer else pass_on(self, request)

    def send(self, request, method, path, body=None):
        """As the request's user."""
        headers = {"Authorization": request.headers["Authorization"], "Content-Type": "application/json"}
        reply = self._upstream.request(method, self._plane.url + path, body=body and json.dumps(body), headers=headers)
        if reply.status >= 300:
            raise ApiFailure(reply.status, reply.data.decode())
        return json.loads(reply.data)


def _admitted(review):
    body, response = review["request"]["object"], {"uid": review["request"]["uid"], "allowed": True}
    try:
        patch = [{"op": "add", "path": "/spec", "value": views.with_defaults(body)["spec"]}] if "spec" in body else []
        response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
    except Refusal as refusal:
        response |= {"allowed": False, "status": refusal.status}
    return {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}


class _Call:
    def __init__(self, front, request, query, group, namespace, plural, name, below):
        self.front, self.plane, self.request, self.query = front, front._plane, request, query
        self.group, self.namespace, self.plural, self.name, self.below = group, namespace, plural, name, below
        self.method, self.type = request.command, request.headers.get("Content-Type", "")
        self.body = json.loads(request.body) if request.body else None
        self.scope = f"/namespaces/{namespace}" if namespace else ""
        self.path = f"/apis/{group}.openshift.io/v1{self.scope}/{plural}/{name}"

    def answer(self):
        """None where the CRD answers as OpenShift does."""
        if self.plural in _VIEWS:
            act = self._view
        elif self.plural in _TAGS and (self.name or self.body):
            act = self._tag
        elif self.below in ("instantiate", "rollback"):
            act = self._instantiate if self.below == "instantiate" else self._rollback
        elif self.method == "PATCH" and not self.below and "merge-patch" in self.type:
            act = self._patch
        else:
            return None
        self._authorize()
        return act()

    def _authorize(self):
        verbs = {"GET": "get" if self.name else "list", "POST": "create", "PUT": "update"}
        asked = {"group": f"{self.group}.openshift.io", "resource": self.plural, "subresource": self.below}
        asked |= {"namespace": self.namespace, "name": self.name, "verb": verbs.get(self.method, self.method.lower())}
        reviews = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        if not self.front.send(self.request, "POST", reviews, {"spec": {"resourceAttributes": asked}})["status"][
            "allowed"
        ]:
            raise Refusal(403, f'{self.plural} is forbidden: the user cannot {asked["verb"]} resource "{self.plural}"')

    def _updated(self, old):
        return (
            self.body if self.method == "PUT" else _merged(old, self.body, _MERGED_BY_NAME * ("strategic" in self.type))
        )

    def _patch(self):
        old = self.plane.request("GET", self.path)
        new = self.plane.request("PUT", f"{self.path}?{self._options()}", self._updated(old))
        latest = self.body.get("status", {}).get("latestVersion")
        return self._set_latest(latest) if latest and "dryRun" not in self.query else new

    def _options(self):
        given = dict(urllib.parse.parse_qsl(self.query))
        options = {"fieldManager": self.request.headers.get("User-Agent", "").partition("/")[0], **given}
        return urllib.parse.urlencode({key: value for key, value in options.items() if key != "force"})

    def _view(self):
        """A server-side apply arrives at the stored kind as a plain update, and so cannot create."""
        kind = _VIEWS[self.plural]
        home = "/api/v1/namespaces" if kind == "Project" else f"/apis/{RBAC}/v1{self.scope}/{self.plural}"
        if self.method == "POST":
            return views.shown(
                kind, self.plane.request("POST", f"{home}?{self._options()}", views.stored(kind, self.body))
            )
        if not self.name:
            listed = self.plane.request("GET", f"{home}?{self.query}")
            return {"kind": f"{kind}List", "metadata": {}, "items": [views.shown(kind, one) for one in listed["items"]]}
        path = f"{home}/{self.name}?{self._options()}"
        old = views.shown(kind, self.plane.request("GET", path))
        if self.method == "DELETE":
            self.plane.request("DELETE", path, self.body)
            return {"kind": "Status", "status": "Success"}
        if self.method == "GET":
            return old
        return views.shown(kind, self.plane.request("PUT", path, views.stored(kind, self._updated(old), old)))

    def _tag(self):
        """As the releases that drop dryRun for tags."""
        kind, field = _TAGS[self.plural]
        stream_name, _colon, name = (self.name or self.body["metadata"]["name"]).partition(":")
        streams = f"/apis/image.openshift.io/v1{self.scope}/imagestreams"
        stream = self.plane.get(f"{streams}/{stream_name}")
        old = stream and views.tag_of(kind, stream, name)
        if self.method == "POST" and old and old[field]:
            raise Refusal(409, f'{self.plural} "{stream_name}:{name}" already exists')
        if self.method != "POST" and (not (old and old[field]) or (self.method, kind) == ("GET", "ImageStreamTag")):
            raise Refusal(404, f'{self.plural} "{self.name}" not found')
        if self.method == "GET":
            return old
        empty = {"apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "metadata": {"name": stream_name}}
        stream = stream or self.plane.request("POST", streams, empty | {"spec": {}})
        tags = [one for one in stream["spec"].get("tags") or [] if one["name"] != name]
        if self.method != "DELETE":
            new = self.body if self.method == "POST" else self._updated(old)
            annotations = new["metadata"].get("annotations") if self.method != "POST" else None
            if annotations and kind == "ImageTag":
                raise Refusal(422, "metadata: may not update fields other than spec")
            tags.append(new[field] | {"name": name} | ({"annotations": annotations} if annotations else {}))
        stream = self.plane.request("PATCH", f"{streams}/{stream_name}", {"spec": {"tags": tags}})
        return {"kind": "Status", "status": "Success"} if self.method == "DELETE" else views.tag_of(kind, stream, name)

    def _set_latest(self, number):
        return self.plane.request("PATCH", f"{self.path}/status", {"status": {"latestVersion": number}})

    def _instantiate(self):
        """OpenShift ignores dryRun here."""
        return self._set_latest(self.plane.request("GET", self.path).get("status", {}).get("latestVersion", 0) + 1)

    def _rollback(self):
        """It only answers with the object to write."""
        body = self.plane.request("GET", self.path)
        earlier = f"/api/v1{self.scope}/replicationcontrollers/{self.name}-{self.body['spec']['revision']}"
        annotations = self.plane.request("GET", earlier)["metadata"]["annotations"]
        body["spec"]["template"] = json.loads(annotations["openshift.io/encoded-deployment-config"])["spec"]["template"]
        for trigger in body["spec"].get("triggers") or []:
            trigger.get("imageChangeParams", {}).pop("automatic", None)
        body["status"]["latestVersion"] += 1
        return body
