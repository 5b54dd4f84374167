"""What a wait waits for, and what ends it early. Tests write the status where no controller would."""

from __future__ import annotations

import concurrent.futures
import time

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base import progress
from tests.support.cluster.fault_proxy import answer, first
from tests.support.cluster.manifests import config_map, crd, install_crds, job, manifest, pod, secret, workload
from tests.support.harness import programs
from tests.support.harness.playbook import task

pytestmark = pytest.mark.once
BRIEFLY = {"wait": True, "wait_timeout": 1}


@pytest.fixture
def meanwhile(proxy):
    """Run `waiting`, and `act` once it has sent a request that `has_begun`."""

    def both(waiting, act, has_begun=lambda seen: seen.is_watch):
        proxy.seen.clear()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            running = pool.submit(waiting)
            programs.eventually(lambda: running.done() or any(map(has_begun, list(proxy.seen))), "the wait to begin")
            assert not running.done(), running.result()
            act()
            return running.result()

    return both


@pytest.mark.parametrize("how", ["write", "rollback", "restart"])
def test_a_deadline_that_an_earlier_rollout_missed(ok, error, live, how):
    def web(image):
        return workload("Deployment", "web", image, progressDeadlineSeconds=4)

    ok("k8s", definition=web("runs"))
    programs.eventually(lambda: live("Deployment", "web")["status"].get("availableReplicas"), "the first rollout")
    assert (
        "\n  ProgressDeadlineExceeded"
        in ok("k8s", definition=web("missing"), wait=True, continue_on_error=True)["error"]["msg"]
    )
    assert "\n  ProgressDeadlineExceeded" in error("k8s", definition=web("missing"), wait=True)
    if how == "restart":  # It mends nothing, and so fails by a deadline of its own.
        started = time.monotonic()
        with pytest.raises(AssertionError, match="ProgressDeadlineExceeded"):
            ok("k8s_restart", kind="deploy", name="web", wait=True)
        assert time.monotonic() - started > 3
    elif how == "write":
        ok("k8s", definition=web("runs-too"), wait=True)
    else:
        ok("k8s_rollback", kind="deploy", name="web", wait=True)


def test_a_deadline_that_is_still_shown_after_the_mending_write(cluster, namespace, ok, meanwhile):
    """A paused controller cannot be had, so the condition is kept in place by a mend that lies in another object."""
    web = workload("Deployment", "web", "never-ready", progressDeadlineSeconds=1)
    ok("k8s", definition=web, wait=True, continue_on_error=True)

    def become_ready():
        pods = f"/api/v1/namespaces/{namespace}/pods"
        name = cluster.get(pods)["items"][0]["metadata"]["name"]
        cluster.request(
            "PATCH", f"{pods}/{name}/status", {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
        )

    meanwhile(lambda: ok("k8s", definition=[web, config_map("needed")], wait=True), become_ready)


def conditions(**statuses):
    return {"conditions": [{"type": name, "status": str(status), "reason": "Why"} for name, status in statuses.items()]}


def test_conditions_of_custom_kinds(cluster, ok, run):
    """A CRD stands in for OpenShift's ClusterOperator."""
    definitions = [crd("config.openshift.io", "ClusterOperator"), crd("config.openshift.io", "Other")]
    install_crds(cluster, *definitions)
    cases = [
        ("ClusterOperator", {}, "it has no Available condition"),
        ("ClusterOperator", conditions(Available=False), "Available is False"),
        ("ClusterOperator", conditions(Available=True, Degraded=True), "Degraded is True (Why)"),
        ("ClusterOperator", conditions(Available=True, Degraded=False), ""),
        ("Other", conditions(Ready=True, Reconciling=True), "after 0 s: it is reconciling (Why)"),
        ("Other", conditions(Stalled=True), "will not be ready: it is stalled (Why)"),
        ("Other", conditions(Stalled=False, Reconciling=False), ""),
    ]
    for number, (kind, status, said) in enumerate(cases):
        result = run(
            "k8s",
            definition=manifest("config.openshift.io/v1", kind, f"n{number}", status=status),
            wait=True,
            wait_timeout=0,
        )
        assert (result["failed"], said in result.get("msg", "")) == (bool(said), True), result
    ok("k8s", definition=definitions, state="absent", wait=True)


def test_a_claim_that_waits_for_its_first_pod(cluster, namespace, proxy, ok, error, run):
    def claim(name, storage):
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
            "storageClassName": storage,
        }
        return manifest("v1", "PersistentVolumeClaim", name, spec=spec)

    ok(
        "k8s",
        definition=manifest(
            "storage.k8s.io/v1", "StorageClass", namespace, provisioner="none", volumeBindingMode="WaitForFirstConsumer"
        ),
    )
    ok("k8s", definition=claim("idle", namespace), wait=True)
    assert len(ok("k8s_info", kind="pvc", wait=True)["resources"]) == 1
    user = pod("user")
    user["spec"]["volumes"] = [{"name": "v", "persistentVolumeClaim": {"claimName": "used"}}]
    ok("k8s", definition=[user, claim("used", namespace), claim("other", "missing")])
    assert all("not bound" in error("k8s_info", kind="pvc", name=name, **BRIEFLY) for name in ("used", "other"))
    proxy.rule = lambda seen: answer(403) if "storageclasses" in seen.path else None
    ok("k8s_info", kind="pvc", name="idle", **BRIEFLY)
    assert all("not bound" in error("k8s_info", kind="pvc", name=name, **BRIEFLY) for name in ("used", "other"))
    proxy.rule = lambda seen: answer(403) if seen.path.endswith((f"storageclasses/{namespace}", "events")) else None
    ok("k8s_info", kind="pvc", name="idle", **BRIEFLY)
    assert "not bound" in error("k8s_info", kind="pvc", name="used", **BRIEFLY)
    for why, is_idle in (
        ("didn't find available persistent volumes to bind", False),
        ("did not have enough free storage", False),
        ("were unschedulable", True),
    ):
        refused = {"type": "PodScheduled", "status": "False", "message": f"0/1 nodes are available: 1 node(s) {why}."}
        cluster.request(
            "PATCH", f"/api/v1/namespaces/{namespace}/pods/user/status", {"status": {"conditions": [refused]}}
        )
        assert bool(run("k8s_info", kind="pvc", name="used", **BRIEFLY).get("failed")) is not is_idle


