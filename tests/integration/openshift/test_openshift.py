"""OpenShift's kinds, on the stand-in or on a real server."""

from __future__ import annotations

import base64
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster.fault_proxy import after_the_server, first, pass_on, reset
from tests.support.cluster.manifests import WRITE_MODES, config_map, crd, manifest, secret, workload
from tests.support.harness.examples import adapted, documented, examples
from tests.support.harness.playbook import BIN, MODULE, environment, task
from tests.support.harness.programs import eventually
from tests.support.stand_ins.openshift_cluster import (
    answer_project_request,
    deployment_config,
    fire_trigger,
    generated,
    images,
    path_of,
    project,
    template,
)
from tests.support.stand_ins.replay_server import ReplayServer

DATABASE = template(
    [
        config_map("db", {"url": "db://app:${PASSWORD}@${HOST}/orders"}),
        secret("db", password="${PASSWORD}"),
        deployment_config("db", replicas="${{REPLICAS}}") | {"apiVersion": "v1"},
    ],
    [generated("PASSWORD", r"[\w]{12}[\A]{6}"), {"name": "HOST", "value": "one"}, {"name": "REPLICAS", "value": "1"}],
    labels={"app": "db"},
)
SERVICE = manifest("v1", "Service", "web", spec={"ports": [{"port": 80, "targetPort": 8080}]})


@pytest.fixture(scope="module")
def cluster(openshift):
    return openshift


@pytest.fixture
def password(live):
    return lambda: base64.b64decode(live("secret", "db")["data"]["password"]).decode()


def test_a_rerun_keeps_generated_values(ok, live, password):
    present = {"definition": DATABASE, "state": "present"}
    assert ok("openshift_process", **present, check_mode=True)["changed"] and live("secret", "db") is None
    made = ok("openshift_process", **present)
    original = password()
    assert made["resources"][1]["stringData"] == {"password": original} and len(original) == 18
    diffs = [made["diff"], [one["diff"] for one in made["result"]["results"]]]
    assert "db://app:(hidden)@one" in str(diffs) and original[:12] not in str(diffs)
    for check_mode in (True, False):
        again = ok("openshift_process", **present, check_mode=check_mode)
        assert not again["changed"] and again["resources"] == made["resources"]
    ok("k8s", kind="secret", name="db", state="absent")
    ok("openshift_process", **present, parameters={"HOST": "two", "REPLICAS": 2})
    assert password() == original and live("cm", "db")["data"]["url"] == f"db://app:{original}@two/orders"
    assert live("dc", "db")["spec"]["replicas"] == 2
    ok("openshift_process", **present, parameters={"PASSWORD": "chosen"})
    assert not ok("openshift_process", **present)["changed"] and password() == "chosen"
    absent = [ok("openshift_process", definition=DATABASE, state="absent", wait=True) for _run in range(2)]
    assert [one["changed"] for one in absent] == [True, False] and live("dc", "db") is None


def test_an_unclear_live_value_stops_the_task(ok, error, password):
    present = {"definition": DATABASE, "state": "present"}
    ok("openshift_process", **present)
    ok("k8s", definition=secret("db", password="rotated"))
    message = error("openshift_process", **present)
    assert "PASSWORD differs between ConfigMap" in message and "rotated" not in message and password() == "rotated"
    ok("k8s", kind="secret", name="db", state="absent")
    ok("k8s", definition=config_map("db", {"url": "rewritten"}))
    assert "cannot be told from the text of ConfigMap" in error("openshift_process", **present)


def test_a_generated_value_survives_a_lost_reply_and_a_rival(cluster, namespace, proxy, ok, error, password):
    present = {"definition": {**DATABASE, "objects": DATABASE["objects"][1:2]}, "state": "present"}
    proxy.rule = first(1, lambda seen: seen.is_write, after_the_server(reset))
    made = ok("openshift_process", **present)
    assert made["changed"] and made["resources"][0]["stringData"]["password"] == password()
    ok("k8s", kind="secret", name="db", state="absent")

    def rival_first(proxy, request):
        cluster.request("POST", f"/api/v1/namespaces/{namespace}/secrets", secret("db", password="rival"))
        pass_on(proxy, request)

    proxy.rule = first(1, lambda seen: seen.is_write, rival_first)
    assert "another writer has just set PASSWORD" in error("openshift_process", **present) and password() == "rival"


