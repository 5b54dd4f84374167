"""Each phrase that we match on, as the real server says it."""

from __future__ import annotations

import base64
import inspect
import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import refusals
from ansible_collections.kindred.cluster.plugins.module_utils._client.errors import ApiError
from tests.support.cluster.manifests import config_map, crd, install_crds, manifest, pod, workload
from tests.support.harness import programs
from tests.support.stand_ins.loopback_tls import TlsServer

pytestmark = pytest.mark.once
APPLY, STRATEGIC = "application/apply-patch+yaml", "application/strategic-merge-patch+json"
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
CASES = []


def case(function):
    """A function named after a matcher, which yields refusals that it must match."""
    CASES.append(function)
    return function


class Server:
    def __init__(self, cluster, namespace):
        self.cluster, self.namespace = cluster, namespace
        self.core, self.apps = (f"/{root}/v1/namespaces/{namespace}" for root in ("api", "apis/apps"))

    def make(self, path, body):
        return self.cluster.request("POST", path, body)

    def refusal(self, method, path, body=None, content_type=None, status=None):
        """Asks until it is refused: admission takes a moment to learn of a new rule."""

        def ask():
            reply = self.cluster.open(method, path, body, content_type)
            return reply if reply.status >= 400 and status in (None, reply.status) else None

        reply = programs.eventually(ask, f"a refusal of {path}", timeout=30)
        return ApiError(json.loads(reply.data)["message"], reply.status, json.loads(reply.data))

    def guard(self, plural, kind, **fields):
        self.make(f"{ADMISSION}/{plural}", manifest("admissionregistration.k8s.io/v1", kind, self.namespace, **fields))

    @property
    def scope(self):
        return {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}}}

    def hook(self, url, **more):
        authority = base64.b64encode(self.cluster.authority.path.read_bytes()).decode()
        hook = {
            "name": "a.example.com",
            "clientConfig": {"url": url, "caBundle": authority},
            "rules": [RULE],
            "sideEffects": "None",
        }
        self.guard(
            "validatingwebhookconfigurations",
            "ValidatingWebhookConfiguration",
            webhooks=[{**hook, **self.scope, "admissionReviewVersions": ["v1"], **more}],
        )
        return self.refusal("POST", f"{self.core}/podtemplates?dryRun=All", TEMPLATE)


RULE = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["podtemplates"]}
TEMPLATE = manifest("v1", "PodTemplate", "a", template={"spec": pod("a")["spec"]})


class Denier(TlsServer):
    def handle(self, request):
        review = json.loads(request.body)
        request.reply(200, {**review, "response": {"uid": review["request"]["uid"], "allowed": False}})


@case
def blames_the_request(server):
    server.make(f"{server.apps}/deployments", workload("Deployment", "a", replicas=0))
    path = f"{server.apps}/deployments/a?fieldManager=m"
    yield server.refusal("PATCH", path, {**workload("Deployment", "a"), "unknown": 1}, APPLY)
    yield server.refusal("PATCH", path, {"spec": {"template": {"spec": {"containers": [{"image": "a"}]}}}}, STRATEGIC)
    quota = manifest("v1", "ResourceQuota", "a", spec={"hard": {"cpu": "many"}})
    yield server.refusal("PATCH", f"{server.core}/resourcequotas/a?fieldManager=m", quota, APPLY)


@case
def is_immutable(server):
    server.make(f"{server.core}/configmaps", {**config_map("a"), "immutable": True})
    yield server.refusal("PATCH", f"{server.core}/configmaps/a", {"data": {"key": "new"}})
    server.make(f"{server.core}/services", manifest("v1", "Service", "a", spec={"ports": [{"port": 1}]}))
    yield server.refusal("PATCH", f"{server.core}/services/a", {"spec": {"clusterIP": "None", "clusterIPs": ["None"]}})
    server.make(f"{server.apps}/statefulsets", workload("StatefulSet", "a", replicas=0))
    yield server.refusal("PATCH", f"{server.apps}/statefulsets/a", {"spec": {"serviceName": "other"}})
    path, role = (
        f"/apis/rbac.authorization.k8s.io/v1/namespaces/{server.namespace}/rolebindings",
        {"kind": "Role", "name": "a"},
    )
    server.make(path, {"metadata": {"name": "a"}, "roleRef": role})
    yield server.refusal("PATCH", f"{path}/a", {"roleRef": {"name": "b"}})