@pytest.mark.parametrize("options", [{}, {"wait_condition": {"type": "ready"}}])
def test_a_failed_pod_that_is_being_deleted(ok, live, options):
    old, new = pod("old", "fails"), pod("new")
    old["metadata"] |= {"labels": {"a": "b"}, "finalizers": ["example.com/hold"]}
    new["metadata"] |= {"labels": {"a": "b"}}
    ok("k8s", definition=[old, new])
    programs.eventually(lambda: live("Pod", "old")["status"]["phase"] == "Failed", "the Pod to fail")
    ok("k8s", definition=old, state="absent")
    found = ok("k8s_info", kind="Pod", label_selectors=["a=b"], wait=True, **options)["resources"]
    assert [one["metadata"]["name"] for one in found] == ["new"]


def test_waiting_for_a_job_to_fail(ok, run):
    ok("k8s", definition=job("a", "fails"), wait=True, wait_condition={"type": "failed"})
    assert (
        "BackoffLimitExceeded"
        in run("k8s", definition=job("b", "fails"), wait=True, wait_condition={"type": "Complete"})["msg"]
    )


def test_a_kind_whose_crd_comes_later(cluster, namespace, ok, error, meanwhile):
    group = f"{namespace}.example.com"
    options = {"kind": "Late", "api_version": f"{group}/v1", "name": "a", "wait": True}
    assert "Timed out" in error("k8s_info", **options, wait_timeout=1)
    assert ok("k8s_info", kind="Pod", name="later", wait=True, check_mode=True)["resources"] == []
    never = ok("k8s_info", **options, check_mode=True)
    assert (never["api_found"], never["resources"], len(never["warnings"])) == (False, [], 1)

    def install():
        install_crds(cluster, crd(group, "Late"))
        ok("k8s", definition=manifest(f"{group}/v1", "Late", "a"))

    assert (
        len(meanwhile(lambda: ok("k8s_info", **options), install, lambda seen: seen.path == "/apis")["resources"]) == 1
    )


def test_a_watch_obeys_retry_after(proxy, ok, error):
    ok("k8s", definition=pod("a", "never-ready"))
    proxy.rule = first(100, lambda seen: seen.is_watch, answer(429, Retry_After="30"))
    error("k8s_info", kind="Pod", name="a", wait=True, wait_timeout=3)
    assert sum(seen.is_watch for seen in proxy.seen) == 1


def test_a_crash_loop_gives_its_exit_code_and_no_output(cluster, namespace, ok, error, live):
    ok("k8s", definition=pod("a", "never-ready"))
    programs.eventually(lambda: live("Pod", "a")["status"].get("containerStatuses"), "the Pod to start")
    status = live("Pod", "a")["status"]["containerStatuses"][0]
    status |= {
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 42, "reason": "Error", "message": "hunter2"}},
    }
    cluster.request(
        "PATCH", f"/api/v1/namespaces/{namespace}/pods/a/status", {"status": {"containerStatuses": [status]}}
    )
    subject = {"kind": "Pod", "name": "a", "namespace": namespace, "uid": live("Pod", "a")["metadata"]["uid"]}
    events = {
        "Unhealthy": "Readiness probe failed: hunter2",
        "FailedPostStartHook": "Exec lifecycle hook failed: hunter2",
    }
    ok(
        "k8s",
        definition=[
            manifest("v1", "Event", reason.lower(), type="Warning", reason=reason, message=said, involvedObject=subject)
            for reason, said in events.items()
        ],
    )
    message = error("k8s_info", kind="Pod", name="a", **BRIEFLY)
    assert all(
        words in message
        for words in ("CrashLoopBackOff; it last exited with 42", "Readiness probe failed", "FailedPostStartHook")
    )
    assert "hunter2" not in message


