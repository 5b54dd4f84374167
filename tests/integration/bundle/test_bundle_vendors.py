"""Manifests as vendors ship them: autoscalers, shared fields, other installers, Jobs and hooks."""

from __future__ import annotations

import itertools
import json
import subprocess
import threading

import pytest
import yaml

from tests.support.cluster import bundles
from tests.support.cluster.bundles import Driver, actions, marked, removed, writes
from tests.support.cluster.fault_proxy import answer, first, pass_on
from tests.support.cluster.manifests import config_map, crd, install_crds, job, manifest, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
WEB = ("web", "deployments", "apps/v1")


def autoscaler(least=3):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    spec = {"minReplicas": least, "maxReplicas": 5, "scaleTargetRef": target}
    return manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec=spec)


def replicas(bundle):
    return bundle.get(*WEB)["spec"]["replicas"]


def test_autoscaled_replicas_are_set_once(bundle):
    def release(count, image="runs"):
        return [workload("Deployment", "web", image, replicas=count), autoscaler()]

    bundle.ok(release(1))
    programs.eventually(lambda: replicas(bundle) == 3, "the autoscaler")

    assert not bundle.ok(release(1))["changed"]
    assert bundle.ok(release(2, "newer"))["summary"]["changes"][0]["paths"] == [
        "spec.template.spec.containers[name=main].image"
    ]
    assert replicas(bundle) == 3
    forced = bundle.ok(release(1, "newer"), force_conflicts=True, check=True)
    assert forced["diff"][0]["after"]["spec"] == {"replicas": 1}
    bundle.ok(release(0))
    assert replicas(bundle) == 0 and not bundle.ok(release(0))["changed"]
    bundle.ok(release(4))
    assert replicas(bundle) == 4


def test_replicas_that_the_bundle_still_manages_are_not_reset_under_anothers_autoscaler(bundle, cluster):
    bundle.ok([workload("Deployment", "web", replicas=2)])
    cluster.request("POST", bundle.path("", "horizontalpodautoscalers", "autoscaling/v2"), autoscaler(1))

    for spec in ({"replicas": 1}, {}):
        assert not bundle.ok([workload("Deployment", "web", **spec)])["changed"]
    assert replicas(bundle) == 2


def test_a_conflict_in_check_mode_shows_the_whole_diff(bundle, cluster):
    bundle.ok([config_map("a", {"x": "1", "y": "1"}), config_map("b"), config_map("old")])
    cluster.request("PATCH", bundle.path("a"), {"data": {"x": "hotfix"}})

    plan = bundle.fails([config_map("a", {"x": "1", "y": "2"}), config_map("b", {"key": "new"})], check=True)

    assert "Conflict on ConfigMap" in plan["msg"] and not plan["changed"]
    assert [(one["before"]["data"], one["after"].get("data")) for one in plan["diff"]] == [
        ({"x": "hotfix", "y": "1"}, {"x": "1", "y": "2"}),
        ({"key": "value"}, {"key": "new"}),
        ({"key": "value"}, None),
    ]


def test_ignore_fields(bundle, cluster):
    def release(value):
        web = workload("Deployment", "web", f"image:{value}", replicas=0)
        web["spec"]["template"]["spec"] |= {"tolerations": [{"key": "k", "value": value}]}
        web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "A", "value": value}]
        return [web, config_map("tuned", {"x": value, "y": value}), config_map("plain", {"x": value})]

    pod = "spec.template.spec"
    rules = [
        {"kind": "Deployment", "paths": [f"{pod}.containers[name=main].image", f"{pod}.tolerations[*].value"]},
        {"kind": "cm", "name": "tuned", "paths": ["data.x", "metadata.labels"]},
    ]
    bundle.ok(release("1"), ignore_fields=rules)
    theirs = {"containers": [{"name": "main", "image": "theirs"}], "tolerations": [{"key": "k", "value": "theirs"}]}
    patch = {"spec": {"template": {"spec": theirs}}}
    cluster.request("PATCH", bundle.path(*WEB), patch, "application/strategic-merge-patch+json")

    assert "ignore_fields" in bundle.fails(release("1"))["msg"]
    bundle.ok(release("2"), ignore_fields=rules)

    live = bundle.get(*WEB)["spec"]["template"]["spec"]
    assert (live["containers"][0]["image"], live["tolerations"]) == ("theirs", theirs["tolerations"])
    assert live["containers"][0]["env"][0]["value"] == "2"
    assert (bundle.get("tuned")["data"], bundle.get("plain")["data"]) == ({"x": "1", "y": "2"}, {"x": "2"})
    assert not bundle.ok(release("2"), ignore_fields=rules, force_conflicts=True)["changed"]
    idle = bundle.ok(release("2"), ignore_fields=[*rules, {"kind": "Deploymnt", "paths": ["spec"]}])
    assert "ignore_fields names Deploymnt" in idle["warnings"][0]
    assert "is not a path" in bundle.fails(release("2"), ignore_fields=[{"kind": "cm", "paths": ["a..b"]}])["msg"]


