"""Objects that the bundle's own webhooks and APIServices must handle."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from tests.support.cluster import bundles
from tests.support.cluster.bundles import KINDS, Driver, actions
from tests.support.cluster.manifests import crd, install_crds, manifest, workload
from tests.support.harness import programs
from tests.support.stand_ins.extension_servers import AggregatedServer, Webhook

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries, "back_off", lambda tries: 0.05)


def is_available(bundle, name):
    return bool((bundle.get(name, "deployments", "apps/v1") or {}).get("status", {}).get("availableReplicas"))


def start_pod(bundle, name):
    """Report a `never-ready` Pod as ready."""

    def running():
        pods = bundle.get("", "pods")["items"]
        return [one for one in pods if one["metadata"]["labels"]["app"] == name and one["status"]["phase"] == "Running"]

    [pod] = programs.eventually(running, f"the Pod of {name}")
    ready = [{**pod["status"]["conditions"][0], "status": "True"}]
    bundle.plane.request(
        "PATCH", bundle.path(pod["metadata"]["name"], "pods") + "/status", {"status": {"conditions": ready}}
    )


def test_an_object_waits_for_the_webhook_and_a_later_run_goes_on(bundle, tmp_path):
    group = f"{bundles.unique()}.example.com"
    with Webhook(tmp_path, bundle.namespace, "hook", lambda: is_available(bundle, "hook")) as hook:
        definition = [manifest(f"{group}/v1", "Issuer", "first"), crd(group, "Issuer"), hook.configuration(group)]
        definition += [hook.service, workload("Deployment", "hook", "never-ready")]

        stuck = bundle.fails(definition, wait_timeout=1)

        assert "they wait for ValidatingWebhookConfiguration" in stuck["msg"] and "Deployment" in stuck["msg"]
        assert actions(stuck)["Issuer/first"] == "skipped"
        assert actions(bundle.ok(definition, check=True))["Issuer/first"] == "created"
        start_pod(bundle, "hook")
        bundle.ok(definition)
        assert hook.admitted == ["first"] and not bundle.ok(definition)["changed"]
        bundle.ok(wait=False)


def test_an_operator_whose_webhook_needs_its_own_certificate(bundle, tmp_path):
    """The operator's webhook takes all kinds, and its Pod starts only once the certificate manager has let its Certificate in."""
    group = f"{bundles.unique()}.example.com"
    operator = workload("Deployment", "operator", "never-ready")
    operator["spec"]["template"]["spec"]["volumes"] = [{"name": "tls", "secret": {"secretName": "operator-tls"}}]
    certificate = {"secretName": "operator-tls", "issuerRef": {"name": "self-signed"}}
    with (
        Webhook(tmp_path, bundle.namespace, "manager", lambda: is_available(bundle, "manager")) as manager,
        Webhook(tmp_path, bundle.namespace, "operator", lambda: is_available(bundle, "operator")) as hook,
        ThreadPoolExecutor() as pool,
    ):
        definition = [
            *(crd(group, kind) for kind in ("Issuer", "Certificate", "Widget")),
            manifest(f"{group}/v1", "Widget", "widget"),
            manifest(f"{group}/v1", "Certificate", "serving", spec=certificate),
            manifest(f"{group}/v1", "Issuer", "self-signed"),
            *(hook.configuration("*"), hook.service, operator),
            *(manager.configuration(group), manager.service, workload("Deployment", "manager", minReadySeconds=1)),
        ]
        running = pool.submit(bundle.ok, definition)
        programs.eventually(lambda: running.done() or "serving" in manager.admitted, "the Certificate")
        start_pod(bundle, "operator")

        assert set(actions(running.result()).values()) == {"created"}
        assert sorted(manager.admitted) == ["self-signed", "serving", "widget"] and "widget" in hook.admitted
        bundle.ok(wait=False)


def test_a_kind_that_the_bundles_own_api_service_serves(bare_plane, cluster, tmp_path):
    group, bundle = f"{bundles.unique()}.example.com", Driver(bare_plane, "default", "aggregated")
    install_crds(cluster, crd(group, "Flunder", scope="Cluster"))
    with AggregatedServer(tmp_path, "default", cluster, group) as server:
        definition = [manifest(f"{group}/v1", "Flunder", "one"), server.api_service, server.service]

        assert "Flunder" in bundle.fails(definition, wait=False)["msg"]
        assert actions(bundle.ok(definition, check=True)) == actions(bundle.ok(definition))
        assert cluster.get(f"/apis/{group}/v1/flunders/one") and f"Flunder.{group}" in bundle.record[KINDS]
        assert not bundle.ok(definition)["changed"]
        assert set(actions(bundle.ok()).values()) == {"deleted"}
        assert not cluster.get(f"/apis/{group}/v1/flunders/one")