def test_objects_named_after_a_generated_value(ok, error, namespace):
    group = f"{namespace}.example.com"
    named = [
        secret("s-${ID}", password="${PASSWORD}"),
        manifest(f"{group}/v1", "Thing", "t-${ID}"),
        crd(group, "Thing"),
    ]
    body = template([*named, config_map("index", {"id": "${ID}"})], [generated("ID"), generated("PASSWORD")])
    assert [ok("openshift_process", definition=body, state="present")["changed"] for _run in range(2)] == [True, False]
    lost = error("openshift_process", definition={**body, "objects": named[:1]}, state="absent")
    assert "named after the generated parameters ID" in lost


def test_a_namespace_that_would_be_ignored_is_refused(error):
    misplaced = {"definition": DATABASE, "state": "present", "namespace": "shop", "namespace_target": None}
    assert "Set namespace_target" in error("openshift_process", **misplaced)


def test_tls_settings_that_would_be_ignored_are_refused(cluster, error):
    web, pem = {"service": "web", "port": "80"}, cluster.authority.path.read_text()
    for tls in ({"certificate": pem}, {"insecure_policy": "redirect"}):
        assert "would serve plain HTTP" in error("openshift_route", **web, tls=tls)
    backend = {"destination_ca_certificate": pem}
    assert "Set termination to reencrypt" in error("openshift_route", **web, termination="edge", tls=backend)


def test_a_template_by_name_and_a_failure_without_its_password(ok, run, error, live):
    broken = {**DATABASE, "objects": [*DATABASE["objects"][:2], config_map("bad", labels={"a": "${PASSWORD}"})]}
    ok("k8s", definition=broken, namespace="default")
    result = run("openshift_process", name="t", namespace="default", state="present")
    word = live("cm", "db")["data"]["url"].removeprefix("db://app:")[:12]
    assert result["failed"] and result["changed"] and word not in json.dumps(result)
    assert '"gone" not found' in error("openshift_process", name="gone", namespace="default")


def test_route(cluster, ok, error, live):
    certificate, key = cluster.authority.issue("shop")
    assert "provide the 'port' argument" in error("openshift_route", service="web")
    assert "an earlier task creates it" in ok("openshift_route", service="web", check_mode=True)["warnings"][0]
    ok("k8s", definition=SERVICE)
    assert ok("openshift_route", service="web", check_mode=True)["changed"] and live("route", "web") is None
    plain = ok("openshift_route", service="web")["result"]["spec"]
    assert (plain["to"]["name"], plain["port"], plain.get("tls")) == ("web", {"targetPort": 8080}, None)
    assert not ok("openshift_route", service="web", port="8080")["changed"]
    edge = {"service": "web", "termination": "edge", "path": "/shop"}
    tls = {"certificate": certificate.read_text(), "key": str(key), "insecure_policy": "redirect"}
    secured = ok("openshift_route", **edge, tls=tls)
    assert live("route", "web")["spec"]["tls"]["key"] == key.read_text() and "PRIVATE" not in str(secured["diff"])
    assert not ok("openshift_route", **edge, tls=tls)["changed"]
    passed = ok("openshift_route", service="web", termination="passthrough")
    assert passed["result"]["spec"]["tls"] == {"termination": "passthrough"}
    assert passed["diff"]["before"]["spec"]["tls"]["key"] == "(hidden)"
    assert ok("openshift_route", service="web")["result"]["spec"] == plain
    assert ok("openshift_route", service="web", path="/a")["result"]["spec"]["path"] == "/a"
    assert ok("openshift_route", service="web", force=True)["result"]["spec"] == plain
    assert "neither PEM text nor" in error("openshift_route", **edge, tls={"key": "/no/such/file"})
    assert "takes no tls.certificate" in error("openshift_route", service="web", termination="passthrough", tls=tls)
    assert "service is required" in error("openshift_route", name="web")
    assert [ok("openshift_route", name="web", state="absent")["changed"] for _run in range(2)] == [True, False]


@pytest.mark.usefixtures("no_controllers")
def test_route_waits_for_a_router(cluster, namespace, ok, error):
    route = {"service": "web", "port": "http", "hostname": "new.example.com"}
    ok("openshift_route", **route)

    def router_says(host, status):
        ingress = [{"host": host, "conditions": [{"type": "Admitted", "status": status, "reason": "Claimed"}]}]
        cluster.request("PATCH", path_of(namespace, "route", "routes", "web/status"), {"status": {"ingress": ingress}})

    router_says("old.example.com", "True")
    assert "no router has admitted it" in error("openshift_route", **route, wait=True, wait_timeout=0)
    router_says("new.example.com", "False")
    assert "refuses it: Claimed" in error("openshift_route", **route, wait=True)
    router_says("new.example.com", "True")
    assert "duration" in ok("openshift_route", **route, wait=True)


