"""A release's objects are put back as they were deployed, and then rest."""

from __future__ import annotations

import json
import threading

import pytest

from tests.support.harness import programs
from tests.support.judges.helm import HOOK, RANDOM, SECRET, WORKLOAD, only, write_files

pytestmark = pytest.mark.once

POD = {"restartPolicy": "Never", "containers": [{"name": "one", "image": "completes"}]}
EDITED = {"containers": [{"name": "web", "image": "edited"}]}


def manifest(api_version, kind, name, annotations=None, **rest):
    metadata = {"name": name, "annotations": annotations}
    return json.dumps({"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest})


def webhook(name):
    hook = {"name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None"}
    hook |= {"failurePolicy": "Ignore", "clientConfig": {"url": "https://127.0.0.1:1", "caBundle": ""}}
    return manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, webhooks=[hook])


def found(result):
    return sorted((one["kind"], one["action"], *one["fields"]) for one in result["drift"])


@pytest.fixture
def path(namespace):
    groups = {"deployments": "apis/apps/v1", "jobs": "apis/batch/v1"}
    return lambda plural, name: f"/{groups.get(plural, 'api/v1')}/namespaces/{namespace}/{plural}/{name}"


def test_what_is_missing_or_edited_is_put_back(release, helm, cluster, chart, path, greeting):
    files = {"web": WORKLOAD, "random": RANDOM, "secret": SECRET, "hook": HOOK}
    write_files(chart, {f"templates/{name}.yaml": text for name, text in files.items()})
    release()
    random = cluster.get(path("configmaps", "web-shop-random"))["data"]
    for gone in (path("deployments", "web"), path("configmaps", "web-shop-random"), path("configmaps", "web-hook")):
        cluster.request("DELETE", gone)
    cluster.request("PATCH", path("configmaps", "web-shop"), {"data": {"greeting": "edited", "extra": "theirs"}})
    cluster.request("PATCH", path("secrets", "web-shop"), {"stringData": {"password": "by-hand"}})
    assert not release(repair_drift=False)["changed"]

    planned = release(check_mode=True)
    assert planned["changed"] and greeting() == "edited"
    assert found(planned) == [
        ("ConfigMap", "created"),
        ("ConfigMap", "updated", "data.greeting"),
        ("Deployment", "created"),
        ("Secret", "updated", "data.password"),
    ]
    assert {"data": {"greeting": "hello"}} in [one["after"] for one in planned["diff"]]
    assert "YnktaGFuZA" not in json.dumps(planned)
    done = release(wait=True)
    assert done["changed"] and found(done) == found(planned) and done["status"]["revision"] == "1"
    assert cluster.get(path("deployments", "web"))["status"]["readyReplicas"] == 1
    assert cluster.get(path("configmaps", "web-shop"))["data"] == {"greeting": "hello", "extra": "theirs"}
    assert cluster.get(path("configmaps", "web-shop-random"))["data"] == random
    helm.calls()
    assert not release()["changed"] and not helm.calls()
    assert release(values={"greeting": "next", "image": "next"})["drift"] == [] and greeting() == "next"


def test_what_others_rightly_change_is_no_drift(release, cluster, chart, namespace, path):
    scaler = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 5}
    gathered = {
        "aggregationRule": {
            "clusterRoleSelectors": [{"matchLabels": {"kubernetes.io/bootstrapping": "rbac-defaults"}}]
        },
        "rules": [],
    }
    objects = [
        WORKLOAD,
        manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec=scaler),
        manifest("rbac.authorization.k8s.io/v1", "ClusterRole", namespace, **gathered),
        manifest("batch/v1", "Job", "once", spec={"ttlSecondsAfterFinished": 0, "template": {"spec": POD}}),
        manifest("v1", "Secret", "certificate", data={"tls.crt": ""}),
        webhook(namespace),
    ]
    write_files(chart, {"templates/all.yaml": "\n---\n".join(objects)})
    release()
    hooks = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{namespace}"
    injected = [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Y2E="}]
    cluster.request("PATCH", hooks, injected, "application/json-patch+json")
    cluster.request("PATCH", path("deployments", "web/scale"), {"spec": {"replicas": 3}})
    cluster.request("PATCH", path("secrets", "certificate"), {"data": {"tls.crt": "Y2E="}})
    cluster.request("PATCH", path("configmaps", "web-shop"), {"data": {"greeting": "tuned"}})
    programs.eventually(lambda: not cluster.get(path("jobs", "once")), "the Job to go")
    ignoring = {"ignore_fields": [{"kind": "cm", "paths": ["data.greeting"]}]}
    rest = release(**ignoring, wait=True, wait_for_jobs=True)
    assert (rest["changed"], rest["drift"], rest["warnings"]) == (False, [], [])

    cluster.kubectl("set", "image", "-n", namespace, "deployment/web", "web=other")
    assert found(release(**ignoring)) == [("Deployment", "updated", "spec.template.spec.containers[name=web].image")]
    assert cluster.get(path("deployments", "web"))["spec"]["replicas"] == 3


def test_a_hooks_work_stays_and_is_done_again_for_a_new_webhook(release, cluster, chart, namespace, path):
    hooks = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{namespace}"
    when = {"helm.sh/hook": "post-install,post-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded"}
    job = manifest("batch/v1", "Job", "patch", when, spec={"suspend": True, "template": {"spec": POD}})
    write_files(chart, {"templates/webhook.yaml": webhook(namespace), "templates/job.yaml": job})

    def as_the_job():
        programs.eventually(lambda: cluster.get(path("jobs", "patch")), "the hook")
        tighter = [{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": "Fail"}]
        cluster.request("PATCH", hooks, tighter, "application/json-patch+json")
        cluster.request("PATCH", path("jobs", "patch"), {"spec": {"suspend": False}})

    for revision in ("1", "2"):
        threading.Thread(target=as_the_job, daemon=True).start()
        assert release(timeout="40s")["status"]["revision"] == revision
        assert not release()["changed"] and cluster.get(hooks)["webhooks"][0]["failurePolicy"] == "Fail"
        cluster.request("DELETE", hooks)


def test_what_cannot_be_put_back_is_named_and_rests(release, cluster, chart, namespace, path):
    write_files(chart, {"templates/secret.yaml": SECRET})
    release()
    cluster.request("PATCH", path("configmaps", "web-shop"), {"data": {"greeting": "edited"}, "immutable": True})
    cluster.request(
        "PATCH", path("secrets", "web-shop"), {"metadata": {"annotations": {"meta.helm.sh/release-name": "b"}}}
    )
    kept = release()
    assert (kept["changed"], kept["status"]["revision"]) == (False, "1")
    assert found(kept) == [("ConfigMap", "kept"), ("Secret", "kept")]
    assert all(words in " ".join(kept["warnings"]) for words in ("immutable", f"belongs to the release {namespace}/b"))


def test_a_port_that_was_renumbered_by_hand_is_put_back(release, cluster, chart, path):
    write_files(
        chart, {"templates/s.yaml": manifest("v1", "Service", "web", spec={"ports": [{"name": "a", "port": 80}]})}
    )
    release()
    cluster.request("PATCH", path("services", "web"), {"spec": {"ports": [{"name": "a", "port": 81}]}})
    assert [release()["changed"] for _time in range(2)] == [True, False]
    assert [one["port"] for one in cluster.get(path("services", "web"))["spec"]["ports"]] == [80]


@only("helm-3")
@pytest.mark.parametrize("slip", ["unknown: 1", "env: [{name: A, value: a}, {name: A, value: b}]"])
def test_what_only_a_client_side_helm_accepts_is_put_back(release, cluster, chart, namespace, path, slip):
    write_files(chart, {"templates/web.yaml": f"{WORKLOAD}          {slip}\n"})
    release()
    deployed = cluster.get(path("deployments", "web"))["spec"]
    for damage in (["set", "image", "deployment/web", "web=other"], ["delete", "deployment/web"]):
        assert not release()["changed"]
        cluster.kubectl(*damage, "-n", namespace)
        assert found(release(check_mode=True)) == found(release()) != []
        assert cluster.get(path("deployments", "web"))["spec"] == deployed


def test_a_key_without_a_value_outlasts_a_repair(release, cluster, chart, path):
    write_files(chart, {"templates/s.yaml": manifest("v1", "Secret", "s", stringData={"blank": None, "set": "a"})})
    release()
    for damage in (("PATCH", path("secrets", "s"), {"data": {"set": "Yg=="}}), ("DELETE", path("secrets", "s"))):
        cluster.request(*damage)
        assert found(release(check_mode=True)) == found(release()) != [] and not release()["changed"]
        assert cluster.get(path("secrets", "s"))["data"] == {"blank": "", "set": "YQ=="}


def test_an_edit_holds_up_no_upgrade(release, helm, cluster, chart, namespace, path, greeting):
    write_files(chart, {"templates/web.yaml": WORKLOAD, "templates/dropped.yaml": SECRET})
    release()
    write_files(chart, {"templates/dropped.yaml": ""})
    cluster.request("DELETE", path("secrets", "web-shop"))
    cluster.request("PATCH", path("configmaps", "web-shop"), {"data": {"greeting": "edited"}})
    cluster.kubectl("scale", "-n", namespace, "deployment/web", "--replicas=2")
    planned, done = (release(values={"greeting": "next"}, check_mode=mode) for mode in (True, False))
    edits = [("ConfigMap", "updated", "data.greeting"), ("Deployment", "updated", "spec.replicas")]
    assert found(planned) == found(done) == edits and greeting() == "next"
    assert cluster.get(path("deployments", "web"))["spec"]["replicas"] == 1
    if helm.major == 4:
        cluster.request("PATCH", path("deployments", "web"), {"spec": {"replicas": 2, "template": {"spec": EDITED}}})
        refused = release(ignore_fields=[{"kind": "deploy", "paths": ["spec.replicas"]}], fails=True)
        assert "1 conflict" in refused["msg"] and ".spec.replicas" in refused["msg"]


@only("helm-4")
def test_a_user_who_may_not_read_an_object_is_told(release, cluster, namespace):
    release()
    cluster.kubectl("create", "role", "records", "-n", namespace, "--verb=get,list", "--resource=secrets")
    cluster.kubectl("create", "rolebinding", "records", "-n", namespace, "--role=records", "--user=limited")
    blind = release(api_key=cluster.tokens["limited"])
    assert not blind["changed"] and f"may not read ConfigMap {namespace}/web-shop" in blind["warnings"][0]


def test_an_unchanged_release_is_waited_for(release, chart, namespace):
    write_files(chart, {"templates/web.yaml": WORKLOAD})
    release(values={"image": "missing"})
    failed = release(values={"image": "missing"}, wait=True, timeout="3s", fails=True)
    assert f"Deployment {namespace}/web: Timed out" in failed["msg"] and not failed["changed"]
    assert "ImagePullBackOff" in failed["msg"].splitlines()[0]
