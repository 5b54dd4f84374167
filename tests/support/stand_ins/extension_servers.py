"""Stand in for the programs behind a webhook and an APIService. The real API server calls them on loopback."""

from __future__ import annotations

import base64
import datetime
import json

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.cluster.manifests import manifest
from tests.support.stand_ins.loopback_tls import TlsServer


class _SelfSigned:
    """The API server checks a Service's certificate for the Service's name, wherever that leads."""

    def __init__(self, folder):
        self.certificate, self._key = folder / "service.crt", folder / "service.key"

    def issue(self, host):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        name, day = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "service")]), datetime.timedelta(days=1)
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        pem = serialization.Encoding.PEM
        self.certificate.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        self._key.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        return self.certificate, self._key


class BehindAService(TlsServer):
    """`service` is the manifest of a Service that leads here, and `reference` how a configuration names it."""

    def __init__(self, folder, namespace, name):
        authority = _SelfSigned(folder)
        super().__init__(authority, f"{name}.{namespace}.svc")
        self.ca_bundle = base64.b64encode(authority.certificate.read_bytes()).decode()
        self.reference = {"namespace": namespace, "name": name, "port": int(self.url.rpartition(":")[2])}
        spec = {"type": "ExternalName", "externalName": "localhost", "selector": {"app": name}}
        self.service = manifest("v1", "Service", name, spec=spec)


class Webhook(BehindAService):
    """Answers only while `is_up()`. `admitted` are the names of the objects that it has let in for real."""

    def __init__(self, folder, namespace, name, is_up):
        super().__init__(folder, namespace, name)
        self.admitted = []
        self._is_up = is_up

    def configuration(self, group):
        namespace, name = self.reference["namespace"], self.reference["name"]
        hook = {
            "name": "check.example.com",
            "clientConfig": {"service": self.reference, "caBundle": self.ca_bundle},
            "rules": [{"apiGroups": [group], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE"]}],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        kind = "ValidatingWebhookConfiguration"
        return manifest("admissionregistration.k8s.io/v1", kind, f"{namespace}-{name}", webhooks=[hook])

    def handle(self, request):
        review = json.loads(request.body)
        asked = review.pop("request")
        if not self._is_up():
            request.reply(503)
            return
        self.admitted += [] if asked["dryRun"] else [asked["name"]]
        request.reply(200, {**review, "response": {"uid": asked["uid"], "allowed": True}})


class AggregatedServer(BehindAService):
    """Serves one group by handing its requests to another control plane, which has a CRD for it."""

    def __init__(self, folder, namespace, backend, group):
        super().__init__(folder, namespace, "aggregated")
        self._backend, self._group = backend, group
        spec = {"group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100}
        spec |= {"service": self.reference, "caBundle": self.ca_bundle}
        self.api_service = manifest("apiregistration.k8s.io/v1", "APIService", f"v1.{group}", spec=spec)

    def handle(self, request):
        if not request.path.startswith(f"/apis/{self._group}/"):
            request.reply(404)
            return
        body = json.loads(request.body) if request.body else None
        response = self._backend.open(request.command, request.path, body, request.headers.get("Content-Type"))
        request.reply(response.status, response.data)