@pytest.mark.parametrize(("old", "new"), [("True", "False"), ("False", "True"), ("True", None)])
@pytest.mark.usefixtures("no_controllers")
def test_an_edited_route_is_not_judged_by_its_old_status(cluster, namespace, run, ok, live, old, new):
    route = {"service": "web", "port": "http", "hostname": f"{namespace}.example.com"}

    def router_says(status):
        ingress = [
            {"host": route["hostname"], "routerName": "a", "conditions": [{"type": "Admitted", "status": status}]}
        ]
        cluster.request("PATCH", path_of(namespace, "route", "routes", "web/status"), {"status": {"ingress": ingress}})

    ok("openshift_route", **route)
    router_says(old)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, "openshift_route", **route, path="/new", wait=True)
        eventually(lambda: live("route", "web")["spec"].get("path"), "the edit")
        if new:  # A router whose answer stays the same writes nothing.
            router_says(new)
    assert running.result()["failed"] == (new == "False"), running.result()


def test_an_edited_crd_is_not_judged_by_its_old_status(namespace, ok, run):
    group = f"{namespace}.example.com"
    ok("k8s", definition=[crd(group, "First", shortNames=["taken"]), crd(group, "Second", shortNames=["free"])])
    for name in ("taken", "mended"):
        result = run("k8s", definition=crd(group, "Second", shortNames=[name]), wait=True)
        assert result["failed"] == bool(result["warnings"]) == (name == "taken"), result


@pytest.mark.parametrize("mode", WRITE_MODES)
@pytest.mark.usefixtures("no_controllers")
def test_an_image_that_a_trigger_filled_in_stays(cluster, namespace, ok, live, mode):
    body, how = deployment_config("web"), WRITE_MODES[mode]
    ok("k8s", definition=body, **how)
    fire_trigger(cluster, namespace, "web")
    filled = live("dc", "web")
    if mode == "server":  # The first apply takes a share in the fields that the trigger wrote.
        ok("k8s", definition=body, **how)
    for check_mode in (True, False):
        assert not ok("k8s", definition=[body, body | {"metadata": {"name": "web"}}], check_mode=check_mode, **how)[
            "changed"
        ]
    assert live("dc", "web")["spec"] == filled["spec"]
    body["spec"]["template"]["spec"]["containers"][1]["image"] = "side:2"
    assert images(ok("k8s", definition=body, **how)["result"]) == ["web@sha256:1", "side:2"]
    assert images(ok("k8s", definition=deployment_config("web", "mine", triggers=[]), **how)["result"])[0] == "mine"


def test_other_triggers(cluster, namespace, ok):
    for version in ("one", "two"):
        assert (
            images(ok("k8s", definition=deployment_config("by-hand", version, automatic=False))["result"])[0] == version
        )
    trigger = {"from": {"name": "web:latest"}, "fieldPath": 'spec.template.spec.containers[?(@.name=="main")].image'}
    for change, expected in (({}, "filled"), ({"paused": True}, "placeholder")):
        body = workload("Deployment", "web", "placeholder")
        body["metadata"]["annotations"] = {"image.openshift.io/triggers": json.dumps([trigger | change])}
        ok("k8s", definition=body)
        cluster.request(
            "PATCH", f"/apis/apps/v1/namespaces/{namespace}/deployments/web", workload("Deployment", "web", "filled")
        )
        assert images(ok("k8s", definition=body)["result"]) == [expected]


@pytest.mark.usefixtures("no_controllers")
def test_a_rollout_is_waited_for(cluster, namespace, proxy, ok, error):
    def report(rollout, status, reason):
        message = f'replication controller "web-{rollout}" {reason}'
        progress = {"type": "Progressing", "status": status, "reason": reason, "message": message}
        counts = dict.fromkeys(["replicas", "updatedReplicas", "availableReplicas", "observedGeneration"], 1)
        patch = {"status": {**counts, "latestVersion": 2, "conditions": [progress]}}
        cluster.request("PATCH", path_of(namespace, "apps", "deploymentconfigs", "web/status"), patch)

    body = deployment_config("web")
    ok("k8s", definition=body)
    for earlier in (("True", "NewReplicationControllerAvailable"), ("False", "ProgressDeadlineExceeded")):
        report(1, *earlier)
        assert "rollout 2 has not started" in error("k8s", definition=body, wait=True, wait_timeout=0)
    report(2, "False", "ProgressDeadlineExceeded")
    assert "will not be ready: ProgressDeadlineExceeded" in error("k8s", definition=body, wait=True)
    report(2, "True", "ReplicationControllerUpdated")
    proxy.rule = lambda seen: report(2, "True", "NewReplicationControllerAvailable") if seen.is_watch else None
    done = ok("k8s", definition=body, wait=True)["result"]
    assert done["status"]["conditions"][0]["reason"] == "NewReplicationControllerAvailable"