def test_wait_fields(cluster, namespace, proxy, ok, error, meanwhile):
    fields = [{"path": "data.count", "value": 3}, {"path": "metadata.labels[example.com/done]"}]
    ok("k8s", definition=config_map("a", {"count": "1"}))
    message = error("k8s_info", kind="cm", name="a", wait_fields=fields, **BRIEFLY)
    assert "data.count is 1; metadata.labels[example.com/done] is not set" in message

    def finish():
        for patch in ({"data": {"count": "3"}}, {"metadata": {"labels": {"example.com/done": ""}}}):
            cluster.request("PATCH", f"/api/v1/namespaces/{namespace}/configmaps/a", patch)

    found = meanwhile(lambda: ok("k8s_info", kind="cm", name="a", wait=True, wait_fields=fields), finish)["resources"]
    assert found[0]["metadata"]["labels"] == {"example.com/done": ""}
    assert len([seen for seen in proxy.seen if not seen.is_discovery]) == 2
    running = [
        {"path": "status.phase", "value": "Running"},
        {"path": "status.containerStatuses[*].ready", "value": False},
    ]
    assert (
        ok("k8s", definition=pod("p", "never-ready"), wait=True, wait_fields=running)["result"]["status"]["phase"]
        == "Running"
    )
    assert "is not a path" in error("k8s", definition=config_map("c"), wait=True, wait_fields=[{"path": "{.data}"}])


def test_a_timeout_shows_no_hidden_value(ok, error):
    ok("k8s", definition=[secret("s", key="hunter2"), config_map("c", {"key": "hunter2"})], apply=True)
    for kind, options in (("Secret", {}), ("cm", {"hidden_fields": ["data.key"]})):
        fields = [
            {"path": "data.key", "value": "wanted-value"},
            {"path": "data", "value": "x"},
            {"path": "metadata.annotations", "value": "x"},
        ]
        message = error("k8s_info", kind=kind, name=kind[0].lower(), wait_fields=fields, **BRIEFLY, **options)
        assert "data.key has another value" in message
        assert not any(value in message for value in ("hunter2", "aHVudGVyMg", "wanted-value"))


def test_metadata_only(namespace, proxy, ok, play):
    ok("k8s", definition=secret("s", key="hunter2"))
    for options in ({}, {"name": "s"}, {"wait": True}):
        (found,) = ok("k8s_info", kind="Secret", metadata_only=True, **options)["resources"]
        assert sorted(found) == ["apiVersion", "kind", "metadata"]
    assert sum("as=PartialObjectMetadata" in seen.headers["Accept"] for seen in proxy.seen) == 2
    asked = {"kind": "Secret", "namespace": namespace, "metadata_only": True}
    theirs = play([task("theirs", "kubernetes.core.k8s_info", asked)]).ok("theirs")["resources"]
    assert theirs == [found]


def test_a_long_wait_says_what_it_is_for(namespace, ok, error, monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_AFTER_SECONDS", 0.5)
    ok("k8s_lock", name="l", holder="other")
    said = []
    with progress.reported_to(said.append):
        error("k8s_info", kind="cm", name="kube-root-ca.crt", wait=True, wait_timeout=2, wait_fields=[{"path": "a"}])
        error("k8s_lock", name="l", holder="me", wait_timeout=2)
    assert said[0].startswith("Waiting for ")
    assert said[1].startswith(f'Waiting for the lock {namespace}/l, which is held by "other" (exclusive, expires 2')


@pytest.mark.parametrize("goal", [{"wait_condition": {"type": "Ready"}}, {"wait_fields": [{"path": "data.never"}]}])
def test_a_goal_is_waited_for_unless_wait_is_false(run, ok, goal):
    write = {"definition": config_map("a"), "wait_timeout": 1, **goal}
    assert ok("k8s", **write, wait=False)["changed"]
    assert run("k8s", **write)["failed"]


def test_a_condition_needs_its_type(error):
    assert "wait_condition needs type" in error(
        "k8s", definition=config_map("a"), wait=True, wait_condition={"reason": "Done"}
    )


def test_a_short_wait_does_not_look_at_the_pods(proxy, ok):
    ok("k8s", definition=workload("Deployment", "web"), wait=True)
    assert {seen.path.split("/")[6] for seen in proxy.seen if not seen.is_discovery} == {"deployments"}
