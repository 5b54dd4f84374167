"""What a manifest replaces must go: a revoked key, and the other side of an either-or field."""

from __future__ import annotations

import copy

import pytest

from tests.support.cluster.manifests import WRITE_MODES, manifest, pod_template, secret, workload

pytestmark = pytest.mark.once
WAYS = {**{mode: ("k8s", options) for mode, options in WRITE_MODES.items()}, "bundle": ("k8s_bundle", {"name": "b"})}
FIELD = {"fieldRef": {"fieldPath": "metadata.name"}}
ADMITTED = {"serviceAccountName": "default"}


@pytest.mark.parametrize("mode", ["apply", "server"])
def test_a_key_that_leaves_string_data_is_revoked(cluster, namespace, ok, live, mode):
    ok("k8s", definition=secret("s", a="1", b="2"), **WRITE_MODES[mode])
    path = f"/api/v1/namespaces/{namespace}/secrets/s?fieldManager=operator"
    cluster.request("PATCH", path, {"stringData": {"theirs": "3"}})

    for wanted, left in ((secret("s", a="1"), {"a", "theirs"}), (manifest("v1", "Secret", "s"), {"theirs"})):
        runs = [ok("k8s", definition=wanted, check_mode=check, **WRITE_MODES[mode]) for check in (True, False, False)]
        assert [one["changed"] for one in runs] == [True, True, False]
        assert set(live("Secret", "s")["data"]) == left


def test_a_key_that_another_tool_applied_as_string_data_is_revoked(cluster, namespace, ok, live):
    path = f"/api/v1/namespaces/{namespace}/secrets/s?fieldManager=test"
    cluster.request("PATCH", path, secret("s", a="1", b="2"), "application/apply-patch+yaml")

    runs = [ok("k8s", definition=secret("s", a="1"), **WRITE_MODES["server"])["changed"] for _time in range(2)]

    assert runs == [True, False] and set(live("Secret", "s")["data"]) == {"a"}


def web(env=None, probe=None, volume=None, **spec):
    body = workload("Deployment", "web", replicas=0, **spec)
    pod = body["spec"]["template"]["spec"]
    pod["containers"][0] |= {"env": [{"name": "A", **env}]} if env else {}
    pod["containers"][0] |= {"readinessProbe": probe} if probe else {}
    pod |= {"volumes": [{"name": "v", **volume}]} if volume else {}
    return body


def budget(**spec):
    return manifest("policy/v1", "PodDisruptionBudget", "web", spec={"selector": {"matchLabels": {"a": "b"}}, **spec})


def ingress(**port):
    backend = {"service": {"name": "web", "port": port}}
    return manifest("networking.k8s.io/v1", "Ingress", "web", spec={"defaultBackend": backend})


SEQUENCES = [
    [
        web({"value": "1"}, {"exec": {"command": ["true"]}}, {"emptyDir": {}}),
        web(
            {"valueFrom": FIELD},
            {"tcpSocket": {"port": 1}},
            {"configMap": {"name": "c"}},
            strategy={"type": "Recreate"},
        ),
        web({"valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}, strategy={"type": "RollingUpdate"}),
        web({"value": "2"}),
    ],
    [budget(minAvailable=1), budget(maxUnavailable=1)],
    [ingress(number=80), ingress(name="http")],
]


@pytest.mark.parametrize("way", WAYS)
def test_an_either_or_field_changes_sides(ok, live, way):
    module, options = WAYS[way]
    for sequence in SEQUENCES:
        for body in copy.deepcopy(sequence):
            runs = [ok(module, definition=body, check_mode=check, **options) for check in (True, False, False)]
            assert [one["changed"] for one in runs] == [True, True, False], body
        if body["kind"] == "Deployment":
            assert live("Deployment", "web")["spec"]["template"]["spec"]["containers"][0]["env"] == [
                {"name": "A", "value": "2"}
            ]


@pytest.mark.parametrize("way", WAYS)
def test_the_side_that_kubectl_set_env_chose_gives_way(cluster, namespace, ok, error, live, way):
    module, options = WAYS[way]
    wanted = web({"valueFrom": FIELD})
    ok(module, definition=wanted, **options)
    cluster.kubectl("set", "env", "-n", namespace, "deployment/web", "A=by-hand")
    if way in ("server", "bundle"):
        for check in (True, False):
            message = error(module, definition=wanted, check_mode=check, **options)
            assert "env[name=A].value" in message and "kubectl-set" in message
        forced = {"force_conflicts": True}
        options = {
            **options,
            **(forced if way == "bundle" else {"server_side_apply": {"field_manager": "test", **forced}}),
        }

    runs = [ok(module, definition=wanted, check_mode=check, **options) for check in (True, False, False)]

    assert [one["changed"] for one in runs] == [True, True, False]
    [entry] = live("Deployment", "web")["spec"]["template"]["spec"]["containers"][0]["env"]
    assert set(entry) == {"name", "valueFrom"}


@pytest.mark.parametrize("way", WAYS)
def test_pods_leave_a_service_account_under_either_of_its_names(ok, live, way):
    module, options = WAYS[way]
    steps = [({"serviceAccount": "a"}, "a"), ({"serviceAccount": "b"}, "b"), ({"serviceAccountName": ""}, None)]
    steps += [({"serviceAccountName": "admin"}, "admin")]
    steps += [] if way in ("patch", "merge") else [({}, None)]
    for fields, account in steps:
        body = web()
        body["spec"]["template"]["spec"] |= fields
        runs = [ok(module, definition=body, check_mode=check, **options) for check in (True, False, False)]
        assert live("Deployment", "web")["spec"]["template"]["spec"].get("serviceAccountName") == account
        assert [one["changed"] for one in runs] == [True, True, False], fields


def test_a_pod_keeps_the_account_that_admission_gave_it(cluster, namespace, ok):
    ok("k8s", kind="ServiceAccount", name="default")
    body = manifest("v1", "Pod", "p", spec=pod_template("p", serviceAccountName="")["spec"])
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods", body | {"spec": body["spec"] | ADMITTED})
    assert not ok("k8s", definition=body)["changed"]