def serve_project_requests(cluster, proxy, **how):
    answer = answer_project_request(cluster, "limited", **how)
    proxy.rule = lambda seen: answer if seen.method == "POST" and seen.path.endswith("/projectrequests") else None
    return {"api_key": cluster.tokens["limited"], "namespace": None}


@pytest.mark.parametrize("mode", ["patch", "apply", "server"])
def test_a_project_is_requested_by_who_may_not_create_it(cluster, namespace, proxy, ok, live, mode):
    name = f"{namespace}-new"
    user = serve_project_requests(cluster, proxy, lose_reply=mode == "apply") | WRITE_MODES[mode]
    assert ok("k8s", definition=project(name), check_mode=True, **user)["changed"]
    assert live("project", name) is None
    made = ok("k8s", definition=project(name), **user)
    assert made["changed"] and made["result"]["kind"] == "Project" and not made["warnings"]
    assert live("project", name)["metadata"]["annotations"]["openshift.io/display-name"] == "Shop"
    assert not ok("k8s", definition=project(name), **user)["changed"]
    assert ok("k8s", definition=project(name), state="absent", **user)["changed"]


def test_the_limits_of_a_project_request(cluster, namespace, proxy, run, ok, error):
    name = f"{namespace}-new"
    user = serve_project_requests(cluster, proxy)
    assert ok("k8s", definition=project(name, labels={"a": "b"}))["result"]["metadata"]["labels"]["a"] == "b"
    assert not any(seen.path.endswith("/projectrequests") for seen in proxy.seen)
    assert "belongs to someone else" in error("k8s", definition=project(name), **user)
    assert "forbidden" in error("k8s", definition=project(name), state="absent", **user)
    partly = run("k8s", definition=project(f"{namespace}-b", labels={"a": "b"}), **user)
    assert partly["failed"] and partly["changed"] and "cannot carry its label a" in partly["msg"]
    request = manifest("project.openshift.io/v1", "ProjectRequest", f"{namespace}-c")
    assert [ok("k8s", definition=request, **user)["changed"] for _run in range(2)] == [True, False]
    proxy.rule = lambda seen: None
    assert 'cannot create resource "projectrequests"' in error(
        "k8s", definition=project("x"), api_key=cluster.tokens["nobody"]
    )


@pytest.mark.parametrize(
    ("release", "root"),
    [("3.3", "/oapi/v1"), ("3.6", "/apis/{}.openshift.io/v1"), ("3.11", "/apis/{}.openshift.io/v1")],
)
def test_on_recorded_openshift_3(shared, ok, namespace, release, root):
    def path(group, plural, name):
        return f"{root.format(group)}/namespaces/{namespace}/{plural}/{name}"

    with ReplayServer(shared(f"discovery/openshift-{release}.json")) as server:
        there = {"host": server.url}
        server.objects[path("template", "templates", "t")] = DATABASE
        by_name = {"name": "t", "namespace": namespace, "state": "present"}
        ok("openshift_process", **there, **by_name)
        ok("openshift_route", **there, service="web", port="80")
        config = path("apps", "deploymentconfigs", "db")
        assert {config, path("route", "routes", "web")} <= server.objects.keys()
        server.objects[f"{config}/scale"] = {"metadata": {"name": "db"}, "spec": {"replicas": 1}}
        server.requests.clear()
        target = {"api_version": "v1", "kind": "DeploymentConfig", "name": "db", "check_mode": True}
        assert ok("k8s_scale", **there, **target, replicas=2)["result"]["spec"]["replicas"] == 2
        patch = [{"op": "add", "path": "/spec/paused", "value": True}]
        assert ok("k8s_json_patch", **there, **target, patch=patch)["diff"]["after"] == {"spec": {"paused": True}}
        assert ok("k8s", **there, api_version="v1", kind="ProjectRequest", name="p", check_mode=True)["changed"]
        assert {method for method, _path in server.requests} == {"GET"}


