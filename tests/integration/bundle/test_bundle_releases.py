"""Releasing an application: waves, migrations, restarts and the way back."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import bundles
from tests.support.cluster.bundles import actions, in_wave, marked, using, writes
from tests.support.cluster.fault_proxy import answer, first
from tests.support.cluster.manifests import config_map, crd, install_crds, job, manifest, pod, secret, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
WEB = ("web", "deployments", "apps/v1")


def release(version, migration="completes", image="runs", password="old"):
    migrate = in_wave(using(job("migrate", migration), secret="login"), -1)
    migrate["spec"]["template"]["spec"]["containers"][0]["args"] = [version]
    web = using(workload("Deployment", "web", image), secret="login")
    web["spec"]["template"]["spec"]["containers"][0]["args"] = [version]
    return [web, migrate, secret("login", password=password)]


def version_of(bundle):
    return bundle.get(*WEB)["spec"]["template"]["spec"]["containers"][0]["args"][0]


def content(bundle, *where):
    body = bundle.get(*where)
    managers = {one["manager"] for one in body["metadata"]["managedFields"] if not one.get("subresource")}
    return body.get("spec"), body.get("data"), body["metadata"].get("labels"), managers


@pytest.mark.parametrize("wait", [True, False])
def test_a_failed_migration_stops_the_new_image_and_runs_again(bundle, proxy, wait):
    bundle.ok(release("1"), wait=wait)
    assert [seen.path.split("/")[-1] for seen in writes(proxy)] == ["login", "migrate", "web"]

    for _again in range(2):
        assert actions(bundle.ok(release("2", "fails"), check=True))["Job/migrate"] == "recreated"
        failed = bundle.fails(release("2", "fails"), wait=wait)
        assert "BackoffLimitExceeded" in failed["msg"] and "wait for an earlier wave" in failed["msg"]
        assert list(actions(failed).values()) == ["skipped", "recreated", "unchanged"] and version_of(bundle) == "1"

    assert list(actions(bundle.ok(release("2"), wait=wait)).values()) == ["updated", "recreated", "unchanged"]
    bundle.plane.request("DELETE", bundle.path("migrate", "jobs", "batch/v1") + "?propagationPolicy=Background")
    assert not bundle.ok(release("2"), wait=wait)["changed"]


def test_a_migration_that_cannot_start_makes_way_for_its_fix_and_a_running_one_does_not(bundle):
    def start(image):
        result = bundle.ok([job("migrate", image)], wait=False)
        programs.eventually(lambda: f"'image': '{image}'" in str([one["status"] for one in pods()]), "the Pod")
        return actions(result)["Job/migrate"]

    def pods():
        return bundle.get("", "pods")["items"]

    assert [start("missing"), start("runs")] == ["created", "recreated"]
    assert "may still be running" in bundle.fails([job("migrate", "completes")])["msg"]


def test_a_migration_that_has_gone_is_not_repeated_after_a_kill_or_a_failed_successor(bundle, proxy):
    definition = [in_wave(job("migrate", "completes"), -1), config_map("last")]
    proxy.rule = lambda _seen: answer(401) if any(one.path.endswith("/last") for one in writes(proxy)) else None
    bundle.fails(definition)
    proxy.rule = lambda _seen: None
    bundle.let_the_hold_run_out()
    bundle.plane.request("DELETE", bundle.path("migrate", "jobs", "batch/v1") + "?propagationPolicy=Background")

    bundle.fails([in_wave(job("successor", "fails"), -1), config_map("last")])

    assert actions(bundle.ok(definition))["Job/migrate"] == "unchanged"
    bundle.ok([config_map("last")])
    assert not bundle.get("kindred-bundle-app").get("data")


def test_a_charts_install_and_upgrade(bundle, proxy):
    def chart(version):
        web, migrate, _login = release(version)
        seed = {**migrate, "metadata": {"name": "seed", "annotations": {"helm.sh/hook": "post-install"}}}
        migrate["metadata"]["annotations"] = {"helm.sh/hook": "pre-upgrade"}
        return [migrate, seed, web]

    def written(definition):
        proxy.seen.clear()
        plan, done = (bundle.ok(definition, check) for check in (True, False))
        assert actions(plan) == actions(done) and plan["changed"] == done["changed"]
        return [seen.path.split("/")[-1] for seen in writes(proxy) if seen.method == "PATCH"], done["changed"]

    assert written(chart("1")) == (["web", "seed", "migrate"], True)
    assert written(chart("2")) == (["migrate", "web"], True)
    assert written(chart("2")) == ([], False)


def test_a_hook_that_is_a_pod_must_end_before_the_next_wave(bundle):
    def definition(image):
        hook = marked(pod("migrate", image), **{"helm.sh/hook": "pre-install,pre-upgrade"})
        return [{**hook, "spec": {**hook["spec"], "restartPolicy": "Never"}}, config_map(image)]

    bundle.ok(definition("completes"))

    assert list(actions(bundle.fails(definition("runs"), wait_timeout=2)).values())[:2] == ["recreated", "skipped"]


def test_hooks_as_their_own_tools_spell_them(bundle, proxy):
    nameless = {**job("x", "completes"), "metadata": {"generateName": "migrate-"}}
    definition = [
        marked(config_map(None, generateName="last-"), **{"helm.sh/hook": "post-upgrade"}),
        marked(config_map("later"), **{"kindred.cluster/wave": 2}),
        config_map("plain"),
        marked(nameless, **{"argocd.argoproj.io/hook": "PreSync"}),
        marked(config_map("never"), **{"argocd.argoproj.io/hook": "SyncFail"}),
    ]

    bundle.ok(definition)

    assert [seen.path.split("/")[-1] for seen in writes(proxy)] == ["migrate", "plain", "later", "last"]
    assert not bundle.ok(definition)["changed"]
    assert "must be a whole number" in bundle.fails([in_wave(config_map("a"), "first")])["msg"]


def test_a_later_wave_may_use_a_kind_that_an_earlier_ones_operator_installs(bundle, cluster):
    group = f"{bundles.unique()}.example.com"
    widget = manifest(f"{group}/v1", "Widget", "one")
    assert "nothing was written" in bundle.fails([config_map("operator"), widget])["msg"]

    with ThreadPoolExecutor() as pool:
        running = pool.submit(bundle.ok, [config_map("operator"), in_wave(widget, 1)])
        programs.eventually(lambda: running.done() or bundle.get("operator"), "the first wave")
        install_crds(cluster, crd(group, "Widget"))

    assert set(actions(running.result()).values()) == {"created"} and f"Widget.{group}" in bundle.record[bundles.KINDS]


def test_only_the_workloads_that_use_a_changed_secret_roll(bundle):
    def definition(password, **labels):
        login = marked(secret("login", password=password), "labels", **labels)
        other = using(workload("Deployment", "other", replicas=0), config_map="login")
        return [using(workload("Deployment", "web", replicas=0), secret="login"), other, login, config_map("login")]

    def run(*arguments, **labels):
        plan, done = (
            bundle.ok(definition(*arguments, **labels), check, restart_on_change=True) for check in (True, False)
        )
        assert actions(plan) == actions(done)
        return [label for label, action in actions(done).items() if action != "unchanged"]

    def template():
        return json.dumps(bundle.get(*WEB)["spec"]["template"])

    bundle.ok(definition("old"))
    assert run("old") == []
    assert run("new") == ["Deployment/web", "Secret/login"] and run("new") == []
    with_new = template()
    assert run("new", team="a") == ["Secret/login"]
    assert run("old") == run("new") == ["Deployment/web", "Secret/login"]
    assert template() != with_new, "the same value must not give the same annotation"


def test_atomic_puts_back_what_a_failed_wait_changed(bundle, cluster):
    def frozen(value):
        return {**config_map("frozen", {"key": value}), "immutable": True}

    options = {"atomic": True, "restart_on_change": True, "recreate": True}
    good = [*release("1"), frozen("1"), config_map("dropped")]
    bundle.ok(good, **options)
    cluster.request(
        "POST", bundle.path("") + "?fieldManager=kubectl-client-side-apply", config_map("theirs", {"a": "1"})
    )
    places = [WEB, ("login", "secrets"), ("frozen",), ("theirs",), ("dropped",)]
    before = [content(bundle, *where) for where in places]
    bad = [*release("2", image="never-ready", password="new"), frozen("2"), config_map("theirs"), config_map("added")]

    failed = bundle.fails([*bad, bundles.claim("data")], wait_timeout=8, **options)

    cause, *rest = failed["msg"].splitlines()
    assert "Deployment" in cause and "The way back failed" not in failed["msg"], failed["msg"]
    assert any(line.startswith("Put back:") and "Secret" in line for line in rest)
    assert list(actions(failed).values()) == ["reverted", "recreated", *["reverted"] * 4, "created", "skipped"]
    assert [content(bundle, *where) for where in places] == before
    assert not bundle.get("added") and bundle.get("data", "persistentvolumeclaims")
    assert bundle.get(*WEB)["status"]["replicas"] == 1
    again = actions(bundle.ok(good, check=True, **options))
    assert {label for label, action in again.items() if action != "unchanged"} == {
        "Job/migrate",
        "PersistentVolumeClaim/data",
    }


def test_atomic_gets_a_stateful_set_past_its_broken_pod(bundle):
    bundle.ok([workload("StatefulSet", "db")])

    failed = bundle.fails([workload("StatefulSet", "db", "never-ready")], atomic=True, wait_timeout=8)

    assert (
        "The way back failed" not in failed["msg"]
        and bundle.get("db-0", "pods")["spec"]["containers"][0]["image"] == "runs"
    )


def test_atomic_after_a_refused_write_and_not_after_a_failed_prune(bundle, proxy):
    bundle.ok([config_map("a"), config_map("old")])
    definition = [config_map("a", {"key": "new"}), secret("b")]

    proxy.rule = first(1, lambda seen: seen.is_write and seen.path.endswith("/b"), answer(403))
    assert "injected 403" in bundle.fails(definition, atomic=True, concurrency=1)["msg"].splitlines()[0]
    assert not bundle.ok([config_map("a"), config_map("old")], check=True)["changed"]
    proxy.rule = first(1, lambda seen: seen.method == "DELETE", answer(403))
    assert list(actions(bundle.fails(definition, atomic=True)).values()) == ["updated", "created", "failed"]


def test_a_rollback_and_a_scale_do_not_block_the_fix(bundle, ok):
    def web(image, *variables):
        body = workload("Deployment", "web", image, replicas=1)
        body["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": one, "value": "1"} for one in variables]
        return [body]

    bundle.ok(web("one", "OLD", "BOTH"))
    bundle.ok(web("bad", "BOTH"))
    ok("k8s_rollback", kind="Deployment", name="web")
    ok("k8s_scale", kind="Deployment", name="web", replicas=2, wait=False)

    assert [bundle.ok(web("fixed", "BOTH"), check)["changed"] for check in (True, False, False)] == [True, True, False]

    spec = bundle.get(*WEB)["spec"]
    [container] = spec["template"]["spec"]["containers"]
    assert (spec["replicas"], container["image"], [one["name"] for one in container["env"]]) == (1, "fixed", ["BOTH"])


def test_wait_for_replaces_an_objects_readiness(bundle):
    definition = [workload("Deployment", "web", "never-ready"), config_map("a")]
    scheduled = {"kind": "deploy", "wait_fields": [{"path": "status.updatedReplicas", "value": 1}]}

    bundle.ok(definition, wait_for=[scheduled])

    never = {"kind": "ConfigMap", "name": "a", "wait_condition": {"type": "Synced"}}
    assert "no Synced condition" in bundle.fails(definition, wait_for=[scheduled, never], wait_timeout=1)["msg"]
    assert "needs a wait_condition" in bundle.fails(definition, wait_for=[{"kind": "cm"}])["msg"]