def install_with(manager, bundle, objects, folder):
    if manager != "helm":
        verb = ["create"] if manager == "kubectl-create" else ["apply", "--server-side"]
        bundle.plane.kubectl(*verb, "-n", bundle.namespace, "-f-", stdin="".join(map(json.dumps, objects)))
        return
    (folder / "templates").mkdir()
    (folder / "Chart.yaml").write_text("{apiVersion: v2, name: web, version: 1.0.0}")
    (folder / "templates/all.yaml").write_text(yaml.safe_dump_all(objects))
    command = [programs.program("helm-3", "helm"), "install", "web", folder, "-n", bundle.namespace]
    variables = {"HOME": str(folder), "KUBECONFIG": str(bundle.plane.kubeconfig)}
    subprocess.run(command, env=variables, check=True, capture_output=True)


@pytest.mark.parametrize("manager", ["kubectl", "kubectl-create", "helm"])
def test_adopt_from(bundle, manager, tmp_path):
    old = [workload("Deployment", "web", replicas=0, minReadySeconds=5), config_map("a", {"x": "1", "goes": "1"})]
    new = [workload("Deployment", "web", replicas=0), config_map("a", {"x": "1"})]
    install_with(manager, bundle, old, tmp_path)

    assert bundle.ok(old, check=True)["warnings"] == []
    warnings = sorted(bundle.ok(new)["warnings"])
    assert [text.split(": ")[1] for text in warnings] == [
        f"{path}. To remove them, list {manager} in adopt_from." for path in ("data.goes", "spec.minReadySeconds")
    ]
    new[1]["data"]["x"] = "2"
    assert "list that in adopt_from" in bundle.fails(new)["msg"]

    plan, done = (bundle.ok(new, check, adopt_from=[manager]) for check in (True, False))

    assert plan["objects"] == done["objects"] and "spec.minReadySeconds" in removed(done)["web"]
    assert bundle.get("a")["data"] == {"x": "2"} and done["warnings"] == []
    assert not bundle.ok(new, adopt_from=[manager])["changed"]


def test_an_adoption_survives_a_controller_that_keeps_rewriting_status(bundle, cluster, proxy):
    def write_status_first(*arguments):
        with lock:
            cluster.request("PATCH", f"{path}/status", {"status": {"beat": next(beats)}})
        pass_on(*arguments)

    group, lock, beats = f"{bundles.unique()}.example.com", threading.Lock(), itertools.count()
    install_crds(cluster, crd(group, "Widget", subresources={"status": {}}))
    path, widget = bundle.path("one", "widgets", f"{group}/v1"), manifest(f"{group}/v1", "Widget", "one", spec={"a": 1})
    older = {**widget, "spec": {"a": 1, "goes": 1}}
    cluster.request("POST", f"{path.rpartition('/')[0]}?fieldManager=kubectl-client-side-apply", older)
    proxy.rule = lambda seen: write_status_first if seen.method == "PATCH" and seen.path == path else None

    assert actions(bundle.ok([widget])) == {"Widget/one": "adopted"}
    assert cluster.get(path)["spec"] == {"a": 1} and not bundle.ok([widget])["changed"]


def fleeting(image="completes", seconds=0, **more):
    body = job("setup", image)
    body["spec"]["ttlSecondsAfterFinished"] = seconds
    body["spec"]["template"]["spec"]["containers"][0] |= more
    return [body]


def await_no_job(bundle):
    programs.eventually(lambda: not bundle.get("setup", "jobs", "batch/v1"), "the Job to delete itself")


@pytest.mark.parametrize("wait", [True, False])
def test_a_job_that_deletes_itself_runs_once_for_each_spec(bundle, proxy, wait):
    for version in ("1", "2"):
        assert actions(bundle.ok(fleeting(args=[version]), wait=wait)) == {"Job/setup": "created"}
        await_no_job(bundle)
        proxy.seen.clear()
        for check in (True, False):
            again = bundle.ok(fleeting(args=[version]), check, wait=wait)
            assert not again["changed"] and "already run" in again["objects"][0]["reason"]
        assert not [seen for seen in proxy.seen if seen.is_write]
    bundle.ok([config_map("a")])
    assert "data" not in bundle.plane.get(bundle.record_path)


