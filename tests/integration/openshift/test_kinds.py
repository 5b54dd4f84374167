"""Every kind that openshift-apiserver stores, in each write mode and in a bundle, beside oc."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
import uuid

import pytest

from tests.support.cluster.bundles import actions, using
from tests.support.cluster.fault_proxy import after_the_server, answer, first, reset
from tests.support.cluster.manifests import WRITE_MODES, config_map, manifest
from tests.support.harness.programs import program
from tests.support.stand_ins.openshift_cluster import (
    deployment_config,
    fire_trigger,
    grant,
    images,
    path_of,
    project,
    record_rollout,
    roll_out,
    template,
)

pytestmark = pytest.mark.once
MODES = [*WRITE_MODES, "bundle"]
ACCESS, IMAGE, BUILD, TEMPLATE = (f"{one}.openshift.io/v1" for one in ("authorization", "image", "build", "template"))
RBAC = "/apis/rbac.authorization.k8s.io/v1"


@pytest.fixture(scope="module")
def cluster(openshift):
    return openshift


@pytest.fixture(scope="module")
def reader(cluster):
    grant(cluster, "nobody", "reader", apiGroups=["*"], resources=["*"], verbs=["get", "list"])
    return {"api_key": cluster.tokens["nobody"], "check_mode": True}


@pytest.fixture
def put(ok):
    def write(mode, *bodies, **more):
        if mode == "bundle":
            given = {"allow_destroy": ["Project"]} if more.get("state") else {"definition": list(bodies)}
            return ok("k8s_bundle", name="shop", **{"wait": False, **given, **more})
        return ok("k8s", definition=list(bodies), **WRITE_MODES[mode], **more)

    return write


@pytest.fixture
def oc(cluster, namespace):
    def call(*arguments, body=None):
        command = [program("openshift", "oc"), f"--kubeconfig={cluster.kubeconfig}", f"--namespace={namespace}"]
        command += [f"--cache-dir={cluster.folder / 'oc-cache'}", *arguments]
        done = subprocess.run(command, input=json.dumps(body), capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call


def binding(name, *users, kind="RoleBinding", api_version=ACCESS):
    subjects = [{"kind": "User", "name": user} for user in users]
    return manifest(api_version, kind, name, roleRef={"name": "view"}, subjects=subjects)


def source(version):
    return {"from": {"kind": "DockerImage", "name": f"registry.invalid/web:{version}"}}


def stream(name, **tags):
    return manifest(IMAGE, "ImageStream", name, spec={"tags": [{"name": tag, **source(tags[tag])} for tag in tags]})


def route(name, **spec):
    return manifest("route.openshift.io/v1", "Route", name, spec={"to": {"kind": "Service", "name": "web"}, **spec})


def building(text):
    return {"source": {"type": "Dockerfile", "dockerfile": text}, "strategy": {"type": "Docker", "dockerStrategy": {}}}


def noted(version):
    return {"annotations": {"note": version}}


def role(kind):
    return lambda name, v: manifest(
        ACCESS, kind, name, rules=[{"resources": ["pods"], "verbs": ["get"], "resourceNames": [v]}]
    )


def image(name, version):
    digest = f"sha256:{hashlib.sha256(name.encode()).hexdigest()}"
    # The stand-in's names cannot have a colon.
    name = digest if os.environ.get("KINDRED_TEST_OPENSHIFT") else digest.replace(":", "-")
    return manifest(IMAGE, "Image", name, noted(version), dockerImageReference=f"registry.invalid/web@{digest}")


def broker_instance(name, version):
    spec = {
        key: {"kind": kind, "namespace": "default", "name": "a"}
        for key, kind in (("templateInstance", "TemplateInstance"), ("secret", "Secret"))
    }
    return manifest(
        TEMPLATE, "BrokerTemplateInstance", str(uuid.uuid5(uuid.NAMESPACE_DNS, name)), noted(version), spec=spec
    )


# From a name and a version, a manifest that has the version somewhere.
KINDS = {
    "DeploymentConfig": lambda name, v: deployment_config(name, v, triggers=[{"type": "ConfigChange"}], paused=True),
    "Route": lambda name, v: route(name, path=f"/{v}"),
    "Role": role("Role"),
    "ClusterRole": role("ClusterRole"),
    "RoleBinding": lambda name, v: binding(name, "ann", v),
    "ClusterRoleBinding": lambda name, v: binding(name, "ann", v, kind="ClusterRoleBinding"),
    "Project": project,
    "ImageStream": lambda name, v: stream(name, latest=v),
    "ImageStreamTag": lambda name, v: manifest(IMAGE, "ImageStreamTag", f"{name}:a", noted("kept"), tag=source(v)),
    "ImageTag": lambda name, v: manifest(IMAGE, "ImageTag", f"{name}:a", spec={"name": "a", **source(v)}),
    "Image": image,
    "BuildConfig": lambda name, v: manifest(BUILD, "BuildConfig", name, spec=building(f"FROM {v}")),
    "Build": lambda name, v: manifest(BUILD, "Build", name, noted(v), spec=building("FROM scratch")),
    "Template": lambda name, v: manifest(TEMPLATE, "Template", name, objects=[config_map("a", {"a": v})]),
    "TemplateInstance": lambda name, v: manifest(
        TEMPLATE,
        "TemplateInstance",
        name,
        noted(v),
        spec={"template": template([config_map("a")]), "requester": {"username": "ann"}},
    ),
    "BrokerTemplateInstance": broker_instance,
    "RangeAllocation": lambda name, v: manifest(
        "security.openshift.io/v1", "RangeAllocation", name, noted(v), range="1-9/1", data="AA=="
    ),
}
TAGS = ("ImageStreamTag", "ImageTag")
CLUSTER_WIDE = ("ClusterRole", "ClusterRoleBinding", "Project", "Image", "BrokerTemplateInstance", "RangeAllocation")


def content(cluster, namespace, body):
    """What the server has of the manifest, without what tells two objects apart. For a tag, that is in its stream."""
    kind, name = body["kind"], body["metadata"]["name"]
    kind, name = ("ImageStream", name.partition(":")[0]) if kind in TAGS else (kind, name)
    scope = "" if kind in CLUSTER_WIDE else f"/namespaces/{namespace}"
    found = cluster.get(f"/apis/{body['apiVersion']}{scope}/{kind.lower()}s/{name}")
    if (
        not found
        or "deletionTimestamp" in found["metadata"]
        or (body["kind"] in TAGS and not found["spec"].get("tags"))
    ):
        return None
    notes = found.pop("metadata").get("annotations", {})
    found |= {"status": None, "notes": [notes.get("note"), notes.get("openshift.io/display-name")]}
    # A tag counts its changes, and a Namespace gets OpenShift's finalizer only when it is made as a Project.
    text = re.sub(r'"generation": \d+|"openshift.io/origin", ', "", json.dumps(found, sort_keys=True))
    return text.replace(name[-64:], "NAME").replace(namespace, "HERE")


@pytest.fixture(scope="module")
def made_by_oc():
    return {}


@pytest.mark.parametrize(("kind", "mode"), [(k, m) for k in KINDS for m in MODES if m != "bundle" or k not in TAGS])
def test_create_rerun_update_and_delete(cluster, namespace, put, reader, oc, made_by_oc, kind, mode):
    def stored():
        return content(cluster, namespace, body)

    for version in ("first", "second"):
        body = KINDS[kind](f"{namespace}-ours", version)
        before = stored()
        assert put(mode, body, check_mode=True)["changed"] and put(mode, body, **reader)["changed"]
        assert stored() == before
        assert put(mode, body)["changed"] and version in stored()
        for how in ({"check_mode": True}, {}, reader):
            again = put(mode, body, **how)
            assert not again["changed"], f"{list(how)}: {json.dumps(again['diff'])}"
    if kind not in made_by_oc:
        theirs = KINDS[kind](f"{namespace}-theirs", "second")
        theirs |= {"tag": theirs["tag"] | noted("kept")} if "tag" in theirs else {}
        oc("create", "--validate=false", "-f-", "-ojson", body=theirs)
        made_by_oc[kind] = content(cluster, namespace, theirs)
        put("patch", theirs, state="absent")
    assert stored() == made_by_oc[kind]
    assert put(mode, body, state="absent", check_mode=True)["changed"] and stored()
    assert put(mode, body, state="absent")["changed"] and stored() is None
    assert not put(mode, body, state="absent")["changed"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("by_names", [False, True])
def test_access_is_revoked(cluster, namespace, put, mode, by_names):
    for users in (["ann", "bob"], ["ann"], []):
        body = binding("viewers", *users, api_version="v1")
        if by_names:  # A template's empty loop leaves a null.
            body = {key: body[key] for key in body if key != "subjects"} | {"userNames": users or None}
        assert put(mode, body)["changed"]
        found = cluster.get(f"{RBAC}/namespaces/{namespace}/rolebindings/viewers")
        assert [one["name"] for one in found.get("subjects", [])] == users


@pytest.mark.parametrize("field", ["subjects", "userNames"])
def test_apply_revokes_what_a_dropped_field_gave(cluster, namespace, put, field):
    put(
        "apply",
        binding("viewers", "ann")
        if field == "subjects"
        else manifest(ACCESS, "RoleBinding", "viewers", roleRef={"name": "view"}, userNames=["ann"]),
    )
    put("apply", manifest(ACCESS, "RoleBinding", "viewers", roleRef={"name": "view"}))
    assert not cluster.get(f"{RBAC}/namespaces/{namespace}/rolebindings/viewers").get("subjects")


def test_a_template_revokes_access(cluster, namespace, ok):
    for users in (["ann", "bob"], ["ann"]):
        ok("openshift_process", definition=template([binding("viewers", *users, api_version="v1")]), state="present")
    assert len(cluster.get(f"{RBAC}/namespaces/{namespace}/rolebindings/viewers")["subjects"]) == 1


@pytest.mark.parametrize("mode", ["patch", "apply", "server", "bundle"])
def test_the_tags_of_others_stay(cluster, namespace, put, live, mode):
    put(mode, stream("web", latest=1, old=1))
    tag = manifest(IMAGE, "ImageStreamTag", "web:prod", tag=source(0))
    cluster.request("POST", path_of(namespace, "image", "imagestreamtags", "").rstrip("/"), tag)
    put(mode, stream("web", latest=2))
    tags = {one["name"]: one["from"]["name"][-1] for one in live("imagestream", "web")["spec"]["tags"]}
    assert tags == {"latest": "2", "prod": "0"} | ({"old": "1"} if mode == "patch" else {})


def test_a_bundle_cannot_own_a_tag(error):
    assert "spec.tags of its ImageStream" in error("k8s_bundle", name="shop", definition=KINDS["ImageTag"]("web", "1"))


@pytest.mark.parametrize("mode", MODES)
def test_either_or_fields(put, live, mode):
    build = manifest(BUILD, "BuildConfig", "web", spec=building("FROM a"))
    put(mode, route("web", path="/a", tls={"termination": "edge"}), build)
    build["spec"] = {
        "source": {"type": "Binary", "binary": {}},
        "strategy": {"type": "Source", "sourceStrategy": source(1)},
    }
    put(mode, route("web", tls={"termination": "passthrough"}), build)
    assert "path" not in live("route", "web")["spec"]
    assert live("buildconfig", "web")["spec"]["strategy"].keys() == {"type", "sourceStrategy"}


@pytest.mark.parametrize("mode", MODES)
def test_a_project_that_exists_gets_labels_and_loses_nothing(cluster, namespace, put, mode):
    path = f"/api/v1/namespaces/{namespace}"
    cluster.request("PATCH", path, {"metadata": noted("theirs")})
    put(mode, project(namespace, labels={"a": "1", "b": "1"}))
    put(mode, project(namespace, "Renamed", labels={"a": "2"}))
    metadata = cluster.get(path)["metadata"]
    assert (metadata["labels"]["a"], "b" in metadata["labels"]) == ("2", mode in ("patch", "merge", "force"))
    assert metadata["annotations"].items() >= {"note": "theirs", "openshift.io/display-name": "Renamed"}.items()


@pytest.mark.parametrize("mode", WRITE_MODES)
def test_an_owner_renames_a_project(cluster, namespace, put, error, mode):
    rule = {"apiGroups": ["project.openshift.io"], "resources": ["projects"], "resourceNames": [namespace]}
    grant(cluster, "limited", "owner", **rule, verbs=["get", "patch", "update"])
    user = {"api_key": cluster.tokens["limited"]}
    assert [put(mode, project(namespace), **user)["changed"] for _run in range(2)] == [True, False]
    assert "immutable" in error("k8s", definition=project(namespace, labels={"a": "b"}), **WRITE_MODES[mode], **user)


def test_a_bundles_project_needs_rights_to_the_namespace(cluster, namespace, error):
    grant(cluster, "limited", "records", apiGroups=[""], resources=["configmaps"], verbs=["*"])
    message = error("k8s_bundle", name="shop", definition=project(namespace), api_key=cluster.tokens["limited"])
    assert "Create it with the k8s module" in message


def test_a_bundle_makes_its_own_project_and_keeps_kinds_by_openshifts_names(cluster, namespace, put):
    home = {"namespace": f"{namespace}-new"}
    bodies = project(home["namespace"]), binding("viewers", "ann"), route("web")
    assert put("bundle", *bodies, **home, check_mode=True)["changed"]
    assert [put("bundle", *bodies, **home)["changed"] for _run in range(2)] == [True, False]
    kept = ["Project.project.openshift.io", "rolebindings.authorization.openshift.io"]
    assert actions(put("bundle", state="absent", keep_kinds=kept, **home)) == {
        f"Namespace/{home['namespace']}": "kept",
        "RoleBinding/viewers": "kept",
        "Route/web": "deleted",
    }


@pytest.mark.parametrize("kind", ["Project", "RoleBinding"])
def test_check_mode_sends_no_dry_run_where_openshift_4_4_would_write(namespace, proxy, put, kind):
    proxy.rule = lambda seen: answer(200, {"gitVersion": "v1.17.1"}) if seen.path == "/version" else None
    body = KINDS[kind](f"{namespace}-old", "first")
    assert put("patch", body, check_mode=True)["changed"]
    put("patch", body)
    assert put("patch", body, state="absent", check_mode=True)["changed"]
    assert not [seen for seen in proxy.seen if "dryRun" in seen.query]


@pytest.mark.usefixtures("no_controllers")
@pytest.mark.parametrize("mode", ["server", "bundle"])
def test_a_fired_trigger_is_no_conflict(cluster, namespace, put, live, reader, mode):
    body = deployment_config("web")
    put(mode, body)
    for digest in ("web@sha256:1", "web@sha256:2"):
        fire_trigger(cluster, namespace, "web", digest)
        put(mode, body, **reader)
        put(mode, body)
        assert images(live("dc", "web"))[0] == digest
        assert not put(mode, body)["changed"] and not put(mode, body, **reader)["changed"]
    fire_trigger(cluster, namespace, "web", "web@sha256:3")
    silent = deployment_config("web", "mine")
    del silent["spec"]["triggers"]
    with pytest.raises(AssertionError, match="openshift-controller-manager"):
        put(mode, silent)
    put(mode, deployment_config("web", "mine", triggers=[{"type": "ConfigChange"}]))
    assert images(live("dc", "web"))[0] == "mine"


@pytest.mark.usefixtures("no_controllers")
def test_restart_on_change_and_atomic(cluster, namespace, put, run, live):
    def release(version):
        workload = using(deployment_config("web"), config_map="settings")
        others = [binding("viewers", version), stream("web", latest=version), route("web", path=f"/{version}")]
        return [project(namespace, version), config_map("settings", {"a": version}), workload, *others]

    def state():
        return [content(cluster, namespace, body) for body in release("any") if body["kind"] != "ConfigMap"]

    put("bundle", *release("first"), restart_on_change=True)
    fire_trigger(cluster, namespace, "web")
    old = live("dc", "web")["spec"]["template"]
    put("bundle", *release("second"), restart_on_change=True)
    new, before = live("dc", "web")["spec"]["template"], state()
    assert new["metadata"] != old["metadata"] and new["spec"] == old["spec"]
    broken = [*release("third"), binding("more", "bob")]
    result = run("k8s_bundle", name="shop", definition=broken, restart_on_change=True, atomic=True, wait_timeout=0)
    assert result["failed"] and actions(result)["RoleBinding/viewers"] == "reverted", result["msg"]
    assert state() == before and cluster.get(f"{RBAC}/namespaces/{namespace}/rolebindings/more") is None
    assert not put("bundle", *release("second"), restart_on_change=True)["changed"]


@pytest.mark.usefixtures("no_controllers")
def test_restart_and_scale(cluster, namespace, proxy, ok, error, live):
    def latest():
        return live("dc", "web").get("status", {}).get("latestVersion", 0)

    web = {"kind": "dc", "name": "web"}
    ok("k8s", definition=deployment_config("web", "one", triggers=[]))
    assert ok("k8s_restart", **web, check_mode=True)["changed"] and latest() == 0
    assert ok("k8s_restart", **web)["changed"] and latest() == 1
    record_rollout(cluster, namespace, live("dc", "web"))
    proxy.rule = first(1, lambda seen: seen.is_write, after_the_server(reset))
    assert ok("k8s_restart", **web)["changed"] and latest() == 2
    assert [ok("k8s_scale", **web, replicas=3, wait=False)["changed"] for _run in range(2)] == [True, False]
    ok("k8s", **web, definition={"spec": {"paused": True}})
    assert "is paused" in error("k8s_restart", **web) and live("dc", "web")["spec"]["replicas"] == 3


@pytest.mark.usefixtures("no_controllers")
def test_rollback(cluster, namespace, put, ok, error, live, reader):
    web = {"kind": "dc", "name": "web"}
    put("bundle", deployment_config("web"))
    for number, phase in enumerate(["Complete", "Complete", "Failed", "Complete"], 1):
        fire_trigger(cluster, namespace, "web", f"web@sha256:{number}")
        roll_out(cluster, namespace, "web", phase)
    before = live("dc", "web")
    for how in ({"check_mode": True}, reader):
        assert ok("k8s_rollback", **web, **how)["changed"] and live("dc", "web") == before
    done, after = ok("k8s_rollback", **web), live("dc", "web")
    assert (done["rollback_info"][0]["revision"], images(after)[0]) == (2, "web@sha256:2")
    assert after["status"]["latestVersion"] == 5 and not after["spec"]["triggers"][1]["imageChangeParams"].get(
        "automatic"
    )
    assert any("image triggers" in one for one in done["warnings"])
    assert [ok("k8s_rollback", **web, to_revision=1)["changed"] for _run in range(2)] == [True, False]
    assert "Its revisions: 1, 2, 3" in error("k8s_rollback", **web, to_revision=9)
    put("bundle", deployment_config("web"))
    assert live("dc", "web")["spec"]["triggers"][1]["imageChangeParams"]["automatic"]