@case
def is_held_by_another(server):
    spec = server.make(
        f"{server.core}/services", manifest("v1", "Service", "a", spec={"type": "NodePort", "ports": [{"port": 1}]})
    )["spec"]
    yield server.refusal(
        "POST",
        f"{server.core}/services",
        manifest("v1", "Service", "b", spec={"type": "NodePort", "ports": spec["ports"]}),
    )
    server.make(f"{server.core}/resourcequotas", manifest("v1", "ResourceQuota", "a", spec={"hard": {"secrets": "0"}}))
    programs.eventually(lambda: server.cluster.get(f"{server.core}/resourcequotas/a")["status"], "the quota's status")
    yield server.refusal("POST", f"{server.core}/secrets?dryRun=All", manifest("v1", "Secret", "a"))


@case
def webhook_is_down(server):
    yield server.hook(f"https://127.0.0.1:{programs.free_port()}")


@case
def is_from_a_webhook(server):
    with Denier(server.cluster.authority, "hook") as denier:
        yield server.hook(denier.url)


@case
def is_from_a_policy(server):
    spec = {"matchConstraints": {"resourceRules": [RULE], **server.scope}, "validations": [{"expression": "false"}]}
    server.guard("validatingadmissionpolicies", "ValidatingAdmissionPolicy", spec=spec)
    binding = {"policyName": server.namespace, "validationActions": ["Deny"]}
    server.guard("validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding", spec=binding)
    yield server.refusal("POST", f"{server.core}/podtemplates?dryRun=All", TEMPLATE)


@case
def lacks_a_right(server):
    done = server.cluster.kubectl("get", "secrets", "--as=nobody", check=False)
    yield ApiError(done.stderr, 403)


@case
def needs_another_object(server):
    yield server.refusal("POST", "/api/v1/namespaces/none/configmaps", config_map("a"))


@case
def lacks_the_namespace(server):
    yield from needs_another_object(server)


@case
def was_replaced(server):
    server.make(f"{server.core}/configmaps", config_map("a"))
    yield server.refusal("DELETE", f"{server.core}/configmaps/a", {"preconditions": {"uid": "0"}})


@case
def has_several_budgets(server):
    server.make(f"{server.core}/pods", pod("a"))
    programs.eventually(lambda: server.cluster.get(f"{server.core}/pods/a")["status"]["phase"] == "Running", "the Pod")
    for name in "ab":
        server.make(
            f"/apis/policy/v1/namespaces/{server.namespace}/poddisruptionbudgets",
            {"metadata": {"name": name}, "spec": {"selector": {}, "minAvailable": 1}},
        )
    yield server.refusal("POST", f"{server.core}/pods/a/eviction", manifest("policy/v1", "Eviction", "a"))


@case
def needs_a_container(server):
    server.make(
        f"{server.core}/pods",
        manifest("v1", "Pod", "a", spec={"containers": [{"name": name, "image": "i"} for name in "ab"]}),
    )
    yield server.refusal("GET", f"{server.core}/pods/a/log")


@case
def lacks_replicas(server):
    group, scale = (
        f"{server.namespace}.example.com",
        {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"},
    )
    install_crds(server.cluster, crd(group, "Sized", subresources={"scale": scale}))
    path = f"/apis/{group}/v1/namespaces/{server.namespace}/sizeds"
    server.make(path, manifest(f"{group}/v1", "Sized", "a"))
    yield server.refusal("GET", f"{path}/a/scale")


@case
def rivals(server):
    server.make(f"{server.core}/configmaps?fieldManager=first", config_map("a"))
    yield server.refusal("PATCH", f"{server.core}/configmaps/a?fieldManager=m", config_map("a", {"key": "new"}), APPLY)


@pytest.mark.parametrize("provoke", CASES, ids=lambda one: one.__name__)
def test_the_server_says_it(cluster, namespace, provoke):
    matches, server = getattr(refusals, provoke.__name__), Server(cluster, namespace)
    assert not matches(server.refusal("POST", f"{server.core}/configmaps", config_map("BAD")))
    found = list(provoke(server))
    assert found
    assert [error.message for error in found if not matches(error)] == []


def test_every_matcher_has_a_case():
    public = {
        name
        for name, one in inspect.getmembers(refusals, inspect.isfunction)
        if one.__module__ == refusals.__name__ and name[0] != "_"
    }
    # Only a webhook that was registered through v1beta1, before Kubernetes 1.22, can refuse dry runs.
    assert public - {one.__name__ for one in CASES} == {"causes", "refuses_dry_runs"}