def test_examples_and_files_beside_the_playbook(tmp_path, ok, live, play, adapter):
    ok("k8s", definition=SERVICE)
    (tmp_path / "files").mkdir()
    (tmp_path / "files/database.json").write_text(json.dumps(DATABASE))
    (tmp_path / "files/values.env").write_text("PASSWORD={{ vaulted }}\n")
    (tmp_path / "vault-password").write_text("open sesame")
    vault = f"--vault-password-file={tmp_path / 'vault-password'}"
    command = [BIN / "ansible-vault", "encrypt", vault, tmp_path / "files/values.env"]
    subprocess.run(command, env=environment(tmp_path), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    files = {"src": "database.json", "parameter_file": "values.env", "kubeconfig": "/no/such/file"}
    tasks = examples("openshift_process", "openshift_route", only_first=adapter == MODULE)
    done = play([*tasks, task("files", "openshift_process", files)], vault, adapter=adapter)
    assert done.returncode == 0, done.output
    assert done.ok("files")["resources"][1]["stringData"] == {"password": "{{ vaulted }}"}
    assert live("secret", "orders") and not live("secret", "stock")
    assert live("route", "web")["spec"]["tls"] == {"termination": "edge", "insecureEdgeTerminationPolicy": "Redirect"}


@pytest.mark.once
@pytest.mark.usefixtures("no_controllers")
def test_the_manuals_examples(cluster, namespace, tmp_path, ok, live, play):
    ok("k8s", definition=SERVICE)
    parameters = [{"name": name} for name in ("NAME", "REPLICAS", "HOST")]
    (tmp_path / "database.yaml").write_text(
        json.dumps(template([config_map("${NAME}", {"at": "${REPLICAS} on ${HOST}"})], parameters))
    )
    (tmp_path / "database.env").write_text("HOST=db\n")
    certificate, key = cluster.authority.issue("shop")
    ours = {'"shop"': f'"{namespace}"', "/etc/pki/shop.crt": certificate, "/etc/pki/shop.key": key}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(play, adapted(documented("docs/openshift.md")[:2], ours))
        eventually(lambda: live("route", "web") or running.done(), "the Route")
        ingress = [{"host": "shop.example.com", "conditions": [{"type": "Admitted", "status": "True"}]}]
        cluster.open("PATCH", path_of(namespace, "route", "routes", "web/status"), {"status": {"ingress": ingress}})
    assert running.result().returncode == 0, running.result().output
    assert live("cm", "orders")["data"] == {"at": "2 on db"}
    assert live("route", "web")["spec"]["tls"]["key"].strip() == key.read_text().strip()


@pytest.mark.once
@pytest.mark.usefixtures("no_controllers")
def test_same_results_as_community_okd(cluster, namespace, proxy, ok, play):
    user = {**proxy.options, **serve_project_requests(cluster, proxy)}
    pem = cluster.authority.path.read_text()
    tls = {"certificate": pem, "destination_ca_certificate": pem}
    route = {
        "service": "web",
        "termination": "reencrypt",
        "tls": tls,
        "hostname": "h",
        "path": "/p",
        "labels": {"a": "b"},
    }
    ok("k8s", definition=SERVICE)
    tasks = []
    for name, collection in (("ours", "kindred.cluster"), ("theirs", "community.okd")):
        ok("k8s", definition=deployment_config(name))
        fire_trigger(cluster, namespace, name)
        tasks += [
            task(f"{name}_route", f"{collection}.openshift_route", {**route, "name": name, "namespace": namespace}),
            task(f"{name}_image", f"{collection}.k8s", {"definition": deployment_config(name), "namespace": namespace}),
            task(f"{name}_project", f"{collection}.k8s", {**user, "definition": project(f"{namespace}-{name}")}),
        ]
    done = play(tasks)
    ours, theirs = (
        {part: done.ok(f"{name}_{part}") for part in ("route", "image", "project")} for name in ("ours", "theirs")
    )
    assert (
        [one["changed"] for one in ours.values()] == [one["changed"] for one in theirs.values()] == [True, False, True]
    )
    spec = {key: value for key, value in theirs["route"]["result"]["spec"].items() if value is not None}
    assert spec["tls"].pop("insecureEdgeTerminationPolicy", None) is None
    # community.okd's own default is null, where the server's is "None".
    spec["wildcardPolicy"] = "None"
    assert ours["route"]["result"]["spec"] == {**spec, "tls": {**spec["tls"], "termination": "reencrypt"}}
    assert images(ours["image"]["result"]) == images(theirs["image"]["result"]) == ["web@sha256:1", "side:1"]
    assert ours["project"]["result"]["kind"] == theirs["project"]["result"]["kind"] == "Project"
