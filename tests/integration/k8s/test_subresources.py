from __future__ import annotations

import base64
import json

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.cluster.manifests import WRITE_MODES, config_map, manifest

pytestmark = pytest.mark.once


def balancer(address):
    return manifest("v1", "Service", "s", status={"loadBalancer": {"ingress": [{"hostname": address}]}})


@pytest.mark.parametrize("mode", ["patch", "merge", "force", "server"])
def test_status(ok, live, mode):
    ok("k8s_service", name="s", type="LoadBalancer", ports=[{"port": 80}])
    options = {"subresource": "status", **WRITE_MODES[mode]}
    assert ok("k8s", definition=balancer("a"), check_mode=True, **options)["changed"]
    assert live("Service", "s")["status"] == {"loadBalancer": {}}
    results = [
        ok("k8s", definition={**balancer(address), "spec": {"type": "NodePort"}}, **options) for address in "aab"
    ]
    assert [(one["changed"], one["warnings"]) for one in results] == [(True, []), (False, []), (True, [])]
    assert results[2]["diff"]["after"] == {"status": balancer("b")["status"]}
    assert (live("Service", "s")["status"], live("Service", "s")["spec"]["type"]) == (
        balancer("b")["status"],
        "LoadBalancer",
    )


def test_what_cannot_be_written(ok, error):
    assert "Create it first" in error("k8s", definition=balancer("a"), subresource="status")
    assert not ok("k8s", definition=balancer("a"), subresource="status", state="patched")["changed"]
    assert "has no status subresource" in error("k8s", definition=config_map("a"), subresource="status")
    assert "has none" in error("k8s", kind="Service", name="s", subresource="status")
    assert "Add server_side_apply" in error("k8s", definition=balancer("a"), subresource="status", apply=True)
    assert "not with absent" in error("k8s", definition=balancer("a"), subresource="status", state="absent")


def test_approval(namespace, ok, error, live):
    subject = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string("CN=a"))
    request = subject.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(
        serialization.Encoding.PEM
    )
    spec = {"request": base64.b64encode(request).decode(), "signerName": "example.com/own", "usages": ["client auth"]}
    ok("k8s", definition=manifest("certificates.k8s.io/v1", "CertificateSigningRequest", namespace, spec=spec))

    def verdict(name):
        return {
            "kind": "csr",
            "name": namespace,
            "subresource": "approval",
            "definition": {"status": {"conditions": [{"type": name, "reason": "Known"}]}},
        }

    assert [ok("k8s", **verdict("Approved"), check_mode=check)["changed"] for check in (True, False, False)] == [
        True,
        True,
        False,
    ]
    assert "mutually exclusive" in error("k8s", **verdict("Denied"))
    assert [(one["type"], one["status"]) for one in live("csr", namespace)["status"]["conditions"]] == [
        ("Approved", "True")
    ]


def test_token(namespace, ok):
    ok("k8s", kind="ServiceAccount", name="robot")
    options = {"kind": "sa", "name": "robot", "subresource": "token", "definition": {"spec": {"audiences": ["vault"]}}}
    assert "status" not in ok("k8s", **options, check_mode=True)["result"]
    issued = ok("k8s", **options)
    token = issued["result"]["status"]["token"]
    assert token not in json.dumps(issued["diff"])
    review = {
        "apiVersion": "authentication.k8s.io/v1",
        "kind": "TokenReview",
        "spec": {"token": token, "audiences": ["vault"]},
    }
    assert (
        ok("k8s", definition=review)["result"]["status"]["user"]["username"]
        == f"system:serviceaccount:{namespace}:robot"
    )
    request = manifest("authentication.k8s.io/v1", "TokenRequest", "robot", spec={"expirationSeconds": 600})
    assert ok("k8s", definition=request, subresource="token")["result"]["spec"]["expirationSeconds"] == 600