def test_the_outcome_of_a_job_that_is_gone_before_the_wait_is_still_read(bundle, proxy):
    def too_late(*arguments):
        await_no_job(bundle)
        pass_on(*arguments)

    def run(image):
        proxy.seen.clear()
        proxy.rule = first(1, lambda seen: "jobs" in seen.path and "fieldSelector" in seen.query, too_late)
        return bundle.run(fleeting(image))

    for _again in range(2):
        assert "BackoffLimitExceeded" in run("fails")["msg"] and len(writes(proxy)) == 1
    done = run("completes")
    assert (done["failed"], done["warnings"]) == (False, [])
    proxy.rule = lambda seen: answer(403) if seen.is_watch else too_late if "fieldSelector" in seen.query else None
    assert "before its result could be read" in bundle.fails(fleeting("fails"))["msg"]


def test_a_finished_job_that_has_yet_to_delete_itself_makes_way(bundle):
    bundle.ok(fleeting(seconds=600))

    assert not bundle.ok(fleeting(seconds=600))["changed"]
    assert actions(bundle.ok(fleeting(seconds=600, args=["2"]))) == {"Job/setup": "recreated"}


def test_a_record_of_finished_jobs_opens(bare_plane):
    bundle = Driver(bare_plane, "default", "jobs")
    bundle.ok([config_map("jobs")])
    stored = '{"default/setup": "74e837f2f85966309fd441fe8e7d8cb6026e3cae137de4a7409b4fb83b5059ce"}'
    bare_plane.request("PATCH", bundle.record_path, {"data": {"finished-jobs.v1": stored}})

    assert actions(bundle.ok([config_map("jobs"), *fleeting()], check=True))["Job/setup"] == "unchanged"


def test_helms_test_delete_and_rollback_hooks_are_not_created(bundle):
    hooks = ["test", "pre-delete, post-rollback", "test-success", "pre-install,pre-delete", "post-upgrade"]
    definition = [marked(config_map(f"c{index}"), **{"helm.sh/hook": hook}) for index, hook in enumerate(hooks)]

    done = bundle.ok(definition)

    assert [one["action"] for one in done["objects"]] == ["ignored"] * 3 + ["created"] * 2
    assert done["objects"][0]["reason"] == "it is a Helm test hook" and not bundle.get("c0")
    assert not bundle.ok(definition)["changed"]
    assert "no object but Helm hooks" in bundle.fails(definition[:3])["msg"]


def test_the_summary_leads_with_what_destroys_and_a_schema_does_not_drown_the_diff(bundle):
    def release(fields, value):
        schema = {"type": "object", "properties": {name: {"type": "string"} for name in fields}}
        frozen = {**config_map("frozen", {"key": value}), "immutable": True}
        return [config_map(f"only-{value}"), crd(f"{bundle.namespace}.example.com", "Widget", schema=schema), frozen]

    fields = [f"field{number}" for number in range(500)]
    installed = bundle.ok(release(fields, "1"), diff_created=True)

    plan = bundle.ok(release([*fields[1:], "colour"], "2"), recreate=True, check=True)

    assert plan["summary"]["counts"] == {"created": 1, "updated": 1, "recreated": 1, "deleted": 1}
    assert [(one["action"], one["paths"]) for one in plan["summary"]["changes"]] == [
        ("deleted", []),
        ("recreated", ["data.key"]),
        ("updated", ["spec.versions[name=v1].schema"]),
        ("created", []),
    ]
    assert plan["diff"][1]["after"]["spec"]["versions"][0]["schema"] == {
        "fields": 501,
        "fields removed": ["field0"],
        "fields added": ["colour"],
    }
    assert "field7" not in json.dumps([installed["diff"], plan["diff"]])


def test_a_failure_gives_each_cause_once(bundle):
    refused = bundle.fails([{**config_map(f"c{number}"), "date": {}} for number in range(30)])

    heading, cause, others = refused["msg"].splitlines()
    assert "has 30 problems" in heading and "date: unknown field" in cause and "and 26 more" in others
    assert len(refused["problems"]) == 30


def test_many_conflicts_with_one_manager_are_one_cause(bundle, cluster):
    def release(value):
        return [config_map(f"c{number}", {f"key{number}": value}) for number in range(8)]

    for body in release("old"):
        cluster.request("POST", bundle.path("") + "?fieldManager=helm", body)

    _heading, cause, others = bundle.fails(release("new"))["msg"].splitlines()

    assert "list that in adopt_from" in cause and "and 4 more" in others
